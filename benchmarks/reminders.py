"""For a user who accepts every reminder: how early is each lesson read, and what does catching up cost?

The histories are played through the hooks' own detector and choice of reminder, and `history`'s own layout.
"""

from __future__ import annotations

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.history_pages import CHARACTERS_A_TOKEN
from benchmarks.labels import Row, rows_of, unpacked_histories
from benchmarks.measure import Figure
from learning.activity.backlog import Backlog
from learning.base.dates import parse_time
from learning.hooks.recording import best_of
from learning.hooks.reminding import make_offer
from learning.hosts.events import HumanTurn
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from learning.signals.detect import Detector
from learning.signals.signals import Finding
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.known import Known
from learning.workflows.history.prompt_pages import ONE_SITTING, Layout, lay_out
from learning.workflows.history.scanning import Scan, scan

_BATCH = 75  # new prompts


class Moment(NamedTuple):
    """A prompt, or the end of a turn with the conversation's best finding so far."""

    time: float
    session: str
    finding: Finding | None


class Reading(NamedTuple):
    """An accepted reminder."""

    person: str
    time: float
    session: str  # "" for the whole history
    covered: set[str]  # the refs of the prompts that it was about
    shown: set[str]  # those of them that were on its pages


def run(corpus: Path | None) -> Iterable[Figure]:
    """The histories are looked for beside the corpus."""
    if not corpus or not (labels := corpus.parent / "histories").is_dir():
        return
    readings: list[Reading] = []
    tokens: list[float] = []
    prompts = 0
    with unpacked_histories(labels) as folder, open_cache() as cache:
        known = Known(Project.at(folder), adopt=True)
        for person in sorted(folder.iterdir()):
            for transcripts in _by_project(person):
                found = scan(list(map(str, transcripts)), cache, remarks=True)
                readings += _accepted(person.name, transcripts, found, known)
                tokens += _catching_up(found, known)
                prompts += len(found.prompts)
    yield from _score(labels, readings)
    of_history = sum(not reading.session for reading in readings)
    yield Figure("Reminders", len(readings), note=f"{of_history} for the history, in {prompts} prompts")
    note = f"{len(tokens)} runs, {min(tokens):.0f} to {max(tokens):.0f}"
    yield Figure(
        f"Tokens for {_BATCH} new prompts", round(statistics.median(tokens)), at_most=4000, note=note
    )


def _by_project(person: Path) -> Iterable[list[Path]]:
    projects = defaultdict(list)
    for path in sorted(person.glob("*.jsonl")):
        cwd = next((event.place.cwd for event in Transcript(path) if event.place.cwd), "")
        projects[Path(cwd).parts[:4]].append(path)  # such as /Users/p1/cli
    return projects.values()


def _moments(path: Path, seen: set[str]) -> Iterator[Moment]:
    """A turn ends with the last event before the next prompt that was not typed during it."""
    detector = Detector()
    finding = Finding()
    time = 0.0
    for event in Transcript(path, seen=seen):
        is_prompt = isinstance(event, HumanTurn) and event.via == "prompt"
        if is_prompt and time and not detector.memory.stopped:  # Stop does not fire after Escape
            yield Moment(time, path.stem, finding)
        time = parse_time(event.place.time) or time
        if isinstance(event, HumanTurn) and event.via in ("prompt", "queued"):
            yield Moment(time, path.stem, None)
        finding = best_of(finding, detector.signals_in([event]))
    if not detector.memory.stopped:
        yield Moment(time, path.stem, finding)


def _accepted(person: str, transcripts: list[Path], found: Scan, known: Known) -> Iterator[Reading]:
    """Play one project's conversations in order of time, with afterword installed before the first."""
    seen: set[str] = set()
    moments = [moment for path in transcripts for moment in _moments(path, seen)]
    backlog = Backlog()
    reminded = set()
    reminded_at = 0.0
    read: set[str] = set()
    for time, session, finding in sorted(moments, key=lambda moment: moment.time):
        if finding is None:
            backlog.add_prompt(session, time)
            continue
        if session in reminded or not (offer := make_offer(backlog, finding, time - reminded_at)):
            continue
        reminded.add(session)
        reminded_at = time
        so_far = _until(found, time)
        if offer.is_of_history:
            backlog.read_history()
            layout = lay_out(so_far, known, read=read)
            shown = _refs_on(layout)
            read |= {*shown, *layout.unnumbered}
            yield Reading(person, time, "", {turn.evidence.ref for turn in so_far.prompts}, shown)
        else:
            backlog.read_conversation(session)
            own = {turn.evidence.ref for turn in so_far.prompts if Path(turn.transcript).stem == session}
            yield Reading(person, time, session, own, own)


def _catching_up(found: Scan, known: Known) -> Iterator[float]:
    """The tokens of each run after the first, when the history is read a batch at a time."""
    times = sorted(parse_time(turn.evidence.time) or 0 for turn in found.prompts)
    read: set[str] = set()
    for time in times[_BATCH - 1 :: _BATCH]:
        layout = lay_out(_until(found, time), known, read=read)
        if read:
            yield sum(map(len, layout.pages)) / CHARACTERS_A_TOKEN
        read |= {*_refs_on(layout), *layout.unnumbered}


def _until(found: Scan, time: float) -> Scan:
    return found._replace(
        prompts=[turn for turn in found.prompts if (parse_time(turn.evidence.time) or 0) <= time],
        items=[item for item in found.items if (parse_time(item.last_seen) or 0) <= time],
    )


def _refs_on(layout: Layout) -> set[str]:
    return {ref for page in layout.items[:ONE_SITTING] for item in page for ref in item["refs"]}


def _score(labels: Path, readings: list[Reading]) -> Iterator[Figure]:
    themes = {theme["id"]: theme for theme in rows_of(labels / "themes.jsonl")}
    repeats = rows_of(labels / "repeats.jsonl")
    covered = 0
    shown = 0
    for repeat in repeats:
        tellings = {occurrence["uuid"] for occurrence in themes[repeat["theme"]]["occurrences"]}
        earlier = [reading for reading in readings if _precedes(reading, repeat)]
        covered += any(len(tellings & reading.covered) >= 2 for reading in earlier)
        shown += any(len(tellings & reading.shown) >= 2 for reading in earlier)
    total = f"of {len(repeats)}"
    yield Figure("Repeats after an offer that covered two tellings", covered, at_least=220, note=total)
    yield Figure("The same, with both tellings on the pages of one run", shown, note=total)


def _precedes(reading: Reading, repeat: Row) -> bool:
    return reading.person == repeat["person"] and reading.time < (parse_time(repeat["time"]) or 0)
