"""How a reply can change a candidate before it is saved: its scope, and what its guard does."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.consent.choices import Amendment
from learning.consent.plans import Item
from learning.documents.memory_index import index_of
from learning.documents.places import global_folder
from learning.hosts.folders import config_path
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.phrases import Phrases


def _rescoped(scope: str, item: Item) -> Item | None:
    if item.data.get("mends"):  # the words are where they are
        return None
    candidate = replace(Candidate(**item.data), scope=scope)
    return replace(item, data=asdict(candidate), second_yes=second_question(candidate))


def _with_action(action: str, item: Item) -> Item | None:
    if not item.data["guard"]:
        return None
    written = item.data["guard"]
    guard = (
        [{**each, "action": action} for each in written]
        if isinstance(written, list)
        else {**written, "action": action}
    )
    try:
        described = Candidate(**{**item.data, "guard": guard}).guard_sentence(Phrases())
    except AfterwordError:  # not every guard can take every action
        return None
    return replace(item, data={**item.data, "guard": guard}, if_shown=described)


def _without_guard(item: Item) -> Item | None:
    return replace(item, data={**item.data, "guard": None}, if_shown="") if item.data["guard"] else None


def _scope(name: str, spellings: str, meaning: str) -> Amendment:
    return Amendment(name, spellings, partial(_rescoped, name), lambda _: meaning)


def _action(name: str, spellings: str) -> Amendment:
    return Amendment(name, spellings, partial(_with_action, name), lambda item: item.if_shown)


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
    _action("deny", r"deny(?:ing)?|block(?:ing)?|denegar|bloquear|bloquee"),
    _action("ask", r"ask(?:ing)?(?: me)?(?: first)?|preguntar?|pregunte"),
    _action("remind", r"remind(?:er|ing)?(?: me)?|warn(?:ing)?|recordar|avisar?|avise"),
    Amendment(
        "unguarded",
        r"unguarded|(?:no|without|drop|remove) (?:the |a |its )?guard|sin (?:el )?guard(?:ia)?",
        _without_guard,
        lambda _: "now with no guard",
    ),
)


def second_question(candidate: Candidate) -> str:
    """A skill stub needs none: it does nothing until it is finished."""
    if not candidate.is_global or candidate.category == "skill":
        return ""
    if candidate.mends:
        names = " and ".join(map(short_path, candidate.mends))
    elif candidate.category == "project-doc":
        names = f"{short_path(config_path('CLAUDE.md'))} and {short_path(config_path('AGENTS.md'))}"
    else:
        names = short_path(index_of(Path(global_folder())))
    return f"Write to the global {names}? That affects every project on this machine."
