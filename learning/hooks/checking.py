"""Run the checks that are due, before the engine judges. Only hooks run one, and only here.

A check that is not run stays due, so its guard asks the agent to run it.
"""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from typing import IO, NamedTuple, Optional

from learning.activity.conversation import bookkeeping, is_marked, mark, saved_state
from learning.base.notices import unheard
from learning.guards.checks import check_id, is_accepted
from learning.guards.engine import QUIET, SPOKEN, Engine, Verdict
from learning.guards.keys import CHECK, Guard
from learning.guards.state import GuardState
from learning.guards.triggers import Surroundings
from learning.hooks.remembering import guard_state
from learning.hosts.events import Kind
from learning.hosts.hook import HookCall
from learning.index.compiled import compiled_guards
from learning.text.inert import visible

SECONDS_TO_CHECK = 300  # for all the checks of one hook; hooks.json gives those hooks a little more
_KEPT_BYTES = 32_000  # more than is shown, so that a secret is redacted with the lines around it
_SHOWN_LINES = 30
_SHOWN_CHARACTERS = 2000
_CANNOT_START = (126, 127)  # the shell's codes for a program that is not executable, or not there
# `make` and the like give a code of their own for a program that they did not find.
_NOT_FOUND = re.compile(r"(?:: command not found|: \d+: \S+: not found|\] Error 127)$", re.MULTILINE)

# A watcher kills the check's process group when our end of its input closes. That happens however the hook
# ends, even if the host kills it.
_WATCHED = """
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -s KILL 0) &
"$0" -c "$1" 3<&-
exit $?
"""


class Result(NamedTuple):
    passed: bool
    output: str  # the end of it, redacted


class NoResult(Exception):
    """The check says nothing about the code. The message finishes a sentence that starts with its name."""


def run_due(call: HookCall, guards: list[Guard], judge: Callable[[Engine], list[Verdict]]) -> list[Verdict]:
    """Run the checks for want of which a guard would speak, and return the verdicts of those that fail.

    `judge` is tried on a copy of the state, so no lock is held while a check runs.
    """
    where = Surroundings(call.root)
    with guard_state(call, guards) as state:
        earlier = state.copy()
    for key, record in earlier.guards.items():
        if record.is_guessed:  # the agent's `pytest one.py | tail` stands only if the check cannot be run
            earlier.guards[key] = record.without_met(CHECK)
    _forget_old_failures(call, earlier)
    runner = _Runner(call)
    failed = []
    for verdict in judge(Engine(guards, where, earlier.copy())):
        guard = verdict.guard
        would_speak = verdict.event in SPOKEN or (verdict.event == QUIET and call.was_sent_back)
        if not (verdict.is_check_due and would_speak):
            continue
        result = runner.result(guard.check, verdict.worktree or call.root)
        if result is None:
            continue
        _keep(call, verdict, result.passed, earlier.clock)
        if not result.passed:
            verdict.failure = result.output
            failed.append(verdict)
    return failed


def without_old_failures(call: HookCall, guards: list[Guard], failed: list[Verdict]) -> list[Guard]:
    """The guards at a finish, less the checks that the agent was sent back for and did not mend.

    Those may be red for reasons that are older than this conversation, so they are left to the user.
    """
    with saved_state(call.session, "checks") as old:
        for verdict in failed:
            if verdict.event == QUIET and verdict.record_key not in old:
                old[verdict.record_key] = True
                call.tell_user(_still_red(verdict.guard.check))
    left = []
    for guard in guards:
        its = [verdict.record_key for verdict in failed if verdict.guard.id == guard.id]
        if not its or not all(key in old for key in its):
            left.append(guard)
        elif len(guard.needs) > 1:
            left.append(guard.without_check())
    return left


def _keep(call: HookCall, verdict: Verdict, passed: bool, began: int) -> None:
    """Give the result to every guard with that check, as one at the finish and one before a push may have."""
    guards = [guard for guard in compiled_guards(call.root) if guard.check == verdict.guard.check]
    with guard_state(call, guards) as state:
        engine = Engine(guards, Surroundings(call.root), state)
        for guard in guards:
            # A subagent may have edited meanwhile, and a pass does not vouch for that.
            armed = state.record(guard, verdict.worktree).armed
            engine.checked(guard, verdict.worktree, passed and armed <= began)


def _forget_old_failures(call: HookCall, state: GuardState) -> None:
    """A check that has passed since it was left to the user can send the agent back again."""
    with saved_state(call.session, "checks") as old:
        for key, record in state.guards.items():
            if CHECK in record.met:
                old.pop(key, None)


class _Runner:
    """Runs the checks of one hook, those that may be run, within one deadline."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._deadline = time.monotonic() + SECONDS_TO_CHECK
        self._results: dict[tuple[str, str], Optional[Result]] = {}

    def result(self, command: str, checkout: str) -> Optional[Result]:
        """How the check went, or None if it was not run to its end. Guards that share one run it once."""
        key = (command, checkout)
        if key not in self._results:
            self._results[key] = self._run(command, checkout) if self._may_run(command) else None
        return self._results[key]

    def _may_run(self, command: str) -> bool:
        call = self._call
        # The hooks before an edit or a read keep their short limit.
        if call.tool_use.edits_files or call.tool_use.kind is Kind.READ or call.is_sandboxed:
            return False
        if not is_accepted(call.root, command):
            self._tell_once(command, "is not accepted in this project", " To accept it: afterword trust")
            return False
        return time.monotonic() < self._deadline and not is_marked(call.session, _too_slow(command))

    def _run(self, command: str, checkout: str) -> Optional[Result]:
        call = self._call
        began = time.monotonic()
        seconds = self._deadline - began
        call.extra_seconds += seconds
        try:
            result = run_check(command, checkout, seconds)
        except NoResult as cause:
            self._tell_once(command, str(cause))
            if time.monotonic() >= self._deadline:
                mark(call.session, _too_slow(command))
            return None
        finally:
            call.extra_seconds += time.monotonic() - began - seconds  # what it did not use is taken back
        with bookkeeping(call):
            unheard(call.root, _topic(command), [])
        return result

    def _tell_once(self, command: str, trouble: str, remedy: str = "") -> None:
        with bookkeeping(self._call):
            if unheard(self._call.root, _topic(command), [trouble]):
                self._call.tell_user(
                    f"afterword: the check `{command}` {trouble}, so the agent is asked to run it.{remedy}"
                )


def _still_red(command: str) -> str:
    return (
        f"afterword: `{command}` still fails. Until it has passed, "
        "the agent will not be sent back for it again in this conversation."
    )


def _topic(command: str) -> str:
    return f"check-{check_id(command)[:16]}"


def _too_slow(command: str) -> str:
    """The mark that spares the rest of the conversation the same wait."""
    return f"{_topic(command)}-slow"


def run_check(command: str, folder: str, seconds: float) -> Result:
    """Run the command in that folder, and leave none of its processes behind.

    Raises NoResult if it cannot start, or does not end in time.
    """
    shell = shutil.which("bash") or "sh"
    lifeline, ours = os.pipe()
    try:
        process = subprocess.Popen(
            [shell, "-c", _WATCHED, shell, command],
            cwd=folder,
            env=_environment(),
            stdin=lifeline,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        kept = bytearray()
        reader = threading.Thread(target=_keep_the_end, args=(process.stdout, kept), daemon=True)
        reader.start()
        code = process.wait(seconds)
    except OSError as error:
        raise NoResult(f"could not start ({error.strerror})") from None
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        raise NoResult("took longer than afterword can wait") from None
    finally:
        os.close(lifeline)
        os.close(ours)
    reader.join(1)  # a daemon that has left the group may keep the pipe open
    output = _shown(bytes(kept))
    if code in _CANNOT_START or (code and _NOT_FOUND.search(output)):
        raise NoResult("could not start: it needs a program that is not on the PATH of hooks")
    return Result(code == 0, output or f"(exit code {code}, and no output)")


def _environment() -> dict[str, str]:
    """The host's own. Our launcher has replaced its locale, which would fail many a test."""
    environment = dict(os.environ)
    if "AFTERWORD_LC_ALL" in environment:
        del environment["LC_ALL"]
        if locale := environment.pop("AFTERWORD_LC_ALL"):
            environment["LC_ALL"] = locale
    return environment


def _keep_the_end(stream: IO[bytes], kept: bytearray) -> None:
    with stream:
        while chunk := stream.read(_KEPT_BYTES):
            kept += chunk
            del kept[:-_KEPT_BYTES]


def _shown(output: bytes) -> str:
    lines = visible(output.decode(errors="replace")).strip().split("\n")
    return "\n".join(lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:]
