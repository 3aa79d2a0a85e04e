"""The main job in the real client: from a correction to the next conversation, and back."""

import re
from pathlib import Path

import pytest

from learning.hosts.layout import config_path
from learning.hosts.project import Project
from tests.support.client import Session
from tests.support.fake_api import bash, call, say, then, write
from tests.support.lessons import LESSON, SKILL, save, snapshot
from tests.support.plugin import REPO, skill_command

PAGE = (REPO / "skills/aprende/SKILL.md").read_text(encoding="utf-8")
EXAMPLE_DRAFT = PAGE.split("```yaml\n")[1].split("```")[0]
INDEX_LINE = "- [Use pnpm in this repo](lesson_use-pnpm-in-this-repo.md)"


@pytest.fixture
def package_managers(host, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name, script in [
        ("npm", "echo 'npm error Missing script: test' >&2; exit 1"),
        ("pnpm", "echo 3 passed"),
    ]:
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    host.env["PATH"] = f"{tools}:{host.env['PATH']}"


def up_to_the_list(found):
    """The model's part of steps 1 to 3, with the page's own commands and its example draft."""

    def write_draft(digest):
        found["digest"], found["draft"] = digest, re.search(r"\S+/drafts/\w+\.yaml", digest)[0]
        return write(found["draft"], EXAMPLE_DRAFT)

    def remember_plan(output):
        found["list"], found["plan"] = re.search(r"(?s)(.*)\n\nPlan (\w+)", output).groups()
        return bash(skill_command("aprende", "apply", PLAN=found["plan"]))  # too hasty

    return [
        bash(skill_command("aprende", "digest")),
        then(write_draft),
        then(lambda _: bash(skill_command("aprende", "propose", DRAFT=found["draft"]))),
        then(remember_plan),
        then(lambda _: say(f"```\n{found['list']}\n```")),
    ]


def test_a_correction_reaches_the_next_conversation(host, project, package_managers, afterword):
    (project / "CLAUDE.md").write_bytes(b"# Shop\r\n\r\n## Commands\r\n\r\n- make dev")
    host.install()
    memory, found = Project.at(project).memory, {}
    signals = memory.parent / ".aprende-signals.md"
    with Session(host) as session:
        session.turn("run the tests", bash("npm test"), say("That failed."))
        session.turn("no, this project uses pnpm", bash("pnpm test"), say("They pass."))
        session.turn("thanks", say("You are welcome."))
        assert len(host.api.turns) == 5, "the reminder must not cost a model turn"
        before, signals_before = snapshot(project, memory), signals.read_bytes()
        session.prompts.clear()

        session.turn("/aprende", *up_to_the_list(found))
        assert "no, this project uses pnpm" in found["digest"]
        assert "Nothing was written" in host.api.results[-1]
        assert (snapshot(project, memory), session.prompts) == (before, [])

        apply = skill_command("aprende", "apply", PLAN=found["plan"])
        said = session.turn("1,2", bash(apply), then(say))["result"]

    reminders = re.findall(
        r'"hook_system_message","content":"([^"]*)/aprende', host.transcripts()[0].read_text()
    )
    assert len(reminders) == 1
    assert not host.api.turns_with(reminders[0])
    assert re.findall(r"✓ (\w+)", said) == ["lesson", "project"]
    assert (
        "**How to avoid / Cómo evitar:** Use pnpm" in (memory / "lesson_use-pnpm-in-this-repo.md").read_text()
    )
    for name in ("CLAUDE.md", "AGENTS.md"):
        assert "- Run tests with `pnpm test`. <!-- /aprende " in (project / name).read_text()
    assert not signals.exists()

    first_request = len(host.api.turns)
    host.ask("hello", say("Hello."))
    assert first_request in host.api.turns_with(INDEX_LINE)

    assert afterword("undo").code == 0
    assert (snapshot(project, memory), signals.read_bytes()) == (before, signals_before)


def test_learn_is_the_same_and_needs_no_hooks(host, project, afterword):
    root, found = host.install(), {}
    host.configure(disableAllHooks=True)
    with Session(host) as session:
        session.turn("always use pnpm here", say("Noted."))
        page = root / "skills/aprende/SKILL.md"
        session.turn("/learn", call("Read", {"file_path": str(page)}), *up_to_the_list(found))
        assert host.api.turns_with(f"Follow @{page}")
        assert session.prompts == []
        session.turn("drop medium", bash(skill_command("aprende", "apply", PLAN=found["plan"])), then(say))
    assert INDEX_LINE in (Project.at(project).memory / "MEMORY.md").read_text()


def test_a_global_lesson_loads_in_another_project_and_a_stub_does_not(host, project, afterword):
    save(afterword, {**LESSON, "scope": "global"}, SKILL)
    host.project = project.parent / "other"
    host.project.mkdir()
    events = host.ask("hello", say("Hello."))
    assert host.api.turns_with("[Use pnpm in this repo](~/.claude/aprende/memory/") == [0]
    assert "check-a-release" in next(e for e in events if e.get("subtype") == "init")["slash_commands"]
    assert not host.api.turns_with("STUB drafted")


def test_a_natural_reply_with_an_amendment_reaches_the_right_files(host, project):
    host.install()
    found = {}

    def ask(pattern):
        return then(lambda refusal: say(re.search(pattern, refusal)[1]))

    with Session(host) as session:
        session.turn("always use pnpm here", say("Noted."))
        session.turn("/aprende", *up_to_the_list(found))
        apply = skill_command("aprende", "apply", PLAN=found["plan"])
        reading = bash(f"{apply} --reading '1-3; make 2 global'")
        asked = session.turn("yes, but make 2 global and drop the last", reading, ask("«(.*)»"))["result"]
        assert '2 "Run tests with `pnpm test`" (now global)' in asked
        assert "affects every project" in asked
        said = session.turn("1", bash(apply), then(say))["result"]

    assert re.findall(r"✓ (\w+)", said) == ["lesson", "project", "memory"]
    assert "Run tests with `pnpm test`" in Path(config_path("CLAUDE.md")).read_text()
    assert not (project / "CLAUDE.md").exists()
    assert not Path(config_path("skills")).exists()
    assert len(list(Project.at(project).memory.glob("*_*.md"))) == 2
