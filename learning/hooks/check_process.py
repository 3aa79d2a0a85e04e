"""Run one check, within a deadline, and leave none of its processes behind."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import threading
from typing import IO, NamedTuple

from learning.text.inert import visible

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


def run_check(command: str, folder: str, seconds: float) -> Result:
    """Run the command in that folder. Raises NoResult if it cannot start, or does not end in time."""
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
