"""The plans of `afterword setup`: what is still on offer, or what there is to take back."""

from __future__ import annotations

from pathlib import Path

from learning.base.home import home_path
from learning.base.strings import count, short_path
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan, save_plan
from learning.hosts.project import Project
from learning.install import codex, git_exclude, offers, purge
from learning.install.client_settings import holds, read_settings, settings_path
from learning.install.receipt import Receipt

APPLY = "afterword setup --apply"
_ENTRY_REMOVALS = {
    "plugin": "Unregister the plugin",
    "permissions": "Remove the permission rules",
    "sandbox": "Remove the sandbox exclusion",
}


def plan_setup(project: Project) -> tuple[Plan | None, list[str]]:
    """With the reason for each step that had to be left out."""
    every = offers.offers(project).values()
    items = [_item(offer.name, offer.title, offer.detail) for offer in every if offer.open]
    return _plan("Setup", project, items), [offer.obstacle for offer in every if offer.obstacle]


def plan_removal(project: Project, with_home: bool) -> Plan | None:
    files = Workspace(project)
    receipt, settings, items = Receipt.to_remove(files), read_settings(), []
    for name, title in _ENTRY_REMOVALS.items():
        if present := sum(holds(settings, entry) for entry in receipt.entries.get(name, ())):
            detail = f"Takes {count(present, 'entry', 'entries')} out of {short_path(settings_path())}."
            items.append(_item(name, title, detail))
    if offers.launcher_is_ours():
        detail = f"Deletes {short_path(offers.launcher_path())}."
        items.append(_item("command", "Take the afterword command off your PATH", detail))
    if offers.rule_path().is_file():
        detail = f"Deletes {short_path(offers.rule_path())}."
        items.append(_item("markers", "Stop asking the model to mark what it learns", detail))
    texts = {path: files.read(Path(path)) or "" for path in receipt.exclude_files}
    if edited := [path for path, text in texts.items() if git_exclude.without_block(text) != text]:
        detail = f"Takes our lines out of {', '.join(map(short_path, edited))}."
        items.append(_item("private", "Let git see the journal and wiki again", detail))
    if codex.is_mentioned() and codex.places():
        detail = f"Takes {count(len(codex.places()), 'hook')} out of {short_path(codex.hooks_path())}."
        if codex.precedes_others():
            detail += " Your hooks after them move up, so you will have to trust them again in /hooks."
        items.append(_item("codex", "Take afterword out of Codex", detail))
    if with_home and Path(home_path()).exists():
        items.append(_item("home", f"Delete {short_path(home_path())} for good", purge.describe(project)))
    return _plan("Remove setup", project, items, remove=True)


def _item(name: str, title: str, detail: str) -> Item:
    return Item(title, {"name": name}, detail=detail)


def _plan(label: str, project: Project, items: list[Item], remove: bool = False) -> Plan | None:
    if not items:
        return None
    lines = [f"{number}. {item.title}\n   {item.detail}" for number, item in enumerate(items, 1)]
    listing = "\n".join([*lines, "", 'Reply with numbers (1,3), "all" or "none".'])
    data = {"remove": remove}
    return save_plan(
        "install", project, items, label=label, data=data, listing=listing, command=APPLY, editable=False
    )
