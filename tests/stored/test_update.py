"""The first hook calls after an update, on the home that the first release wrote, before any command."""

import errno
import json
from pathlib import Path

import pytest

from learning.hooks.features import STEPS, launcher
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.index import index_migration
from learning.index.compiled import SOURCES, VERSION, index_path
from tests.stored.archive import unpack
from tests.support.guards import before, failure, prompt

FIRST_RELEASE = Path(__file__).with_name("format-1.json")
PNPM = "lesson_use-pnpm-in-this-repo"


@pytest.fixture
def updated(user):
    unpack(user, FIRST_RELEASE.read_text("utf-8"))
    for switch in user.ours.glob("projects/*/switches/recall"):  # that user had turned it off
        switch.unlink()
    return user


def decisions():
    return [before(f"{program} install").decision for program in ("npm", "sudo", "bower", "yarn", "pnpm")]


def test_guards_hold_on_the_very_first_call(updated):
    assert decisions() == ["deny", "ask", "deny", None, None]


def test_the_first_prompt_recalls_and_compiles_anew_and_says_only_what_was_waiting(updated):
    first = prompt("is it npm or pnpm in this repo?")
    queued = "afterword: the guard in lesson_by-hand.md now says: deny the command `bower`."
    assert (PNPM in first.context, first.message) == (True, queued)
    for root in (str(updated.project), None):
        assert json.loads(Path(index_path(root, SOURCES)).read_text())["version"] == VERSION
    assert decisions() == ["deny", "ask", "deny", None, None]


def test_all_holds_while_the_new_libraries_are_not_installed(updated, failing_command):
    faults = (updated.ours / "faults.log").read_text()
    failure("make", "No rule to make target")
    assert PNPM in prompt("is it npm or pnpm in this repo?").context
    assert decisions() == ["deny", "ask", "deny", None, None]
    assert (updated.ours / "faults.log").read_text() == faults


@pytest.mark.parametrize("step", ["index_lock", "write_private"])
def test_guards_hold_from_memory_while_nothing_can_be_converted(updated, monkeypatch, step):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(index_migration, step, refuse)
    for program, decision in {"npm": "deny", "sudo": "ask", "pnpm": None}.items():
        payload = {"tool_name": "Bash", "tool_input": {"command": program}, "cwd": str(updated.project)}
        call = HookCall("PreToolUse", {"session_id": "first", **payload})
        run_steps(call, [*STEPS["PreToolUse"], launcher])
        assert (call.decision or None) == decision
    assert not any("before-shell" in note.read_text() for note in updated.ours.glob("unwatched/*"))
