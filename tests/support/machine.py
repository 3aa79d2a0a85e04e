"""A user's machine with only the programs that a test gives it, and a package index in a folder."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.needs import need
from tests.support.plugin import REPO, Result

WHEELS = REPO / ".dev" / "wheels" / "{}.{}".format(*sys.version_info)
REAL_PYTHON = os.path.realpath(sys.executable)
_BASICS = ("sh", "git", "dirname", "readlink", "mkdir", "mv", "tr", "uname")


def local_index() -> dict[str, str]:
    """The variables that make pip install from the wheels that scripts/test fetched."""
    need(WHEELS.is_dir(), "the install tests run through ./scripts/test")
    return {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(WHEELS)}


class Machine:
    def __init__(self, home: Path) -> None:
        self.bin = home / "programs"
        self.bin.mkdir()
        for name in _BASICS:
            (self.bin / name).symlink_to(shutil.which(name))
        self.env = {**os.environ, **local_index(), "PATH": str(self.bin)}

    def add(self, name: str, script: str) -> Path:
        """Put a shell script on PATH."""
        program = self.bin / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return program

    def add_python(self, name: str = "python3") -> Path:
        return self.add(name, f'exec "{REAL_PYTHON}" "$@"')

    def run(self, *command: object, **env: str) -> Result:
        return run(*command, env={**self.env, **env})


def run(*command: object, env: dict[str, str] | None = None) -> Result:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    return Result(done.returncode, done.stdout, done.stderr)
