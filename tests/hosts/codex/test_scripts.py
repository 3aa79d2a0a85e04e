"""A call that stopped a script in code mode is in the history like any other."""

import pytest

from learning.hosts.codex.codex_tools import Script, requested
from learning.hosts.events import ToolCall, ToolResult
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from tests.support.codex import choose_in_setup, patch, say, shell
from tests.support.guards import write_lesson


@pytest.mark.parametrize(
    ("source", "finished", "command"),
    [
        ("await tools.exec_command({cmd: 'echo \\'a\\'', workdir: \"x\"})", 0, "echo 'a'"),
        ('tools.exec_command({"cmd": "echo \\ud83d\\ude00"})', 0, "echo 😀"),
        ('tools.exec_command({cmd: "rg tools.apply_patch("}); tools.exec_command({cmd: `b`})', 1, "b"),
        ('const p = "*** Begin\\n*** End";\nawait tools.apply_patch(p)', 0, "*** Begin\n*** End"),
        ("tools.exec_command({cmd: `rm ${name}`})", 0, None),
        ('tools.exec_command({cmd: "rm " + name})', 0, None),
        ('tools.exec_command({cmd}); tools.exec_command({cmd: "b"})', 0, None),
        ('tools.exec_command({cmd: "a"})', 1, None),
    ],
)
def test_only_a_call_that_is_spelled_out_is_taken(source, finished, command):
    script = Script(source)
    script.finished = finished
    request = script.stopped_request()
    assert (request and requested(request)[1]["command"]) == command


def test_a_denied_command_and_a_failed_patch_in_the_real_codex(codex, afterword):
    choose_in_setup(afterword)
    codex.trust_hooks()
    write_lesson(Project.here().memory, "lesson_use-pnpm", {"command": "npm", "action": "deny"})
    both = shell("echo one")
    both["input"] += shell("npm i")["input"]
    codex.ask("go", both, patch("*** Update File: gone.py", "-y", "+z"), say("Done."))
    events = list(Transcript(codex.rollouts()[0]))
    calls = [event.input["command"] for event in events if isinstance(event, ToolCall)]
    results = [event for event in events if isinstance(event, ToolResult)]
    assert calls[:2] == ["echo one", "npm i"] and "gone.py" in calls[2]
    assert [result.status for result in results] == ["ok", "failed", "failed"]
    assert "blocked by PreToolUse hook" in results[1].text
