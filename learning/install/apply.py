"""Carry out the chosen items of a setup plan. An item holds only a name: a plan cannot smuggle in a rule."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.libraries import remember_root
from learning.base.notices import claim_welcome
from learning.base.strings import short_path
from learning.changes.apply import Change
from learning.changes.workspace import Workspace
from learning.consent.plans import Choice, Plan
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.install import codex, copies, git_exclude, offers, purge
from learning.install.client_settings import enabled_state, settings_path
from learning.install.receipt import Receipt

AMENDMENTS = ()
_PATH_LINE = 'export PATH="$HOME/.local/bin:$PATH"'


def stage(plan: Plan, choice: Choice, files: Workspace) -> list[str]:
    chosen = _chosen(choice)
    if not chosen:
        return []
    read, act = (Receipt.to_remove, _take_back) if plan.data["remove"] else (Receipt.read, _add)
    receipt = read(files)
    for name in chosen:
        act(name, receipt, files)
    receipt.write(files)
    if "home" in chosen:
        for edit in files.edits():
            edit.undo = "never"  # the undo records go with the home
    return [f"✓ {decision.item.title}" for decision in choice if decision.accepted]


def finish(plan: Plan, choice: Choice, change: Change) -> list[str]:
    chosen = _chosen(choice)
    if plan.data["remove"]:
        return purge.delete_home(plan.project) if "home" in chosen else []
    claim_welcome()
    needs_root = "command" in chosen or "codex" in chosen
    if "plugin" in chosen or (needs_root and not copies.client_root()):
        if copies.is_wheel():
            copies.unpack()
        remember_root(str(copies.own_root()))
    elif needs_root:
        remember_root(str(copies.client_root()))
    return list(_next_steps(chosen, plan.project))


def _next_steps(chosen: list[str], project: Project) -> Iterator[str]:
    if "command" in chosen and offers.launcher_path().parent not in map(Path, os.get_exec_path()):
        yield f"~/.local/bin is not on your PATH yet. Add this line to your shell's profile: {_PATH_LINE}"
    if "private" in chosen and (tracked := git_exclude.already_tracked(project)):
        yield f"Git keeps files that it already tracks, until: git rm -r --cached {' '.join(tracked)}"
    if "codex" in chosen:
        yield from codex.obstacles()
    if chosen and enabled_state(project) is None and not inside_client():
        yield "The plugin is not registered, so no skill or hook runs yet. Run setup again to register it."
    elif {"plugin", "permissions", "sandbox", "markers"} & set(chosen):
        yield "Start a new conversation for all of this to take effect."


def _chosen(choice: Choice) -> list[str]:
    return [decision.item.data["name"] for decision in choice if decision.accepted]


def _add(name: str, receipt: Receipt, files: Workspace) -> None:
    if name == "command":
        if files.exists(offers.launcher_path()) and not offers.launcher_is_ours():
            raise AfterwordError(
                f"Something else has written {short_path(offers.launcher_path())}", "Run setup again."
            )
        files.write_bytes(offers.launcher_path(), offers.launcher_text(), mode=0o755)
    elif name == "markers":
        if not files.exists(offers.rule_path()):
            files.write(offers.rule_path(), offers.rule_text())
    elif name == "private":
        if path := git_exclude.exclude_file(files.project):
            files.write(path, git_exclude.with_block(files.read(path) or "", files.project))
            receipt.exclude_files = sorted({*receipt.exclude_files, str(path)})
    elif name == "codex":
        codex.places()  # refuses a file that Codex could not read
        files.write(codex.script_path(), codex.script_text())
        receipt.codex.set_entries(codex.hooks_path(), name, codex.entries(), files)
    elif entries := offers.offers(files.project)[name].entries:
        receipt.set_entries(settings_path(), name, entries, files)


def _take_back(name: str, receipt: Receipt, files: Workspace) -> None:
    if name == "command":
        if offers.launcher_is_ours():
            files.delete(offers.launcher_path())
    elif name == "markers":
        files.delete(offers.rule_path())
    elif name == "private":
        for path in map(Path, receipt.exclude_files):
            if text := files.read(path):
                files.write(path, git_exclude.without_block(text))
        receipt.exclude_files = []
    elif name == "codex":
        files.delete(codex.script_path())
        receipt.codex.set_entries(codex.hooks_path(), name, [], files)
    elif name in receipt.entries:
        receipt.set_entries(settings_path(), name, [], files)
