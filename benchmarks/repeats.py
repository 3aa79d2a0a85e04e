"""Would guards have met the slips that people had to point out, and does the report see the repeats?"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from benchmarks.labels import Scorer, firings_of, first_tellings, rows_of, unpacked_histories
from benchmarks.measure import Figure
from learning.base.dates import parse_time
from learning.guards.language import parse_guards
from learning.guards.past import Past
from learning.guards.replay import Replayer
from learning.hosts.project import Project
from learning.outcomes.mistakes import Turns, turns_about_the_work

QUIET_GUARDS = Path(__file__).with_name("quiet_guards.yaml")


def run(corpus: Path | None) -> Iterable[Figure]:
    """The histories are looked for beside the corpus."""
    if corpus and (labels := corpus.parent / "histories").is_dir():
        with unpacked_histories(labels) as folder:
            people = {path.name: sorted(path.glob("*.jsonl")) for path in folder.iterdir()}
            yield from _guards("Plain guards", {}, labels, people)
            yield from _guards("Quiet guards", yaml.safe_load(QUIET_GUARDS.read_bytes()), labels, people)
            yield from _estimate(labels, people, folder)


def _guards(
    name: str, rewritten: dict[str, object], labels: Path, people: dict[str, list[Path]]
) -> Iterator[Figure]:
    """Each theme's guard acts from its first telling on."""
    rows = rows_of(labels / "guards.jsonl")
    told = first_tellings(labels)
    firings = []
    for person, transcripts in people.items():
        guards = {}
        for row in rows:
            if row["person"] == person:
                guards[row["theme"]] = parse_guards(rewritten.get(row["theme"], row["guard"]))
        firings += [each for each in firings_of(guards, transcripts) if each.time > told[each.theme]]
    scorer = Scorer(labels, rows_of(labels / "repeats.jsonl"), len(rows_of(labels / "prompts.jsonl")))
    yield from scorer.benefit(name, firings)
    yield from scorer.cost(name, firings)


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
    yield Figure("Repeats estimated by words: recall", right / repeats, note=f"{right} of {repeats}")
    yield Figure("Repeats estimated by words: precision", right / claimed, note=f"{right} of {claimed}")
