"""afterword in Claude Code: what setup adds to its settings, and what doctor checks there."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path, PurePath

from learning import __version__
from learning.base.home import home_path
from learning.base.strings import count, short_path
from learning.hosts import plugin_copies
from learning.hosts.claude import TITLE
from learning.hosts.claude.hook_trial import hook_shell, try_hooks
from learning.hosts.claude.settings import (
    client_setting,
    hooks_obstacle,
    memory_is_off,
    plugin_layer,
    plugin_states,
)
from learning.hosts.conversations import inside_client
from learning.hosts.installation import Check, Entries, Findings, Installation, Offer
from learning.hosts.layout import config_path
from learning.hosts.project import Project
from learning.hosts.settings_file import Setting, SettingsFile

_MARKETPLACE = ("extraKnownMarketplaces", "afterword")
_REMOVALS = {
    "plugin": "Unregister afterword",
    "permissions": "Remove the permission rules",
    "sandbox": "Remove the sandbox exclusion",
}
_NEXT = """
Next: start a new conversation in a project that you work on, and type

    /aprende --history

It finds what you keep having to repeat there, and offers lessons that stop it.
Nothing is saved until you choose. With no history yet, type /aprende after you
next correct the agent.
"""
_USUAL_HOME = "~/.afterword"
_OURS = re.compile(r"Bash\(afterword [a-z][^()]*\)|(?:Read|Edit)\(~/\.afterword/[a-z][^()]*\)")
_FOLDERS = (f"Edit({_USUAL_HOME}/drafts/**)", f"Read({_USUAL_HOME}/bundles/**)")


class ClaudeInstallation(Installation):
    offer_names = tuple(_REMOVALS)

    def settings_file(self) -> SettingsFile:
        return _settings()

    def offers(self, project: Project) -> list[Offer]:
        return [_plugin(project), _permissions(), _sandbox()]

    def finish(self, chosen: list[str], project: Project) -> list[str]:
        if "plugin" in chosen:
            plugin_copies.use_this_copy()
        if chosen and enabled_state(project) is None and not inside_client():
            cause = "afterword is not registered, so no skill or hook runs yet."
            return [f"{cause} Run setup again to register it."]
        if "plugin" in chosen or "permissions" in chosen:
            return [_NEXT]
        if {"sandbox", "markers"}.intersection(chosen):
            return ["Start a new conversation for this to take effect."]
        return []

    def usual_entries(self) -> Entries:
        return {offer.name: offer.entries for offer in (_permissions(), _sandbox())}

    def removals(self, added: Entries) -> list[Offer]:
        removals = []
        for name, title in _REMOVALS.items():
            entries = added.get(name, [])
            if present := len(entries) - len(_missing(entries)):
                detail = f"Takes {count(present, 'entry', 'entries')} out of {short_path(_settings().path)}."
                removals.append(Offer(name, title, detail))
        return removals

    def after_purge(self, project: Project) -> list[str]:
        if enabled_state(project):
            return ["afterword's hooks will start a new one, until: claude plugin uninstall afterword"]
        return []

    def checks(self) -> dict[str, Check]:
        return {
            "plugin": _check_plugin,
            "hooks": _check_hooks,
            "settings": _check_settings,
            "folders": _check_folder,
            "memory": _check_memory,
        }


INSTALLATION = ClaudeInstallation()


def enabled_state(project: Project) -> bool | None:
    """Whether the plugin is on for this project, from whichever marketplace; None if no settings name it."""
    _settings().read()  # refuses a file that the client would ignore
    layer = plugin_layer(project.worktree)
    return any(plugin_states(layer)) if layer else None


def allow_rules() -> list[str]:
    """The permission rules that let the skills run without prompts, read from the skills themselves.

    A skill's own grant lasts one turn, and these last. Only what names our command or folders is taken.
    """
    rules = set(_FOLDERS)
    for fields in map(plugin_copies.skill_fields, plugin_copies.skill_names()):
        rules.update(_OURS.findall(str(fields.get("allowed-tools", ""))))
        if not fields.get("disable-model-invocation"):
            rules.add(f"Skill(afterword:{fields['name']})")
    rules -= {rule.replace(" *)", ")") for rule in rules if rule.endswith(" *)")}  # `x *` covers a bare `x`
    if sys.platform == "win32":
        rules |= {rule.replace("Bash(", "PowerShell(") for rule in rules}
    return sorted(rule.replace(_USUAL_HOME, rule_path(Path(home_path()), Path.home())) for rule in rules)


def rule_path(folder: PurePath, user_home: PurePath) -> str:
    """A folder as a rule spells it: `~/x`, or `//x` from the root. On Windows, `C:\\x` is `//c/x`."""
    if folder.is_relative_to(user_home):
        spelled = f"~/{folder.relative_to(user_home).as_posix()}"
    else:
        spelled = "/" + re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return re.sub(r"[*?\[\]]", r"\\\g<0>", spelled)


def _settings() -> SettingsFile:
    return SettingsFile(Path(config_path("settings.json")), TITLE)


def _missing(entries: list[Setting]) -> list[Setting]:
    file = _settings()
    settings = file.read()
    return [entry for entry in entries if not file.holds(settings, entry)]


def _permissions() -> Offer:
    entries = [Setting(keys=("permissions", "allow"), value=rule, listed=True) for rule in allow_rules()]
    missing = _missing(entries)
    return Offer(
        "permissions",
        "Let the skills run without permission prompts",
        f"Adds {count(len(missing), 'allow rule')} to {short_path(_settings().path)}, for named "
        "subcommands, the skills, drafts and bundles. Setup, undo and trusting a guard still prompt.",
        bool(missing),
        entries,
    )


def _sandbox() -> Offer:
    entries = [Setting(keys=("sandbox", "excludedCommands"), value="afterword *", listed=True)]
    return Offer(
        "sandbox",
        "Run the afterword command outside the sandbox",
        "The sandbox, when it is on, keeps afterword from writing memory and its own folder. "
        "This does not turn it on or off.",
        bool(_missing(entries)),
        entries,
    )


def _plugin(project: Project) -> Offer:
    root = plugin_copies.own_root()
    source = {"source": {"source": "directory", "path": str(root)}}
    known = _settings().lookup(_settings().read(), _MARKETPLACE)
    entries = [Setting(keys=_MARKETPLACE, value=source)] if known in (None, source) else []
    entries.append(Setting(keys=("enabledPlugins", "afterword@afterword"), value=True))
    if enabled_state(project) is None:
        origin = short_path(root) if known in (None, source) else "the marketplace that you added"
        return Offer(
            "plugin",
            "Register afterword with Claude Code",
            f"New conversations load its skills and hooks from {origin}.",
            not root.is_relative_to(os.path.realpath(config_path("plugins"))),
            entries,
        )
    return Offer(
        "plugin",
        "Update afterword in Claude Code",
        f"Replaces {short_path(root)} with version {__version__}.",
        known == source and plugin_copies.is_wheel() and plugin_copies.version_of(root) != __version__,
    )


def _check_plugin(project: Project) -> Findings:
    enabled = enabled_state(project)
    root = plugin_copies.client_root()
    if enabled is False:
        yield "warn", "It is turned off in Claude Code. Run: claude plugin enable afterword"
    elif enabled is None:
        yield "warn", "It is not registered with Claude Code. Run: afterword setup"
    elif root and (version := plugin_copies.version_of(root)) != __version__:
        is_ours = root == plugin_copies.own_root().resolve()
        remedy = "afterword setup" if is_ours else "claude plugin update afterword"
        yield "warn", f"Claude Code loads version {version}, and this command is {__version__}. Run: {remedy}"
    else:
        yield "ok", f"version {__version__} is registered with Claude Code"


def _check_hooks(project: Project) -> Findings:
    if obstacle := hooks_obstacle(project.launch):
        yield "fail", obstacle
        return
    if not hook_shell():
        yield "fail", "They need Git Bash. Install Git for Windows, or name it in CLAUDE_CODE_GIT_BASH_PATH."
        return
    roots = [plugin_copies.client_root()]
    if not plugin_copies.is_wheel():
        roots.append(plugin_copies.own_root())
    for root in filter(None, dict.fromkeys(roots)):
        trial = try_hooks(root)
        if not trial.found_python:
            yield "fail", "They find no Python 3.9 or later. Install one, or name it in AFTERWORD_PYTHON."
            return
        for cause, events in trial.problems.items():
            named = f"{', '.join(dict.fromkeys(events))} in " if events else ""
            yield "fail", f"{named}{short_path(root)}: {cause.rstrip('.')}. Reinstall afterword."
        if not trial.problems:
            yield "ok", f"{count(len(trial.events), 'hook')} in {short_path(root)} took a real payload"


def _check_settings(project: Project) -> Findings:
    sandbox = client_setting("sandbox", project.launch)
    if isinstance(sandbox, dict) and sandbox.get("enabled") and _sandbox().open:
        yield "warn", "The sandbox is on, and will keep afterword from saving. Run: afterword setup"
    if _permissions().open:
        yield "warn", "Some skills will ask for permission as they go. To stop that, run: afterword setup"
    else:
        yield "ok", "the permission rules are in place"


def _check_folder(project: Project) -> Findings:
    if not os.path.isabs(os.environ.get("CLAUDE_CONFIG_DIR") or os.getcwd()):
        cause = "CLAUDE_CONFIG_DIR is not a full path, and Claude Code expands no ~"
        yield "warn", f"{cause}, so here it means {config_path()}. Write it out, or use $HOME."


def _check_memory(project: Project) -> Findings:
    if memory_is_off(project.launch):
        yield "warn", "Auto memory is turned off in Claude Code, so it does not load MEMORY.md."
