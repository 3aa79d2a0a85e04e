"""What each hook costs in Codex and in Copilot CLI, beside Claude Code, with the lessons of `hooks`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.hooks import SESSION, TOOL_CALL, TURN, Case, Hooks, bash
from benchmarks.measure import Figure, Process, bare_python, children_cpu, scratch_home
from benchmarks.recorded import save_lessons
from learning.hosts.copilot.session_files import transcript_of
from tests.support.rollouts import CodexSession

_PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n" + "-a = 1\n+a = 2\n" * 20 + "*** End Patch"
_REQUEST = "Add a search box to the header"
_NOW = "2026-05-11T09:00:00.000Z"


def run(corpus: Path | None) -> Iterator[Figure]:
    """In processor time, so that the hosts can be compared on a busy machine."""
    for title, cases_of in (("Claude Code", _in_claude), ("Codex", _in_codex), ("Copilot CLI", _in_copilot)):
        with scratch_home():
            hooks = Hooks()
            save_lessons(hooks.project, hooks.afterword)
            hooks.warm_up()
            yield from hooks.figures(title, cases_of(hooks), children_cpu)


def _in_claude(hooks: Hooks) -> list[Case]:
    hook = hooks.process
    return [
        Case("after a command", TOOL_CALL, hook("PostToolUse", bash("git status"))),
        Case("an ordinary prompt", TURN, hook("UserPromptSubmit", {"prompt": _REQUEST})),
    ]


def _in_codex(hooks: Hooks) -> list[Case]:
    session = CodexSession(hooks.project, base_instructions="x" * 20_000)
    for number in range(200):
        session.ran(f"ls part{number}", "x" * 5000)
    failed = session.ran("npm test", "Missing script", code=1)
    passed = session.ran("git status", "ok\n" * 40)
    registered = _set_up_codex(hooks)

    def hook(event: str, **fields: object) -> Process:
        """The process that Claude Code would start, but with the command that setup gave Codex."""
        argv = ["/bin/sh", "-c", registered[event][0]["hooks"][0]["command"]]
        process = hooks.process(event, {"transcript_path": str(session.path), **fields})
        return replace(process, argv=argv, env={"AFTERWORD_PYTHON": str(bare_python().resolve())})

    def call(event: str, command: str, call_id: str = passed, tool: str = "Bash") -> Process:
        return hook(event, tool_name=tool, tool_input={"command": command}, tool_use_id=call_id)

    return [
        Case("before a command", TOOL_CALL, call("PreToolUse", "git status")),
        Case("after a command", TOOL_CALL, call("PostToolUse", "git status")),
        Case("after an edit", TOOL_CALL, call("PostToolUse", _PATCH, tool="apply_patch")),
        Case("a command that is denied", TOOL_CALL, call("PreToolUse", "git commit --amend"), "deny"),
        Case("a command that fails", TOOL_CALL, call("PostToolUse", "npm test", failed)),
        Case("a conversation starts", TURN, hook("SessionStart", source="startup"), "saved these"),
        Case("an ordinary prompt", TURN, hook("UserPromptSubmit", prompt=_REQUEST)),
        Case("a finish", TURN, hook("Stop")),
    ]


def _set_up_codex(hooks: Hooks) -> dict:
    listed = json.loads(Process([hooks.afterword, "setup", "--json"], cwd=hooks.project).run()[1].stdout)
    (number,) = (str(offer["number"]) for offer in listed["offers"] if offer["name"] == "codex")
    Process(
        [hooks.afterword, "setup", "--apply", listed["plan"], "--select", number], cwd=hooks.project
    ).run()
    return json.loads((Path.home() / ".codex" / "hooks.json").read_text())["hooks"]


def _in_copilot(hooks: Hooks) -> list[Case]:
    transcript = Path(transcript_of(SESSION))
    transcript.parent.mkdir(parents=True)
    with transcript.open("w") as file:
        for kind in ["tool.execution_complete", "assistant.message", "hook.end", "hook.start"] * 200:
            record = {"type": kind, "data": {"content": "x" * 1200}, "timestamp": _NOW, "parentId": None}
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def hook(event: str, **fields: object) -> Process:
        process = hooks.process(event, {"timestamp": _NOW, "transcript_path": str(transcript), **fields})
        return replace(process, env={**process.env, "COPILOT_CLI": "1"})

    def call(event: str, command: str, code: int = 0) -> Process:
        result = {"text_result_for_llm": "ok\n" * 40 + f"<shellId: 1 completed with exit code {code}>"}
        return hook(event, tool_name="Bash", tool_input={"command": command}, tool_result=result)

    edit = {"path": "cart.py", "old_str": "a = 1\n" * 20, "new_str": "a = 2\n" * 20}
    return [
        Case("before a command", TOOL_CALL, call("PreToolUse", "git status")),
        Case("after a command", TOOL_CALL, call("PostToolUse", "git status")),
        Case("after an edit", TOOL_CALL, hook("PostToolUse", tool_name="Edit", tool_input=edit)),
        Case("a command that is denied", TOOL_CALL, call("PreToolUse", "git commit --amend"), "deny"),
        Case("a command that fails", TOOL_CALL, call("PostToolUse", "npm test", 1)),
        Case("a conversation starts", TURN, hook("SessionStart", source="new"), "saved these"),
        Case("an ordinary prompt", TURN, hook("UserPromptSubmit", prompt=_REQUEST)),
        Case("a finish", TURN, hook("Stop")),
    ]
