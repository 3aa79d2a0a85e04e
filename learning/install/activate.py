"""What `bin/afterword` does first. Standard library only: nothing else exists yet."""

from __future__ import annotations

import contextlib
import os
import sys

from learning.base.errors import AfterwordError
from learning.base.libraries import COMPLETE, environment_for


def activate(root: str, arguments: list[str]) -> str:
    """Make the pinned libraries importable, installing them on their first use. Returns their folder."""
    pins = os.path.join(root, "requirements", "model.txt" if _calls_the_api(arguments) else "command.txt")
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
    return folder


def _calls_the_api(arguments: list[str]) -> bool:
    if "--help" in arguments or not any(word.partition("=")[0] == "--model" for word in arguments):
        return False
    from learning.workflows.history.model.account import command_to_use

    return command_to_use() is None
