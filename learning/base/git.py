"""Running git."""

from __future__ import annotations

import os
import re
import subprocess
from functools import cache

from learning.base.errors import AfterwordError

_TIMEOUT = 120
_LEAST_VERSION = (2, 30)  # the first whose `rev-parse` knows --end-of-options
_BAD_USAGE = 129


class GitError(AfterwordError):
    """Git ran and refused."""


def git(root: str | os.PathLike[str], *arguments: str, seconds: int = _TIMEOUT) -> str:
    """Git's output. Put `--end-of-options` or `--` before any argument that came from outside."""
    if "--end-of-options" in arguments:
        check_version()
    # Nobody can answer a password prompt here, and messages are matched in English.
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
    command = ["git", "-C", os.fspath(root), "-c", "core.quotePath=false", *arguments]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=seconds,
            check=False,
        )
    except FileNotFoundError:
        raise AfterwordError("git is not installed", "Install it and run this again.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"git {arguments[0]} took over {seconds} seconds", "Run it yourself to see why."
        ) from None
    if done.returncode == _BAD_USAGE and arguments != ("version",):
        check_version()
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed: {said[:300]}", "Run it yourself to see more.")
    return done.stdout.decode(errors="replace")


def ask_git(root: str | os.PathLike[str], *arguments: str) -> str:
    """Git's answer, or nothing where there is no git, no repository or no such thing."""
    try:
        return git(root, *arguments).strip()
    except AfterwordError:
        return ""


def check_version() -> None:
    """Refuse a git that would answer some of our options with a page of usage, or take them for names."""
    found = _version(os.environ.get("PATH"))
    if found and found < _LEAST_VERSION:
        cause = "This needs git {}.{} or later, and yours is {}.{}".format(*_LEAST_VERSION, *found)
        raise AfterwordError(cause, "Update git.")


@cache
def _version(search_path: str | None) -> tuple[int, ...]:
    """Git's version. It is remembered for each PATH, since another may lead to another git."""
    return tuple(map(int, re.findall(r"\d+", git(os.curdir, "version"))[:2]))
