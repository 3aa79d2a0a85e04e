"""The client's settings that decide where memory is, and whether it loads."""

from __future__ import annotations

import os

from learning.base.home import project_state
from learning.base.store import once_in_a_hook, read_json, write_json
from learning.hosts.claude.paths import config_path, literal_slug, old_slug, project_folder
from learning.hosts.roots import composed, main_root

_OTHER_MEMORIES = "memory-folders.json"


def client_setting(key: str, launch: str | os.PathLike[str]) -> object:
    """The value that wins in a conversation begun in `launch`. No other folder's shared settings count."""
    for path in (
        os.path.join(main_root(launch), ".claude", "settings.local.json"),
        os.path.join(launch, ".claude", "settings.local.json"),
        os.path.join(launch, ".claude", "settings.json"),
        config_path("settings.json"),
    ):
        settings = read_json(path, {}) if os.path.isfile(path) else {}
        if key in settings:
            return settings[key]
    return None


@once_in_a_hook
def memory_folder(root: str | os.PathLike[str], launch: str | os.PathLike[str]) -> str:
    moved = client_setting("autoMemoryDirectory", launch)
    if isinstance(moved, str) and os.path.isabs(os.path.expanduser(moved)):
        return os.path.normpath(os.path.expanduser(moved))
    return os.path.join(project_folder(root), "memory")


def memory_folders(root: str | os.PathLike[str]) -> list[str]:
    """Wherever the project's lessons may be. They hold whichever folder the client was launched in."""
    noted = read_json(project_state(root, _OTHER_MEMORIES), [])
    older = [config_path("projects", name, "memory") for name in _older_names(os.fspath(root))]
    return list(dict.fromkeys([memory_folder(root, root), *noted, *older]))


def note_memory_folder(root: str | os.PathLike[str], launch: str | os.PathLike[str]) -> None:
    """Remember a memory folder that only conversations begun in a subfolder or worktree use."""
    folder = memory_folder(root, launch)
    if folder not in memory_folders(root):
        path = project_state(root, _OTHER_MEMORIES)
        write_json(path, [*read_json(path, []), folder])


def _older_names(root: str) -> list[str]:
    """The original tools' name for the project, and the one that we once gave `café` on macOS."""
    if root.isascii():
        return [old_slug(root)]
    import unicodedata

    decomposed = unicodedata.normalize("NFD", root)
    if composed(decomposed) != root:
        return [old_slug(root)]
    return [old_slug(root), literal_slug(decomposed)]


def memory_is_loaded(launch: str | os.PathLike[str]) -> bool:
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on"):
        return False
    return client_setting("autoMemoryEnabled", launch) is not False
