"""How well the reader and the detector agree with the corpus's model-made labels."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure
from learning.hosts.events import HumanTurn
from learning.hosts.transcript import Transcript
from learning.signals import cues
from learning.signals.detect import detect
from learning.signals.signals import MEDIUM, Signal

Row = dict[str, Any]


def run(corpus: Path | None) -> Iterable[Figure]:
    if corpus:
        yield from human_turns(corpus)
        yield from error_fixes(corpus)
        yield from cue_ranking(corpus)


def human_turns(corpus: Path) -> Iterator[Figure]:
    expected = {row["uuid"] for row in _rows(corpus / "expected" / "human-turns.jsonl") if row["uuid"]}
    found = {
        event.place.uuid
        for path in (corpus / "transcripts").rglob("*.jsonl")
        for event in Transcript(path)
        if isinstance(event, HumanTurn) and event.via != "answer"
    }
    right = len(found & expected)
    yield _share("human turns: precision", right, len(found), at_least=0.98)
    yield _share("human turns: recall", right, len(expected), at_least=0.98)


def error_fixes(corpus: Path) -> Iterator[Figure]:
    rows = _rows(corpus / "expected" / "error-fixes.jsonl")
    pairs: dict[str, Signal] = {
        signal.ref: signal
        for name in {row["file"] for row in rows}
        for signal in detect(Transcript(corpus / name))
        if signal.fix
    }
    found = [(row, pairs[row["failed_tool_use_id"]]) for row in rows if row["failed_tool_use_id"] in pairs]
    right = [(row, signal) for row, signal in found if row["fixed_by_tool_use_id"]]
    fixed = sum(bool(row["fixed_by_tool_use_id"]) for row in rows)
    same_fix = sum(signal.fixed_by == row["fixed_by_tool_use_id"] for row, signal in right)
    yield _share("error-fix: precision", len(right), len(found), at_least=0.9)
    yield _share("error-fix: recall", len(right), fixed, at_least=0.8)
    yield _share("error-fix: the right fix", same_fix, len(right), at_least=0.8)
    taught = sum(row["teaches"] and signal.teaches for row, signal in found)
    yield _share("error-fix that teaches: precision", taught, sum(signal.teaches for _, signal in found))
    yield _share("error-fix that teaches: recall", taught, sum(row["teaches"] for row in rows))
    ranking = _outranks([(signal.score, row["teaches"]) for row, signal in found])
    yield Figure("error-fix that teaches: ranks above one that does not", ranking)


def cue_ranking(corpus: Path) -> Iterator[Figure]:
    """Enriched turns were picked by cue words, which flatters any cue list, so they are kept apart."""
    rows = _rows(corpus / "turns.jsonl")
    for sampling in ("random", "enriched"):
        scored = [
            (cues.read(row["text"]).score, row["label"] != "none")
            for row in rows
            if row["sampling"] == sampling
        ]
        flagged = [wanted for score, wanted in scored if score >= MEDIUM]
        yield Figure(f"cues, {sampling} turns: a correction ranks above a remark", _outranks(scored))
        yield _share(f"cues, {sampling} turns: precision", sum(flagged), len(flagged))
        yield _share(f"cues, {sampling} turns: recall", sum(flagged), sum(wanted for _, wanted in scored))


def _outranks(scored: list[tuple[float, bool]]) -> float:
    """The area under the ROC curve: how often a wanted item scores above an unwanted one. A tie is half."""
    wins = [(a > b) + (a == b) / 2 for a, wanted in scored if wanted for b, other in scored if not other]
    return sum(wins) / len(wins)


def _share(name: str, part: int, whole: int, at_least: float | None = None) -> Figure:
    return Figure(name, part / whole if whole else 0, at_least=at_least, note=f"{part} of {whole}")


def _rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
