"""What a test needs from the machine. Without it the test is skipped, except in CI, where it fails."""

import os
import shutil

import pytest


def need(present: object, reason: str) -> None:
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_programs(*names: str) -> None:
    for name in names:
        need(shutil.which(name), f"{name} is not installed")
