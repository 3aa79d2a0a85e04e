"""The client's settings in all their layers, and what they decide about our hooks.

Those that an organisation imposes, the managed ones, outrank all of the user's own.
"""

import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple, Optional, Union

from learning.base.store import MAX_JSON, parse_json
from learning.base.strings import short_path
from learning.hosts.layout import config_path
from learning.hosts.loose_json import table
from learning.hosts.roots import main_root

_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
_PROFILES = "/Library/Managed Preferences"
_POLICY_KEY = r"SOFTWARE\Policies\ClaudeCode"

Folder = Union[str, os.PathLike[str]]


class SettingsLayer(NamedTuple):
    """The settings of one file or registry key, which `source` names."""

    source: str
    values: dict[str, Any]
    is_managed: bool = False


def settings_layers(launch: Folder) -> list[SettingsLayer]:
    """The settings of a conversation begun in `launch`, the strongest first.

    No other folder's shared settings count.
    """
    paths = [
        os.path.join(main_root(launch), ".claude", "settings.local.json"),
        os.path.join(launch, ".claude", "settings.local.json"),
        os.path.join(launch, ".claude", "settings.json"),
        config_path("settings.json"),
    ]
    return [*managed_layers(), *map(file_layer, dict.fromkeys(paths))]


def deciding_layer(key: str, launch: Folder) -> Optional[SettingsLayer]:
    return next((layer for layer in settings_layers(launch) if key in layer.values), None)


def client_setting(key: str, launch: Folder) -> object:
    """The value that wins in a conversation begun in `launch`."""
    layer = deciding_layer(key, launch)
    return layer.values[key] if layer else None


def memory_is_off(launch: Folder) -> bool:
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "").lower() in ("1", "true", "yes", "on"):
        return True
    return client_setting("autoMemoryEnabled", launch) is False


def plugin_layer(launch: Folder) -> Optional[SettingsLayer]:
    """The strongest settings that turn afterword on or off, from whichever marketplace."""
    return next((layer for layer in settings_layers(launch) if plugin_states(layer)), None)


def plugin_states(layer: SettingsLayer) -> list[object]:
    plugins = table(layer.values, "enabledPlugins")
    return [state for name, state in plugins.items() if name.startswith("afterword@")]


def hooks_obstacle(launch: Folder) -> str:
    """Which setting keeps the client from running our hooks, and what to do about it; "" if none does."""
    plugin = plugin_layer(launch)
    if plugin and plugin.is_managed and not any(plugin_states(plugin)):
        return _obstacle(plugin, "turns afterword off", "Ask your administrator to allow it.")
    # The hooks of a plugin that managed settings turn on count as managed hooks.
    is_imposed = plugin is not None and plugin.is_managed
    disabling = deciding_layer("disableAllHooks", launch)
    if disabling and disabling.values["disableAllHooks"]:
        if disabling.is_managed:
            return _obstacle(disabling, "has disableAllHooks", "Ask your administrator to remove it.")
        if not is_imposed:
            return _obstacle(disabling, "has disableAllHooks", "Remove it.")
    limiting = deciding_layer("allowManagedHooksOnly", launch)
    if limiting and limiting.is_managed and limiting.values["allowManagedHooksOnly"] and not is_imposed:
        remedy = "Ask your administrator to add afterword to its enabledPlugins."
        return _obstacle(limiting, "has allowManagedHooksOnly", remedy)
    return ""


def _obstacle(layer: SettingsLayer, cause: str, remedy: str) -> str:
    return f"{short_path(layer.source)} {cause}, so no guard or recall acts in Claude Code. {remedy}"


def managed_layers() -> list[SettingsLayer]:
    """The managed settings, strongest first. Only the first delivery counts, unless it says to merge."""
    layers: list[SettingsLayer] = []
    for delivered in _deliveries():
        layers += [layer for layer in delivered if layer.values]
        if layers and not any(layer.values.get("managedSourcesBehavior") == "merge" for layer in layers):
            break
    return layers


def file_layer(path: str, *, is_managed: bool = False) -> SettingsLayer:
    """A file that is missing, unreadable or not JSON sets nothing."""
    if not os.path.isfile(path):
        return SettingsLayer(path, {}, is_managed)
    try:
        with open(path, "rb") as file:
            data = file.read(min(os.path.getsize(path), MAX_JSON))
        try:
            values = parse_json(data)
        except UnicodeDecodeError:  # the client reads on past a stray byte, so the file's rules hold
            values = parse_json(data.decode("utf-8-sig", "replace"))
    except (OSError, ValueError):
        values = {}
    return SettingsLayer(path, values if isinstance(values, dict) else {}, is_managed)


def _deliveries() -> Iterator[list[SettingsLayer]]:
    # The client keeps a copy of what the organisation has set on its server.
    yield [file_layer(config_path("remote-settings.json"), is_managed=True)]
    if sys.platform == "darwin":
        yield _profile(os.path.join(_PROFILES, os.environ.get("USER", "")))
        yield _profile(_PROFILES)
    yield _registry("HKEY_LOCAL_MACHINE")
    yield [file_layer(path, is_managed=True) for path in _files()]
    yield _registry("HKEY_CURRENT_USER")


def _files() -> list[str]:
    """The managed files. A drop-in outranks the main file, and those before it in the alphabet."""
    usual = _FOLDERS.get(sys.platform, "/etc/claude-code")
    folder = os.environ.get("AFTERWORD_MANAGED_SETTINGS") or usual
    drop_ins = os.path.join(folder, "managed-settings.d")
    try:
        names = [name for name in os.listdir(drop_ins) if name.endswith(".json") and not name.startswith(".")]
    except OSError:
        names = []
    paths = [os.path.join(drop_ins, name) for name in sorted(names, reverse=True)]
    return [*paths, os.path.join(folder, "managed-settings.json")]


def _profile(folder: str) -> list[SettingsLayer]:
    """What device management has installed on a Mac."""
    path = os.path.join(folder, "com.anthropic.claudecode.plist")
    if not os.access(path, os.R_OK):
        return []
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        with open(path, "rb") as file:
            return [SettingsLayer(path, dict(plistlib.load(file)), is_managed=True)]
    except (ValueError, TypeError, ExpatError):
        return []


def _registry(hive: str) -> list[SettingsLayer]:
    """What group policy has set on Windows."""
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(getattr(winreg, hive), _POLICY_KEY) as key:
                text, _ = winreg.QueryValueEx(key, "Settings")
            return [SettingsLayer(f"{hive}\\{_POLICY_KEY}", dict(parse_json(text)), is_managed=True)]
        except (OSError, ValueError, TypeError):
            return []
    return []
