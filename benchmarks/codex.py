"""What each hook costs in Codex, started as setup registers it, against the same budget."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hooks import TOOL_CALL, TURN
from benchmarks.measure import AFTERWORD, Figure, Process, bare_python, new_project, ratios
from tests.support.rollouts import CodexSession

PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n" + "-a = 1\n+a = 2\n" * 20 + "*** End Patch"


def run(corpus: Path | None) -> Iterator[Figure]:
    project = new_project()
    session = CodexSession(project, base_instructions="x" * 20_000)
    for number in range(200):
        session.ran(f"ls part{number}", "x" * 5000)
    failed, passed = session.ran("npm test", "Missing script", code=1), session.ran("git status", "ok\n" * 40)
    hooks = _set_up(project)

    def process(event: str, **fields: object) -> Process:
        payload = {"session_id": event, "transcript_path": str(session.path), "cwd": str(project), **fields}
        argv = ["/bin/sh", "-c", hooks[event][0]["hooks"][0]["command"]]
        return Process(argv, json.dumps(payload).encode(), {"AFTERWORD_PYTHON": str(bare_python().resolve())})

    def call(event: str, tool: str, command: str, call_id: str, **fields: object) -> Process:
        return process(event, tool_name=tool, tool_input={"command": command}, tool_use_id=call_id, **fields)

    cases = {
        "before a tool call": (TOOL_CALL, call("PreToolUse", "Bash", "git status", passed)),
        "after a command": (TOOL_CALL, call("PostToolUse", "Bash", "git status", passed, tool_response="ok")),
        "after a patch": (TOOL_CALL, call("PostToolUse", "apply_patch", PATCH, "p", session_id="patch")),
        "conversation starts": (TURN, process("SessionStart", source="startup")),
        "ordinary prompt": (TURN, process("UserPromptSubmit", prompt="Add a search box to the header")),
        "turn ends": (TURN, process("Stop")),
        "failure": (TOOL_CALL, call("PostToolUse", "Bash", "npm test", failed, session_id="failure")),
    }
    measured = ratios({name: process for name, (_, process) in cases.items()}, rounds=60)
    for name, (target, _) in cases.items():
        yield Figure(f"hook in Codex: {name}", measured[name], at_most=target, unit="x")
    if (log := Path.home() / ".afterword" / "faults.log").exists():
        raise RuntimeError(f"a hook failed, so its time means nothing: {log.read_text()}")


def _set_up(project: Path) -> dict:
    listed = json.loads(Process([AFTERWORD, "setup", "--json"], cwd=project).run()[1].stdout)
    (number,) = (str(offer["number"]) for offer in listed["offers"] if offer["name"] == "codex")
    Process([AFTERWORD, "setup", "--apply", listed["plan"], "--select", number], cwd=project).run()
    return json.loads((Path.home() / ".codex" / "hooks.json").read_text())["hooks"]
