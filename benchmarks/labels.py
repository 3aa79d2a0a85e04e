"""The labelled histories, and their scorer of guards: slips met in time, beside chance and the cost."""

from __future__ import annotations

import json
import random
import runpy
import tarfile
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import Figure
from learning.guards.keys import Guard
from learning.guards.replay import Taught, replay_lessons
from learning.hosts.project import Project

Row = dict[str, Any]


class Firing(NamedTuple):
    """A guard spoke, or its check ran. The scorer reads the first four fields."""

    theme: str
    conversation: str
    time: str
    sends_back: bool
    is_check: bool


@contextmanager
def unpacked_histories(labels: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(labels / "transcripts.tar.xz") as archive:
        archive.extractall(folder, filter="data")
        yield Path(folder)


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def first_tellings(labels: Path) -> dict[str, str]:
    """When each theme was first said."""
    return {theme["id"]: theme["occurrences"][0]["timestamp"] for theme in rows_of(labels / "themes.jsonl")}


def firings_of(guards: Mapping[str, Sequence[Guard]], transcripts: Sequence[Path]) -> list[Firing]:
    """Replay the guards of each theme."""
    lessons = [Taught(own, advice="") for own in guards.values()]
    firings = []
    for theme, replays in zip(guards, replay_lessons(lessons, Project.at(Path.home()), transcripts)):
        for replay in replays:
            guard = replay.guard
            for hit in replay.firings:
                firings.append(Firing(theme, hit.conversation, hit.time, guard.at_finish, bool(guard.check)))
    return firings


class Scorer:
    """Scores firings against some of the repeats, in a history of that many prompts."""

    def __init__(self, labels: Path, repeats: list[Row], prompts: int) -> None:
        self._measure = runpy.run_path(str(labels / "score_guards.py"))["measure"]
        self._repeats = repeats
        self._prompts = prompts

    def benefit(self, name: str, firings: Sequence[Firing]) -> Iterator[Figure]:
        """Each run of a check counts, here and for chance: had the agent slipped, it would have failed."""
        score = self._score(self._repeats, firings)
        chance = score["at_random"]
        yield Figure(f"{name}: slips met in time", score["in_time"], note=f"of {score['slips']}")
        yield Figure(f"{name}: met at random", chance["mean"], note=f"{chance['low']} to {chance['high']}")

    def cost(self, name: str, firings: Sequence[Firing]) -> Iterator[Figure]:
        """Replay cannot know how a check ends, so half of the runs, drawn at random, are taken to fail."""
        checks = [firing for firing in firings if firing.is_check]
        others = [firing for firing in firings if not firing.is_check]
        failed = random.Random(0).sample(sorted(checks), len(checks) // 2)
        least, half, most = (self._score([], others + some) for some in ([], failed, checks))
        for what, key in (("firings", "firings_per_100"), ("send-backs", "send_backs_per_100")):
            note = f"{least[key]} if no check fails, {most[key]} if all do" if checks else ""
            yield Figure(f"{name}: {what} in 100 prompts", half[key], note=note)
        if checks:
            yield Figure(f"{name}: checks run in 100 prompts", round(100 * len(checks) / self._prompts, 1))

    def _score(self, repeats: list[Row], firings: Iterable[Firing]) -> Row:
        score: Row = self._measure(repeats, [firing._asdict() for firing in firings], self._prompts)
        return score
