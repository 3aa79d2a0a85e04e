"""What the model is told of the learnings that apply."""

from __future__ import annotations

import os
from typing import Any

from learning.base.store import read_json
from learning.base.strings import clip, count
from learning.documents.places import file_stamp
from learning.hosts.hook import HookCall
from learning.hosts.roots import git_folder
from learning.index.compiled import pages_index
from learning.index.database import Recallable
from learning.recall.relevance import Match

MAX_LEARNINGS = 3
MAX_CHARACTERS = 1200
_MOST_GONE = 3

_SECONDS_TO_CHECK = 3


def tell(call: HookCall, occasion: str, matches: list[Match]) -> None:
    """Give the model the best of those that it has not had in this conversation."""
    if not matches:
        return
    from learning.activity.conversation import Conversation
    from learning.activity.ledger import EVENTS

    with Conversation(call) as conversation:
        chosen = _best(_readable(call, matches), conversation.in_context(*EVENTS))
        for about in chosen:
            conversation.note("recalled", about["name"])
    call.tell_model(_listing(call, occasion, chosen))


def for_subagent(call: HookCall, matches: list[Match]) -> str:
    """Its context is new, so what its parent has had makes no difference."""
    from learning.activity.conversation import count_act

    chosen = _best(_readable(call, matches), set())
    for about in chosen:
        count_act(call, about["name"], "recalled")
    return _listing(call, "this task", chosen)


def _readable(call: HookCall, matches: list[Match]) -> list[Match]:
    """Less the pages that the model may not read. Lessons and memories are written for it."""
    pages = {about["path"] for _, about in matches if about["kind"] not in ("lesson", "memory")}
    if not pages:
        return matches
    from learning.hosts.access import Access

    withheld = set(filter(Access(call.launch).obstacle, pages))
    return [match for match in matches if match[1]["path"] not in withheld]


def _best(matches: list[Match], told: set[str]) -> list[Recallable]:
    chosen: dict[str, Recallable] = {}
    for _, about in sorted(matches, key=lambda match: -match[0]):
        if about["name"] not in told:
            chosen.setdefault(about["name"], about)
    return list(chosen.values())[:MAX_LEARNINGS]


def _listing(call: HookCall, occasion: str, chosen: list[Recallable]) -> str:
    if not chosen:
        return ""
    if all(about["kind"] == "lesson" for about in chosen):
        heading = f"afterword: {count(len(chosen), 'lesson')} that the user saved may apply to {occasion}."
    else:
        heading = f"afterword: {count(len(chosen), 'saved learning')} may apply to {occasion}."
    return "\n".join([heading, *_fitted(_with_warnings(call, chosen), MAX_CHARACTERS - len(heading))])


def _with_warnings(call: HookCall, chosen: list[Recallable]) -> list[str]:
    """A warning comes first, since a card may be cut short."""
    gone: dict[str, list[str]] = {}
    if paths := [about["path"] for about in chosen if about["cites_code"]]:
        from learning.hosts.roots import worktree_root

        gone = what_is_gone(call.root, worktree_root(call.launch), paths)
    cards = []
    for about in chosen:
        # A file may hold several rules, of which only some name what is gone.
        lost = [
            name for name in gone.get(about["path"], ()) if about["kind"] != "rule" or name in about["card"]
        ]
        warning = f"[May be stale: the repository no longer has {', '.join(lost[:_MOST_GONE])}.] "
        cards.append(warning + about["card"] if lost else about["card"])
    return cards


def _fitted(cards: list[str], room: int) -> list[str]:
    """List items within `room`. A short card leaves what it does not need to the longer ones."""
    fitted = {}
    for left, card in zip(range(len(cards), 0, -1), sorted(cards, key=len)):
        fitted[card] = clip(f"- {card}", room // left - 1)
        room -= len(fitted[card]) + 1
    return [fitted[card] for card in cards]


def findings_path(root: str, worktree: str) -> str:
    """Holds, for each file that was checked, its `check_stamp`, what is gone, and which named paths exist."""
    return pages_index(root, worktree) + ".gone"


def check_stamp(worktree: str, path: str) -> int:
    """It changes when the file does, or HEAD moves. It is 0 where there is no history to ask."""
    head = file_stamp(os.path.join(git_folder(worktree), "logs", "HEAD"))
    return head and head + file_stamp(path)


def what_is_gone(root: str, worktree: str, paths: list[str]) -> dict[str, list[str]]:
    stamps = {path: stamp for path in paths if (stamp := check_stamp(worktree, path))}
    known = read_json(findings_path(root, worktree), {}) if stamps else {}
    if unchecked := [path for path in stamps if not _holds(known.get(path), stamps[path], worktree)]:
        from learning.base.store import write_json
        from learning.index.freshness import run_command

        # Noted first, so that a check which fails or is too slow is not made again at this commit.
        known.update({path: [stamps[path], [], {}] for path in unchecked})
        write_json(findings_path(root, worktree), known)
        run_command(["recheck", *unchecked], worktree, _SECONDS_TO_CHECK)
        known = read_json(findings_path(root, worktree), {})
    return {path: known[path][1] for path in stamps if path in known}


def _holds(finding: list[Any] | None, stamp: int, worktree: str) -> bool:
    if not finding or len(finding) < 3 or finding[0] != stamp:
        return False
    return all(
        os.path.exists(os.path.join(worktree, name)) == existed for name, existed in finding[2].items()
    )
