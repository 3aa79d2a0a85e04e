"""Running git."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from learning.base.errors import AfterwordError

_TIMEOUT = 120


class GitError(AfterwordError):
    """Git ran and refused."""


def git(root: Path, *arguments: str) -> str:
    """Git's output. Put `--end-of-options` or `--` before any argument that came from outside."""
    # Nobody can answer a password prompt here, and messages are matched in English.
    environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
    command = ["git", "-C", str(root), "-c", "core.quotePath=false", *arguments]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT,
            check=False,
        )
    except FileNotFoundError:
        raise AfterwordError("git is not installed", "Install it and run this again.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"git {arguments[0]} took over {_TIMEOUT} seconds", "Run it yourself to see why."
        ) from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise GitError(f"git {arguments[0]} failed: {said[:300]}", "Run it yourself to see more.")
    return done.stdout.decode(errors="replace")
