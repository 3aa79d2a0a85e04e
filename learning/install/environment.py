"""The folder of libraries that the command runs with. Standard library only: nothing else exists yet."""

from __future__ import annotations

import contextlib
import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES

from learning.base.errors import AfterwordError
from learning.base.home import home_path

COMPLETE = ".complete"  # written last; its time is when the environment was last used


def activate(root: str, arguments: list[str]) -> None:
    """Make the pinned libraries importable, installing them first if this is their first use."""
    needs_model = any(word.partition("=")[0] == "--model" for word in arguments) and "--help" not in arguments
    pins = os.path.join(root, "requirements", "model.txt" if needs_model else "command.txt")
    folder = environment_for(pins)
    complete = os.path.join(folder, COMPLETE)
    if os.path.exists(complete):
        with contextlib.suppress(OSError):  # a read-only home can still be run from
            os.utime(complete)
    else:
        from learning.install.first_run import build

        try:
            build(folder, pins, [os.path.join(root, "bin", "afterword"), *arguments])
        except AfterwordError as error:
            sys.exit(f"afterword: {error}")
        except KeyboardInterrupt:
            sys.exit("afterword: Stopped. The next run starts the install again.")
    sys.path.insert(1, folder)


def environment_for(pins: str) -> str:
    """Named for the pins and for the kind of interpreter that can load their compiled parts."""
    with open(pins, "rb") as file:
        checksum = zlib.crc32(file.read() + EXTENSION_SUFFIXES[0].encode())
    return home_path("envs", f"{sys.implementation.cache_tag}-{checksum:08x}")
