"""Whatever stops a lesson or a guard, the user hears of it once, and `doctor` says what to do."""

import json
import os
from pathlib import Path

import pytest

from learning.base.home import home_path
from learning.documents.lesson_pages import parse_lesson
from learning.hosts.project import Project
from learning.index.compile import guard_problems
from learning.index.compiled import GUARDS, index_path
from learning.text.frontmatter import set_key
from tests.support.guards import DENY_NPM, REMEDY, before, prompt, start, write_lesson

TYPED = f"---\nmetadata:\n  type: lesson\nguard:\n  command: npm\n  action: deny\n---\n{REMEDY}\n"
CONFLICT = "<<<<<<< HEAD\nUse pnpm.\n=======\nUse yarn.\n>>>>>>> side\n"


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    folder.mkdir(parents=True)
    return folder


@pytest.mark.parametrize(
    "text",
    [
        TYPED.replace("metadata:\n  type: lesson\n", ""),
        TYPED.replace("guard:", "guards:"),
        TYPED.replace(" ", "\xa0"),
        TYPED.replace("  ", "\t"),
        TYPED.replace("  ", ""),
    ],
    ids=["no type", "guards", "no-break spaces", "tabs", "no indentation"],
)
def test_a_lesson_typed_loosely_works_and_can_be_retired(memory, text):
    path = memory / "lesson_x.md"
    path.write_text(text, encoding="utf-8")
    assert "deny the command `npm`" in prompt().message
    assert before("npm i").decision == "deny"
    assert not parse_lesson(path, set_key(text, ("metadata", "status"), "retired")).active


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("lesson_x.md", "# Use pnpm\n\n" + TYPED, "does not begin with its frontmatter"),
        ("lesson_x.md", TYPED.replace("---\n", ""), "does not begin with its frontmatter"),
        ("lesson_x.md", TYPED.replace("guard", "gaurd"), "Rename it to `guard`"),
        ("lesson_x.md", TYPED.replace("guard:\n", "").replace("  ", ""), "outside any guard"),
        ("lesson_x.md", f"---\ntype: lesson\n---\nguard: {DENY_NPM}\n", "below the frontmatter"),
        ("lesson_x.md", TYPED.replace("npm", "[npm", 1), "invalid frontmatter"),
        ("lesson_x.md", TYPED + CONFLICT, "merge-conflict markers"),
        ("lesson_x.md", "", "is empty"),
        ("lesson_x.md.txt", TYPED, "does not end in .md"),
        ("feedback_x.md", TYPED.replace("lesson", "feedback"), "Change its type"),
        *(
            ("lesson_x.md", TYPED.replace("guard:", f"  status: {word}\nguard:"), f"unknown status `{word}`")
            for word in ("inactive", "disabled", "retirado")
        ),
        ("lesson_x.md", TYPED.replace("guard:", "  status: [retired]\nguard:"), "unknown status"),
        *(
            ("lesson_x.md", TYPED.replace("guard:", f"{line}\nguard:"), f"unknown status `{line}`")
            for line in ("enabled: false", "disabled: yes")
        ),
    ],
)
def test_a_lesson_that_cannot_act_is_named_once(project, memory, name, text, cause):
    (memory / name).write_text(text)
    said = prompt().message
    assert cause in said and name in said
    assert (prompt().message, before("npm i").decision) == ("", None)
    (problem,) = guard_problems(Project.at(project))
    assert cause in problem


def test_a_guard_in_a_code_example_is_no_stray(project, memory):
    (memory / "lesson_x.md").write_text(f"---\ntype: lesson\n---\n```yaml\nguard: {DENY_NPM}\n```\n")
    assert (prompt().message, guard_problems(Project.at(project))) == ("", [])


def test_a_shared_lesson_in_conflict_cannot_be_accepted(afterword, project):
    path = write_lesson(project / ".aprende" / "lessons")
    path.write_text(path.read_text() + CONFLICT)
    assert "merge-conflict markers" in afterword("trust", "--select", "all").out
    assert (before("npm i").decision, prompt("npm or pnpm in this repo?").context) == (None, "")


def test_a_lesson_without_a_guard_is_missed_too(memory):
    path = write_lesson(memory, guard=None)
    assert prompt().message == ""
    path.unlink()
    assert "lesson_use-pnpm.md is gone" in prompt().message
    assert prompt().message == ""


@pytest.mark.parametrize("lost", ["any-guards", "index", "half the index"])
def test_a_damaged_index_is_rebuilt(project, memory, lost):
    write_lesson(memory)
    prompt()
    index = index_path(str(project), GUARDS)
    if lost == "half the index":
        os.truncate(index, 20)
    else:
        os.unlink(index if lost == "index" else home_path(lost))
    assert (prompt().message, before("npm i").decision) == ("", "deny")


def test_lessons_left_behind_by_a_change_of_memory_folder(home, project):
    settings = home / ".claude/settings.json"
    settings.write_text(json.dumps({"autoMemoryDirectory": str(home / "old")}))
    path = write_lesson(home / "old")
    prompt()
    (home / "notes").mkdir()
    settings.write_text(json.dumps({"autoMemoryDirectory": str(home / "notes")}))
    said = prompt().message
    assert "move its files to ~/notes" in said and prompt().message == ""
    assert "autoMemoryDirectory" in guard_problems(Project.at(project))[0]
    path.rename(home / "notes" / path.name)
    prompt()
    assert (before("npm i").decision, guard_problems(Project.at(project))) == ("deny", [])


def test_a_line_pushed_past_what_the_client_loads(memory):
    write_lesson(memory)
    line = "- [Use pnpm](lesson_use-pnpm.md)\n"
    Path(memory, "MEMORY.md").write_text(line + "- other\n" * 300)
    assert "MEMORY.md" not in start().message
    Path(memory, "MEMORY.md").write_text("- other\n" * 200 + line)
    assert "leaves out 1 lesson" in start().message
    assert "MEMORY.md" not in start().message


def test_doctor_names_what_is_paused_unaccepted_or_not_loaded(afterword, project, memory):
    write_lesson(memory)
    afterword("guard", "off", "use-pnpm")
    write_lesson(project / ".aprende" / "lessons", "lesson_theirs")
    said = afterword("doctor").out
    for remedy in ("afterword guard on lesson_use-pnpm", "afterword trust", "afterword guard list"):
        assert remedy in said
