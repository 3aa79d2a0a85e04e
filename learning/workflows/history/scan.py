"""From transcripts to ranked items. With nothing new to read, the last result is used as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import Any, NamedTuple

from learning.base.clock import timestamp
from learning.workflows.history.cache import Cache, digest
from learning.workflows.history.conversations import Conversation, Sighting, conversations_of, sightings_of
from learning.workflows.history.evidence import SPOKEN, TranscriptEvidence
from learning.workflows.history.items import HistoryItem, rank
from learning.workflows.history.reading import Progress, look_at, read_all


class Scan(NamedTuple):
    conversations: int
    items: list[HistoryItem]  # best first
    signals: list[dict[str, Any]]  # only with `list_signals`
    skipped: list[tuple[str, str]]  # each file that was left out, and why
    skipped_lines: int
    signal_count: int
    # Only with `remarks`:
    prompts: Sequence[Sighting] = ()  # every human turn, once
    habits: Mapping[str, int] = {}  # see `checks.Watcher`


def scan(
    paths: Sequence[str],
    cache: Cache,
    *,
    since: date | None = None,
    remarks: bool = False,
    list_signals: bool = True,
    progress: Progress = lambda done, total: None,
) -> Scan:
    """With `remarks`, the result also has every prompt and its context, for a model to judge."""
    start = datetime.combine(since, time()).timestamp() if since else 0
    files = [file for file in map(look_at, paths) if file.problem or file.changed >= start * 1e9]
    key, stamp = f"scan remarks={remarks}", digest([since, list_signals, files])
    if not remarks and (stored := cache.get(key, stamp)):
        conversations, items, signals, skipped, lines, signal_count, *_ = stored
        items, skipped = list(map(HistoryItem._make, items)), list(map(tuple, skipped))
        return Scan(conversations, items, signals, skipped, lines, signal_count)
    readings = read_all(files, cache, progress, context=remarks)
    result = _gather(readings, timestamp(start), remarks, list_signals)
    cache.prune()
    if not remarks:
        cache.put([(key, stamp, result)])
    return result


def _gather(readings: dict[str, TranscriptEvidence], since: str, remarks: bool, list_signals: bool) -> Scan:
    conversations = [
        conversation
        for conversation in conversations_of(readings)
        if any(not reading.last_time or reading.last_time >= since for _, reading in conversation)
    ]
    sightings = [s for s in sightings_of(conversations) if not s.evidence.time or s.evidence.time >= since]
    signals = [sighting for sighting in sightings if sighting.evidence.kind != "remark"]
    return Scan(
        sum(any(not reading.subagent for _, reading in conversation) for conversation in conversations),
        rank(sightings),
        [signal.as_signal() for signal in signals] if list_signals else [],
        sorted((path, reading.problem) for path, reading in readings.items() if reading.problem),
        sum(reading.skipped_lines for reading in readings.values()),
        len(signals),
        _prompts(sightings) if remarks else (),
        _habits(conversations),
    )


def _prompts(sightings: list[Sighting]) -> list[Sighting]:
    """A turn can be sighted again, when later calls show what it was."""
    turns: dict[str, Sighting] = {}
    for sighting in sightings:
        if sighting.evidence.kind in (*SPOKEN, "remark"):
            turns.setdefault(sighting.evidence.ref or sighting.evidence.text, sighting)
    return list(turns.values())


def _habits(conversations: list[Conversation]) -> dict[str, int]:
    habits: Counter[str] = Counter()
    for conversation in conversations:
        for _, reading in conversation:
            habits.update(dict(reading.habits))
    return dict(habits)
