"""afterword in Copilot CLI. Its own commands install the plugin, so setup has nothing to offer."""

from __future__ import annotations

import os

from learning.base.store import read_json
from learning.hosts.copilot.session_files import copilot_home
from learning.hosts.installation import Check, Findings, Installation
from learning.hosts.loose_json import table
from learning.hosts.project import Project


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


def _is_enabled() -> bool:
    plugins = table(read_json(copilot_home("settings.json"), {}), "enabledPlugins")
    return any(is_on for name, is_on in plugins.items() if name.startswith("afterword@"))


def _check_plugin(project: Project) -> Findings:
    if not os.path.isdir(copilot_home()):
        return
    if not _is_enabled():
        remedy = "add afterword's marketplace to it, and run: copilot plugin install afterword@afterword"
        yield "ok", f"Its history is read. For lessons to act in it, {remedy}"
    elif read_json(copilot_home("settings.json"), {}).get("disableAllHooks"):
        yield "fail", "Its settings.json has disableAllHooks, so no guard or recall acts in it. Remove that."
    else:
        yield "ok", "afterword is installed in Copilot CLI"
