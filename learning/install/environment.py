"""The folder of libraries that the command runs with."""

from __future__ import annotations

import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES

from learning.base.home import home_path

COMPLETE = ".complete"  # written last; its time is when the environment was last used


def environment_for(pins: str) -> str:
    """Named for the pins and for the kind of interpreter that can load their compiled parts."""
    with open(pins, "rb") as file:
        checksum = zlib.crc32(file.read() + EXTENSION_SUFFIXES[0].encode())
    return home_path("envs", f"{sys.implementation.cache_tag}-{checksum:08x}")
