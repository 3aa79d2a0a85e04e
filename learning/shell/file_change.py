"""A change to one file, whether an edit, a patch or a command made it."""

import os
import re
from typing import NamedTuple

_MAX_SED_COMMANDS = 100


class FileChange(NamedTuple):
    """`old` gave way to `new` in a file; both are "" where the call does not show the text.

    With `whole`, `new` is all that the file now holds. With `tree`, `path` may be a folder that went with
    everything in it.
    """

    path: str
    old: str = ""
    new: str = ""
    whole: bool = False
    tree: bool = False


def absolute(path: str, folder: str) -> str:
    """`path` as seen from `folder`. With no folder to start from, a relative path gives ""."""
    # No file has a NUL or half a surrogate pair in its name, and the system's calls refuse them.
    path = os.path.expanduser(path.replace("\0", "").encode("utf-8", "replace").decode())
    path = _with_drive(path)
    if not folder and not os.path.isabs(path):
        return ""
    return os.path.normpath(os.path.join(_with_drive(folder), path))


def _with_drive(path: str) -> str:
    """On Windows, Git Bash's `/c/src` as `C:/src`."""
    drive = os.path.sep == "\\" and re.match(r"(?:/cygdrive)?/([a-zA-Z])(?:/|$)", path)
    return f"{drive[1].upper()}:/{path[drive.end() :]}" if drive else path


def stream_edits(script: str) -> list[tuple[str, str]]:
    """What a sed script, or Perl's `s///`, looks for and what it puts in."""
    edits = []
    for _ in range(_MAX_SED_COMMANDS):
        script = script.lstrip("0123456789$,~+!{}; \t\n")
        letter = script[:1]
        script = script[1:]
        if letter == "/":
            script = _up_to("/", script)[1]
        elif letter == "s" and script:
            delimiter = script[0]
            old, script = _up_to(delimiter, script[1:])
            new, script = _up_to(delimiter, script)
            edits.append((old, new))
            script = script.lstrip("gimsxIpe")
        elif letter in ("a", "i", "c"):
            return [*edits, ("", script)]
        elif not letter:
            break
    return edits


def _up_to(delimiter: str, script: str) -> tuple[str, str]:
    """The text before the delimiter, less its backslashes, and the script after it."""
    at = 0
    while at < len(script) and script[at] != delimiter:
        at += 2 if script[at] == "\\" else 1
    return script[:at].replace("\\n", "\n").replace("\\", ""), script[at + 1 :]
