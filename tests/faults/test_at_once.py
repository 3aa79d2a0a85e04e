"""Hooks and commands side by side on one project."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.faults.jobs import instructions
from tests.support.lessons import DOC, LESSON
from tests.support.markers import journal, leave, marker
from tests.support.plugin import REPO, run_hook

TOOLS = ("yarn", "bower", "grunt")


def command(*arguments):
    argv = [sys.executable, "-m", "learning", *map(str, arguments)]
    env = {**os.environ, "PYTHONPATH": str(REPO)}
    done = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0 or "has just acted" in done.stderr, done.stderr


def fail_until(futures, number):
    """One conversation's hooks, for as long as the commands run. Returns what each call was."""
    calls = []
    while not calls or (len(calls) < 12 and not all(future.done() for future in futures)):
        calls.append(f"make part-{number}-{len(calls)}-of-it")
        call = {"tool_name": "Bash", "tool_input": {"command": calls[-1]}, "tool_use_id": calls[-1][5:]}
        payload = {**call, "session_id": f"parallel-{number}", "error": "Exit code 2\nmake: *** Error 1"}
        assert run_hook("PostToolUseFailure", payload).err == ""
    return calls


def test_sixteen_hooks_and_several_saves_lose_and_double_nothing(user):
    instructions(user)
    leave(user.project, *(marker(f"topic-{n}", body=f"Finding number {n}.") for n in range(4)))
    user.run(user.hook("UserPromptSubmit", prompt="No, use pnpm here, not yarn."))
    user.do("digest")
    jobs = [("save", "--from-markers")] * 2
    for tool in TOOLS:
        words = dict.fromkeys(("title", "what", "why", "avoid", "detect", "rationale"), f"Shun {tool}")
        lesson = {**LESSON, **words, "guard": {"command": tool, "action": "deny"}}
        doc = {**DOC, "title": f"Uninstall {tool}", "rationale": f"{tool} is gone."}
        jobs += [("apply", user.plan("propose", user.draft(candidates=[lesson, doc])), "--select=all")] * 2

    with ThreadPoolExecutor(len(jobs) + 16) as pool:
        commands = [pool.submit(command, *job) for job in jobs]
        hooks = [pool.submit(fail_until, commands, number) for number in range(16)]
        calls = [call for hook in hooks for call in hook.result()]
        for future in commands:
            future.result()

    signals = (user.memory.parent / ".aprende-signals.md").read_text()
    assert [call for call in calls if signals.count(call) != 1] == []
    index, claude = (user.memory / "MEMORY.md").read_text(), (user.project / "CLAUDE.md").read_text()
    for tool in TOOLS:
        assert index.count(f"[Shun {tool}]") == claude.count(f"Uninstall {tool}") == 1
        assert user.decision_on(f"{tool} install") == "deny"
    for n in range(4):
        assert journal(user.project).count(f"Finding number {n}.") == claude.count(f"[topic-{n}]") == 1
    assert len(user.do("log").out.splitlines()) >= len(TOOLS) + 1
    assert not list(user.home.rglob("*faults.log"))
