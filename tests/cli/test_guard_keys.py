"""`guard test` and replay know the keys that look at prompts, sizes, earlier calls and checks."""

import pytest

from learning.hosts.project import Project
from tests.support.guards import write_lesson
from tests.support.transcripts import Conversation

RIDER = "{prompt: /ship, action: tell}"
RELEASE = "{command: git tag, unless: {prompt: release}, action: deny}"
SIZE = "{at: finish, changed: '*.go', min_lines: 20, action: deny}"
REVIEW = "{at: finish, after: gh pr create, needs: {tool: Skill(review)}, action: deny}"
CHECK = "{at: finish, check: touch ran, action: deny}"


@pytest.mark.parametrize(
    ("guard", "arguments", "action"),
    [
        (RIDER, ["--prompt", "/ship it"], "tell"),
        (RIDER, ["--prompt", "ship it"], None),
        (RIDER, ["ls", "--prompt", "/ship it"], None),
        (RELEASE, ["git tag v1"], "deny"),
        (RELEASE, ["git tag v1", "--prompt", "Cut a release"], None),
        (SIZE, ["--finish", "--changed", "a.go"], "deny"),
        (SIZE, ["--finish", "--changed", "a.go", "--lines", "19"], None),
        (REVIEW, ["--finish", "--ran", "gh pr create"], "deny"),
        (REVIEW, ["--finish", "--ran", "gh pr create", "--ran", "Skill(review)"], None),
    ],
)
def test_a_supposed_turn(afterword, project, guard, arguments, action):
    write_lesson(Project.at(project).memory, guard=guard)
    assert afterword("guard", "test", *arguments, "--json").json["action"] == action


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ("{prompt: ship, action: deny}", "cannot deny"),
        ("{prompt: ship, command: npm}", "on a prompt cannot have `command`"),
        ("{at: finish, min_lines: 20}", "has no `changed`"),
        ("{at: finish, changed: '*', min_lines: many}", "not a whole number"),
        ("{at: finish, check: [make lint, make test]}", "lists several commands"),
        ("{at: finish, needs: {check: make lint}}", "belongs beside `needs`"),
        ("{path: '*.go', check: make lint}", "goes with `at: finish`"),
    ],
)
def test_a_misused_key_is_named(afterword, project, guard, cause):
    write_lesson(Project.at(project).memory, guard=guard)
    assert cause in afterword("guard", "list").out


def test_a_check_is_counted_and_never_run(afterword, project):
    write_lesson(Project.at(project).memory, guard=CHECK)
    past = Conversation(project)
    for edits in (True, False, False, True):
        past.user("Go on.")
        if edits:
            past.call("Edit", {"file_path": str(project / "a.go"), "new_string": "x"})
        past.assistant("Done.")
    assert "its check would have run 2 times" in afterword("guard", "test").out
    assert "Its check is due" in afterword("guard", "test", "--finish").out
    assert not (project / "ran").exists()
