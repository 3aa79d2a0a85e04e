"""What setup pre-approves: enough for the skills to run without a prompt, and safe with any arguments."""

import re

import click
import pytest

from learning.cli.main import cli
from learning.hosts.claude.claude_setup import allow_rules
from scripts.reference import walk
from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.lessons import snapshot
from tests.support.plugin import REPO, commands_in, git, skill_command

PRIVATE = "only-the-owner-may-read-this"
NEVER = [
    "config",
    "contribute",
    "guard",
    "hooks",
    "issue",
    "report",
    "scan",
    "seal",
    "setup",
    "trust",
    "undo",
]


def approved_commands():
    starts = tuple(rule[len("Bash(") : -len("*)")] for rule in allow_rules() if rule.endswith(" *)"))
    leaves = (each for each in walk(cli, "afterword") if not isinstance(each.command, click.Group))
    return {each.command_path: each.command for each in leaves if f"{each.command_path} ".startswith(starts)}


def ways_to_pass(value, command):
    """The value as each argument, and then also as each option."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    required = ["--", *(value for each in arguments if each.required)]
    yield ["--", *(value for _ in arguments)]
    for option in command.params:
        if isinstance(option, click.Option):
            yield [option.opts[0] if option.is_flag else f"{option.opts[0]}={value}", *required]


def test_what_changes_settings_or_trust_undoes_or_sends_is_not_approved():
    assert [rule for rule in allow_rules() for name in NEVER if f"(afterword {name}" in rule] == []


@pytest.mark.parametrize("name", approved_commands())
def test_no_argument_writes_a_chosen_path_or_fetches_a_private_file(
    afterword, name, project, home, monkeypatch
):
    git(project, "commit", "--allow-empty", "-qm", "Start")
    (home / "private").mkdir()
    (home / "private" / "keys").write_text(f"{PRIVATE} is here. " * 60)
    monkeypatch.setenv("CLAUDECODE", "1")
    before, said = snapshot(home, project.parent), ""
    values = ("~/private/keys", home / "private/keys", home / "private", "../../new", f"--output={home}/new")
    for value in values:
        for arguments in ways_to_pass(value, approved_commands()[name]):
            done = afterword(*name.split()[1:], *arguments)
            said += done.out + done.err
    assert snapshot(home, project.parent) == before
    ours = [path for path in (home / ".afterword").rglob("*") if path.is_file()]
    assert [path for path in ours if PRIVATE.encode() in path.read_bytes()] == []
    assert PRIVATE not in said


@pytest.mark.parametrize("sandbox", [False, True])
def test_a_lesson_is_saved_and_reviewed_without_a_prompt(host, sandbox):
    pages = host.install() / "skills" / "aprende"
    host.set_up(sandbox=sandbox)
    example = (pages / "SKILL.md").read_text("utf-8").split("```yaml\n")[1].split("```")[0]
    review = commands_in((REPO / "skills/aprende/references/review.md").read_text("utf-8"))[0]

    def last(pattern):
        return re.findall(pattern, "\n".join(host.api.results))[-1]

    def apply():
        return bash(skill_command("aprende", "apply", PLAN=last(r"afterword apply (\w+)")))

    draft = r"\S+/drafts/\w+\.yaml"
    with Session(host, decide=deny) as session:
        session.turn(
            "no, this project uses pnpm. Learn from this.",
            call("Skill", {"skill": "afterword:aprende"}),
            bash("afterword digest"),
            then(lambda _: write(last(draft), example)),
            then(lambda _: bash(skill_command("aprende", "propose", DRAFT=last(draft)))),
            then(say),
        )
        assert bool(host.api.turns_with("these numbers were not kept")) == sandbox
        assert "✓" in session.turn("1", apply(), then(say))["result"]
        session.turn(
            "/learn --review",
            call("Read", {"file_path": str(pages / "SKILL.md")}),
            call("Read", {"file_path": str(pages / "references" / "review.md")}),
            bash(review),
            then(say),
        )
        session.turn("n", apply(), then(say))
    assert session.prompts == []
    (lesson,) = host.config.rglob("lesson_*.md")
    assert "retired" in lesson.read_text("utf-8")


def test_a_switch_costs_one_prompt_and_works_in_the_sandbox(host, afterword):
    host.install()
    host.set_up(sandbox=True)
    with Session(host) as session:
        session.turn(
            "/aprende-disable-hooks", bash(skill_command("aprende-disable-hooks", "hooks")), say("Off.")
        )
    assert len(session.prompts) == 1
    assert not afterword("hooks", "--json").json["switches"]["capture"]["on"]
