"""What a replay found, put so that a person can decide whether they want the guard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from learning.base.strings import clip, count, one_line
from learning.guards.keys import Guard
from learning.signals.cues import read
from learning.signals.signals import MEDIUM
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.text.words import plain, split_words

NAGGING = 20  # firings for each 100 prompts
FEW = 3  # fewer firings than this say nothing about a rate
_THIN = 30  # prompts; in fewer, even a common mistake may not show
_EXAMPLES = 3
_QUOTED = 100  # characters
_OUTCOMES = {
    "ok": "went well",
    "failed": "failed",
    "rejected": "you refused it",
    "corrected": "you corrected it",
    "interrupted": "you interrupted the agent",
    "blocked": "a guard blocked it",
    "unknown": "never finished",
}


@dataclass
class Hit:
    """A call or a finish that met the guard. Not all are firings: a reminder speaks only once."""

    time: str
    conversation: str
    ref: str  # the id of the call or, at a finish, of the record
    example: str  # redacted, on one line
    outcome: str  # one of `_OUTCOMES`
    speaks: bool
    asked_for: bool = False  # the user's next words asked for what the guard would have
    is_hinted: bool = False  # the only sign of that is a word of the guard's among them
    files: Sequence[str] = ()  # that the call changes, or that armed a finish; from the project's root
    command: str = ""  # what the matching step does, such as `npm view`
    prompt: str = ""  # the user's last words before it
    sequel: str = ""  # the agent's next call or words, if the user did not speak first
    answer: str = ""  # the user's next words

    @property
    def went_well(self) -> bool:
        return self.outcome == "ok" and not self.asked_for

    @property
    def was_wanted(self) -> bool:
        """Whether the user showed, by what they said or did next, that the guard was right."""
        return self.asked_for or self.outcome in ("rejected", "corrected", "interrupted")


class Heard(NamedTuple):
    """A turn of the user's, and the hits since they spoke before."""

    text: str
    hits: list[Hit]


@dataclass
class Replay:
    guard: Guard
    hits: list[Hit] = field(default_factory=list)  # oldest first
    near_misses: Counter[str] = field(default_factory=Counter)  # commands like its own that it does not cover
    met_in: set[str] = field(default_factory=set)  # the conversations with a hit, as `Past` names them
    conversations: int = 0  # how many were read
    prompts: int = 0
    complete: bool = True  # False if older conversations were left out
    heard: list[Heard] = field(default_factory=list)
    misses_its_lesson: bool = False  # the history holds the correction that taught it, after no hit

    def in_light_of(self, lesson: str, tellings: Sequence[str]) -> None:
        """Take in what the lesson says, and the words in which the user taught it.

        Those words object to the call before them, in any language and however mildly they are put.
        And a command that the lesson names is its remedy, so never a spelling to add to the guard.
        """
        quotations = [plain(words) for words in tellings if plain(words)]
        for text, hits in self.heard:
            if self.hits and not hits:
                continue
            said = plain(text)
            is_source = any(f" {quotation} " in f" {said} " for quotation in quotations)
            if is_source and not self.hits and is_objection(text) and read(text).kind == "correction":
                self.misses_its_lesson = True
            if hits and self.guard.action != "tell" and (is_source or similarity(text, lesson) >= ALIKE):
                for hit in hits:
                    hit.asked_for = True
                    hit.is_hinted = False
                    if hit.outcome == "ok":
                        hit.outcome = "corrected"
        if "ran" not in self.guard.needs and self.guard.action != "tell":
            named = set(split_words(" ".join([lesson, *tellings, *self.guard.unless.get("command", ())])))
            for command in list(self.near_misses):
                if self._first_difference(command) in named:
                    del self.near_misses[command]

    def _first_difference(self, command: str) -> str:
        """The word that sets a command apart from the guard's: `uv` in `uv run pytest`, for `pytest`."""
        own = split_words(" ".join(self.guard.command))
        return next((word for word in split_words(command) if word not in own), "")

    @property
    def firings(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.speaks]

    @property
    def rate(self) -> float:
        """Firings for each 100 prompts."""
        return 100 * len(self.firings) / self.prompts if self.prompts else 0

    @property
    def holds_up(self) -> bool:
        """Whether a firing costs the user anything.

        A check may pass, and a lesson that only goes along with a prompt or a call stops nothing.
        """
        guard = self.guard
        only_tells = guard.action == "tell" and not guard.at_finish
        return not (guard.only_checks or guard.is_on_a_prompt or only_tells)

    @property
    def nags(self) -> bool:
        return self.holds_up and self.rate > NAGGING and len(self.firings) >= FEW

    @property
    def harmless(self) -> int:
        """How many of the calls that it forbids went well."""
        return sum(hit.went_well for hit in self.hits) if self.forbids else 0

    @property
    def asked_after(self) -> int:
        return sum(hit.asked_for for hit in self.firings)

    def as_json(self) -> dict[str, Any]:
        return {
            "hits": len(self.hits),
            "went_well": sum(hit.went_well for hit in self.hits),
            "firings": [
                {"conversation": hit.conversation, "time": hit.time, "sends_back": self.guard.at_finish}
                for hit in self.firings
            ],
            "only_checks": self.guard.only_checks,
            "per_100_prompts": round(self.rate, 1),
            "asked_after": self.asked_after,
            "near_misses": dict(self.near_misses.most_common(_EXAMPLES)),
            "nags": self.nags,
        }

    def lines(
        self, examples: int = _EXAMPLES, *, for_author: bool = True, is_rule: bool = False
    ) -> list[str]:
        """A summary, some examples and any warning.

        Which other commands might pass as its check matters only to the guard's author. A written rule that
        was always kept, or broken with no harm done, is still a rule, so `is_rule` drops those warnings.
        """
        if not self.conversations:
            return ["Replay: there is no past conversation to try it on."]
        lines = [self._summary()]
        shown = self.examples()[:examples]
        lines += [f"  {self._line(hit)}" for hit in shown]
        if self.hits and self.guard.only_checks:
            lines.append(
                "It speaks only when the check fails, and a transcript cannot tell how often that is."
            )
        hinted = sum(hit.is_hinted for hit in self.firings)
        said = self.asked_after - hinted
        # An example says what followed it, so a count that the examples cover would only repeat them.
        told = [hit for hit in shown if hit.asked_for and not hit.is_hinted]
        if said > sum(hit.outcome == "corrected" or not self.forbids for hit in told):
            lines.append(f"After {said:,} of those, you had to say it yourself.")
        if hinted:
            which = "more" if said else "of those"
            lines.append(f"After {hinted:,} {which}, you mentioned its subject, perhaps for another reason.")
        missed = ", ".join(f"`{command}` ({n:,})" for command, n in self.near_misses.most_common(_EXAMPLES))
        if missed and "ran" not in self.guard.needs:
            lines.append(f"It does not cover: {missed}.")
        elif missed and for_author:
            lines.append(f"It does not accept as its check: {missed}. Add any that means the same.")
        if self.nags:
            lines.append(f"Warning: above {NAGGING} for each 100 prompts, it would nag. {self._remedy()}")
        if not is_rule and (doubt := self._doubt()):
            lines.append(doubt)
        return lines

    def story(self, hit: Hit) -> list[str]:
        """One of its firings, between what led to it and what followed."""
        lines = [self._line(hit)]
        if hit.prompt:
            lines.append(f"  You had said: “{quoted(hit.prompt)}”")
        if hit.sequel:
            lines.append(f"  The agent then: {quoted(hit.sequel)}")
        elif hit.answer:
            lines.append(f"  You then said: “{quoted(hit.answer)}”")
        return lines

    def _line(self, hit: Hit) -> str:
        line = f"{hit.time[:10]}  {hit.example}"
        if self.forbids:
            return f"{line}  ({_OUTCOMES[hit.outcome]})"
        if hit.is_hinted:
            return f"{line}  (you then mentioned its subject)"
        return f"{line}  (you then had to step in)" if hit.asked_for else line

    @property
    def forbids(self) -> bool:
        """Whether the call itself is what the guard is against. Other guards expect it to go well."""
        guard = self.guard
        is_conditional = guard.at_finish or guard.needs or guard.unless or guard.circumstances
        return not is_conditional and guard.action in ("deny", "ask")

    def _summary(self) -> str:
        past = count(self.conversations, "past conversation" if self.complete else "recent conversation")
        if not self.hits:
            return f"Replay: no hit in {past}."
        where = len({hit.conversation for hit in self.hits})
        what = "its check would have run" if self.guard.only_checks else "it would have spoken"
        summary = f"Replay: {what} {count(len(self.firings), 'time')}, in {where} of {past}"
        if self.prompts < 10:
            return summary + "."
        rate = f"{self.rate:.0f}" if self.rate >= 1 else "under 1"
        return f"{summary}: {rate} for each 100 prompts."

    def _doubt(self) -> str:
        if self.hits:
            if self.harmless:
                return f"Warning: it hits {count(self.harmless, 'call')} that went well. It may be too broad."
            return ""
        if self.misses_its_lesson:
            return "Warning: it misses the very mistake that you corrected. Check that it fits."
        if self.prompts < _THIN:
            return f"That history is too thin to tell: {count(self.prompts, 'prompt')}."
        if self.guard.is_on_a_prompt:
            return f"Warning: none of your {self.prompts:,} prompts says that. Check that it fits your words."
        return f"The agent never did this in {count(self.prompts, 'prompt')}, so the guard is preventive."

    def _remedy(self) -> str:
        """A milder action is no remedy: it is quieter by missing the slips."""
        guard = self.guard
        narrower = "glob" if guard.changed or guard.path or guard.read else "trigger"
        return f"Try a narrower {narrower}, or an `unless`."

    def examples(self) -> list[Hit]:
        """The firings to show. The newest of each outcome come first, so that none is hidden."""
        newest = {(hit.example, hit.outcome): hit for hit in self.firings}.values()
        seen: Counter[tuple[str, bool]] = Counter()
        ranked: list[tuple[int, bool, int, Hit]] = []
        for hit in sorted(newest, key=lambda hit: hit.time, reverse=True):
            kind = hit.outcome, hit.asked_for
            seen[kind] += 1
            ranked.append((seen[kind], not hit.went_well, len(ranked), hit))
        return [hit for *_, hit in sorted(ranked)]


def total_rate(replays: Sequence[Replay]) -> float:
    """Firings of all these guards for each 100 prompts. A check that runs need not speak."""
    return sum(replay.rate for replay in replays if not replay.guard.only_checks)


def total_lines(replays: Sequence[Replay]) -> list[str]:
    """What several guards cost together. Each may be quiet enough, and all of them still nag."""
    counted = [replay for replay in replays if replay.holds_up]
    firings = sum(len(replay.firings) for replay in counted)
    if len(counted) < 2 or firings < FEW or not counted[0].prompts:
        return []
    rate = total_rate(counted)
    guards = f"these {len(counted)} guards"
    if len(counted) < len(replays):
        guards = f"the {len(counted)} guards that can hold up the work"
    total = f"{guards} would have spoken {firings:,} times: {rate:.0f} for each 100 prompts."
    if rate > NAGGING:
        return [f"Warning: together, {total} Above {NAGGING}, they nag, so narrow the noisiest."]
    return [f"Together, {total}"]


def quoted(text: str) -> str:
    return clip(one_line(visible(text)), _QUOTED)


def is_objection(text: str) -> bool:
    reading = read(text)
    return reading.score >= MEDIUM and reading.kind != "explanation"
