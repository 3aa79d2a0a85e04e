"""A correction saved in one agent holds in the others. One that afterword does not know is left alone."""

import json
import re

import pytest

from learning.hosts.project import Project
from tests.support import codex as in_codex
from tests.support import copilot as in_copilot
from tests.support import fake_api as in_claude
from tests.support.guards import prompt, write_lesson
from tests.support.lessons import LESSON
from tests.support.plugin import run_hook

GUARDS = [
    {"command": "npm", "action": "deny"},
    {"path": "package-lock.json", "action": "deny"},
    {"at": "finish", "changed": "package.json", "needs": {"ran": "sh check"}, "action": "deny"},
]


def test_a_correction_saved_in_codex_holds_in_copilot_and_claude_code(
    codex, copilot, host, project, afterword
):
    host.install()
    copilot.install()
    in_codex.choose_in_setup(afterword, offer="codex-skills")
    codex.save_lesson("no, this project uses pnpm", {**LESSON, "guard": GUARDS})
    lockfile = project / "package-lock.json"
    (project / "check").write_text("test -e fixed")

    answer = copilot.ask(
        "add left-pad",
        in_copilot.shell("npm --version; touch ran"),
        in_copilot.create(lockfile, "{}"),
        in_copilot.create(project / "package.json", "{}"),
        in_copilot.shell("sh check"),
        in_copilot.say("Done."),
        in_copilot.shell(": > fixed; sh check"),
        in_copilot.say("Now it is done."),
    )
    assert answer.endswith("Now it is done.")
    calls = (in_claude.bash("npm --version; touch ran"), in_claude.write(lockfile, "{}"))
    host.ask("add left-pad", *calls, in_claude.say("I cannot."), args=("--allowedTools", "Bash,Write"))

    assert ((project / "ran").exists(), lockfile.exists()) == (False, False)
    (outcome,) = afterword("report", "--json").json["lessons"]
    assert [outcome[key] for key in ("blocked", "sent_back", "put_right", "after")] == [4, 1, 1, 0]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"], ids=["plain", "byte-order mark"])
@pytest.mark.parametrize("ids", [{"session_id": "c"}, {"conversation_id": "c"}], ids=["session", "none"])
def test_cursor_gets_no_verdicts(project, home, start, ids):
    write_lesson(Project.here().memory, guard=json.dumps(GUARDS))
    prompt()

    def reply(event, **fields):
        payload = {"cursor_version": "2.4.7", "cwd": str(project), **ids, **fields}
        return run_hook(event, start + json.dumps(payload).encode()).out

    edit = {"tool_name": "Write", "tool_input": {"file_path": "package.json", "content": "{}"}}
    assert reply("PostToolUse", **edit) == ""
    assert reply("PostToolUse", tool_name="Shell", tool_input={"command": "sh check"}) == ""
    assert reply("PreToolUse", tool_name="Bash", tool_input={"command": "npm i"}) == ""
    assert reply("Stop", loop_count=0) == ""
    assert re.search("idle.*Cursor", reply("SessionStart"))
    assert not (home / ".afterword" / "faults.log").exists()


def test_a_check_accepted_in_codex_is_run_by_afterword_in_copilot(codex, copilot, project, afterword):
    copilot.install()
    in_codex.choose_in_setup(afterword, offer="codex-skills")
    guard = {"at": "finish", "changed": "*.py", "check": "sh check", "action": "deny"}
    codex.save_lesson("you forgot the check", {**LESSON, "guard": guard})
    (project / "check").write_text("grep fixed a.py || { echo still broken; exit 1; }")
    edits = (in_copilot.shell("echo x > a.py"), in_copilot.shell("echo fixed > a.py"))
    copilot.ask("go", edits[0], in_copilot.say("Done."), edits[1], in_copilot.say("Now it is done."))
    assert copilot.heard("still broken") == 1
    (outcome,) = afterword("report", "--json").json["lessons"]
    assert (outcome["sent_back"], outcome["put_right"]) == (1, 1)
