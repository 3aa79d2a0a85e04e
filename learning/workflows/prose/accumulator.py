"""Read the accumulator, however it was edited by hand, and note where each part is."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.text.markdown import sections
from learning.text.words import split_words
from learning.workflows.prose import tables
from learning.workflows.prose.locations import accumulator_path

COLUMNS = ("#", "Before", "After", "Context", "Session")
SEEN, SINCE, STATUS = "Sessions seen", "Sessions since last seen", "Status"
DEFAULT_THRESHOLD = 5
FIELD = re.compile(r"\s*(?:[-*+]\s+)?[*_]*(?P<name>[A-Za-z ]+)[*_]*:[*_]*[ \t]*(?P<value>.*)")
_THRESHOLD = re.compile(r"^[-*_` \t]*staleness[_ -]threshold[*_` \t]*[:=][*_`\"' \t]*(.*)", re.I | re.M)
_NUMBER = re.compile(r"[*_`]*([0-9]{1,9})(?![.,]?[0-9])")
_RULE = re.compile(r" {0,3}([-*_])( *\1){2,}\s*")


@dataclass(frozen=True)
class Instance:
    before: str
    after: str
    context: str
    session: str = field(default="", compare=False)


@dataclass
class HeldPattern:
    name: str
    lines: range  # from its heading to its closing rule
    fields: dict[str, str] = field(default_factory=dict)  # by lower-case name
    field_lines: dict[str, int] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)  # in lower case; empty if it has no table
    instances: list[Instance] = field(default_factory=list)
    table_end: int = 0
    seen: int = 1
    since: int = 0

    @property
    def rejected(self) -> bool:
        return "reject" in self.fields.get("status", "").lower()


@dataclass(frozen=True)
class Accumulator:
    threshold: int
    observations: list[HeldPattern]
    end: int | None  # the line at which a new observation goes; None without an Observations section

    def find(self, name: str) -> HeldPattern | None:
        wanted = name_key(name)
        return next((known for known in self.observations if name_key(known.name) == wanted), None)


def name_key(name: str) -> str:
    """Equal for two spellings of a name. Word order counts: it tells a pattern from its opposite."""
    words = [word for word in split_words(name) if word not in ("a", "an", "the")]
    return " ".join(word.removesuffix("s") for word in words) or name


def read_accumulator(text: str, source: Path | None = None) -> Accumulator:
    try:
        return _read(text.replace("\xa0", " "))
    except ValueError as error:
        where = short_path(source or accumulator_path())
        raise AfterwordError(f"{where} {error}", "Write a whole number there.") from None


def _read(text: str) -> Accumulator:
    lines = text.split("\n")
    # A note right above a closing `---` is a heading to Markdown, but not to its author.
    headings = [s for s in sections(text) if s.level <= 3 and lines[s.start].lstrip().startswith("#")]
    observations, end, parent = [], None, "observations"
    for heading, stop in zip(headings, [*(heading.start for heading in headings[1:]), len(lines)]):
        if heading.level < 3:
            parent = "observations" if heading.level == 1 else heading.title.strip("*_: ").lower()
        if parent != "observations" or heading.level == 1:
            continue
        end = stop
        if heading.level == 3:
            observation = _observation(lines, heading.start, stop)
            if observation.fields.keys() & {SEEN.lower(), SINCE.lower(), STATUS.lower()}:
                observations.append(observation)
    return Accumulator(_threshold(text), observations, end)


def _observation(lines: list[str], start: int, stop: int) -> HeldPattern:
    last_row = max((n for n in range(start, stop) if tables.is_row(lines[n])), default=start)
    rule = next((n for n in range(last_row, stop) if _RULE.fullmatch(lines[n])), stop - 1)
    name = tables.unescape(lines[start].strip().removeprefix("###").strip())
    observation = HeldPattern(name, range(start, rule + 1))
    for number in observation.lines[1:]:
        if tables.is_row(lines[number]):
            _add_row(observation, lines[number], number)
        elif match := FIELD.match(lines[number]):
            key = match["name"].strip().lower()
            observation.fields.setdefault(key, tables.unescape(match["value"].strip()))
            observation.field_lines.setdefault(key, number)
    observation.seen = _count(observation, SEEN, 1)
    observation.since = _count(observation, SINCE, 0)
    return observation


def _add_row(observation: HeldPattern, line: str, number: int) -> None:
    cells = tables.cells(line)
    if not observation.columns:
        names = [cell.strip("* ").lower() for cell in cells]
        if "before" not in names:
            return
        observation.columns = names
    elif number != observation.table_end:
        return  # some other table
    elif not tables.is_divider(line):
        row = dict(zip(observation.columns, cells))
        observation.instances.append(Instance(*(row.get(name.lower(), "") for name in COLUMNS[1:])))
    observation.table_end = number + 1


def _count(observation: HeldPattern, name: str, default: int) -> int:
    key = name.lower()
    if key not in observation.fields:
        return default
    return _number(observation.fields[key], name, observation.field_lines[key])


def _threshold(text: str) -> int:
    match = _THRESHOLD.search(text)
    if not match:
        return DEFAULT_THRESHOLD
    return _number(match[1], "staleness_threshold", text.count("\n", 0, match.start()))


def _number(value: str, name: str, line: int) -> int:
    if match := _NUMBER.match(value):
        return int(match[1])
    raise ValueError(f'line {line + 1}: {name} is "{value[:40]}"')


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
