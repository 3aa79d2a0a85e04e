"""Forgetting takes away a lesson, and the rule or memory that says the same."""

import pytest

from learning.consent import in_conversation as conversation
from learning.hosts.project import Project
from learning.outcomes.repeats import read_repeats, record_repeat
from tests.support.guards import start
from tests.support.lessons import MEMORY, save, snapshot
from tests.support.markers import draft, put
from tests.support.transcripts import Conversation

SIGN = "## signing\n\n**Rule:** Always sign commits.\n"
YARN = "## no-yarn\n\n**Rule:** Never run yarn.\n"
HEAD = "---\npaths: ['web/**']\n---\n\n"


@pytest.fixture
def rule(project, afterword):
    drafted = draft(name="no-npm", rule="Never run npm.", guard={"command": "npm", "action": "deny"})
    afterword("apply", afterword("rule", drafted, "--json").json["plan"], "--select", "yes")
    return project / ".claude/rules/no-npm.md"


def is_guarded(afterword):
    return bool(afterword("guard", "test", "npm i", "--json").json["guards"])


@pytest.mark.parametrize("words", ["the npm rule", "no-npm", "lesson_never-run-npm"])
@pytest.mark.parametrize("back", [["undo"], ["lessons", "restore", "npm"], ["lessons", "restore", "no-npm"]])
def test_a_rule_and_its_lesson_go_and_come_back_together(rule, afterword, words, back):
    before = rule.read_bytes()
    assert afterword("lessons", "retire", words).code == 0
    assert (rule.exists(), is_guarded(afterword)) == (False, False)
    assert afterword(*back).code == 0
    assert (rule.read_bytes(), is_guarded(afterword)) == (before, True)
    assert "retired" not in afterword("lessons", "list").out


@pytest.mark.parametrize("lines", [1, 3])
def test_one_question_has_to_name_the_rule(rule, afterword, project, monkeypatch, lines):
    monkeypatch.setattr(conversation, "_POLLS", ())
    chat = Conversation(project).go_live(monkeypatch)
    asked = afterword("lessons", "retire", "npm", "--json").json
    chat.assistant("\n".join(asked["question"].split("\n")[:lines]))
    chat.user("yes")
    afterword("apply", asked["plan"])
    assert rule.exists() == is_guarded(afterword) == (lines == 1)


def test_a_rule_that_changed_since_the_question_stays(rule, afterword, project, monkeypatch):
    monkeypatch.setattr(conversation, "_POLLS", ())
    chat = Conversation(project).go_live(monkeypatch)
    asked = afterword("lessons", "retire", "npm", "--json").json
    chat.assistant(asked["question"])
    chat.user("yes")
    rule.write_text(rule.read_text().replace("npm.", "yarn."))
    assert "has changed" in afterword("apply", asked["plan"]).err
    assert rule.exists() and is_guarded(afterword)


def test_a_review_points_out_the_rule_behind_a_retired_lesson(rule, afterword):
    done = afterword("apply", afterword("review", "--json").json["plan"], "--select", "n")
    assert "no-npm.md still says this" in done.out
    afterword(*done.out.partition("To take it out: afterword ")[2].split()[:3])
    assert not rule.exists()


@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_memory(project, afterword, home, scope):
    save(afterword, {**MEMORY, "scope": scope})
    before = snapshot(project, home)
    afterword("lessons", "retire", "commit subjects")
    assert not any(b"subjects" in (text or b"") for text, _ in snapshot(project, home).values())
    assert "retired memory" in afterword("lessons", "list").out
    afterword("lessons", "restore", "subjects")
    assert snapshot(project, home) == before


def test_a_newer_memory_of_the_same_name_is_not_overwritten(project, afterword):
    save(afterword, MEMORY)
    (page,) = Project.here().memory.glob("feedback_*")
    afterword("lessons", "retire", "subjects")
    page.write_text("Something newer.\n")
    assert "now holds something else" in afterword("lessons", "restore", "subjects").err
    assert page.read_text() == "Something newer.\n"


def test_other_rules_of_the_file_stay(project, afterword):
    path, text = put(project / ".claude/rules/web.md", ""), f"{HEAD}{SIGN}\n{YARN}"
    path.write_bytes(text.replace("\n", "\r\n").encode())
    afterword("lessons", "retire", "yarn")
    assert path.read_bytes() == (HEAD + SIGN).replace("\n", "\r\n").encode()
    afterword("lessons", "retire", "signing")
    assert not path.exists()
    afterword("lessons", "restore", "yarn")
    assert path.read_text() == HEAD + YARN
    afterword("lessons", "restore", "signing")
    assert path.read_text() == f"{HEAD}{YARN}\n{SIGN}"


@pytest.mark.parametrize(("more", "stays"), [("", False), ("\n- Use tabs.\n- Sign commits.\n", True)])
def test_a_file_in_the_users_own_form_goes_only_if_it_is_one_rule(project, afterword, more, stays):
    path = put(project / ".claude/rules/mine.md", f"Never run yarn.\n{more}")
    assert (afterword("lessons", "retire", "yarn").code, path.exists()) == (stays, stays)


def test_the_user_hears_of_a_guard_that_outlives_its_rule(rule, afterword):
    assert "still enforces" not in start().message
    drafted = draft(name="no-npm", rule="Always run npm.")
    afterword("apply", afterword("rule", drafted, "--json").json["plan"], "--select", "yes")
    assert "afterword lessons retire lesson_never-run-npm" in start(session_id="later").message
    assert afterword("lessons", "retire", "lesson_never-run-npm").code == 0
    assert (rule.exists(), is_guarded(afterword)) == (True, False)


def test_what_was_retired_or_repeated_moves_with_the_project(rule, afterword, project, monkeypatch):
    name, moved = "lesson_never-run-npm", project.with_name("store")
    record_repeat(Project.here(), name, ref="a", time="2026-01-05T10:00:00Z", conversation="c", words="no")
    afterword("lessons", "retire", "npm")
    monkeypatch.chdir(project.rename(moved))
    assert afterword("moved", project).code == 0
    afterword("lessons", "restore", "npm")
    assert (moved / ".claude/rules/no-npm.md").exists()
    assert len(read_repeats(Project.here())[name]) == 1
