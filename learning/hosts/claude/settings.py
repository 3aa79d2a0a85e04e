"""The client's settings, in all their layers, and what they decide about memory and our hooks."""

from __future__ import annotations

import os

from learning.base.strings import short_path
from learning.hosts.claude.managed import SettingsLayer, file_layer, managed_layers
from learning.hosts.claude.paths import config_path
from learning.hosts.roots import main_root


def settings_layers(launch: str | os.PathLike[str]) -> list[SettingsLayer]:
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


def deciding_layer(key: str, launch: str | os.PathLike[str]) -> SettingsLayer | None:
    return next((layer for layer in settings_layers(launch) if key in layer.values), None)


def client_setting(key: str, launch: str | os.PathLike[str]) -> object:
    """The value that wins in a conversation begun in `launch`."""
    layer = deciding_layer(key, launch)
    return layer.values[key] if layer else None


def plugin_layer(launch: str | os.PathLike[str]) -> SettingsLayer | None:
    """The strongest settings that turn afterword on or off, from whichever marketplace."""
    return next((layer for layer in settings_layers(launch) if plugin_states(layer)), None)


def plugin_states(layer: SettingsLayer) -> list[object]:
    plugins = layer.values.get("enabledPlugins")
    if not isinstance(plugins, dict):
        return []
    return [state for name, state in plugins.items() if name.startswith("afterword@")]


def hooks_obstacle(launch: str | os.PathLike[str]) -> str:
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
