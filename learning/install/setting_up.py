"""The plans of `afterword setup`, and carrying them out.

An item holds only the name of an offer, so that a plan cannot smuggle in a rule.
"""

from __future__ import annotations

import os
import textwrap
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.notices import claim_welcome
from learning.base.strings import short_path
from learning.changes.applying import Change
from learning.changes.workspace import Workspace
from learning.consent.kinds import PlanKind, accepted
from learning.consent.plans import Choice, Item, Plan
from learning.hosts import plugin_copies
from learning.hosts.conversations import HOSTS, MAIN_HOST
from learning.hosts.installation import Installation, Offer, installations
from learning.hosts.project import Project
from learning.install import git_exclude, offers, purge
from learning.install.receipt import Additions, Receipt

APPLY = "afterword setup --apply"
_PATH_LINE = 'export PATH="$HOME/.local/bin:$PATH"'


@dataclass(frozen=True)
class Named:
    name: str


@dataclass(frozen=True)
class Direction:
    remove: bool


SetupPlan = Plan[Named, Direction]


def plan_setup(project: Project) -> tuple[SetupPlan | None, list[str]]:
    """The plan of what is still on offer, and the reason for each step that had to be left out."""
    by_host = {name: installation.offers(project) for name, installation in installations().items()}
    obstacles = []
    for host in HOSTS:
        for offer in by_host[host.name]:
            if offer.obstacle:
                obstacles.append(f"{host.title} is left out. {offer.obstacle}")
    every = _in_order(by_host, offers.own_offers(project))
    return _plan("Setup", project, [offer for offer in every if offer.open], remove=False), obstacles


def plan_removal(project: Project, with_home: bool) -> SetupPlan | None:
    """The plan of what there is to take back."""
    files = Workspace(project)
    receipt = Receipt.to_remove(files)
    by_host = {name: host.removals(receipt.by_host[name].entries) for name, host in installations().items()}
    removals = _in_order(by_host, offers.own_removals(receipt, files))
    if with_home and Path(home_path()).exists():
        removals.append(Offer("home", f"Delete {short_path(home_path())} for good", purge.describe(project)))
    return _plan("Remove setup", project, removals, remove=True)


def _in_order(by_host: dict[str, list[Offer]], own: list[Offer]) -> list[Offer]:
    """The main host's offers, then our own, then those of the other hosts."""
    ordered = [*by_host[MAIN_HOST.name], *own]
    for name, others in by_host.items():
        if name != MAIN_HOST.name:
            ordered += others
    return ordered


def _plan(label: str, project: Project, listed: list[Offer], *, remove: bool) -> SetupPlan | None:
    if not listed:
        return None
    purges = any(offer.name == "home" for offer in listed)  # for good, so it takes more than a yes
    items = []
    lines = []
    for number, offer in enumerate(listed, 1):
        is_usual = not (offer.is_optional or purges)
        detail = f"Optional. {offer.detail}" if offer.is_optional else offer.detail
        items.append(Item(offer.title, Named(offer.name), detail=detail, on_yes=is_usual))
        lines += [f"{number}. {offer.title}", _indented(detail)]
    listing = "\n".join([*lines, "", _how_to_reply(items)])
    return KIND.save(
        project, items, Direction(remove), label=label, listing=listing, command=APPLY, editable=False
    )


def _indented(detail: str) -> str:
    """Fitted to a narrow terminal, which would break it in the middle of a word. A path stays whole."""
    lines = textwrap.wrap(detail, width=76, break_long_words=False, break_on_hyphens=False)
    return textwrap.indent("\n".join(lines), "   ")


def _how_to_reply(items: list[Item[Named]]) -> str:
    usual = [str(number) for number, item in enumerate(items, 1) if item.on_yes]
    if not usual:
        return 'Reply with numbers (1,3), "all" or "none".'
    if len(usual) == len(items):
        return 'Reply "y" for all, or with numbers (1,3) or "none".'
    return f'Reply "y" for the usual install ({",".join(usual)}), or with numbers, "all" or "none".'


def _stage(plan: SetupPlan, choice: Choice[Named], files: Workspace) -> list[str]:
    chosen = [item.name for item in accepted(choice)]
    if not chosen:
        return []
    if plan.data.remove:
        receipt = Receipt.to_remove(files)
        for name in chosen:
            _take_back(name, receipt, files)
    else:
        receipt = Receipt.read(files)
        for name in chosen:
            _add(name, receipt, files)
    receipt.write(files)
    if "home" in chosen:
        for edit in files.edits():
            edit.undo = "never"  # the undo records go with the home
    return [f"✓ {decision.item.title}" for decision in choice if decision.accepted]


def _finish(plan: SetupPlan, choice: Choice[Named], change: Change) -> list[str]:
    chosen = [item.name for item in accepted(choice)]
    if plan.data.remove:
        for installation in installations().values():
            installation.tidy(chosen)
        return purge.delete_home(plan.project) if "home" in chosen else []
    claim_welcome()
    steps = []
    if "command" in chosen:
        plugin_copies.use_the_clients_copy()
        if offers.launcher_path().parent not in map(Path, os.get_exec_path()):
            steps.append(
                f"~/.local/bin is not on your PATH yet. Add this line to your shell's profile: {_PATH_LINE}"
            )
    if "private" in chosen and (tracked := git_exclude.already_tracked(plan.project)):
        steps.append(f"Git keeps files that it already tracks, until: git rm -r --cached {' '.join(tracked)}")
    by_host = {name: host.finish(chosen, plan.project) for name, host in installations().items()}
    last = by_host.pop(MAIN_HOST.name)  # it says what to type next
    return [*steps, *chain(*by_host.values()), *last]


KIND: PlanKind[Named, Direction] = PlanKind(
    "install", item=Named, shared=Direction, stage=_stage, finish=_finish
)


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
    elif name == "private" and (path := git_exclude.exclude_file(files.project)):
        files.write(path, git_exclude.with_block(files.read(path) or "", files.project))
        receipt.exclude_files = sorted({*receipt.exclude_files, str(path)})
    for host, installation in installations().items():
        if name in installation.offer_names:
            _add_to_host(name, installation, receipt.by_host[host], files)


def _add_to_host(name: str, installation: Installation, added: Additions, files: Workspace) -> None:
    offer = next(offer for offer in installation.offers(files.project) if offer.name == name)
    if offer.obstacle:
        raise offer.obstacle
    for path, text in installation.files(name).items():
        files.write(path, text)
    if offer.entries:
        added.set_entries(installation.settings_file(), name, offer.entries, files)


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
    for host, installation in installations().items():
        if name not in installation.offer_names:
            continue
        for path in installation.files(name):
            files.delete(path)
        if name in receipt.by_host[host].entries:
            receipt.by_host[host].set_entries(installation.settings_file(), name, [], files)
