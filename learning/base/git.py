"""Running git."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeVar, Union

from learning.base.errors import AfterwordError

_TIMEOUT = 120
_LEAST_VERSION = (2, 30)  # the first whose `rev-parse` knows --end-of-options
_BAD_USAGE = 129
_NONE_IGNORED = 1

AnyPath = TypeVar("AnyPath", bound=Union[str, os.PathLike[str]])


class GitError(AfterwordError):
    """Git ran and refused."""


def git(root: str | os.PathLike[str], *arguments: str, seconds: int = _TIMEOUT) -> str:
    """Git's output. Put `--end-of-options` or `--` before any argument that came from outside."""
    if "--end-of-options" in arguments:
        check_version()
    done = _run(root, arguments, b"", seconds)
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


def ignored_among(
    root: str | os.PathLike[str],
    paths: Iterable[AnyPath],
    *,
    even_if_tracked: bool = False,
    seconds: int = _TIMEOUT,
) -> list[AnyPath] | None:
    """Those of `paths` that git ignores, whether or not they exist. Outside a repository there are none.

    None means that git cannot tell: it is missing or slow, or it refuses the repository.
    """
    arguments = ["check-ignore", "--stdin", "-z"]
    if even_if_tracked:
        arguments.append("--no-index")
    # After `./`, a name that starts with a colon is not taken for a pattern.
    asked = {os.fsencode(os.path.join(os.curdir, path)): path for path in paths}
    while asked:
        try:
            done = _run(root, arguments, b"\0".join(asked), seconds)
        except AfterwordError:
            return None
        if done.returncode in (0, _NONE_IGNORED) or b"not a git repository" in done.stderr:
            named = set(done.stdout.split(b"\0"))
            return [path for name, path in asked.items() if name in named]
        # Git stops at a path that is not this repository's, such as one beyond a link or in a submodule.
        foreign = [name for name in asked if b"'" + name + b"'" in done.stderr]
        if not foreign:
            return None
        del asked[foreign[0]]
    return []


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


def _run(
    root: str | os.PathLike[str], arguments: Sequence[str], stdin: bytes, seconds: int
) -> subprocess.CompletedProcess[bytes]:
    # Nobody can answer a password prompt here, and messages are matched in English.
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
    command = ["git", "-C", os.fspath(root), "-c", "core.quotePath=false", *arguments]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=seconds)
    except FileNotFoundError:
        raise AfterwordError("git is not installed", "Install it and run this again.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"git {arguments[0]} took over {seconds} seconds", "Run it yourself to see why."
        ) from None
