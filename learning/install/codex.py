"""afterword's hooks in Codex: what setup adds, and whether Codex will run them."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.strings import short_path
from learning.hosts.codex.config import read_config, table, user_config_path
from learning.hosts.codex.rollout_files import codex_home
from learning.hosts.folders import config_path
from learning.install.client_settings import Setting

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop")
HOW_TO_TRUST = "Start Codex, type /hooks, and trust afterword's hooks. Only you can do that."
_SECONDS = 10


def is_installed() -> bool:
    """The editor extension and the app put no command on PATH. On Windows, hooks have no `sh` to run in."""
    return os.name == "posix" and bool(shutil.which("codex") or os.path.isdir(codex_home()))


def hooks_path() -> Path:
    return Path(codex_home("hooks.json"))


def script_path() -> Path:
    return Path(home_path("codex-hook"))


def script_text() -> str:
    """It names both folders, because Codex may be started without the variables that move them."""
    folders = {"AFTERWORD_HOME": home_path(), "CLAUDE_CONFIG_DIR": config_path()}
    settings = " ".join(f"{name}={shlex.quote(folder)}" for name, folder in folders.items())
    return (
        Path(__file__).with_name("codex-hook.sh").read_text(encoding="utf-8").replace("{settings}", settings)
    )


def entries() -> list[Setting]:
    return [Setting(keys=("hooks", event), value={"hooks": [_hook(event)]}, listed=True) for event in EVENTS]


def places() -> dict[str, tuple[int, int]]:
    """For each event that has our hook: the number of its group, and its number in the group."""
    return {
        event: (group_number, number)
        for event, groups in _read_hooks().items()
        for group_number, group in enumerate(groups)
        for number, hook in enumerate(group.get("hooks", []))
        if hook == _hook(event)
    }


def is_mentioned() -> bool:
    """Whether the file names our script, which can be told even if it is broken."""
    return hooks_path().is_file() and script_path().name in read_text(hooks_path())


def is_set_up() -> bool:
    has_script = script_path().is_file() and read_text(script_path()) == script_text()
    return set(places()) >= set(EVENTS) and has_script


def precedes_others() -> bool:
    """Codex files its trust by position, so a hook after ours loses it when ours is taken out."""
    groups = _read_hooks()
    return any(group < len(groups[event]) - 1 for event, (group, _) in places().items())


def obstacles() -> list[str]:
    """Why Codex does not run the hooks that it has, each with the remedy. It says nothing of this itself."""
    path = user_config_path()
    config = read_config(path)
    features, states = table(config, "features"), table(table(config, "hooks"), "state")
    if features.get("hooks", features.get("codex_hooks")) is False:
        return [f"Hooks are turned off under [features] in {short_path(path)}. Remove that line."]
    untrusted, disabled = [], []
    for event, (group, number) in places().items():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        files = (hooks_path(), hooks_path().parent.resolve() / hooks_path().name)
        state = next(filter(None, (table(states, f"{file}:{name}:{group}:{number}") for file in files)), {})
        if state.get("trusted_hash") != _fingerprint(name, _hook(event)):
            untrusted.append(event)
        elif state.get("enabled") is False:
            disabled.append(event)
    found = []
    if untrusted:
        found.append(
            f"Codex skips these hooks until they are trusted: {', '.join(untrusted)}. {HOW_TO_TRUST}"
        )
    if disabled:
        found.append(f"These hooks are turned off in Codex: {', '.join(disabled)}. Turn them on in /hooks.")
    return found


def _hook(event: str) -> dict[str, Any]:
    """Codex hands it to the user's shell, which may be fish. Status 2, as for a missing file, would block."""
    command = f"""sh -c 'command . "$0"; exit 0' {shlex.quote(str(script_path()))} {event}"""
    return {"type": "command", "command": command, "timeout": _SECONDS}


def _fingerprint(event: str, hook: dict[str, Any]) -> str:
    """What Codex stores when the user trusts a hook. We only compare it."""
    definition = {"event_name": event, "hooks": [{**hook, "async": False}]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def _read_hooks() -> dict[str, list[dict[str, Any]]]:
    text = read_text(hooks_path()) if hooks_path().exists() else ""
    try:
        stored = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise _unusable(f"is not valid JSON ({error})") from None
    hooks = stored.get("hooks", {}) if isinstance(stored, dict) else None
    if not isinstance(hooks, dict) or not all(map(_is_list_of_groups, hooks.values())):
        raise _unusable('does not have the shape {"hooks": {EVENT: [{"hooks": [...]}]}}')
    return hooks


def _is_list_of_groups(groups: object) -> bool:
    if not isinstance(groups, list):
        return False
    return all(isinstance(group, dict) and isinstance(group.get("hooks", []), list) for group in groups)


def _unusable(what: str) -> AfterwordError:
    return AfterwordError(f"{short_path(hooks_path())} {what}", "Correct it and run this again.")
