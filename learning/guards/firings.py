"""What a replay found, put so that a person can decide whether they want the guard."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from learning.base.strings import count
from learning.guards.language import Guard

NAGGING = 20  # firings for each 100 prompts
_FEW = 3  # fewer firings than this say nothing about a rate
_EXAMPLES = 3
_OUTCOMES = {
    "ok": "went well",
    "failed": "failed",
    "rejected": "you refused it",
    "corrected": "you corrected it",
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
    outcome: str  # ok, failed, rejected, corrected (it ran, then the user objected), blocked or unknown
    speaks: bool
    asked_for: bool = False  # the user's next words asked for what the guard would have

    @property
    def went_well(self) -> bool:
        return self.outcome == "ok" and not self.asked_for


@dataclass
class Replay:
    guard: Guard
    hits: list[Hit] = field(default_factory=list)  # oldest first
    near_misses: Counter[str] = field(default_factory=Counter)  # commands like its own that it does not cover
    conversations: int = 0  # how many were read
    prompts: int = 0
    complete: bool = True  # False if older conversations were left out

    @property
    def firings(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.speaks]

    @property
    def rate(self) -> float:
        """Firings for each 100 prompts."""
        return 100 * len(self.firings) / self.prompts if self.prompts else 0

    @property
    def nags(self) -> bool:
        return self.rate > NAGGING and len(self.firings) >= _FEW

    @property
    def asked_after(self) -> int:
        return sum(hit.asked_for for hit in self.firings)

    def as_json(self) -> dict[str, Any]:
        return {
            "hits": len(self.hits),
            "went_well": sum(hit.went_well for hit in self.hits),
            "firings": [{"conversation": hit.conversation, "time": hit.time} for hit in self.firings],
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
        for hit in self._examples()[:examples]:
            note = _OUTCOMES[hit.outcome] if self._forbids else "you then asked for it" * hit.asked_for
            lines.append(f"  {hit.time[:10]}  {hit.example}" + (f"  ({note})" if note else ""))
        if self.asked_after:
            lines.append(f"After {self.asked_after:,} of those, you had to say it yourself.")
        missed = ", ".join(f"`{command}` ({n:,})" for command, n in self.near_misses.most_common(_EXAMPLES))
        if missed and "ran" not in self.guard.needs:
            lines.append(f"It does not cover: {missed}.")
        elif missed and for_author:
            lines.append(f"It does not accept as its check: {missed}. Add any that means the same.")
        if self.nags:
            lines.append(f"Warning: above {NAGGING} for each 100 prompts, it would nag. {self._remedy()}")
        if not is_rule and (doubt := self._doubt()):
            lines.append(f"Warning: {doubt}")
        return lines

    @property
    def _forbids(self) -> bool:
        """Whether the call itself is what the guard is against. Other guards expect it to go well."""
        guard = self.guard
        is_conditional = guard.at_finish or guard.needs or guard.unless or guard.branch
        return not is_conditional and guard.action in ("deny", "ask")

    def _summary(self) -> str:
        past = count(self.conversations, "past conversation" if self.complete else "recent conversation")
        if not self.hits:
            return f"Replay: no hit in {past}."
        where = len({hit.conversation for hit in self.hits})
        summary = f"Replay: it would have spoken {count(len(self.firings), 'time')}, in {where} of {past}"
        if self.prompts < 10:
            return summary + "."
        rate = f"{self.rate:.0f}" if self.rate >= 1 else "under 1"
        return f"{summary}: {rate} for each 100 prompts."

    def _doubt(self) -> str:
        if not self.hits:
            return "it hits nothing. Check that it fits the mistake."
        if self._forbids and (fine := sum(hit.went_well for hit in self.hits)):
            return f"it hits {count(fine, 'call')} that went well. It may be too broad."
        return ""

    def _remedy(self) -> str:
        guard = self.guard
        narrower = "glob" if guard.changed or guard.path or guard.read else "trigger"
        if guard.action in ("deny", "ask"):
            return f"Try a narrower {narrower}, or `action: tell`, which speaks once a conversation."
        return f"Try a narrower {narrower}."

    def _examples(self) -> list[Hit]:
        """The newest of each outcome come first, so that a call that went well is never hidden."""
        newest = {(hit.example, hit.outcome): hit for hit in self.firings}.values()
        seen: Counter[tuple[str, bool]] = Counter()
        ranked: list[tuple[int, bool, int, Hit]] = []
        for hit in sorted(newest, key=lambda hit: hit.time, reverse=True):
            kind = hit.outcome, hit.asked_for
            seen[kind] += 1
            ranked.append((seen[kind], not hit.went_well, len(ranked), hit))
        return [hit for *_, hit in sorted(ranked)]
