"""The log of what went wrong in hooks: one line for each fault, and never a payload's text.

hooks/entry.py loads this file on its own when the package cannot be imported, so it imports nothing of ours.
"""

import json
import os
import time
from typing import NamedTuple

MAX_BYTES = 64_000
_MAX_CAUSE = 300
_TOLD = "told"


class Fault(NamedTuple):
    """One line of the log."""

    when: str
    event: str
    step: str  # a hook's step, "payload" or "start"
    cause: str
    told: bool = False  # whether the user has heard of it

    def __str__(self) -> str:
        return f"{self.event} ({self.step}): {self.cause}"


def log_paths(home: str) -> list[str]:
    """The log in our home, then the one that is used when the home cannot be written."""
    temp = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    which_home = int.from_bytes(os.fsencode(os.path.abspath(home)), "big") % 999_983
    return [
        os.path.join(home, "faults.log"),
        os.path.join(temp, f"afterword-{_user()}-{which_home}-faults.log"),
    ]


def log_fault(home: str, event: str, step: str, error: BaseException, *, use_home: bool = True) -> None:
    _append(home, [event, step, describe(error)], use_home)


def describe(error: BaseException) -> str:
    """The kind of error and where it arose. Most messages are left out, since they may quote a payload."""
    summary = type(error).__name__
    if isinstance(error, SyntaxError):
        summary += f": {error.msg} in {error.filename}:{error.lineno}"
    elif isinstance(error, OSError):
        summary += f": {error.strerror}"
        if error.filename:
            summary += f": {error.filename}"
    elif isinstance(error, (ImportError, NameError)) or type(error).__module__.startswith("learning."):
        summary += f": {error}"
    summary = " ".join(summary.split())[:_MAX_CAUSE]

    trace = error.__traceback__
    if not trace:
        return summary
    while trace.tb_next:
        trace = trace.tb_next
    return f"{summary} [{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}]"


def read_faults(home: str) -> list[Fault]:
    """Every logged fault, oldest first."""
    told = _told(home)
    faults = []
    for row in _rows(home):
        if len(row) == 4:
            when, event, step, cause = row
            faults.append(Fault(when, event, step, cause, told=cause in told))
    return sorted(faults, key=lambda fault: fault.when)


def take_notice(home: str) -> str:
    """A line about the faults that the user has not heard of, or nothing. Each cause is told once."""
    new = {fault.cause: fault for fault in read_faults(home) if not fault.told}
    if not new:
        return ""
    for cause in new:
        _append(home, [_TOLD, cause], use_home=True)
    more = f" (and {len(new) - 1} more)" if len(new) > 1 else ""
    latest = list(new.values())[-1]
    return f"afterword: a hook failed{more}. {latest}. Run `afterword doctor`."


def is_news(home: str, fact: str) -> bool:
    """Whether the user has yet to hear of this. If that cannot be noted anywhere, it stays news."""
    fact = " ".join(fact.split())
    if fact in _told(home):
        return False
    _append(home, [_TOLD, fact], use_home=True)
    return True


def last_resort(home: str, event: str, error: BaseException) -> None:
    """Log a fault that kept the hook from starting. Say so at a start, or if guards miss a call."""
    log_fault(home, event, "start", error)
    notice = ""
    if event == "SessionStart":
        notice = take_notice(home)
    elif event == "PreToolUse":
        notice = unchecked("this call", describe(error))
    if notice:
        os.write(1, json.dumps({"systemMessage": notice}).encode())


def unchecked(what: str, cause: str) -> str:
    return f"afterword: guards could not check {what} ({cause}). Run `afterword doctor`."


def _rows(home: str) -> list[list[str]]:
    rows = []
    for path in log_paths(home):
        rows += [line.split("\t") for line in _lines(path)]
    return rows


def _told(home: str) -> set[str]:
    """What the user has heard of. Those rows hold a time, a mark and the fact."""
    return {row[2] for row in _rows(home) if len(row) == 3 and row[1] == _TOLD}


def _append(home: str, fields: list[str], use_home: bool) -> None:
    line = "\t".join([time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), *fields]) + "\n"
    paths = log_paths(home)
    if not use_home:
        del paths[0]
    for path in paths:
        try:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            with open(path, "a", encoding="utf-8", errors="replace", opener=_open_own) as log:
                if log.tell() > MAX_BYTES:
                    _keep_newest(path)
                log.write(line)
            return
        except OSError:
            continue


def _keep_newest(path: str) -> None:
    lines = _lines(path)
    older = lines[: len(lines) // 2]
    newer = lines[len(lines) // 2 :]
    told = [line for line in older if f"\t{_TOLD}\t" in line][-20:]
    with open(path, "w", encoding="utf-8", opener=_open_own) as log:
        log.writelines(line + "\n" for line in told + newer)


def _lines(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace", opener=_open_own) as log:
            return [line.rstrip("\n") for line in log]
    except OSError:
        return []


def _open_own(path: str, flags: int) -> int:
    """Open a private file. The temp folder is shared, so a link or another user's file is refused."""
    descriptor = os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0), 0o600)
    if os.fstat(descriptor).st_uid != _user():
        os.close(descriptor)
        raise PermissionError(path)
    return descriptor


def _user() -> int:
    return os.geteuid() if hasattr(os, "geteuid") else 0
