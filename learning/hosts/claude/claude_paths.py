"""Where the client keeps things."""

from __future__ import annotations

import os

from learning.hosts.roots import composed

SLUG_LIMIT = 200


def config_path(*parts: str) -> str:
    config = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))
    if not os.path.isabs(config):
        config = _from_launch_folder(config)
    return os.path.join(os.path.normpath(config), *parts)


def _from_launch_folder(relative: str) -> str:
    """Resolve a path as the client does: with no `~`, from the launch folder, which the model may leave."""
    if launch := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.join(launch, relative)
    folder = os.getcwd()
    while not os.path.isdir(os.path.join(folder, relative)):
        parent = os.path.dirname(folder)
        if parent == folder:
            return os.path.abspath(relative)
        folder = parent
    return os.path.join(folder, relative)


def slug(path: str | os.PathLike[str]) -> str:
    """The client's folder name for a path."""
    return literal_slug(composed(os.fspath(path)))


def literal_slug(path: str) -> str:
    """The folder name for exactly these characters. It works on UTF-16 units, as JavaScript does."""
    units = memoryview(path.encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= SLUG_LIMIT:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) & 0xFFFFFFFF
    number = min(number, 2**32 - number)
    digits = ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:SLUG_LIMIT]}-{digits or 0}"


def old_slug(path: str | os.PathLike[str]) -> str:
    """The name that the original tools used, which replaces only the separators."""
    return os.fspath(path).replace("\\", "/").replace(":", "-").replace("/", "-")


def project_folder(root: str | os.PathLike[str]) -> str:
    """The client's folder for the project with this main root."""
    return config_path("projects", os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or slug(root))


def folder_in_use(transcript: str, started_in: str, cwd: str) -> str:
    """The folder that a live conversation is about. `cwd` alone would follow the model's `cd`.

    `/cd` leaves CLAUDE_PROJECT_DIR as it was, but files the transcript under the new folder.
    """
    if not transcript or is_filed_under(transcript, started_in):
        return started_in
    folder = cwd
    while folder != os.path.dirname(folder):
        if is_filed_under(transcript, folder):
            return folder
        folder = os.path.dirname(folder)
    return started_in


def is_filed_under(transcript: str | os.PathLike[str], folder: str) -> bool:
    return os.path.basename(os.path.dirname(transcript)) == slug(folder)
