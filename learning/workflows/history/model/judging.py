"""Get a history judged: a sitting at a time, once, within the budget, and past the excerpts that fail."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count
from learning.evidence.citations import check_citations
from learning.workflows.history.history_cache import Cache, digest
from learning.workflows.history.model.account import Budget, likely_tokens
from learning.workflows.history.model.judgement import SCHEMA, BadAnswer, CutShort, Judgement, Route, message
from learning.workflows.history.prompt_pages import NumberedLine

FAILURES_IN_A_ROW = 5
REPLY_ROOMS = (8_000, 24_000)  # tokens; a reply that is cut gets the next
_LIKELY_REPLY = 4_000
_WORTH_SENDING = 50  # excerpts; fewer show no theme, so the budget does not split a batch further
# what the cache says of an excerpt, if not the name of its answer
_LEFT = "left"
_FAILED = "failed"

Batch = Sequence[NumberedLine]


class _OverBudget(Exception):
    """The request was not sent, because it could cost more than is left."""


@dataclass
class Judging:
    """The state of a run. It starts from what earlier runs finished."""

    model: str
    instructions: str
    opening: Sequence[str]
    cache: Cache
    judged: int = 0
    skipped: dict[NumberedLine, str] = field(default_factory=dict)
    waiting: list[Batch] = field(default_factory=list)
    _answers: dict[str, Any] = field(default_factory=dict)  # they cite refs, since numbers shift between runs
    _numbers: dict[str, int] = field(default_factory=dict)

    def add(self, sitting: Batch) -> None:
        """Queue a sitting. With anything new in it, it is judged whole: a theme shows beside its repeats."""
        self._numbers.update((excerpt.ref, excerpt.number) for excerpt in sitting)
        states = [self.cache.get(self._key(excerpt)) for excerpt in sitting]
        answers = {state: self.cache.get(state) for state in set(states) - {None, _LEFT, _FAILED}}
        if None in states or None in answers.values():
            self.waiting.append(sitting)
            return
        self._answers.update(answers)
        self.judged += sum(state in answers for state in states)
        if left := [excerpt for excerpt, state in zip(sitting, states) if state == _LEFT]:
            self.waiting.append(left)
        self.waiting += [[excerpt] for excerpt, state in zip(sitting, states) if state == _FAILED]

    def found(self) -> list[Judgement]:
        judgements = []
        for answer in self._answers.values():
            lessons = [
                {**lesson, "cites": [self._numbers[ref] for ref in lesson["cites"] if ref in self._numbers]}
                for lesson in answer["candidates"]
            ]
            judgements.append(Judgement.model_validate({**answer, "candidates": lessons}))
        return judgements

    def unjudged(self) -> int:
        return sum(map(len, self.waiting))

    def estimate(self) -> int:
        """The tokens that the waiting excerpts are likely to cost, in and out."""
        return sum(likely_tokens(self._sent(batch)) + _LIKELY_REPLY for batch in self.waiting)

    def notice(self, route: Route, budget: Budget) -> str:
        """What the user must know before anything is sent."""
        sends = f"This sends {count(self.unjudged(), 'redacted excerpt')} to {route.destination}"
        if self.judged:
            sends += f" ({self.judged:,} more were judged before)"
        return (
            f"{sends}.\n"
            "They are your prompts and the calls that kept failing, as `afterword history` shows them.\n"
            f"Estimate: {self.estimate():,} tokens. It starts no request that could pass {budget.limit:,}."
        )

    def left_out(self) -> list[str]:
        """Lines on what was not judged, and why."""
        lines = []
        for excerpt, why in self.skipped.items():
            text = clip(excerpt.line.partition(" ")[2], 60)
            lines.append(f'Skipped {excerpt.ref} ("{text}"): {why}.')
        if self.waiting:
            lines.append(f"The budget left {self.unjudged():,} unjudged. Run this again, or raise --budget.")
        return lines

    def run(self, route: Route, budget: Budget, progress: Callable[[int, int], None]) -> None:
        """Judge until nothing waits or the budget ends. A batch that fails is halved, to find the cause."""
        total = self.unjudged()
        failures = 0
        while self.waiting:
            batch = self.waiting[0]
            try:
                self._record(self._ask(route, budget, batch))
                failures = 0
            except _OverBudget:
                if len(batch) < 2 * _WORTH_SENDING:
                    break
                self._halve()
            except BadAnswer as problem:
                if len(batch) > 1:
                    self._halve()
                    continue
                self.skipped[self.waiting.pop(0)[0]] = str(problem)
                self.cache.put([(self._key(batch[0]), "", _FAILED)])
                failures += 1
                if failures == FAILURES_IN_A_ROW and self.waiting:
                    raise AfterwordError(
                        f"{failures} excerpts in a row failed, the last because {problem}.",
                        "Check the account, or name another model: afterword config model NAME",
                    ) from None
            progress(total - self.unjudged(), total)
        progress(total, total)

    def _ask(self, route: Route, budget: Budget, batch: Batch) -> Judgement:
        for room in REPLY_ROOMS:
            if not budget.allows(self._sent(batch), room):
                raise _OverBudget
            try:
                return route.ask(self.instructions, message(self.opening, batch), room)
            except CutShort:
                continue
        raise BadAnswer("the reply was cut at max_tokens")

    def _halve(self) -> None:
        batch = self.waiting[0]
        self.waiting[:1] = batch[: len(batch) // 2], batch[len(batch) // 2 :]

    def _record(self, answer: Judgement) -> None:
        batch = self.waiting.pop(0)
        stored = answer.model_dump()
        refs = {excerpt.number: excerpt.ref for excerpt in batch}

        def look_up(number: int) -> list[str]:
            return [excerpt.ref for excerpt in batch if excerpt.number == number]

        for lesson in stored["candidates"]:
            # Nobody is there to mend a number that the model was not shown, so it is dropped.
            lesson["cites"] = check_citations(lesson["cites"], look_up).items
        name = "answer " + digest([self._key(batch[0]), refs])
        self._answers[name] = stored
        self.judged += len(batch)
        states = {excerpt: _LEFT for later in self.waiting for excerpt in later}
        states.update({**dict.fromkeys(batch, name), **dict.fromkeys(self.skipped, _FAILED)})
        self.cache.put([(name, "", stored), *((self._key(one), "", state) for one, state in states.items())])

    def _sent(self, batch: Batch) -> str:
        return f"{self.instructions}{SCHEMA}{message(self.opening, batch)}"

    def _key(self, excerpt: NumberedLine) -> str:
        return f"judged by {self.model}: {excerpt.ref}"
