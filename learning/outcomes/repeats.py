"""The times that the user had to say a lesson again, as a model judged them with the conversation in hand."""

from __future__ import annotations

from typing import NamedTuple

from learning.base.command_lock import command_lock
from learning.base.dates import parse_time
from learning.base.home import ensure_home
from learning.base.store import append_record, read_records
from learning.base.strings import clip, one_line
from learning.hosts.project import Project
from learning.text.inert import visible

PROSE = "prose:"  # before the title of a prose rule, which has no name
MAX_WORDS = 160  # characters


class Repeat(NamedTuple):
    ref: str  # the id of the turn, or of whatever else showed it
    time: float
    conversation: str
    words: str  # redacted, on one line


def record_repeat(
    project: Project, lesson: str, *, ref: str, time: str | float, conversation: str, words: str
) -> None:
    """Note that the user said a lesson, unless this `ref` is noted. It may be from before the lesson."""
    seconds = parse_time(time) if isinstance(time, str) else time
    if not seconds:
        return  # it could be placed neither before the lesson nor since
    ensure_home()
    with command_lock(project.state("repeats.lock")):
        if all(known.ref != ref for known in read_repeats(project).get(lesson, ())):
            repeat = Repeat(ref, seconds, conversation, quote(words))
            append_record(project.state("repeats.jsonl"), {"lesson": lesson, **repeat._asdict()})


def read_repeats(project: Project) -> dict[str, list[Repeat]]:
    """The repeats of each lesson, by its name, oldest first."""
    found: dict[str, list[Repeat]] = {}
    for record in read_records(project.state("repeats.jsonl")):
        if not record.get("lesson") or not isinstance(record.get("time"), (int, float)):
            continue
        repeat = Repeat(
            ref=str(record.get("ref", "")),
            time=record["time"],
            conversation=str(record.get("conversation", "")),
            words=str(record.get("words", "")),
        )
        found.setdefault(str(record["lesson"]), []).append(repeat)
    for repeats in found.values():
        repeats.sort(key=lambda repeat: repeat.time)
    return found


def quote(words: str) -> str:
    """The user's words as they are kept and shown: short, and on one line."""
    return clip(one_line(visible(words)), MAX_WORDS)
