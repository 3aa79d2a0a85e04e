"""What guards that remember cost: 200 of them, 1,000 calls into a conversation."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hooks import SESSION, TOOL_CALL_WITH_200_GUARDS, TURN, Case, Hooks, bash, edit
from benchmarks.measure import Figure
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import write_lesson

_KINDS = (
    "at: finish, changed: 'part#/**', needs: {ran: make check#}",
    "at: finish, changed: 'part#/*.go', needs: {changed: 'part#/*_test.go'}",
    "command: git push, changed: 'part#/*.go', needs: {ran: [make lint#, just lint#]}",
    "command: deploy#, branch: main",
    "command: gh pr create --label area#, unless: {command: gh pr create --draft}",
    "tool: 'mcp__tracker#__*', unless: {text: Atlas}",
    "path: 'part#/*.sql', needs: {read: docs/part#.md}",
    "reply: stock phrase #",
)


def run(corpus: Path | None) -> Iterator[Figure]:
    hooks = Hooks()
    project = Project.at(hooks.project)
    for number in range(200):
        guard = _KINDS[number % len(_KINDS)].replace("#", str(number))
        write_lesson(project.memory, f"lesson_{number}", f"{{{guard}, action: deny}}", avoid="Do it. " * 60)
    refresh_index(project)
    _converse(hooks)
    hooks.warm_up()
    shutil.rmtree(hooks.home / "sessions")
    shutil.copytree(Path.home() / "calm", hooks.home / "sessions")
    hooks.process("Stop", {}, None).run()
    hooks.save("checked")
    hooks.process("PostToolUse", edit("part8/a.go"), None).run()
    hooks.save("armed")

    command = bash("cd web && git status 2>&1 | head")
    reply = {"last_assistant_message": "Done. " * 300}
    hook = hooks.process
    budget = TOOL_CALL_WITH_200_GUARDS
    cases = [
        Case("before a command that matches nothing", budget, hook("PreToolUse", command)),
        Case("after it", budget, hook("PostToolUse", command)),
        Case("before an edit that matches nothing", budget, hook("PreToolUse", edit("web/a.ts"))),
        Case("after that edit", budget, hook("PostToolUse", edit("web/a.ts"))),
        Case("after an edit that arms a guard", budget, hook("PostToolUse", edit("part8/a.go"))),
        Case("a push that is denied", budget, hook("PreToolUse", bash("git push")), "deny"),
        Case("a finish", TURN, hook("Stop", reply, "checked")),
        Case("a finish that is sent back", TURN, hook("Stop", reply, "armed"), "make check8"),
    ]
    yield from hooks.figures("200 guards with state", cases)


def _converse(hooks: Hooks) -> None:
    """Edits and checks that touch every guard's files, through the hook's steps but in this process."""
    for number in range(1000):
        part = number // 2 % 200
        fields = bash(f"make check{part}") if number % 2 else edit(f"part{part}/file{number}.go")
        payload = {"session_id": SESSION, "cwd": str(hooks.project), **fields}
        if failed := run_steps(HookCall("PostToolUse", payload), STEPS["PostToolUse"]):
            raise failed[0][1]
