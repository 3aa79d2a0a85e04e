"""Which prompts say the same thing about how the agent works.

Prompts are grouped by the words that they share. Most such groups teach nothing: they steer the work at
hand, or share only its subject. So a group counts only the prompts whose setting makes them reminders.
No rule here has a list of subjects.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log2
from typing import NamedTuple

from learning.text.grouping import STATEMENT_WORDS, Group, Text, alike
from learning.text.similarity import VAGUE, topic, unsigned, weight
from learning.text.words import everyday_stems, is_grammar, split_words, word_set
from learning.workflows.history.habits import CHECKS
from learning.workflows.history.history_sightings import Sighting, conversations_among, days_among
from learning.workflows.history.turn_setting import GIT, TALK, UNKNOWN, WORK

_ASKS_WHY = re.compile(r"\W*(?:why|por qu[eé])\b", re.I)
_PICKS = re.compile(r"(?<!\S)[1-9](?![\w-]|[.:]\d)")
_INTERJECTION = re.compile(r"^\w{1,4}[,.!、，。]\s*(?=\w)")
_NOD = 2  # words
_OPENING = 3  # words, as in "do not rebase"
_SHORT = 40  # characters
_LONGEST_RULE = 300  # characters; in a longer turn, the cue is often part of a request or a paste

# How far one prompt shows that the user had to remind the agent.
_SHOWN = 1.0
_POSSIBLE = 0.5
_NOT_SHOWN = 0.0


class Theme(NamedTuple):
    said: list[Sighting]  # the clearest first
    strength: float  # the conversations that had a reminder of it, times how alike the wordings are
    is_habit: bool  # a request such as "commit this"


def themes_in(prompts: Iterable[Sighting]) -> Iterator[Theme]:
    """What came back in another conversation, and neither by chance nor with one piece of work."""
    worded = [said for said in prompts if said.evidence.keys]
    worded.sort(key=lambda said: len(said.evidence.text))  # of equally typical ones, the shortest leads
    history = _History(worded)
    texts = [Text(said, said.evidence.keys, _objects(said), said.evidence.setting.steps) for said in worded]
    for group in alike(texts):
        if len(group.members) > 1 and (theme := history.theme_of(group)):
            yield theme


class _History:
    """What all of a person's prompts show, against which each group of them is judged."""

    def __init__(self, prompts: Sequence[Sighting]) -> None:
        self._by_chance = log2(len(prompts) + 1) / 10  # the longer the history, the more comes back by chance
        self._least_days = min(2, days_among(prompts))
        self._handing_over: set[str] = set()
        self._uses: Counter[str] = Counter()
        self._uses_with_git: Counter[str] = Counter()
        for said in prompts:
            words = set(map(unsigned, said.evidence.keys))
            self._uses.update(words)
            if said.evidence.setting.handed_over:
                self._handing_over.update(said.evidence.setting.handed_over)
                self._uses_with_git.update(words)

    def theme_of(self, group: Group[Sighting]) -> Theme | None:
        said = group.things()
        core = set(group.core())
        if not core or _mostly(said, _only_acknowledges):
            return None
        is_habit = self._is_habit(said, core)
        weighed = [(one, _SHOWN if is_habit else self._reminds(one, core)) for one in said]
        weighed.sort(key=lambda pair: pair[1], reverse=True)
        by_conversation: dict[int, float] = {}
        for one, shown in weighed:
            by_conversation.setdefault(one.conversation, shown)
        strength = round(sum(by_conversation.values()) * group.cohesion(), 3)
        if _mostly(said, lambda one: _corrects(one, core)):  # nobody corrects by chance
            said.sort(key=lambda one: (one.evidence.score, one.evidence.time), reverse=True)
            return Theme(said, strength, is_habit)
        reminders = [one for one, shown in weighed if shown]
        if strength < self._by_chance or not self._outlasts_its_work(reminders):
            return None
        return Theme([one for one, _ in weighed], strength, is_habit)

    def _outlasts_its_work(self, said: list[Sighting]) -> bool:
        """Within a day, a prompt comes back because its piece of work went on in a new conversation."""
        return conversations_among(said) > 1 and days_among(said) >= self._least_days

    def _reminds(self, said: Sighting, core: set[str]) -> float:
        """How far a prompt shows that the words of its group, the `core`, are about how the agent works."""
        setting = said.evidence.setting
        if _corrects(said, core) or not core.isdisjoint([*setting.steps, *setting.handed_over]):
            return _SHOWN
        if _objects_plainly(said):
            return _POSSIBLE
        if not core.isdisjoint(setting.code) or _answers_the_agent(said):
            return _NOT_SHOWN
        # A reply in words alone answers a question, unless the words were for a commit or a pull request.
        if setting.outcome == TALK and core.isdisjoint(self._handing_over):
            return _NOT_SHOWN
        # With no work to object to, it sets the agent going.
        if setting.outcome != UNKNOWN and not setting.follows_edits:
            return _NOT_SHOWN
        return _POSSIBLE

    def _is_habit(self, said: list[Sighting], core: set[str]) -> bool:
        """Whether it asks for a chore and says nothing of how: "commit this", but not "small commits"."""
        if conversations_among(said) < 2 or _mostly(said, _takes_a_stand) or _mostly(said, _asks_why):
            return False
        acted_on = [one for one in said if _asks_for_git(one, core) or one.evidence.setting.outcome == WORK]
        if _mostly(acted_on, lambda one: _asks_for_git(one, core)):
            hands_over = _mostly(acted_on, lambda one: bool(one.evidence.setting.handed_over))
            named = {word for one in said for word in one.evidence.setting.git}
            return not (hands_over and any(map(self._is_manner, core - named)))
        # A check that fails at the start of a conversation was left failing by the one before.
        return _mostly(said, lambda one: one.evidence.setting.opens) and core.isdisjoint(CHECKS)

    def _is_manner(self, word: str) -> bool:
        """Whether a word is mostly said of handing work over. A word such as "jetzt" is said of anything."""
        return self._uses_with_git[word] > self._uses[word] / 2


def states_a_lesson(said: Sighting) -> bool:
    """Whether one prompt is enough: it lays down a rule, or opens by demanding or refusing a way to work."""
    turn = said.evidence
    if "?" in turn.text or not _objects_plainly(said):
        return False
    if turn.kind == "rule":
        return True
    opening = " ".join(_INTERJECTION.sub("", turn.text).split()[:_OPENING])
    stands = [unsigned(word) for word in topic(opening) if _is_signed(word)]
    return any(weight(word) > VAGUE for word in stands) and not turn.setting.code


def is_routine(said: Sighting) -> bool:
    """Whether a prompt only acknowledges, or asks for a step of version control and says nothing of how."""
    if _only_acknowledges(said):
        return True
    telling = {word for word in said.evidence.keys if weight(word) > VAGUE}
    is_plain = said.evidence.kind == "remark" and not _objects(said)
    is_short = len(said.evidence.text) <= _SHORT
    return is_plain and is_short and bool(telling) and telling.issubset(said.evidence.setting.git)


def _only_acknowledges(said: Sighting) -> bool:
    """A word or two, in any language, that do not ask, object or name any part of the work.

    They may follow a word that stands alone, as in "ja, mach weiter".
    """
    text = said.evidence.text
    setting = said.evidence.setting
    if said.evidence.kind != "remark" or _takes_a_stand(said) or text.endswith(("?", "？")):
        return False
    words = [word for word in split_words(_INTERJECTION.sub("", text)) if not is_grammar(word)]
    names_work = word_set(text) & everyday_stems() or setting.git or setting.steps
    return len(words) <= _NOD and not names_work


def _asks_for_git(said: Sighting, core: set[str]) -> bool:
    """Whether it names what the agent then did with git, or, whatever its words, led to nothing else."""
    setting = said.evidence.setting
    return not core.isdisjoint(setting.git) or setting.outcome == GIT


def _answers_the_agent(said: Sighting) -> bool:
    """Whether a prompt follows a question, or picks from a list. Answers are alike because questions are."""
    return said.evidence.setting.answers or bool(_PICKS.search(said.evidence.text[:_SHORT]))


def _objects(said: Sighting) -> bool:
    return _is_statement(said) or _asks_why(said)


def _corrects(said: Sighting, core: set[str]) -> bool:
    """Whether it lays down a rule, or objects to something other than the code at hand."""
    is_general = said.evidence.kind == "rule" or core.isdisjoint(said.evidence.setting.code)
    return is_general and _objects_plainly(said)


def _objects_plainly(said: Sighting) -> bool:
    """Whether objecting is all that a prompt does. A long one has a "not" somewhere, whatever it is for."""
    if said.evidence.kind == "rule":
        return len(said.evidence.text) <= _LONGEST_RULE
    return _is_statement(said) and len(said.evidence.keys) <= STATEMENT_WORDS


def _asks_why(said: Sighting) -> bool:
    """Whoever asks why there are comments is not asking for comments."""
    return bool(_ASKS_WHY.match(said.evidence.text))


def _is_statement(said: Sighting) -> bool:
    return said.evidence.kind == "correction" or _takes_a_stand(said)


def _takes_a_stand(said: Sighting) -> bool:
    return said.evidence.kind == "rule" or any(map(_is_signed, said.evidence.keys))


def _is_signed(word: str) -> bool:
    return word != unsigned(word)


def _mostly(said: list[Sighting], holds: Callable[[Sighting], bool]) -> bool:
    return sum(map(holds, said)) > len(said) / 2
