"""From transcripts to ranked items. Each file is read once, on several cores when there is much to read."""

from __future__ import annotations

import os
import signal
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent import futures
from datetime import date, datetime, time
from functools import partial
from typing import Any, NamedTuple

from learning.base.clock import timestamp
from learning.hosts.loose_json import jsonl_files
from learning.workflows.history.history_cache import Cache, digest, open_cache
from learning.workflows.history.history_sightings import (
    Conversation,
    Sighting,
    conversations_of,
    sightings_of,
)
from learning.workflows.history.ranking import HistoryItem, rank
from learning.workflows.history.transcript_evidence import (
    Evidence,
    TranscriptEvidence,
    read_transcript,
)
from learning.workflows.history.turn_setting import Setting

MAX_WORKERS = 4
WORTH_WORKERS = 24 * 1024 * 1024
_TASK_BYTES = 4 * 1024 * 1024
_SAMPLE = os.path.join(os.path.dirname(__file__), "sample")

Progress = Callable[[int, int], None]
"""Is told the bytes read so far, and the bytes to read."""


class Scan(NamedTuple):
    conversations: int
    items: list[HistoryItem]  # best first
    signals: list[dict[str, Any]]  # only with `list_signals`
    skipped: list[tuple[str, str]]  # each file that was left out, and why
    skipped_lines: int
    signal_count: int
    # Only with `remarks`:
    prompts: Sequence[Sighting] = ()  # every human turn, once
    habits: Mapping[str, int] = {}  # see `habits.Watcher`


def scan(
    paths: Sequence[str],
    cache: Cache,
    *,
    since: date | None = None,
    remarks: bool = False,
    list_signals: bool = True,
    progress: Progress = lambda done, total: None,
) -> Scan:
    """Scan transcripts. With nothing new to read, the last result is used as it is.

    With `remarks`, the result also has every prompt and its context, for a model to judge.
    """
    start = datetime.combine(since, time()).timestamp() if since else 0
    files = [file for file in map(_look_at, paths) if file.problem or file.changed >= start * 1e9]
    key = f"scan remarks={remarks}"
    stamp = digest([since, list_signals, files])
    if not remarks and (stored := cache.get(key, stamp)):
        conversations, items, signals, skipped, lines, signal_count, *_ = stored
        items = list(map(HistoryItem._make, items))
        skipped = list(map(tuple, skipped))
        return Scan(conversations, items, signals, skipped, lines, signal_count)
    readings = _read_all(files, cache, progress, context=remarks)
    result = _gather(readings, timestamp(start), remarks, list_signals)
    cache.prune()
    if not remarks:
        cache.put([(key, stamp, result)])
    return result


def scan_sample() -> Scan:
    """Scan the bundled conversations, which show a new user what to expect."""
    with open_cache(on_disk=False) as cache:
        return scan(sorted(jsonl_files(_SAMPLE)), cache)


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
    """Each human turn once. One can be sighted again, when later calls show what it was."""
    turns: dict[str, Sighting] = {}
    for sighting in sightings:
        if sighting.evidence.is_turn:
            turns.setdefault(sighting.evidence.identity, sighting)
    return list(turns.values())


def _habits(conversations: list[Conversation]) -> dict[str, int]:
    habits: Counter[str] = Counter()
    for conversation in conversations:
        for _, reading in conversation:
            habits.update(dict(reading.habits))
    return dict(habits)


class File(NamedTuple):
    path: str
    size: int = 0
    changed: int = 0  # in nanoseconds
    problem: str = ""

    def stamp(self, context: bool) -> str:
        return f" {self.size} {self.changed} {context}"


def _look_at(path: str) -> File:
    try:
        status = os.stat(path)
    except OSError as error:
        return File(path, problem=_reason(error))
    if not stat.S_ISREG(status.st_mode):
        return File(path, problem="it is not a file, or a folder that can be listed")
    return File(path, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns))


def _read_all(
    files: Iterable[File], cache: Cache, progress: Progress, *, context: bool
) -> dict[str, TranscriptEvidence]:
    """Each file's evidence, by path. Each part is cached as it ends, so an interrupted scan can go on."""
    readings = {}
    unread = []
    for file in files:
        if file.problem:
            readings[file.path] = TranscriptEvidence(problem=file.problem)
        elif stored := _stored(file, cache, context):
            readings[file.path] = _sharing_words(_restore(stored))
        else:
            unread.append(file)
    done = 0
    total = sum(file.size for file in unread)
    tasks = list(_tasks(unread))
    progress(done, total)
    for task, results in zip(tasks, _run(partial(_read_each, context=context), tasks, total)):
        readings.update((file.path, _sharing_words(reading)) for file, reading in zip(task, results))
        cache.put(
            (f.path, f.stamp(context), reading) for f, reading in zip(task, results) if not reading.problem
        )
        done += sum(file.size for file in task)
        progress(done, total)
    return readings


def _stored(file: File, cache: Cache, context: bool) -> Any:
    """A file's cached reading, or None. One with context also serves a scan that needs none."""
    if not context and (plain := cache.get(file.path, file.stamp(False))):
        return plain
    return cache.get(file.path, file.stamp(True))


def _tasks(files: list[File]) -> Iterator[list[File]]:
    task: list[File] = []
    size = 0
    for file in files:
        task.append(file)
        size += file.size
        if size >= _TASK_BYTES:
            yield task
            task = []
            size = 0
    if task:
        yield task


def _run(
    read: Callable[[list[File]], list[TranscriptEvidence]], tasks: list[list[File]], size: int
) -> Iterator[list[TranscriptEvidence]]:
    """Read the tasks, in order: in worker processes if there is enough to read, and else in this one."""
    cores = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    workers = min(MAX_WORKERS, cores, len(tasks))
    done = 0
    if workers > 1 and size >= WORTH_WORKERS:
        pool = None
        try:
            pool = futures.ProcessPoolExecutor(workers, initializer=_leave_interrupts_to_parent)
            for results in pool.map(read, tasks):
                done += 1
                yield results
        except (OSError, NotImplementedError, futures.BrokenExecutor):
            pass  # a sandbox may allow no semaphores, or a worker was killed: this process does the rest
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
    yield from map(read, tasks[done:])


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _read_each(files: list[File], context: bool) -> list[TranscriptEvidence]:
    readings = []
    for file in files:
        try:
            readings.append(read_transcript(file.path, context))
        except OSError as error:
            readings.append(TranscriptEvidence(problem=_reason(error)))
    return readings


def _restore(stored: list[Any]) -> TranscriptEvidence:
    """A reading from the cache, where JSON has made each record a list."""
    *about, listed = stored
    evidence = tuple(Evidence._make([*found, Setting._make(setting)]) for *found, setting in listed)
    return TranscriptEvidence._make([*about, evidence])


def _sharing_words(reading: TranscriptEvidence) -> TranscriptEvidence:
    """Keep one copy of each word. Otherwise the copies are a fifth of all that is kept."""
    for found in reading.evidence:
        found.keys[:] = map(sys.intern, found.keys)
    return reading


def _reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
