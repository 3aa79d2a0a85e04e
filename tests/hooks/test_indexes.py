"""How hooks come by the compiled guards: once in an event, and also from an earlier release's index."""

import builtins
import json
import os
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from learning.base.home import home_path
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.index.compiled import CHECKSUM, GUARDS, MIGRATED, RECALL, index_path
from learning.index.database import SCHEMA, Recallable, add_recallable
from tests.support.guards import before, failure, prompt, write_lesson

LINT = "{command: git push, changed: '*.go', needs: {ran: make lint}, action: deny}"
PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_use_id": "t1"}


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("SessionStart", {"source": "clear"}),
        ("UserPromptSubmit", {"prompt": "Push it."}),
        ("PreToolUse", PUSH),
        ("PostToolUse", PUSH),
        ("Stop", {}),
    ],
)
def test_an_event_reads_each_index_once(project, monkeypatch, event, payload):
    refresh_index(Project.at(project), [write_lesson(Project.at(project).memory, guard=LINT)])
    opened = Counter()
    real_open = open

    def counting_open(path, *arguments, **options):
        opened[path] += 1
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(builtins, "open", counting_open)
    call = HookCall(event, {"session_id": "s", "cwd": str(project), **payload})
    assert run_steps(call, STEPS[event]) == []
    assert opened[index_path(str(project), GUARDS)] == 1
    assert opened[index_path(str(project), RECALL)] <= 1


def left_by_0_2_0(root, *lines):
    for scope in (root, None):
        os.makedirs(index_path(scope, ""), exist_ok=True)
    Path(home_path("any-guards")).touch()
    Path(index_path(root, "guards.2.index")).write_text("\n".join(["git <runs>=0", "", "", *lines, ""]))


def old_guard(**keys):
    return json.dumps({"id": "x 1", "lesson": "x", "action": "deny", "card": "X.", "to_do": {}, **keys})


def test_commands_under_unless_and_needs_are_converted(project):
    guard = old_guard(
        command=[["git", "push"]],
        unless={"command": [["git", "push", "-n"]]},
        needs={"ran": [["make", "a b"]]},
    )
    left_by_0_2_0(str(project), guard)
    scripts = ("git push", "git push -n", "make 'a b' && git push")
    assert [before(script).decision for script in scripts] == ["deny", None, None]


def test_a_guard_on_an_error_is_converted(project, failing_command):
    left_by_0_2_0(str(project))
    about = Recallable("lesson", "lesson_x", "", "Free some space.", [], {}, cites_code=False)
    with closing(sqlite3.connect(index_path(str(project), RECALL))) as file, file:
        file.executescript(SCHEMA)
        add_recallable(file, 1, "X", about, {}, [{"command": [["make", "all"]], "error": ["ENOSPC"]}])
    assert "Free some space." in failure("make all", "ENOSPC").context


def test_compiling_one_project_leaves_the_guards_of_another_on(project, tmp_path):
    left_by_0_2_0(str(project), old_guard(command=[["npm"]]))
    (tmp_path / "other").mkdir()
    refresh_index(Project.at(tmp_path / "other"))
    assert before("npm i").decision == "deny"


def test_an_old_index_never_replaces_what_was_compiled_since(project):
    left_by_0_2_0(str(project), old_guard(command=[["yarn"]]))
    write_lesson(Project.at(project).memory)
    prompt()
    os.unlink(index_path(None, MIGRATED))
    assert (before("yarn add x").decision, before("npm i").decision) == (None, "deny")
    assert os.path.exists(index_path(str(project), GUARDS) + CHECKSUM)


def test_the_later_of_two_old_indexes_counts(project):
    left_by_0_2_0(str(project), old_guard(command=[["npm"]]))
    Path(index_path(str(project), "guards.index")).write_text(old_guard(command=[["yarn"]]))
    assert (before("yarn add x").decision, before("npm i").decision) == (None, "deny")


def test_a_damaged_old_index_is_compiled_anew(project):
    left_by_0_2_0(str(project), '{"lesson": "x", "comm')
    write_lesson(Project.at(project).memory)
    assert before("npm i").decision == "deny"
