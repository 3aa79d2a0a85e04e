"""What the model is told of the learnings that apply.

One that names what the repository has lost comes with a warning. Finding that out takes git and the command,
so it is done only for what is about to be recalled, and once for each commit, or when a file that it names
comes or goes.
"""

import os
from typing import NamedTuple

from learning.activity.given import GivenLessons, count_act
from learning.activity.ledger import EVENTS
from learning.base.store import read_json, write_json
from learning.base.strings import clip, count
from learning.documents.places import file_stamp
from learning.hosts.hook import HookCall
from learning.hosts.roots import git_folder, worktree_root
from learning.index.compiled import pages_index
from learning.index.database import Recallable
from learning.index.freshness import run_command
from learning.recall.relevance import Match

MAX_LEARNINGS = 3
MAX_CHARACTERS = 1200
_MOST_GONE = 3
_SECONDS_TO_CHECK = 3


def tell(call: HookCall, occasion: str, matches: list[Match]) -> None:
    """Give the model the best of those that it has not had in this conversation."""
    if not matches:
        return
    with GivenLessons(call) as given:
        chosen = _best(_readable(call, matches), given.in_context(*EVENTS))
        for about in chosen:
            given.note("recalled", about.name)
    call.tell_model(_listing(call, occasion, chosen))


def for_subagent(call: HookCall, matches: list[Match]) -> str:
    """The best of them, for a subagent. Its context is new, so what its parent has had is no matter."""
    chosen = _best(_readable(call, matches), set())
    for about in chosen:
        count_act(call, about.name, "recalled")
    return _listing(call, "this task", chosen)


def _readable(call: HookCall, matches: list[Match]) -> list[Match]:
    """The matches, less the pages that the model may not read. Lessons and memories are written for it."""
    pages = {about.path for _, about in matches if about.kind not in ("lesson", "memory")}
    if not pages:
        return matches
    from learning.hosts.access import Access  # only for pages, since it is slow to load

    withheld = set(filter(Access(call.launch).obstacle, pages))
    return [(score, about) for score, about in matches if about.path not in withheld]


def _best(matches: list[Match], told: set[str]) -> list[Recallable]:
    chosen: dict[str, Recallable] = {}
    for _, about in sorted(matches, key=lambda match: -match[0]):
        if about.name not in told:
            chosen.setdefault(about.name, about)
    return list(chosen.values())[:MAX_LEARNINGS]


def _listing(call: HookCall, occasion: str, chosen: list[Recallable]) -> str:
    if not chosen:
        return ""
    if all(about.kind == "lesson" for about in chosen):
        heading = f"afterword: {count(len(chosen), 'lesson')} that the user saved may apply to {occasion}."
    else:
        heading = f"afterword: {count(len(chosen), 'saved learning')} may apply to {occasion}."
    return "\n".join([heading, *_fitted(_with_warnings(call, chosen), MAX_CHARACTERS - len(heading))])


def _with_warnings(call: HookCall, chosen: list[Recallable]) -> list[str]:
    """The cards, each with a warning if it names what is gone. That comes first, since a card may be cut."""
    gone = _what_is_gone(call, [about.path for about in chosen if about.cites_code])
    cards = []
    for about in chosen:
        lost = gone.get(about.path, [])
        if about.kind == "rule":  # a file may hold several rules, of which only some name what is gone
            lost = [name for name in lost if name in about.card]
        warning = ""
        if lost:
            warning = f"[May be stale: the repository no longer has {', '.join(lost[:_MOST_GONE])}.] "
        cards.append(warning + about.card)
    return cards


def _fitted(cards: list[str], room: int) -> list[str]:
    """List items within `room`. A short card leaves what it does not need to the longer ones."""
    fitted = {}
    for done, card in enumerate(sorted(cards, key=len)):
        share = room // (len(cards) - done)
        fitted[card] = clip(f"- {card}", share - 1)
        room -= len(fitted[card]) + 1
    return [fitted[card] for card in cards]


class Recheck(NamedTuple):
    """What the last check of a learning's file found."""

    stamp: int
    gone: list[str]
    named: dict[str, bool]  # each path that it names, and whether that existed

    def still_holds(self, stamp: int, worktree: str) -> bool:
        if stamp != self.stamp:
            return False
        return self.named == {name: os.path.exists(os.path.join(worktree, name)) for name in self.named}


def check_stamp(worktree: str, path: str) -> int:
    """A number that changes when the file does, or HEAD moves. It is 0 where there is no history to ask."""
    head = file_stamp(os.path.join(git_folder(worktree), "logs", "HEAD"))
    return head + file_stamp(path) if head else 0


def store_rechecks(root: str, worktree: str, rechecks: dict[str, Recheck]) -> None:
    """Add these to the stored ones, and forget those of files that no longer exist."""
    known = {path: found for path, found in _rechecks(root, worktree).items() if os.path.exists(path)}
    write_json(_rechecks_path(root, worktree), {**known, **rechecks})


def _rechecks_path(root: str, worktree: str) -> str:
    return pages_index(root, worktree) + ".gone"


def _rechecks(root: str, worktree: str) -> dict[str, Recheck]:
    stored = read_json(_rechecks_path(root, worktree), {})
    return {path: Recheck(*row) for path, row in stored.items() if len(row) == len(Recheck._fields)}


def _what_is_gone(call: HookCall, paths: list[str]) -> dict[str, list[str]]:
    """What each of these files names that the repository has lost. The command checks those that are due."""
    worktree = worktree_root(call.launch)
    known = _rechecks(call.root, worktree)
    stamps = {path: stamp for path in paths if (stamp := check_stamp(worktree, path))}
    due = []
    for path, stamp in stamps.items():
        if path not in known or not known[path].still_holds(stamp, worktree):
            due.append(path)
    if due:
        # Noted first, so that a check which fails or is too slow is not made again at this commit.
        store_rechecks(call.root, worktree, {path: Recheck(stamps[path], [], {}) for path in due})
        run_command(["recheck", *due], worktree, _SECONDS_TO_CHECK)
        known = _rechecks(call.root, worktree)
    return {path: known[path].gone for path in stamps if path in known}
