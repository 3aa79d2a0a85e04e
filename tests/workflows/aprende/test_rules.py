"""/aprende --rules: written rules, ranked by how often they were broken, and enforced where they stand."""

import json
import re

import pytest
import yaml

from learning.guards.language import parse_guard
from learning.hosts.project import Project
from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.guards import before, prompt
from tests.support.lessons import LESSON, draft, propose, save
from tests.support.plugin import REPO, commands_in, git, skill_command
from tests.support.transcripts import Conversation

RULES = """\
# Shop

- **Never** use `npm`; this repository
  is on pnpm.
- Run `make lint` before you commit.
- Do not edit `dist/`.
- Keep functions small.
"""
NPM = {"rule": "never use npm", "title": "Use pnpm", "guard": {"command": "npm", "action": "deny"}}
LINT = {
    "rule": "Run `make lint` before you commit",
    "title": "Lint before committing",
    "guard": {"command": "git commit", "changed": "*.py", "needs": {"ran": "make lint"}, "action": "deny"},
}
DIST = {
    "rule": "Do not edit dist/",
    "title": "Leave dist alone",
    "guard": {"path": "dist/**", "action": "deny"},
}
SMALL = {"rule": "Keep functions small", "title": "Stay small", "guard": {"path": "*.py", "action": "tell"}}


@pytest.fixture
def rules(project):
    (project / "CLAUDE.md").write_text(RULES)
    return project / "CLAUDE.md"


def work(folder, *commands, **options):
    talk = Conversation(folder, **options)
    talk.user("change the cart")
    talk.edit(f"{folder}/cart.py", "a", "b")
    for command in commands:
        talk.bash(command)


def test_rules_are_ranked_by_how_often_they_were_broken(project, rules, afterword):
    work(project, "npm ci", "git commit -m a")
    work(project, "git commit -m b")
    work(project, "make lint", "git commit -m c")
    assert "Guards will be tried on 3 past conversations" in afterword("instructions").out
    listing = propose(afterword, SMALL, DIST, NPM, LINT)["listing"]
    titles = re.findall(r"\d\. \[lesson\] +(.*?) —", listing)
    assert titles == [rule["title"] for rule in (LINT, NPM, DIST, SMALL)]
    assert "Enforces ./CLAUDE.md:5" in listing
    assert "git commit -m b" in listing
    assert "git commit -m c" not in listing
    assert "too thin" not in listing


def test_they_can_be_tried_on_a_history_from_elsewhere(project, rules, afterword, tmp_path):
    work("/Users/someone/shop", "git commit -m theirs", path=tmp_path / "old" / "a.jsonl")
    afterword("instructions", tmp_path / "old")
    assert "git commit -m theirs" in propose(afterword, LINT)["listing"]


def test_a_history_of_several_projects_is_named_as_one(project, rules, afterword, tmp_path):
    work(project, "npm ci")
    work(tmp_path / "blog", "npm ci")
    assert "several projects" not in afterword("instructions").out
    assert "several projects (shop, blog)" in afterword("instructions", "--all").out


def test_each_guard_of_a_rule_is_replayed_and_a_breach_counts_once(project, rules, afterword):
    for _ in range(2):
        work(project, "git commit -m a")
    guards = [LINT["guard"], {**LINT["guard"], "needs": {"ran": "make fmt"}}]
    listing = propose(afterword, {**LINT, "guard": guards})["listing"]
    assert "In all, broken 2 times, in 2 of 2 conversations" in listing
    assert "Replay of guard 2: it would have spoken 2 times" in listing


def test_every_guard_that_the_skill_shows_is_a_good_one():
    pages = "".join(page.read_text("utf-8") for page in (REPO / "skills/aprende").rglob("*.md"))
    shown = re.findall(r"(?:`|guard: )(\{(?:command|path|at|tool|reply|error)[^`\n]*action: \w+\})", pages)
    assert len([parse_guard(yaml.safe_load(guard)) for guard in shown]) >= 15


def test_the_rule_stays_and_the_lesson_enforces_it(project, rules, afterword):
    save(afterword, NPM)
    assert rules.read_text() == RULES
    assert "./CLAUDE.md" in before("npm ci").reason
    assert "[enforced already, by lesson_use-pnpm]" in afterword("instructions").out


@pytest.mark.parametrize("text", [RULES.replace("pnpm.", "pnpm, except in docs."), "# Shop\n", None])
@pytest.mark.parametrize("scope", ["project", "global"])
def test_the_user_is_told_once_when_the_rule_changes(project, rules, afterword, text, scope):
    save(afterword, {**NPM, "scope": scope})
    rules.unlink() if text is None else rules.write_text(text)
    assert re.search(r'CLAUDE.md no longer says ".*use `npm`', prompt().message)
    assert prompt().message == ""
    assert "Its rule has changed" in afterword("review").out
    assert before("npm ci").decision == "deny"


def test_but_not_when_it_only_moves_or_is_rewrapped(project, rules, afterword):
    save(afterword, NPM)
    rules.write_text("# Shop\n\n## Tools\n\n1. Never use `npm`; this repository is on pnpm.\n")
    assert prompt().message == ""


def test_a_rule_that_the_user_still_had_to_repeat_is_offered_as_a_guard(project, rules, afterword):
    Conversation(project).user("why npm again?")
    afterword("history")
    listing = propose(afterword, {**LESSON, **NPM, "cites": [1]})["listing"]
    assert "./CLAUDE.md:3 says so already, and you still had to" in listing
    assert "overlaps" not in listing


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"rule": "Always use yarn"}, "No instruction file says"), ({"guard": None}, "needs a guard")],
)
def test_a_rule_has_to_be_real_and_guarded(project, rules, afterword, change, cause):
    assert cause in afterword("propose", draft({**NPM, **change})).err


def test_every_file_that_applies_is_read_and_nothing_outside_a_clone(project, home, afterword):
    files = {
        project / "CLAUDE.md": "@docs/style.md @../private.md\n```\n# Not ours\n```",
        project / "docs/style.md": "imported",
        project / "AGENTS.md": "for agents",
        project / "api/AGENTS.md": "for one folder",
        project / ".claude/rules/db/naming.md": "a rule",
        home / ".claude/CLAUDE.md": "my own",
        project.parent / "private.md": "private words",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git(project, "add", "api")
    out = afterword("instructions").out
    assert all(f"| {text}\n" in out for text in list(files.values())[1:-1])
    assert "private words" not in out
    assert len(re.findall("^```", out, re.M)) == 2


def test_with_no_instructions_it_says_so(project, afterword):
    assert afterword("instructions").out.startswith("No CLAUDE.md")


def test_a_check_keeps_the_draft_and_makes_no_plan(project, rules, afterword):
    path = draft(NPM)
    assert afterword("propose", path, "--check", "--json").json["plan"] is None
    assert path.exists()


def test_aprende_rules_in_the_client(host, project, rules):
    work(project, "npm ci")
    root, state, page = host.install(), {}, "skills/aprende/references/rules.md"
    host.set_up()

    def drafted(output):
        state["draft"] = re.search("Write the draft to (.*)", output)[1]
        return write(state["draft"], json.dumps({"candidates": [DIST, NPM]}))

    def show(listing):
        state["apply"] = skill_command("aprende", "apply", PLAN=re.search(r"Plan (\w+)", listing)[1])
        return say(listing)

    with Session(host, decide=deny) as session:
        session.turn(
            "/aprende --rules",
            call("Read", {"file_path": str(root / page)}),
            bash(commands_in((REPO / page).read_text("utf-8"))[0]),
            then(drafted),
            then(lambda _: bash(skill_command("aprende", "propose", DRAFT=state["draft"]))),
            then(show),
        )
        session.turn("1", bash(state["apply"]), then(say))
        session.turn("install", bash("npm ci"), say("It was refused."))
    assert [asked["input"] for asked in session.prompts if "afterword" in str(asked["input"])] == []
    assert [path.stem for path in Project.at(project).memory.glob("lesson_*")] == ["lesson_use-pnpm"]
    assert host.api.turns_with("It is a rule in ./CLAUDE.md")


def test_only_the_guards_author_hears_of_other_checks(project, rules, afterword):
    work(project, "golangci-lint run", "golangci-lint version", "git push")
    path = draft({**NPM, "guard": {"command": "git push", "needs": {"ran": "make lint"}, "action": "deny"}})
    checked = afterword("propose", path, "--check").out
    assert "as its check: `golangci-lint run` (1). Add" in checked and "No guard nags by itself" in checked
    assert "golangci-lint" not in afterword("propose", path).out
