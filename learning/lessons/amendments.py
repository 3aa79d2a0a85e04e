"""How a reply can change a candidate before it is saved: its scope, and what its guard does."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from learning.base.strings import short_path
from learning.consent.choices import Amendment
from learning.consent.plans import Item
from learning.documents.memory_index import index_of
from learning.documents.places import global_folder
from learning.lessons.candidate import Candidate
from learning.lessons.holdings import guard_lines
from learning.lessons.instruction_entries import global_names
from learning.lessons.revision import with_action


def _rescoped(scope: str, item: Item) -> Item | None:
    if item.data.get("mends"):  # the words are where they are
        return None
    candidate = replace(Candidate(**item.data), scope=scope)
    return replace(item, data=asdict(candidate), second_yes=second_question(candidate))


def _with_action(action: str, item: Item) -> Item | None:
    guard = with_action(item.data.get("guard"), action)
    if not guard:
        return None
    return replace(item, data={**item.data, "guard": guard}, if_shown=" ".join(guard_lines(guard)))


def _without_guard(item: Item) -> Item | None:
    if not item.data["guard"] or item.data.get("revises"):
        return None
    return replace(item, data={**item.data, "guard": None}, if_shown="")


def _scope(name: str, spellings: str, meaning: str) -> Amendment:
    return Amendment(name, spellings, partial(_rescoped, name), partial(_scope_described, meaning))


def _scope_described(meaning: str, item: Item) -> str:
    reaches_far = item.data["scope"] == "global" and item.data["guard"]
    return f"{meaning}, so its guard acts in every project" if reaches_far else meaning


def _action(name: str, spellings: str) -> Amendment:
    return Amendment(name, spellings, partial(_with_action, name), lambda item: item.if_shown)


# These fit any item whose data has a `guard`.
OF_AN_ACTION = (
    _action("deny", r"deny(?:ing)?|block(?:ing)?|denegar|bloquear|bloquee"),
    _action("ask", r"ask(?:ing)?(?: me)?(?: first)?|preguntar?|pregunte"),
    _action("remind", r"remind(?:er|ing)?(?: me)?|warn(?:ing)?|recordar|avisar?|avise"),
)
OF_A_GUARD = (
    *OF_AN_ACTION,
    Amendment(
        "unguarded",
        r"unguarded|(?:no|without|drop|remove) (?:the |a |its )?guard|sin (?:el |la )?guard(?:i?a)?",
        _without_guard,
        lambda _: "now with no guard",
    ),
)
AMENDMENTS = (
    _scope(
        "global",
        r"global(?:ly|es|mente)?|everywhere|(?:all|every) (?:my )?projects?|todos los proyectos",
        "now global",
    ),
    _scope(
        "project",
        r"local(?:ly|es)?|(?:this )?(?:project|repo)(?:[- ](?:only|level))?|(?:este|del) proyecto",
        "now for this project only",
    ),
    *OF_A_GUARD,
)


def second_question(candidate: Candidate) -> str:
    """A skill stub needs none: it does nothing until it is finished."""
    if not candidate.is_global or candidate.category == "skill":
        return ""
    if candidate.mends:
        names = " and ".join(map(short_path, candidate.mends))
    elif candidate.category == "project-doc":
        names = global_names()
    else:
        names = short_path(index_of(Path(global_folder())))
    return f"Write to the global {names}? That affects every project on this machine."
