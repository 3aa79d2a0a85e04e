"""What the model is told of the learnings that apply."""

from __future__ import annotations

from learning.base.strings import clip, count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall
    from learning.recall.relevance import Match
    from learning.recall.store import Recallable

MAX_LEARNINGS = 3
MAX_CHARACTERS = 1200
_MOST_GONE = 3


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
        from learning.recall.staleness import what_is_gone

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
