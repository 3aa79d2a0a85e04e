"""The accumulator's update rules. Only the lines that a rule concerns are rewritten."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.workflows.prose import tables
from learning.workflows.prose.observations import (
    COLUMNS,
    DEFAULT_THRESHOLD,
    FIELD,
    SEEN,
    SINCE,
    STATUS,
    HeldPattern,
    Instance,
    name_key,
    read_accumulator,
)
from learning.workflows.prose.places import accumulator_path

EMPTY = f"# Accumulator\n\nstaleness_threshold: {DEFAULT_THRESHOLD}\n\n## Observations\n"

Splice = tuple[int, int, list[str]]  # the lines from, the lines to, and what takes their place


@dataclass(frozen=True)
class PatternSeen:
    """A pattern as one piece showed it, and what became of it."""

    name: str
    target: str
    category: str
    instances: Sequence[Instance]
    outcome: Literal["hold", "rejected", "graduated"] = "hold"


def update(text: str, sightings: Sequence[PatternSeen], counted: Collection[str] | None = None) -> str:
    """The accumulator after one piece.

    For a piece that was analysed before, `counted` names the patterns seen in it then. Those gain no
    further session, and nothing ages.
    """
    text = text if text.strip() else EMPTY
    accumulator, lines = read_accumulator(text), text.split("\n")
    unmatched = {name_key(sighting.name): sighting for sighting in sightings}
    already = {name_key(name) for name in counted or ()}
    splices: list[Splice] = []
    for observation in accumulator.observations:
        key = name_key(observation.name)
        if sighting := unmatched.pop(key, None):
            splices += _seen_again(lines, observation, sighting, key not in already)
        elif counted is None:
            splices += _aged(lines, observation, accumulator.threshold)
    for start, stop, new in sorted(splices, key=lambda splice: splice[:2], reverse=True):
        lines[start:stop] = new
    fresh = [sighting for sighting in unmatched.values() if sighting.outcome != "graduated"]
    return add_observations("\n".join(lines), [_rendered(sighting) for sighting in fresh])


def add_observations(text: str, blocks: list[list[str]]) -> str:
    """Put these observations, each a list of lines, after the last one."""
    if not blocks:
        return text
    accumulator, lines = read_accumulator(text), text.split("\n")
    end = len(lines) if accumulator.end is None else accumulator.end
    while end and not lines[end - 1].strip():
        end -= 1
    new = ["", "## Observations"] if accumulator.end is None else []
    new += [line for block in blocks for line in ("", *block)]
    rest = lines[end:]
    text = "\n".join([*lines[:end], *new, *(rest if rest and not rest[0].strip() else ["", *rest])])
    if len(read_accumulator(text).observations) != len(accumulator.observations) + len(blocks):
        raise AfterwordError(
            f"{short_path(accumulator_path())} has a code fence or comment that never closes", "Close it."
        )
    return text


def _seen_again(
    lines: list[str], known: HeldPattern, sighting: PatternSeen, counts: bool
) -> Iterator[Splice]:
    if sighting.outcome == "graduated":
        if known.rejected:
            raise AfterwordError(
                f'"{known.name}" was rejected earlier, so it cannot become a rule',
                f"To allow it, set its Status to hold in {short_path(accumulator_path())}.",
            )
        yield _removed(lines, known)
        return
    if counts:
        yield _set(lines, known, SEEN, known.seen + 1)
        yield _set(lines, known, SINCE, 0)
    if sighting.outcome == "rejected" and not known.rejected:
        yield _set(lines, known, STATUS, "rejected")
    new = [instance for instance in sighting.instances if counts or instance not in known.instances]
    if known.columns:
        yield known.table_end, known.table_end, _rows(new, known.columns, len(known.instances))
    elif new:
        end = max(known.field_lines.values()) + 1
        yield end, end, ["", *_table(new), ""]


def _aged(lines: list[str], known: HeldPattern, threshold: int) -> Iterator[Splice]:
    since = known.since + 1
    yield _removed(lines, known) if since > threshold else _set(lines, known, SINCE, since)


def _removed(lines: list[str], known: HeldPattern) -> Splice:
    start, stop = known.lines.start, known.lines.stop
    spare_gap = start > 0 and not lines[start - 1].strip() and stop < len(lines) and not lines[stop].strip()
    return start - spare_gap, stop, []


def _set(lines: list[str], known: HeldPattern, name: str, value: int | str) -> Splice:
    """Change a field's value, and keep its spelling and any note after it."""
    number = known.field_lines.get(name.lower())
    if number is None:
        return known.lines.start + 1, known.lines.start + 1, [f"- **{name}:** {value}"]
    match = FIELD.match(lines[number].replace("\xa0", " "))
    assert match
    old = r"[0-9]+" if isinstance(value, int) else r"[^\W_]+|$"
    changed = re.sub(old, str(value), match["value"], count=1)
    return number, number + 1, [lines[number][: match.start("value")] + changed]


def _rendered(sighting: PatternSeen) -> list[str]:
    return [
        f"### {tables.escape(sighting.name)}",
        f"- **Target:** {tables.escape(sighting.target)}",
        f"- **Category:** {tables.escape(sighting.category)}",
        f"- **{SEEN}:** 1",
        f"- **{SINCE}:** 0",
        f"- **{STATUS}:** {sighting.outcome}",
        "- **Instances:**",
        "",
        *_table(sighting.instances),
        "",
        "---",
    ]


def _table(instances: Sequence[Instance]) -> list[str]:
    return [*tables.header(COLUMNS), *_rows(instances, [name.lower() for name in COLUMNS], 0)]


def _rows(instances: Sequence[Instance], columns: list[str], above: int) -> list[str]:
    values = ({"#": number, **vars(instance)} for number, instance in enumerate(instances, above + 1))
    return [tables.row([value.get(column, "") for column in columns]) for value in values]
