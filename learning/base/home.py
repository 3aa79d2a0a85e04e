"""Our own folder: where it is, and which format it is in."""

from __future__ import annotations

import os
import re
from functools import cache

from learning.base.errors import AfterwordError
from learning.base.store import parse_json, write_private

FORMAT = 1


def home_path(*parts: str) -> str:
    """A path in our own folder, or the folder itself."""
    home = os.environ.get("AFTERWORD_HOME") or os.path.join("~", ".afterword")
    # Git Bash may set HOME to another folder. The launchers follow this same rule, whichever Python runs.
    if os.environ.get("OS") == "Windows_NT" and home.replace(os.sep, "/").partition("/")[0] == "~":
        home = (os.environ.get("USERPROFILE") or "~") + home[1:]
    return os.path.join(os.path.abspath(os.path.expanduser(home)), *parts)


def project_key(root: str | os.PathLike[str]) -> str:
    """A folder name for a project: readable, and different for two projects of one name."""
    return _key(os.fspath(root))


@cache  # one hook asks dozens of times
def _key(path: str) -> str:
    # FNV-1a. The folders in every user's home are named by it, so it cannot change.
    number = 0xCBF29CE484222325
    for byte in path.encode("utf-8", "surrogatepass"):
        number = (number ^ byte) * 0x100000001B3 & 0xFFFFFFFFFFFFFFFF
    name = re.sub("[^A-Za-z0-9]", "-", os.path.basename(path))
    return f"{name[:40].strip('-') or 'project'}-{number:016x}"


def project_state(root: str | os.PathLike[str], *parts: str) -> str:
    """A path in the state that we keep for the project with this main root."""
    return home_path("projects", project_key(root), *parts)


def check_format() -> bool:
    """Say whether the home has been set up, and refuse one that this version cannot read."""
    path = home_path("format")
    try:
        with open(path, "rb") as file:
            stored = parse_json(file.read(100))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except ValueError:
        stored = None
    if not isinstance(stored, int):
        raise AfterwordError(f"{path} does not hold a format number", f"Write {FORMAT} in it, or delete it.")
    if stored > FORMAT:
        raise AfterwordError(
            f"{home_path()} is in format {stored}, and this afterword reads up to {FORMAT}",
            "Update afterword; nothing was changed.",
        )
    return True


def ensure_home() -> str:
    """Make the home ready to write to, and return it."""
    home = home_path()
    if not check_format():
        os.makedirs(home, mode=0o700, exist_ok=True)
        os.chmod(home, 0o700)
        write_private(home_path("format"), b"%d\n" % FORMAT)
    return home
