"""The prose diff against the spans that writers marked, and how its time grows with the piece."""

from __future__ import annotations

import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure
from learning.workflows.prose.diff.prose_edits import ProseEdit, find_edits

Sample = dict[str, Any]


def run(corpus: Path | None) -> Iterable[Figure]:
    yield _scaling("made-up text", _made_up_paragraphs())
    if corpus:
        lines = (corpus / "edits.jsonl").read_bytes().splitlines()
        samples = [json.loads(line) for line in lines]
        yield _scaling("corpus, repeated", [(sample["before"], sample["after"]) for sample in samples] * 3)
        yield from _accuracy(samples)


def _accuracy(samples: list[Sample]) -> Iterator[Figure]:
    spans = covered = edit_count = edit_text = span_text = 0
    for sample in samples:
        edits = find_edits(sample["before"], sample["after"])
        spans += len(sample["edits"])
        covered += sum(_is_covered(span, sample, edits) for span in sample["edits"])
        edit_count += len(edits)
        edit_text += sum(len(edit.before) + len(edit.after) for edit in edits)
        span_text += sum(len(span["before"]) + len(span["after"]) for span in sample["edits"])
    note = f"{covered} of {spans} spans"
    yield Figure(
        "prose diff: spans with half their changed words found", covered / spans, None, 0.98, note=note
    )
    yield Figure("prose diff: text in edits / text in spans", edit_text / span_text, at_most=1)
    yield Figure("prose diff: edits a span", edit_count / spans, at_most=1.5)


def _is_covered(span: Sample, sample: Sample, edits: list[ProseEdit]) -> bool:
    """Only an edit at the span's own place counts, so that a common word elsewhere cannot stand in."""
    changed = found = 0
    for side, other in (("before", "after"), ("after", "before")):
        words = _words(span[side]) - _words(span[other])
        places = _places(span[side], sample[side])
        quotes = [getattr(edit, side) for edit in edits]
        near = [quote for quote in quotes if _overlap(_places(quote, sample[side]), places)]
        changed += sum(words.values())
        found += sum((words & _words(" ".join(near))).values())
    return found * 2 >= changed


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def _places(quote: str, text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(re.escape(quote), text)] if quote else []


def _overlap(these: list[tuple[int, int]], those: list[tuple[int, int]]) -> bool:
    return any(start < stop_2 and start_2 < stop for start, stop in these for start_2, stop_2 in those)


def _scaling(name: str, paragraphs: list[tuple[str, str]]) -> Figure:
    pieces = [_piece(paragraphs, words) for words in (2_000, 20_000)]
    short, long = map(min, zip(*([_seconds(*piece) for piece in pieces] for _ in range(7))))
    note = f"{short * 1000:.0f} ms and {long * 1000:.0f} ms"
    return Figure(f"prose diff: 20,000 / 2,000 words, {name}", long / short, at_most=15, note=note)


def _piece(paragraphs: list[tuple[str, str]], words: int) -> tuple[str, str]:
    chosen = []
    for pair in paragraphs:
        if words > 0:
            chosen.append(pair)
            words -= len(pair[0].split())
    before, after = zip(*chosen)
    return "\n\n".join(before), "\n\n".join(after)


def _seconds(before: str, after: str) -> float:
    start = time.process_time()
    find_edits(before, after)
    return time.process_time() - start


def _made_up_paragraphs() -> list[tuple[str, str]]:
    """Words as unevenly common as real ones. One in twenty is replaced, and some sentences move."""
    chance = random.Random(1)
    vocabulary, weights = [f"w{rank}" for rank in range(5000)], [1 / rank for rank in range(1, 5001)]
    paragraphs = []
    for number in range(200):
        old = [chance.choices(vocabulary, weights, k=20) for _ in range(5)]
        new = [[word if chance.random() > 0.05 else "changed" for word in sentence] for sentence in old]
        if number % 5 == 0:
            new.append(new.pop(0))
        before, after = (" ".join(" ".join(words) + "." for words in side) for side in (old, new))
        paragraphs.append((before, after))
    return paragraphs
