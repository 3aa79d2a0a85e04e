"""On an ailing machine or an outsize call, a lesson acts, or the user hears at once that it did not."""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from learning.activity import ledger
from learning.activity.conversation import session_file
from learning.base.home import home_path, project_state
from learning.base.store import locked
from learning.hooks import guards, run
from learning.hooks.features import STEPS
from learning.hosts import hook
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.index.compiled import GUARDS, RECALL, index_path, pages_index
from tests.support.guards import REMEDY, Answer, before, failure, prompt, write_lesson
from tests.support.plugin import REPO
from tests.support.stories import FINISH_LINT, PUSH_LINT

ABOUT_PNPM = "which package command do I use in this repo, pnpm or npm?"
UNCHECKED = "guards could not check"


@pytest.fixture(autouse=True)
def lessons(home, project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(home))
    memory = Project.at(project).memory
    written = [
        write_lesson(memory, detect="`ERESOLVE unable to resolve dependency tree`"),
        write_lesson(memory, "lesson_lint", f"[{PUSH_LINT}, {FINISH_LINT}]", title="Lint", avoid="Lint it."),
        write_lesson(memory, "lesson_gen", "{path: 'gen/**', action: deny}", title="Gen", avoid="Leave it."),
    ]
    refresh_index(Project.at(project), written)


def zero(path, start=0):
    """As a power cut leaves a file: the same size and date."""
    old = os.stat(path)
    with open(path, "r+b") as file:
        file.seek(start)
        file.write(bytes(old.st_size - start))
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))


def write(event, path, content="x"):
    return Answer(event, tool_name="Write", tool_input={"file_path": str(path), "content": content})


def in_process(monkeypatch, capsys, event, **payload):
    data = json.dumps({"session_id": "test-session", **payload}).encode()
    monkeypatch.setattr(run, "read_payload", lambda: data)
    run.main(event, home_path())
    return json.loads(capsys.readouterr().out or "{}")


@pytest.mark.parametrize("damage", [zero, lambda path: zero(path, os.path.getsize(path) // 2), os.unlink])
def test_damaged_guards_are_rebuilt_for_the_very_next_call(project, damage):
    damage(index_path(str(project), GUARDS))
    assert before("npm i").decision == "deny"


@pytest.mark.parametrize("start", [0, 8192])
def test_a_zeroed_recall_index_is_rebuilt(project, start):
    zero(index_path(str(project), RECALL), start)
    assert REMEDY in prompt(ABOUT_PNPM).context
    zero(index_path(str(project), RECALL), start)
    error = "ERESOLVE unable to resolve dependency tree"
    assert REMEDY in failure("make", error, session_id="another").context


def test_the_whole_index_folder_is_rebuilt(project):
    for path in Path(index_path(str(project), "")).iterdir():
        zero(path)
    assert REMEDY in prompt(ABOUT_PNPM).context
    assert before("npm i").decision == "deny"


def test_doctor_rebuilds_each_index(afterword, project):
    (project / ".claude/rules").mkdir(parents=True)
    (project / ".claude/rules/money.md").write_text("# Money\n\n- Keep amounts in whole cents.\n")
    refresh_index(Project.at(project))
    root = str(project)
    for path in (index_path(root, GUARDS), index_path(root, RECALL), pages_index(root, root)):
        zero(path, os.path.getsize(path) // 2)
        assert "rebuilt" in afterword("doctor").out
    assert "rebuilt" not in afterword("doctor").out
    assert "whole cents" in afterword("search", "cents").out


def test_guards_that_cannot_be_rebuilt_are_not_off_in_silence(project):
    zero(index_path(str(project), GUARDS))
    with locked(home_path("index", "lock")):
        assert UNCHECKED in before("npm i").message


def test_the_ledger_waits_for_no_lock(project, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_BYTES", 0)
    with locked(project_state(project, "ledger.lock")):
        assert before("npm i").decision == "deny"
        ledger.record(project, "lesson_x", "recalled", "conversation")
    assert [entry.event for entry in ledger.read_ledger(project)] == ["blocked", "recalled"]


def test_lessons_act_while_every_lock_is_held(project):
    write_lesson(Project.at(project).memory, "lesson_new", None, title="New", avoid="Something else.")
    paths = [session_file("test-session", f"{part}.lock") for part in ("guards", "lessons", "capture")]
    paths += [project_state(project, f"{name}.lock") for name in ("ledger", "signals")]
    with ExitStack() as held:
        for path in (*paths, home_path("index", "lock")):
            held.enter_context(locked(path))
        assert before("npm i").decision == "deny"
        assert "guards.lock" in before("git push").message
        assert REMEDY in prompt(ABOUT_PNPM).context


def test_a_command_gives_up_on_a_lock_and_names_it(afterword, project, monkeypatch):
    monkeypatch.setattr("learning.index.compile.LONG_WAIT", 0.0)
    with locked(home_path("index", "lock")):
        refused = afterword("guard", "compile")
    assert refused.code == 1 and "Another process holds this lock" in refused.err


def test_a_home_that_cannot_be_written(project):
    Path(home_path("sessions")).write_text("a file, which not even root can write into as a folder")
    Path(project_state(project, "ledger.jsonl")).mkdir()
    denied = before("npm i")
    assert (denied.decision, denied.message) == ("deny", "")
    answer = prompt(ABOUT_PNPM)
    assert REMEDY in answer.context and "may let calls through" in answer.message
    assert write("PostToolUse", project / "a.go").message == ""
    assert UNCHECKED in before("git push").message
    assert UNCHECKED in Answer("Stop").message


@pytest.mark.parametrize(("command", "said"), [("npm i", '"deny"'), ("git push", UNCHECKED)])
def test_a_disk_with_no_room_even_for_the_fault_log(project, command, said):
    payload = {"session_id": "a", "tool_name": "Bash", "tool_input": {"command": command}}
    done = subprocess.run(
        ["sh", REPO / "hooks/launch", "PreToolUse"],
        input=json.dumps(payload),
        env={**os.environ, "AFTERWORD_PYTHON": sys.executable},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
    )
    assert said in done.stdout and (done.returncode, done.stderr) == (0, "")


def test_a_damaged_record_of_the_conversation_is_told(project):
    write("PostToolUse", project / "a.go")
    zero(session_file("test-session", "guards.json"))
    assert UNCHECKED in before("git push").message and UNCHECKED in Answer("Stop").message
    assert ("start afresh" in prompt().message, prompt().message) == (True, "")


@pytest.mark.parametrize(
    "script",
    [
        "echo " + "x" * 1_100_000 + "; npm i",
        "echo " + "$(echo " * 50 + ")" * 50 + "; npm i",
        "sudo " * 12 + "npm i",
        "bash -c 'echo " + "$(" * 50 + "npm i" + ")" * 50 + "'",
    ],
    ids=["long", "deep", "wrapped", "deep inside"],
)
def test_a_command_past_a_limit(script):
    assert "only part of this command" in before(script).message
    denied = before(f"npm i; {script}")
    assert (denied.decision, denied.message) == ("deny", "")


def test_a_very_large_write_is_judged_and_remembered(project):
    content = "x = 1\n" * 1_500_000
    assert write("PreToolUse", project / "gen/a.go", content).decision == "deny"
    write("PostToolUse", project / "a.go", content)
    assert before("git push").decision == "deny"


def test_a_call_too_large_to_read():
    assert UNCHECKED in before("x" * hook.MAX_PAYLOAD_BYTES).message


def in_guards(step):
    step.__module__ = guards.__name__
    return step


def test_a_verdict_that_would_come_too_late(monkeypatch, capsys):
    monkeypatch.setattr(run, "SECONDS_TO_JUDGE", 0.01)
    monkeypatch.setitem(STEPS, "PreToolUse", [in_guards(lambda call: time.sleep(2))])
    assert "took too long" in in_process(monkeypatch, capsys, "PreToolUse")["systemMessage"]


def test_a_slow_step_after_the_guards_is_not_blamed_on_them(monkeypatch, capsys):
    monkeypatch.setattr(run, "SECONDS_TO_JUDGE", 0.5)
    steps = [in_guards(lambda call: call.send_back("Lint it.")), lambda call: time.sleep(2)]
    monkeypatch.setitem(STEPS, "Stop", steps)
    sent_back = {"hookEventName": "Stop", "additionalContext": "Lint it."}
    assert in_process(monkeypatch, capsys, "Stop") == {"hookSpecificOutput": sent_back}
