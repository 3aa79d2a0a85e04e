"""Our own folder: where it is, and which format it is in."""

from __future__ import annotations

import os
import re

from learning.base.errors import AfterwordError
from learning.base.store import write_private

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
    path = os.fspath(root)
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
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            stored = file.read(100).strip()
    except (FileNotFoundError, NotADirectoryError):
        return False
    if not stored.isdecimal():
        raise AfterwordError(f"{path} does not hold a format number", f"Write {FORMAT} in it, or delete it.")
    if int(stored) > FORMAT:
        raise AfterwordError(
            f"{home_path()} is in format {int(stored)}, and this afterword reads up to {FORMAT}",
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
