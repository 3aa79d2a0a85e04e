"""Install the pinned libraries into a folder of ours, with whichever installer the machine has."""

from __future__ import annotations

import errno
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from learning.base.clock import DAY
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path
from learning.base.libraries import COMPLETE, INSTALLING
from learning.base.store import LONG_WAIT, locked
from learning.base.strings import clip, short_path
from learning.secrets.redact import redact

KEEP_DAYS = 30
_PARTIAL = "partial-"
# What pip says, and what uv says.
_OFFLINE = re.compile(r"Retrying \(Retry\(|error sending request")
_NOT_BUILT = re.compile(r"subprocess-exited-with-error|Failed to build")


def build(folder: str, pins: str, command: list[str]) -> None:
    """Build the environment once, however many commands start at once. `command` is what the user ran."""
    target = Path(folder)
    try:
        ensure_home()
        with locked(target.parent / "lock", LONG_WAIT):
            if (target / COMPLETE).exists():
                return
            print(INSTALLING, file=sys.stderr, flush=True)
            _prune(target.parent)
            # Built beside its place, so that the installer of a killed run cannot write into this one's.
            with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=target.parent) as work:
                built = _install(Path(work), pins, command)
                (built / COMPLETE).touch()
                shutil.rmtree(target, ignore_errors=True)
                built.rename(target)
    except OSError as error:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Check its permissions"
        raise _outside_sandbox(command) or AfterwordError(
            f"Cannot install its libraries in {short_path(target.parent)}: {error.strerror}",
            f"{remedy}, or set AFTERWORD_HOME to another folder.",
        ) from None


def _install(work: Path, pins: str, command: list[str]) -> Path:
    built = work / "libraries"
    failure = None
    for installer in _installers(work):
        done = _run(work, *installer, "--no-deps", "--target", str(built), "-r", pins)
        if done.returncode == 0:
            return built
        failure = _explain(done.stderr, pins)
        shutil.rmtree(built, ignore_errors=True)
    if failure is None:
        raise AfterwordError(
            f"Cannot install its libraries: {sys.executable} has no pip, and uv is not on PATH",
            "Install either (on Debian and Ubuntu: `sudo apt install python3-pip`) and run afterword again.",
        )
    raise _outside_sandbox(command) or failure


def _installers(work: Path) -> Iterator[list[str]]:
    """The commands to try. uv is fastest, but only pip reads a mirror that is named in pip.conf."""
    if uv := shutil.which("uv"):
        yield [os.path.abspath(uv), "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    pip = ["-m", "pip", "install", "--no-user", "--prefer-binary", "--retries", "1", "--no-input"]
    if _run(work, sys.executable, "-c", "import pip").returncode == 0:
        yield [sys.executable, *pip]
    elif _run(work, sys.executable, "-m", "venv", "venv").returncode == 0:
        yield [str(work / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"), *pip]


def _run(work: Path, *command: str) -> subprocess.CompletedProcess[str]:
    """Run a command outside the user's project, whose `pip.py` or `uv.toml` must have no say in this."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env.update(PIP_REQUIRE_VIRTUALENV="false", PIP_DISABLE_PIP_VERSION_CHECK="1", NO_COLOR="1")
    if links := env.get("PIP_FIND_LINKS", ""):
        env["PIP_FIND_LINKS"] = Path(links).resolve().as_uri() if os.path.exists(links) else links
    return subprocess.run(
        command, cwd=work, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )


def _explain(stderr: str, pins: str) -> AfterwordError:
    """Why an install failed. The last line often misleads: offline, pip says that no version exists."""
    if _OFFLINE.search(stderr):
        cause = "the package index cannot be reached"
        remedy = (
            "Run afterword again when online, or fetch them elsewhere with "
            f"`pip download -d DIR -r {shlex.quote(pins)}` and run it with PIP_NO_INDEX=1 PIP_FIND_LINKS=DIR."
        )
    elif _NOT_BUILT.search(stderr):
        build = getattr(sys, "abiflags", "")  # "t" if it is free-threaded
        python = f"{platform.python_implementation()} {platform.python_version()}{build}"
        cause = f"one has no wheel for {python} on this system, and building it failed"
        remedy = f"Write the path of a standard Python 3.9 or later in {short_path(home_path('python'))}."
    else:
        lines = stderr.strip().splitlines() or ["the installer failed without a message"]
        cause = clip(redact(lines[-1].removeprefix("ERROR: ")), 200)
        remedy = "Check the package index that pip or uv is set to use, and run afterword again."
    return AfterwordError(f"Cannot install its libraries: {cause}", remedy)


def _outside_sandbox(command: list[str]) -> AfterwordError | None:
    if not os.environ.get("SANDBOX_RUNTIME"):
        return None
    return AfterwordError(
        "The agent's sandbox keeps this first run from installing its libraries",
        "Run it once outside the sandbox, which asks the user first, or have them run "
        f"`{shlex.quote(command[0])} setup` in a terminal. /afterword-setup makes the exception last.",
    )


def _prune(environments: Path) -> None:
    """Delete what killed runs left, and environments that nothing has used for a while."""
    for folder in environments.iterdir():
        complete = folder / COMPLETE
        in_use = complete.exists() and complete.stat().st_mtime > time.time() - KEEP_DAYS * DAY
        if folder.is_dir() and not in_use:
            shutil.rmtree(folder, ignore_errors=True)
