"""What the counts allow us to say about a lesson."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb

from learning.base.strings import count

MIN_CONVERSATIONS = 5
BY_CHANCE = 0.1  # a fall that luck alone would give more often than this is no evidence

# In the order in which they are shown: what needs attention comes first.
LABELS = {
    "recurring": "still happening",
    "guarded": "held by its guard",
    "rarer": "rarer",
    "working": "working",
    "too-early": "too early to tell",
    "unseen": "cannot tell",
}


@dataclass(frozen=True)
class Period:
    """Conversations are what is compared: ten tries in one of them are not ten pieces of evidence."""

    conversations: int
    affected: int  # those in which the mistake showed in the agent's work


def judge(
    before: Period, since: Period, held: int, repeats: int = 0, watched: bool = True
) -> tuple[str, str]:
    """A key of `LABELS`, and the reason in a sentence.

    `held` is how often the guard stopped the mistake, and `repeats` how often the user has said the lesson
    since. Unless the agent's work is `watched` for the mistake, finding nothing shows nothing.
    """
    passed = count(since.conversations, "conversation")
    fell = since.conversations >= MIN_CONVERSATIONS and chance_of_fall(before, since) <= BY_CHANCE
    earlier = f"{before.affected:,} of {before.conversations:,} before"
    if since.affected:
        reason = f"It happened in {since.affected:,} of {passed} since, against {earlier}."
        return "rarer" if fell and not repeats else "recurring", reason
    if repeats:
        return "recurring", "The agent still needs to be told."
    if held:
        return "guarded", f"The guard stopped {count(held, 'attempt')}, and none got through."
    if fell:
        return "working", f"Not once in {passed} since, against {earlier}."
    if not since.conversations:
        return "too-early", "There has been no conversation since it was saved."
    if since.conversations < MIN_CONVERSATIONS:
        return "too-early", f"Not seen again, but only in {passed}."
    if not watched:
        return (
            "unseen",
            f"Only your words could be searched in the {passed} since, and that misses most repeats.",
        )
    if not before.affected:
        return "unseen", f"Not seen in {passed} since, but it was not found before either."
    return "too-early", f"Not seen in {passed} since, but at {earlier} that could be luck."


def chance_of_fall(before: Period, since: Period) -> float:
    """How often so few affected conversations would come after, if the lesson did nothing: Fisher's test."""
    affected, total = before.affected + since.affected, before.conversations + since.conversations
    ways = sum(
        comb(since.conversations, later) * comb(before.conversations, affected - later)
        for later in range(since.affected + 1)
    )
    return ways / comb(total, affected)
