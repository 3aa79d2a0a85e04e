"""Get every excerpt judged: in batches, once, within the budget, and past the ones that fail."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from learning.base.errors import AfterwordError
from learning.workflows.history.cache import Cache, digest
from learning.workflows.history.model.budget import likely_tokens
from learning.workflows.history.model.client import BadAnswer, Client, OverBudget
from learning.workflows.history.model.question import PREAMBLE, Excerpt, JudgedTurn, message

BATCH = 20
FAILURES_IN_A_ROW = 5
_LIKELY_REPLY_TOKENS = 30  # for each excerpt: most get no finding
_PROMPT = digest(PREAMBLE)


@dataclass
class Judging:
    """The state of a run. It starts from what earlier runs finished."""

    model: str
    cache: Cache
    found: dict[Excerpt, list[JudgedTurn]] = field(default_factory=dict)
    skipped: dict[Excerpt, str] = field(default_factory=dict)
    waiting: list[Excerpt] = field(default_factory=list)

    def add(self, excerpts: Iterable[Excerpt]) -> None:
        """Queue these in order, but for those that failed before, which must not hold up the rest again."""
        failed_before = []
        for excerpt in dict.fromkeys(excerpts):
            stored = self.cache.get(self._key(excerpt), _PROMPT)
            if stored is None:
                self.waiting.append(excerpt)
            elif "failed" in stored:
                failed_before.append(excerpt)
            else:
                self.found[excerpt] = [JudgedTurn.model_validate(finding) for finding in stored["findings"]]
        self.waiting += failed_before

    def estimate(self) -> int:
        """The tokens that the waiting excerpts are likely to cost, in and out."""
        sent = sum(likely_tokens(PREAMBLE + message(batch)) for batch in _batches(self.waiting))
        return sent + _LIKELY_REPLY_TOKENS * len(self.waiting)

    def run(self, client: Client, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Judge until nothing waits or the budget ends. A batch that fails is halved, to find the cause."""
        stack, done, failures = _batches(self.waiting)[::-1], 0, 0
        while stack:
            batch = stack.pop()
            try:
                self._record(batch, client.ask(batch))
                failures = 0
            except (BadAnswer, OverBudget) as problem:
                if len(batch) > 1:
                    stack += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
                    continue
                if isinstance(problem, OverBudget):
                    break
                self._skip(batch[0], str(problem))
                failures += 1
                if failures == FAILURES_IN_A_ROW and stack:
                    raise AfterwordError(
                        f"{failures} excerpts in a row failed, the last because {problem}.",
                        "Check the account, or name another model: afterword config model NAME",
                    ) from None
            done += len(batch)
            progress(done, len(self.waiting))
        progress(done, done)
        self.waiting = [e for e in self.waiting if e not in self.found and e not in self.skipped]

    def _record(self, batch: Sequence[Excerpt], findings: list[JudgedTurn]) -> None:
        if any(not 1 <= finding.id <= len(batch) for finding in findings):
            raise BadAnswer("the reply cited an excerpt that was not sent")
        finished = []
        for number, excerpt in enumerate(batch, 1):
            own = [finding for finding in findings if finding.id == number]
            if all(_quotes(finding.quote, excerpt.text) for finding in own):
                self.found[excerpt] = own
                finished.append((self._key(excerpt), _PROMPT, {"findings": [f.model_dump() for f in own]}))
            else:
                self._skip(excerpt, "the reply quoted words that are not in it")
        self.cache.put(finished)

    def _skip(self, excerpt: Excerpt, reason: str) -> None:
        self.skipped[excerpt] = reason
        self.cache.put([(self._key(excerpt), _PROMPT, {"failed": reason})])

    def _key(self, excerpt: Excerpt) -> str:
        return "answer " + digest([self.model, excerpt.text, excerpt.before])


def _batches(excerpts: list[Excerpt]) -> list[list[Excerpt]]:
    return [excerpts[start : start + BATCH] for start in range(0, len(excerpts), BATCH)]


def _quotes(quote: str, source: str) -> bool:
    words = " ".join(quote.split())
    return bool(words) and words in " ".join(source.split())
