"""What a person keeps saying: all their prompts, grouped by the words that they share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from math import log2
from typing import TYPE_CHECKING, NamedTuple

from learning.text.grouping import Group, alike
from learning.text.similarity import topic, unsigned
from learning.text.words import everyday_stems, is_grammar, split_words, word_set

if TYPE_CHECKING:
    from learning.workflows.history.conversations import Sighting

_PASTED = re.compile(r"```.*?(?:```|\Z)|\[REDACTED\]|\[….*?\]", re.S)
_OPENING = 300  # characters; people make their point first, and paste afterwards
_ASKS_WHY = re.compile(r"\W*(?:why|por qu[eé])\b", re.I)
_NOD = 2  # words
_CHAT = frozenset(
    topic(
        """yeah yep yup hmm hm ah oh ohh alright cool great nice good fine maybe guess wonder bit go going
        ahead lets sounds got something well sorry continue proceed next give whats ill weve id
        vale bueno dale vamos gracias claro sigue"""
    )
)
# Asking for these moves work along, whoever does it. It is no sign that the agent did anything wrong.
_VERSION_CONTROL = frozenset(
    topic("commit push pull merge rebase branch conflict main master origin pr review comment rama")
)


class Theme(NamedTuple):
    said: list[Sighting]  # the clearest first
    strength: float  # how many conversations had it, times how alike the wordings are
    is_habit: bool  # a request such as "commit this"


def prompt_topic(text: str) -> list[str]:
    prose = _PASTED.sub(" ", text)
    if "/" in prose:  # an address or a path says where the work is, and not how to do it
        prose = " ".join(piece for piece in prose.split() if piece.count("/") < 2)
    words = topic(prose[:_OPENING])
    return [word for word in words if (bare := unsigned(word)) not in _CHAT and not bare.isdigit()]


def themes(prompts: Iterable[Sighting]) -> Iterator[Theme]:
    """What came back in another conversation. The longer the history, the more comes back by chance."""
    texts = [(said, said.evidence.keys, _objects(said)) for said in prompts if said.evidence.keys]
    texts.sort(key=lambda text: len(text[0].evidence.text))  # of equally typical ones, the shortest leads
    by_chance = log2(len(texts) + 1) / 10
    for group in alike(texts):
        if len(group.members) == 1 or _mostly(group, _only_acknowledges):
            continue
        conversations = len({said.conversation for said, _ in group.members})
        core = group.core()
        strength = round(conversations * group.cohesion(), 3)
        if core and (_mostly(group, _is_statement) or (conversations > 1 and strength >= by_chance)):
            yield Theme(_clearest_first(group), strength, conversations > 1 and _is_habit(group, core))


def _clearest_first(group: Group[Sighting]) -> list[Sighting]:
    """The strongest correction, if the group is mostly those; else the most typical wording."""
    said = group.things()
    if _mostly(group, _is_statement):
        said.sort(key=lambda one: (one.evidence.score, one.evidence.time), reverse=True)
    return said


def _only_acknowledges(said: Sighting) -> bool:
    """A word or two, in any language, that do not ask, object or name any part of the work."""
    text = said.evidence.text
    if said.evidence.kind != "remark" or _takes_a_stand(said) or text.endswith(("?", "？")):
        return False
    words = [word for word in split_words(text) if not is_grammar(word)]
    names_work = word_set(text) & everyday_stems() or _VERSION_CONTROL.intersection(said.evidence.keys)
    return len(words) <= _NOD and not names_work


def _objects(said: Sighting) -> bool:
    """Whoever asks why there are comments is not asking for comments."""
    return _is_statement(said) or bool(_ASKS_WHY.match(said.evidence.text))


def _is_statement(said: Sighting) -> bool:
    return said.evidence.kind == "correction" or _takes_a_stand(said)


def _takes_a_stand(said: Sighting) -> bool:
    return said.evidence.kind == "rule" or any(word[0] in "+-" for word in said.evidence.keys)


def _mostly(group: Group[Sighting], holds: Callable[[Sighting], bool]) -> bool:
    return sum(holds(said) for said, _ in group.members) > len(group.members) / 2


def _is_habit(group: Group[Sighting], core: list[str]) -> bool:
    """What conversations open with is a task. "Never push to main" is no habit, though in a habit's words."""
    said = [one for one, _ in group.members]
    if _mostly(group, _takes_a_stand):
        return False
    routine = sum(group.total[word] for word in core if word in _VERSION_CONTROL)
    return routine >= 0.75 * sum(group.total[word] for word in core) or all(
        one.evidence.opens for one in said
    )
