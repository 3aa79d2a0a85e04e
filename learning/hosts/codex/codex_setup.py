"""afterword in Codex: what setup adds, and whether Codex will run its hooks."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from learning.base.encoding import read_text, text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.libraries import remembered_root
from learning.base.strings import count, short_path
from learning.hosts import plugin_copies
from learning.hosts.codex import TITLE
from learning.hosts.codex.codex_config import files_in_home, files_in_project, read_config, user_config_path
from learning.hosts.codex.codex_skills import COMMAND, is_ours, rules_path, script_from, skill_files
from learning.hosts.codex.rollout_files import codex_home
from learning.hosts.installation import AgentsFiles, Check, Entries, Findings, Installation, Offer
from learning.hosts.loose_json import Json, table
from learning.hosts.project import Project
from learning.hosts.settings_file import Setting, SettingsFile

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart", "Stop")
HOW_TO_TRUST = "Start Codex, type /hooks, and trust afterword's hooks. Only you can do that."
_SECONDS = 10
_OFFER = "codex"
_SKILLS_OFFER = "codex-skills"
_SCRIPT = "codex-hook"


class CodexInstallation(Installation):
    offer_names = (_OFFER, _SKILLS_OFFER)
    home_files = (_SCRIPT, COMMAND)

    def settings_file(self) -> SettingsFile:
        return SettingsFile(_hooks_path(), TITLE)

    def offers(self, project: Project) -> list[Offer]:
        wanted = False
        obstacle = None
        try:
            wanted = _is_installed() and not _is_set_up()
        except AfterwordError as error:  # a broken file must not hold up the rest of setup
            obstacle = error
        detail = (
            f"Adds {count(len(EVENTS), 'hook')} to {short_path(_hooks_path())}, after your own. "
            "Codex runs them once you have trusted them in its /hooks."
        )
        title = "Make your lessons and guards act in Codex too"
        return [Offer(_OFFER, title, detail, wanted, _entries(), obstacle), _skills_offer()]

    def files(self, offer: str) -> dict[Path, str]:
        if offer == _OFFER:
            return {_script_path(): _script_text()}
        return {path: text for path, text in skill_files().items() if is_ours(path) or not path.exists()}

    def finish(self, chosen: list[str], project: Project) -> list[str]:
        if set(chosen) & set(self.offer_names):
            plugin_copies.use_the_clients_copy()
        return _obstacles() if _OFFER in chosen else []

    def tidy(self, removed: list[str]) -> None:
        if _SKILLS_OFFER not in removed:
            return
        for path in skill_files():
            for folder in path.parents:
                if Path(codex_home()) in folder.parents:
                    with suppress(OSError):  # it holds something of the user's
                        folder.rmdir()

    def usual_entries(self) -> Entries:
        return {_OFFER: _entries()}

    def removals(self, added: Entries) -> list[Offer]:
        removals = []
        if _is_mentioned() and _places():
            detail = f"Takes {count(len(_places()), 'hook')} out of {short_path(_hooks_path())}."
            if _precedes_others():
                detail += " Your hooks after them move up, so you will have to trust them again in /hooks."
            removals.append(Offer(_OFFER, "Take afterword's hooks out of Codex", detail))
        if written := [short_path(path) for path in skill_files() if is_ours(path)]:
            detail = f"Deletes {', '.join(written)}."
            removals.append(Offer(_SKILLS_OFFER, "Take $aprende and $lessons out of Codex", detail))
        return removals

    def checks(self) -> dict[str, Check]:
        return {"codex": check}

    def agents_files(self, project: Project) -> AgentsFiles:
        return files_in_project(project)

    def global_agents_files(self) -> AgentsFiles | None:
        return files_in_home()


INSTALLATION = CodexInstallation()


def _skills_offer() -> Offer:
    files = skill_files() if _is_installed() else {}
    obstacle = None
    for path in files:
        if path.exists() and not is_ours(path):
            cause = f"Saving from inside it needs {short_path(path)}, which is taken"
            obstacle = AfterwordError(cause, "Move that away and run this again.")
    detail = (
        f"Adds the skills $aprende and $lessons to {short_path(codex_home('skills'))}, and writes "
        f"{short_path(rules_path())}, which lets their subcommands run outside the sandbox."
    )
    wanted = not obstacle and any(text_or_nothing(path) != text for path, text in files.items())
    return Offer(
        _SKILLS_OFFER, "Save and manage lessons from inside Codex", detail, wanted, obstacle=obstacle
    )


def check(project: Project) -> Findings:
    if not _is_installed():
        return
    yield from _check_hooks()
    if any(map(is_ours, skill_files())) and _skills_offer().open:
        yield "warn", "Part of $aprende and $lessons is missing or out of date. Run: afterword setup"


def _check_hooks() -> Findings:
    """Whether Codex has our hooks, and will run them."""
    if not _places():
        yield "ok", "Its history is read, but no lesson acts in it. To change that, run: afterword setup"
    elif not _is_set_up():
        yield "fail", "Part of afterword's hooks is missing or out of date. Run: afterword setup"
    elif found := _obstacles():
        for obstacle in found:
            yield "fail", obstacle
    else:
        yield "ok", f"afterword's hooks in {short_path(_hooks_path())} are trusted"


def _is_installed() -> bool:
    """Whether there is a Codex that can run our hooks.

    The editor extension and the app put no command on PATH. On Windows, hooks have no `sh` to run in.
    """
    return os.name == "posix" and bool(shutil.which("codex") or os.path.isdir(codex_home()))


def _hooks_path() -> Path:
    return Path(codex_home("hooks.json"))


def _script_path() -> Path:
    return Path(home_path(_SCRIPT))


def _script_text() -> str:
    return script_from("codex-hook.sh")


def _entries() -> list[Setting]:
    return [Setting(keys=("hooks", event), value={"hooks": [_hook(event)]}, listed=True) for event in EVENTS]


def _places() -> dict[str, tuple[int, int]]:
    """For each event that has our hook: the number of its group, and its number in the group."""
    found = {}
    for event, groups in _read_hooks().items():
        for group_number, group in enumerate(groups):
            for number, hook in enumerate(group.get("hooks", [])):
                if hook == _hook(event):
                    found[event] = (group_number, number)
    return found


def _is_mentioned() -> bool:
    """Whether the file names our script, which can be told even if it is broken."""
    return _hooks_path().is_file() and _script_path().name in read_text(_hooks_path())


def _is_set_up() -> bool:
    has_script = _script_path().is_file() and read_text(_script_path()) == _script_text()
    finds_the_plugin = Path(remembered_root(), "hooks", "launch").is_file()
    return set(_places()) >= set(EVENTS) and has_script and finds_the_plugin


def _precedes_others() -> bool:
    """Whether a hook follows ours. Codex files trust by position, so it loses that when ours goes."""
    groups = _read_hooks()
    return any(group < len(groups[event]) - 1 for event, (group, _) in _places().items())


def _obstacles() -> list[str]:
    """Why Codex does not run the hooks that it has, each with the remedy. It says nothing of this itself."""
    path = user_config_path()
    config = read_config(path)
    features = table(config, "features")
    states = table(table(config, "hooks"), "state")
    if features.get("hooks", features.get("codex_hooks")) is False:
        return [f"Hooks are turned off under [features] in {short_path(path)}. Remove that line."]
    real_path = _hooks_path().parent.resolve() / _hooks_path().name
    untrusted = []
    disabled = []
    for event, (group, number) in _places().items():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        place = f"{name}:{group}:{number}"
        state = table(states, f"{_hooks_path()}:{place}") or table(states, f"{real_path}:{place}")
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


def _hook(event: str) -> Json:
    """Our hook for an event.

    Codex hands it to the user's shell, which may be fish. Status 2, as for a missing file, would block.
    """
    command = f"""sh -c 'command . "$0"; exit 0' {shlex.quote(str(_script_path()))} {event}"""
    return {"type": "command", "command": command, "timeout": _SECONDS}


def _fingerprint(event: str, hook: Json) -> str:
    """What Codex stores when the user trusts a hook. We only compare it."""
    definition = {"event_name": event, "hooks": [{**hook, "async": False}]}
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def _read_hooks() -> dict[str, list[Json]]:
    text = read_text(_hooks_path()) if _hooks_path().exists() else ""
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
    return AfterwordError(f"{short_path(_hooks_path())} {what}", "Correct it and run this again.")
