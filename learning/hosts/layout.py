"""What the hosts' files are called, and where they are. A project's are named from its top.

Learnings are kept in Claude Code's layout whichever host saves them, since that client loads them by itself.
"""

from __future__ import annotations

import os

from learning.hosts.roots import composed

OWN_FOLDER = ".claude"  # it also holds `agents` and `skills`
RULES_FOLDER = f"{OWN_FOLDER}/rules"
COMMANDS_FOLDER = f"{OWN_FOLDER}/commands"

INSTRUCTIONS = "CLAUDE.md"
NESTED_INSTRUCTIONS = f"{OWN_FOLDER}/{INSTRUCTIONS}"
LOCAL_INSTRUCTIONS = "CLAUDE.local.md"  # one person's, and not committed
INSTRUCTION_FILES = (INSTRUCTIONS, NESTED_INSTRUCTIONS, LOCAL_INSTRUCTIONS)

# The other hosts read these.
AGENTS = "AGENTS.md"
OVERRIDE = "AGENTS.override.md"

SLUG_LIMIT = 200


def config_path(*parts: str) -> str:
    """A path in the user's own folder, which is to all projects what `OWN_FOLDER` is to one."""
    config = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", OWN_FOLDER))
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
