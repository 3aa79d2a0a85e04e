"""A workflow becomes a skill on its second occasion, which is seldom in the conversation of the first.

So the first is noted in the journal, and counted from there.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from learning.base.strings import one_line
from learning.hosts.conversations import session_id
from learning.text.inert import inert_line
from learning.text.similarity import ALIKE, similarity
from learning.text.words import plain
from learning.workflows.save_learnings.draft import NewOwner

_SEEN = "A workflow seen once"
_NOTE = re.compile(
    rf"^[-*+] \*\*([^*\n]+)\*\* \(note\): {_SEEN}(?:, in conversation (\w+))?: (.*?) *<!--", re.MULTILINE
)


@dataclass(frozen=True)
class TimeNoted:
    name: str
    conversation: str
    text: str


def note_of(proposal: NewOwner) -> str:
    where = f", in conversation {_conversation()}" if _conversation() else ""
    return one_line(" ".join([f"{_SEEN}{where}:", proposal.description, *proposal.instances]))


def occasions_in(page: str) -> list[TimeNoted]:
    return [TimeNoted(*found) for found in _NOTE.findall(page)]


def with_earlier(proposal: NewOwner, occasions: Iterable[TimeNoted]) -> NewOwner:
    """The proposal, with one more instance for each other conversation that noted its workflow."""
    earlier = {
        occasion.conversation or occasion.text: occasion.text
        for occasion in occasions
        if occasion.name == proposal.name or similarity(proposal.description, occasion.text) >= ALIKE + 0.1
        if not _is_counted(occasion, proposal)
    }
    noted = [f"Noted before ({number}): {text}" for number, text in enumerate(earlier.values(), 1)]
    return proposal.model_copy(update={"instances": [*proposal.instances, *noted]})


def _is_counted(occasion: TimeNoted, proposal: NewOwner) -> bool:
    if occasion.conversation and _conversation():
        return occasion.conversation == _conversation()
    return any(plain(inert_line(instance)) in plain(occasion.text) for instance in proposal.instances)


def _conversation() -> str:
    return re.sub(r"\W", "", session_id())[-8:]
