"""Evidence grouped into the things that a user could act on, best first.

What a person keeps saying is found among all their prompts, by the words that those share. A group
is left out if something other than a mistake explains it. No rule here has a list of subjects.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log2
from typing import NamedTuple

from learning.text.grouping import Group, alike, linked
from learning.text.similarity import VAGUE, weight
from learning.text.words import everyday_stems, is_grammar, split_words, word_set
from learning.workflows.history.history_sightings import Sighting, distinct_projects
from learning.workflows.history.transcript_evidence import SPOKEN, Evidence

PLACES = 5
_LONGEST_STATEMENT = 300  # characters; in a longer turn, the cue is often part of a request or a paste

_ASKS_WHY = re.compile(r"\W*(?:why|por qu[eé])\b", re.I)
_PICKS = re.compile(r"(?<!\S)[1-9](?![\w-]|[.:]\d)")
_NOD = 2  # words
_LONGEST_ROUTINE = 40  # characters
_INTERJECTION = re.compile(r"^\w{1,4}[,.!、，。]\s*(?=\w)")


class HistoryItem(NamedTuple):
    """One thing that was said or mended, however often. The texts are those of its clearest sighting."""

    kind: str
    score: float
    confidence: str
    conversations: int
    refs: list[str]
    last_seen: str
    projects: list[str]
    transcripts: list[str]  # the latest few
    text: str
    before: str
    failed: str
    error: str
    fix: str
    wordings: list[str]  # a few other ways in which it was said
    has_topic: bool
    misstep: bool
    strength: float = 0  # of what was said: see `Theme`
    is_habit: bool = False

    @property
    def routine(self) -> bool:
        """A slip with a tool, or a check that went from red to green: it teaches nothing."""
        return self.kind == "error-fix" and self.confidence == "low"

    @property
    def recurs(self) -> bool:
        """In several conversations, and about something: "yes" comes back too."""
        return self.conversations > 1 and self.has_topic

    @property
    def is_minor(self) -> bool:
        """A fix that was seen once, and was of a wrong path or of something that may not last."""
        return bool(self.fix) and not self.recurs and (self.misstep or self.confidence != "high")

    @property
    def is_stated(self) -> bool:
        """Whether it is a statement, and not a question or a long request with a cue somewhere in it."""
        return "?" not in self.text and len(self.text) <= _LONGEST_STATEMENT

    @property
    def stands_alone(self) -> bool:
        """Whether one sighting is enough to show a lesson."""
        if self.fix:
            return not self.is_minor
        return self.kind == "rule" or self.is_stated

    @property
    def scope(self) -> str:
        return "global" if len(self.projects) > 1 else "project"


class Theme(NamedTuple):
    said: list[Sighting]  # the clearest first
    strength: float  # how many conversations had it, times how alike the wordings are
    is_habit: bool  # a request such as "commit this"


def rank(sightings: Sequence[Sighting]) -> list[HistoryItem]:
    """The items, best first. A turn with no cue, or a failure with no fix, is one only if it came back."""
    best_first = sorted(sightings, key=lambda s: (s.evidence.score, s.evidence.time), reverse=True)
    fixes = linked((s, s.evidence.keys) for s in best_first if s.evidence.kind == "error-fix")
    items = [*_said(best_first), *map(_item, [*fixes, *_unmended(best_first, fixes)])]
    return sorted(items, key=_standing, reverse=True)


def _said(best_first: list[Sighting]) -> Iterator[HistoryItem]:
    # A turn can come twice, when later calls show what it was. Its best reading stands for it.
    turns: dict[str, Sighting] = {}
    for sighting in best_first:
        if sighting.evidence.kind in SPOKEN or sighting.evidence.kind == "remark":
            turns.setdefault(sighting.evidence.ref or sighting.evidence.text, sighting)
    for theme in _themes(list(turns.values())):
        yield _item(theme.said)._replace(strength=theme.strength, is_habit=theme.is_habit)
        for sighting in theme.said:
            del turns[sighting.evidence.ref or sighting.evidence.text]
    cued = (s for s in turns.values() if s.evidence.kind != "remark")
    for group in linked((s, [s.evidence.text]) for s in cued):
        yield _item(group)._replace(has_topic=False)


def _unmended(sightings: list[Sighting], fixes: list[list[Sighting]]) -> Iterator[list[Sighting]]:
    """The same failure in several conversations, unless one fix, or ordinary work, tells that story."""
    fix_of = {s.evidence.ref: group for group in fixes for s in group}
    failures = [s for s in sightings if s.evidence.kind == "failure" and s.evidence.keys]
    for group in linked((s, s.evidence.keys) for s in failures):
        mended = [fix_of[s.evidence.ref] for s in group if s.evidence.ref in fix_of]
        went_green = sum(fix[0].evidence.confidence == "low" for fix in mended)
        told = max((_conversations(fix) for fix in mended if fix[0].evidence.confidence != "low"), default=1)
        if went_green < len(group) / 3 and _conversations(group) > max(told, 2 * group[0].evidence.misstep):
            yield group


def _conversations(group: list[Sighting]) -> int:
    return len({sighting.conversation for sighting in group})


def _standing(item: HistoryItem) -> tuple[object, ...]:
    """A key to rank by. Of what was seen once, what the user stated outright leads, and a failure trails."""
    if item.routine:
        return (0, item.conversations, item.last_seen)
    if item.recurs:
        return (5, item.strength or item.conversations * _worth_of_a_call(item), item.last_seen)
    if item.fix:
        return (1 if item.is_minor else 3, item.score, item.last_seen)
    outright = item.kind == "rule" or (item.is_stated and item.confidence == "high")
    return (4 if outright else 2, item.kind == "rule", item.is_stated, item.score, item.last_seen)


def _worth_of_a_call(item: HistoryItem) -> float:
    """Beside 1 for the same words said again: a failure costs the agent a call, and the user nothing."""
    return 0.25 if item.misstep else 0.5


def _item(group: list[Sighting]) -> HistoryItem:
    best = group[0].evidence
    latest_first = sorted(group, key=lambda sighting: sighting.evidence.time, reverse=True)
    transcripts: dict[int, str] = {}
    for sighting in latest_first:
        transcripts.setdefault(sighting.conversation, sighting.transcript)
    wordings = []
    if not best.failed:
        wordings = list(dict.fromkeys(sighting.evidence.text for sighting in group))[1:3]
    return HistoryItem(
        kind=best.kind,
        score=best.score,
        confidence=best.confidence,
        conversations=len(transcripts),
        refs=[sighting.evidence.ref for sighting in latest_first],
        last_seen=latest_first[0].evidence.time,
        projects=distinct_projects(sighting.project for sighting in group),
        transcripts=list(transcripts.values())[:PLACES],
        text=_story(best) if best.fix else best.text,
        before=best.before,
        failed=best.failed,
        error=best.error,
        fix=best.fix,
        wordings=wordings,
        has_topic=bool(best.keys),
        misstep=best.misstep,
    )


def _story(fixed: Evidence) -> str:
    outcome = fixed.fix if fixed.fix.startswith("worked ") else f"{fixed.fix} worked"
    return f"{fixed.failed} failed: {fixed.error} → {outcome}"


def _themes(prompts: Iterable[Sighting]) -> Iterator[Theme]:
    """What came back in another conversation. The longer the history, the more comes back by chance."""
    texts = [(said, said.evidence.keys, _objects(said)) for said in prompts if said.evidence.keys]
    texts.sort(key=lambda text: len(text[0].evidence.text))  # of equally typical ones, the shortest leads
    by_chance = log2(len(texts) + 1) / 10
    least_days = min(2, _days(said for said, _, _ in texts))
    for group in alike(texts):
        if len(group.members) == 1 or _mostly(group, _only_acknowledges):
            continue
        conversations = len({said.conversation for said, _ in group.members})
        core = group.core()
        strength = round(conversations * group.cohesion(), 3)
        # Within a day, a prompt comes back because its piece of work went on in a new conversation.
        came_back = conversations > 1 and strength >= by_chance and _days(group.things()) >= least_days
        if core and (_mostly(group, _is_statement) or (came_back and not _mostly(group, _answers_the_agent))):
            yield Theme(_clearest_first(group), strength, conversations > 1 and _is_habit(group, core))


def _answers_the_agent(said: Sighting) -> bool:
    """Whether a prompt follows a question, or picks from a list. Answers are alike because questions are."""
    return said.evidence.answers or bool(_PICKS.search(said.evidence.text[:_LONGEST_ROUTINE]))


def _days(sightings: Iterable[Sighting]) -> int:
    return len({said.evidence.time[:10] for said in sightings})


def _clearest_first(group: Group[Sighting]) -> list[Sighting]:
    """The strongest correction, if the group is mostly those; else the most typical wording."""
    said = group.things()
    if _mostly(group, _is_statement):
        said.sort(key=lambda one: (one.evidence.score, one.evidence.time), reverse=True)
    return said


def is_routine(said: Sighting) -> bool:
    """Whether a prompt only acknowledges, or asks for a step of version control and says nothing of how."""
    if _only_acknowledges(said):
        return True
    telling = {word for word in said.evidence.keys if weight(word) > VAGUE}
    is_plain = said.evidence.kind == "remark" and not _objects(said)
    is_short = len(said.evidence.text) <= _LONGEST_ROUTINE
    return is_plain and is_short and bool(telling) and telling.issubset(said.evidence.git_words)


def _only_acknowledges(said: Sighting) -> bool:
    """A word or two, in any language, that do not ask, object or name any part of the work.

    They may follow a word that stands alone, as in "ja, mach weiter".
    """
    text = said.evidence.text
    if said.evidence.kind != "remark" or _takes_a_stand(said) or text.endswith(("?", "？")):
        return False
    words = [word for word in split_words(_INTERJECTION.sub("", text)) if not is_grammar(word)]
    names_work = word_set(text) & everyday_stems() or said.evidence.git_words
    return len(words) <= _NOD and not names_work


def _objects(said: Sighting) -> bool:
    """Whether a turn objects. Whoever asks why there are comments is not asking for comments."""
    return _is_statement(said) or bool(_ASKS_WHY.match(said.evidence.text))


def _is_statement(said: Sighting) -> bool:
    return said.evidence.kind == "correction" or _takes_a_stand(said)


def _takes_a_stand(said: Sighting) -> bool:
    return said.evidence.kind == "rule" or any(word[0] in "+-" for word in said.evidence.keys)


def _mostly(group: Group[Sighting], holds: Callable[[Sighting], bool]) -> bool:
    return sum(holds(said) for said, _ in group.members) > len(group.members) / 2


def _is_habit(group: Group[Sighting], core: list[str]) -> bool:
    """Whether it sets the agent to work, which is no sign of a mistake. "Never push to main" does not.

    Either conversations open with it, or it names what the agent then did with git.
    """
    if _mostly(group, _takes_a_stand):
        return False
    if _mostly(group, lambda said: said.evidence.opens):
        return True
    return sum(not set(core).isdisjoint(said.evidence.git_words) for said, _ in group.members) > 1
