"""Turns that report trouble with one thing, such as the linter, and have no other word in common."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from learning.text.similarity import VAGUE, topic, unsigned, weight
from learning.workflows.history.conversations import Sighting

_LEAST_CONVERSATIONS = 3
_OPENING = 80  # characters; a paste often follows
_TROUBLE = re.compile(
    r"\b(?:fail\w*|errors?|broken?|breaks?|issues|warnings?|fix|fall[aoó]\w*|errores|rot[oa]s?|arregla|corrige)\b"
)


def troubles(turns: Iterable[Sighting]) -> dict[str, tuple[int, str]]:
    """By ref: in how many conversations the turn's subject gave trouble, and a word for that subject."""
    reports: dict[str, list[tuple[str, Sighting]]] = defaultdict(list)
    for turn in turns:
        opening, complaints = _TROUBLE.subn(" ", turn.evidence.text[:_OPENING].lower())
        for word in re.findall(r"[^\W\d_]{2,}", opening) if complaints else ():
            for stem in map(unsigned, topic(word)):
                if weight(stem) > VAGUE:
                    reports[stem].append((word, turn))
    found: dict[str, tuple[int, str]] = {}
    for about in sorted(reports.values(), key=_conversations, reverse=True):
        left = [(word, turn) for word, turn in about if turn.evidence.ref not in found]
        if (number := _conversations(left)) >= _LEAST_CONVERSATIONS:
            subject = min((word for word, _ in left), key=len)
            found.update((turn.evidence.ref, (number, subject)) for _, turn in left)
    return found


def _conversations(reports: list[tuple[str, Sighting]]) -> int:
    return len({turn.conversation for _, turn in reports})
