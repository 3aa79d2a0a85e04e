"""afterword in Copilot CLI. Its own commands install the plugin, so setup has nothing to offer."""

from __future__ import annotations

import os
import re
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.store import parse_json
from learning.hosts.copilot.session_files import copilot_home
from learning.hosts.installation import Check, Findings, Installation
from learning.hosts.loose_json import Json, table
from learning.hosts.project import Project

# Each matches a string first, so that what is inside one stays.
_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


class CopilotInstallation(Installation):
    def checks(self) -> dict[str, Check]:
        return {"copilot": _check_plugin}

    def after_purge(self, project: Project) -> list[str]:
        if _is_enabled():
            return [
                "Its hooks in Copilot CLI will start a new one, until: copilot plugin uninstall afterword"
            ]
        return []


INSTALLATION = CopilotInstallation()


def _settings() -> Json | None:
    """As Copilot reads them, with comments and trailing commas allowed. None if it would ignore the file."""
    text = text_or_nothing(Path(copilot_home("settings.json")))
    try:
        settings = parse_json(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)).strip() or "{}")
    except ValueError:
        return None
    return settings if isinstance(settings, dict) else None


def _is_enabled() -> bool:
    plugins = table(_settings(), "enabledPlugins")
    return any(is_on for name, is_on in plugins.items() if name.startswith("afterword@"))


def _check_plugin(project: Project) -> Findings:
    if not os.path.isdir(copilot_home()):
        return
    settings = _settings()
    if settings is None:
        yield "warn", "Its settings.json is not valid JSON, so it loads no plugin. Correct that."
    elif not _is_enabled():
        remedy = "add afterword's marketplace to it, and run: copilot plugin install afterword@afterword"
        yield "ok", f"Its history is read. For lessons to act in it, {remedy}"
    elif settings.get("disableAllHooks"):
        yield "fail", "Its settings.json has disableAllHooks, so no guard or recall acts in it. Remove that."
    else:
        yield "ok", "afterword is installed in Copilot CLI"
