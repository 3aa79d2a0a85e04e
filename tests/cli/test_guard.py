import pytest

from learning.hosts.project import Project
from tests.support.guards import before, write_lesson
from tests.support.transcripts import Conversation


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    write_lesson(folder)
    write_lesson(folder, "lesson_no-print", "{path: '*.py', text: 'print(', action: ask}")
    return folder


def test_list_shows_each_guard_and_each_problem_and_loads_them(afterword, memory):
    write_lesson(memory, "lesson_odd", "npm")
    lines = afterword("guard", "list").out.splitlines()
    assert lines[:2] == [
        "lesson_no-print: ask before an edit that adds `print(` to `*.py`",
        "lesson_use-pnpm: deny the command `npm`",
    ]
    assert "lesson_odd.md: The guard is not a mapping" in lines[2]
    assert before("npm i").decision == "deny"


def test_by_itself_it_lists(afterword, memory):
    assert "lesson_use-pnpm: deny the command `npm`" in afterword("guard").out


def test_list_with_no_guards_says_how_to_get_one(afterword, project):
    assert "/aprende" in afterword("guard", "list").out


@pytest.mark.parametrize(
    ("arguments", "action"),
    [
        (["cd web && npm i"], "deny"),
        (["grep npm x"], None),
        (["--path", "a.py", "--text", "print(1)"], "ask"),
        (["--path", "a.md", "--text", "print(1)"], None),
    ],
)
def test_test_says_what_would_happen(afterword, memory, arguments, action):
    assert afterword("guard", "test", "--json", *arguments).json["action"] == action


def test_test_alone_replays(afterword, project, memory):
    Conversation(project).bash("npm test")
    assert "npm test  (went well)" in afterword("guard", "test").out


def test_off_and_on_for_all_and_for_one_project(afterword, memory):
    assert afterword("guard", "off").out == "Guards are off for all projects.\n"
    assert before("npm i").decision is None
    assert "Guards are off" in afterword("guard", "list").out
    afterword("guard", "on", "--project")
    assert before("npm i").decision == "deny"
    assert "except in this project" in afterword("guard", "off").out


def test_pausing_one_guard_leaves_the_others(afterword, memory):
    afterword("guard", "off", "use-pnpm")
    assert (before("npm i").decision, before("echo 'print(1)' > a.py").decision) == (None, "ask")
    assert "`npm` (paused)" in afterword("guard", "list").out
    afterword("guard", "on", "lesson_use-pnpm.md")
    assert before("npm i").decision == "deny"


def test_an_unknown_name_is_refused_with_the_nearest(afterword, memory):
    result = afterword("guard", "off", "use-npm")
    assert (result.code, "Did you mean lesson_use-pnpm?" in result.err) == (1, True)
