"""Would a guard have spoken before real people repeated themselves, and does the report see the repeats?"""

from __future__ import annotations

import json
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measure import Figure
from learning.base.clock import parse_time
from learning.guards.firings import Replay
from learning.guards.language import parse_guard
from learning.guards.replay import Past, Replayer, replay
from learning.hosts.project import Project
from learning.outcomes.mistakes import Turns, turns_about_the_work

Row = dict[str, Any]


def run(corpus: Path | None) -> Iterable[Figure]:
    """The histories are looked for beside the corpus."""
    if corpus and (labels := corpus.parent / "histories").is_dir():
        with unpacked_histories(labels) as folder:
            people = {path.name: sorted(path.glob("*.jsonl")) for path in folder.iterdir()}
            yield from _guards(labels, people, folder)
            yield from _estimate(labels, people, folder)


@contextmanager
def unpacked_histories(labels: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, tarfile.open(labels / "transcripts.tar.xz") as archive:
        archive.extractall(folder, filter="data")
        yield Path(folder)


def _guards(labels: Path, people: dict[str, list[Path]], folder: Path) -> Iterator[Figure]:
    as_written, as_advised = [], []
    for person, transcripts in people.items():
        rows = [row for row in rows_of(labels / "guards.jsonl") if row["person"] == person]
        guards = [parse_guard(row["guard"]) for row in rows]
        milder = [guard._replace(action="tell") for guard in guards]
        results = replay(guards + milder, Project.at(folder), transcripts)
        for row, result, told in zip(rows, results, results[len(rows) :]):
            as_written += _firings(row, result)
            as_advised += _firings(row, told if result.nags else result)
    score = _score(labels, as_written, folder)
    yield Figure(
        "Repeats that a guard preceded", score["before"], at_least=100, note=f"of {score['repeats']}"
    )
    yield Figure("Or that it followed within the turn", score["covered"])
    yield Figure("Firings in 100 prompts", score["cost"], at_most=125)
    score = _score(labels, as_advised, folder)
    yield Figure("With `tell` where replay warns of nagging: preceded", score["before"], at_least=100)
    yield Figure("With `tell` where replay warns of nagging: firings", score["cost"])


def _firings(row: Row, result: Replay) -> list[Row]:
    return [{"theme": row["theme"], **firing} for firing in result.as_json()["firings"]]


def _score(labels: Path, firings: list[Row], folder: Path) -> Row:
    (folder / "firings.json").write_text(json.dumps(firings))
    scorer = [sys.executable, str(labels / "score_guards.py"), str(folder / "firings.json")]
    score: Row = json.loads(subprocess.run(scorer, capture_output=True, check=True).stdout)
    return score


def _estimate(labels: Path, people: dict[str, list[Path]], folder: Path) -> Iterator[Figure]:
    """Each theme is saved at its first occurrence: its lesson is the title, and that turn the source."""
    themes = [row for row in rows_of(labels / "themes.jsonl") if row["kind"] != "routine"]
    repeats = claimed = right = 0
    for person, transcripts in people.items():
        turns = turns_about_the_work(Replayer([], Project.at(folder), Past(transcripts)).events())
        index = Turns([turn.typed for turn in turns])
        for theme in (theme for theme in themes if theme["person"] == person):
            first, *later = theme["occurrences"]
            saved = parse_time(first["timestamp"]) or 0
            found = [turns[number].place for number in index.saying(theme["lesson"], first["quote"])]
            found = [place for place in found if (parse_time(place.time) or 0) > saved]
            names = {place.uuid for place in found}
            repeats, claimed = repeats + len(later), claimed + len(found)
            right += sum(occurrence["uuid"] in names for occurrence in later)
    yield Figure(
        "Repeats estimated by words: recall", right / repeats, at_least=0.5, note=f"{right} of {repeats}"
    )
    yield Figure(
        "Repeats estimated by words: precision", right / claimed, at_least=0.6, note=f"{right} of {claimed}"
    )


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
