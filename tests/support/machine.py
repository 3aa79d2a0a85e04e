"""A user's machine with only the programs that a test gives it, and a package index in a folder."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.needs import need
from tests.support.plugin import REPO, Result

WHEELS = REPO / ".dev" / "wheels" / "{}.{}".format(*sys.version_info)
REAL_PYTHON = os.path.realpath(os.environ.get("TEST_PYTHON") or sys.executable)
LAUNCHER = REPO / "bin" / "afterword"
# Stands in for uv, and is as quick: it links the libraries of the test run into the target.
QUICK_UV = f"""
echo "$@" >>"$HOME/uv.log"
while [ "$1" != --target ]; do shift; done
exec "{REAL_PYTHON}" -c 'import os, sys
os.mkdir(sys.argv[2])
for name in os.listdir(sys.argv[1]):
    os.symlink(os.path.join(sys.argv[1], name), os.path.join(sys.argv[2], name))
' "{Path(pytest.__file__).parents[1]}" "$2"
"""
_BASICS = ("sh", "git", "dirname", "readlink", "mkdir", "mv", "tr", "uname", "cat", "rm")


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


def wait_until(condition) -> None:
    """For what a hook has left running."""
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, "it never ended"
        time.sleep(0.1)


def run(*command: object, env: dict[str, str] | None = None) -> Result:
    words = [str(word) for word in command]
    done = subprocess.run(words, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    return Result(done.returncode, done.stdout, done.stderr)
