"""The client's settings that decide where memory is, and whether it loads."""

from __future__ import annotations

import os

from learning.base.store import read_json
from learning.host.paths import config_path, project_folder


def client_setting(key: str, root: str | os.PathLike[str]) -> object:
    """The value that wins: local settings, then the project's, then the user's."""
    for path in (
        os.path.join(root, ".claude", "settings.local.json"),
        os.path.join(root, ".claude", "settings.json"),
        config_path("settings.json"),
    ):
        settings = read_json(path, {}) if os.path.isfile(path) else {}
        if key in settings:
            return settings[key]
    return None


def memory_folder(root: str | os.PathLike[str]) -> str:
    moved = client_setting("autoMemoryDirectory", root)
    if isinstance(moved, str) and os.path.isabs(os.path.expanduser(moved)):
        return os.path.normpath(os.path.expanduser(moved))
    return os.path.join(project_folder(root), "memory")


def memory_is_loaded(root: str | os.PathLike[str]) -> bool:
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on"):
        return False
    return client_setting("autoMemoryEnabled", root) is not False
