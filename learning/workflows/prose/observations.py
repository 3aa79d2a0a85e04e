"""Read the accumulator, however it was edited by hand, and note where each part is."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.text.markdown import sections
from learning.text.words import split_words
from learning.workflows.prose import tables
from learning.workflows.prose.places import accumulator_path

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
