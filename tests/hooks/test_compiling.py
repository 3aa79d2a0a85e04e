"""A hook finds that lessons need compiling, and the command cannot do it."""

from learning.hosts.project import Project
from tests.support.guards import before, prompt, write_lesson
from tests.support.lessons import LESSON, save


def test_the_clients_own_memories_cost_no_notice(project, failing_command):
    memory = Project.at(project).memory
    memory.mkdir(parents=True)
    (memory / "user_name.md").write_text("---\nmetadata: {type: user}\n---\nAna.\n")
    assert [prompt().message for _ in range(3)] == ["", "", ""]
    assert failing_command.read_text() == "\n"


def test_the_old_guard_holds_and_the_user_hears_once(project, afterword, failing_command):
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})
    write_lesson(Project.at(project).memory, "lesson_yarn", "{command: yarn, action: deny}")
    assert "Run `afterword guard list`" in prompt().message
    assert (prompt().message, before("npm i").decision) == ("", "deny")
    assert failing_command.read_text() == "\n"
    afterword("guard", "list")
    assert before("yarn add x").decision == "deny"
