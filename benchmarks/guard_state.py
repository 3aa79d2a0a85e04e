"""What guards that remember cost: 200 of them, 1,000 calls into a conversation."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hooks import SESSION, Hooks, bash, edit
from benchmarks.measure import Figure, ratios
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import write_lesson

MISS, FINISH, MATCH = 1.3, 2.5, 3.5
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

    command, reply = bash("cd web && git status 2>&1 | head"), {"last_assistant_message": "Done. " * 300}
    cases = {  # the process, its target, and what it must print
        "before a command that matches nothing": (hooks.process("PreToolUse", command), MISS, ""),
        "after it": (hooks.process("PostToolUse", command), MISS, ""),
        "before an edit that matches nothing": (hooks.process("PreToolUse", edit("web/a.ts")), MISS, ""),
        "after that edit": (hooks.process("PostToolUse", edit("web/a.ts")), MISS, ""),
        "after an edit that arms a guard": (hooks.process("PostToolUse", edit("part8/a.go")), MATCH, ""),
        "a push that is denied": (hooks.process("PreToolUse", bash("git push")), MATCH, "deny"),
        "a finish": (hooks.process("Stop", reply, "checked"), FINISH, ""),
        "a finish that is sent back": (hooks.process("Stop", reply, "armed"), FINISH, "make check8"),
    }
    for name, (process, _, expected) in cases.items():
        printed = process.run()[1].stdout.decode()
        if expected not in printed or bool(printed) != bool(expected):
            raise RuntimeError(f"{name}: the hook printed {printed!r}")
    for name, ratio in ratios({name: case[0] for name, case in cases.items()}, rounds=60).items():
        yield Figure(f"200 guards with state: {name}", ratio, at_most=cases[name][1], unit="x")
    if (hooks.home / "faults.log").exists():
        raise RuntimeError(f"a hook failed: {(hooks.home / 'faults.log').read_text()}")


def _converse(hooks: Hooks) -> None:
    """Edits and checks that touch every guard's files, through the hook's steps but in this process."""
    for number in range(1000):
        part = number // 2 % 200
        fields = bash(f"make check{part}") if number % 2 else edit(f"part{part}/file{number}.go")
        payload = {"session_id": SESSION, "cwd": str(hooks.project), **fields}
        if failed := run_steps(HookCall("PostToolUse", payload), STEPS["PostToolUse"]):
            raise failed[0][1]
