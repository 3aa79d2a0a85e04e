"""Whether a writer's editing is going down: the pieces and rules of each voice, in words and as a chart."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from pathlib import Path
from statistics import NormalDist
from typing import Any

from learning.base.strings import clip, count
from learning.text.inert import visible

FEWEST_PIECES = 6  # for a trend
MOST_PIECES = 24  # that are shown, and that a trend is drawn from
_BY_CHANCE = 0.1
_BAR_WIDTH = 16  # characters
_NAME_WIDTH = 24


@dataclass(frozen=True)
class PieceEffort:
    """How much the writer had to change in one piece."""

    file: str
    written: float
    words: int  # in Claude's version
    edits: int  # by hand
    asked: int  # changes that Claude made on request
    replaced: int  # words that were cut or replaced, either way

    @property
    def name(self) -> str:
        return visible(Path(self.file).stem)

    @property
    def day(self) -> str:
        return date.fromtimestamp(self.written).isoformat()

    @property
    def rate(self) -> float:
        """Edits by hand for each 100 words."""
        return 100 * self.edits / self.words

    @property
    def asked_rate(self) -> float:
        return 100 * self.asked / self.words

    @property
    def whole_rate(self) -> float:
        """Both together: to ask for a change in place of making it is no progress."""
        return 100 * (self.edits + self.asked) / self.words

    @property
    def changed(self) -> float:
        """The share of Claude's words that went. It shows what a count hides: a long rewrite is one edit."""
        return min(1, self.replaced / self.words)

    def describe(self) -> str:
        if not (self.edits or self.asked):
            return f"no edit in {count(self.words, 'word')}"
        changes = count(self.edits, "edit")
        if self.asked:
            changes += f" and {count(self.asked, 'change')} asked for"
        return f"{changes} in {count(self.words, 'word')}"


@dataclass(frozen=True)
class RuleRecord:
    """How a rule has fared in the pieces that Claude wrote under it."""

    name: str
    adopted: float | None  # None for one that was there from the start
    pieces: int
    by_hand: int  # of those pieces, the ones in which the writer had to apply it
    clean_run: int  # pieces since the last of these
    is_checked: bool
    checked: float | None = None  # when its check was added, unless it was a hard fail from the start
    checked_pieces: int = 0  # written since then
    missed: int = 0  # of those, the ones in which the writer had to apply it
    only_permits: bool = False

    @property
    def status(self) -> str:
        if self.only_permits:
            return "permission"
        if not self.pieces:
            return "too-early"
        if not self.by_hand:
            return "working"
        return "rarer" if self.clean_run else "recurring"

    def describe(self) -> str:
        if self.only_permits:
            return "it only allows something, so a draft cannot break it"
        later = count(self.pieces, "later piece" if self.adopted else "piece")
        if not self.pieces:
            answer = "no piece since it was adopted"
        elif not self.by_hand:
            answer = f"not applied by hand in {later}"
        elif self.clean_run:
            latest = "piece" if self.clean_run == 1 else f"{self.clean_run} pieces"
            answer = f"applied by hand in {self.by_hand} of {later}, but not in the last {latest}"
        else:
            answer = f"still applied by hand, in {self.by_hand} of {later}"
        if self.is_checked:
            answer += f"; {self._check()}"
        return answer

    def _check(self) -> str:
        if not self.checked:
            return "the reviewer checks it"
        if not self.checked_pieces:
            return "the reviewer checks it from the next piece on"
        since = f"the reviewer has checked it since {date.fromtimestamp(self.checked)}"
        return (
            f"{since}, with {count(self.missed, 'miss', 'misses')} in {count(self.checked_pieces, 'piece')}"
        )


@dataclass(frozen=True)
class Voice:
    """All that has been learned in one register, oldest first."""

    name: str
    pieces: list[PieceEffort]
    rules: list[RuleRecord]

    @property
    def shown(self) -> list[PieceEffort]:
        return self.pieces[-MOST_PIECES:]

    def adopted_after(self, index: int) -> list[RuleRecord]:
        """The rules that were adopted between one of the pieces shown and the next."""
        times = [*(piece.written for piece in self.shown), math.inf]
        return [rule for rule in self.rules if times[index] <= (rule.adopted or -1) < times[index + 1]]

    def trend(self) -> str:
        """The answer to "is my editing going down?"."""
        pieces = count(len(self.shown), "piece")
        if len(self.shown) < FEWEST_PIECES:
            return f"Too early for a trend: {pieces} so far, and it takes {FEWEST_PIECES}."
        rates = [piece.whole_rate for piece in self.shown]
        if not any(rates):
            return f"None of these {pieces} needed an edit."
        direction = _direction(rates)
        size = _direction([piece.changed for piece in self.shown])
        if size and not direction:
            share = "more" if size > 0 else "less"
            return (
                f"No clear trend in the number of edits over {pieces}, but you change {share} of each draft."
            )
        if not direction:
            return f"No clear trend over {pieces}."
        if direction > 0:
            return f"Your editing has gone up over {pieces}."
        if size > 0:
            return f"Your edits have become fewer over {pieces}, but larger: less of each draft is kept."
        return f"Your editing has gone down over {pieces}."

    def lines(self, most: int = MOST_PIECES) -> Iterator[str]:
        """The latest pieces with two bars each, the trend, and the rules."""
        yield f"Edits for each 100 words, and the share of the words changed, in the voice {self.name}:"
        first = max(len(self.shown) - most, 0)
        top = max(piece.whole_rate for piece in self.shown[first:]) or 1
        width = min(max(len(piece.name) for piece in self.shown[first:]), _NAME_WIDTH)
        for index, piece in enumerate(self.shown[first:], first):
            by_hand = round(_BAR_WIDTH * piece.rate / top)
            bar = ("█" * by_hand).ljust(round(_BAR_WIDTH * piece.whole_rate / top), "░").ljust(_BAR_WIDTH)
            share = ("▒" * round(_BAR_WIDTH * piece.changed)).ljust(_BAR_WIDTH)
            name = clip(piece.name, width).ljust(width)
            yield f"  {name} {piece.rate:5.1f} {bar} {piece.changed:4.0%} {share} {piece.describe()}"
            for rule in self.adopted_after(index):
                yield f"    adopted: {rule.name}"
        yield self.trend()
        for rule in self.rules:
            yield f"- {rule.name}: {rule.describe()}."


def pieces_as_json(voices: Sequence[Voice]) -> list[dict[str, Any]]:
    """Every piece, oldest first."""
    pieces = [(piece, voice.name) for voice in voices for piece in voice.pieces]
    pieces.sort(key=lambda each: each[0].written)
    return [
        {
            "piece": piece.name,
            "edits": piece.edits,
            "words": piece.words,
            "asked": piece.asked,
            "register": register,
            "file": piece.file,
            "date": piece.day,
        }
        for piece, register in pieces
    ]


def _direction(values: list[float]) -> int:
    """1 if the values rise, -1 if they fall, and 0 if chance could explain their order.

    This is the Mann-Kendall test. It goes by order alone, so one odd piece cannot make a trend.
    """
    score = sum((later > earlier) - (later < earlier) for earlier, later in combinations(values, 2))
    size = len(values)
    spread = math.sqrt(size * (size - 1) * (2 * size + 5) / 18)
    if 2 * NormalDist(0, spread).cdf(1 - abs(score)) > _BY_CHANCE:
        return 0
    return 1 if score > 0 else -1
