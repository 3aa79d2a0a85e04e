"""`accumulator.md`: the patterns that are watched for from piece to piece, until they become rules.

The writer may edit it by hand, so reading notes where each part is, and an update rewrites only those lines.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.text.markdown import sections
from learning.text.words import split_words
from learning.workflows.prose import tables
from learning.workflows.prose.locations import accumulator_path

COLUMNS = ("#", "Before", "After", "Context", "Session")
SEEN = "Sessions seen"
SINCE = "Sessions since last seen"
STATUS = "Status"
DEFAULT_THRESHOLD = 5
_EMPTY = f"# Accumulator\n\nstaleness_threshold: {DEFAULT_THRESHOLD}\n\n## Observations\n"
_FIELD = re.compile(r"\s*(?:[-*+]\s+)?[*_]*(?P<name>[A-Za-z ]+)[*_]*:[*_]*[ \t]*(?P<value>.*)")
_THRESHOLD = re.compile(r"^[-*_` \t]*staleness[_ -]threshold[*_` \t]*[:=][*_`\"' \t]*(.*)", re.I | re.M)
_NUMBER = re.compile(r"[*_`]*([0-9]{1,9})(?![.,]?[0-9])")
_RULE = re.compile(r" {0,3}([-*_])( *\1){2,}\s*")


Standing = Literal["hold", "rejected", "graduated"]  # a graduated pattern has become a rule


@dataclass(frozen=True)
class Instance:
    """One edit that shows a pattern: a row of its table."""

    before: str
    after: str
    context: str
    session: str = field(default="", compare=False)


class FieldLine(NamedTuple):
    """A line such as `- **Status:** hold`: its value, and its index in the file."""

    value: str
    line: int


class Splice(NamedTuple):
    """The lines from `start` to `stop`, and what takes their place."""

    start: int
    stop: int
    new: list[str]


@dataclass(eq=False)
class HeldPattern:
    """An observation in the file, and where its parts are."""

    name: str
    lines: range  # from its heading to its closing rule
    fields: dict[str, FieldLine] = field(default_factory=dict)  # by lower-case name
    columns: list[str] = field(default_factory=list)  # in lower case; empty if it has no table
    instances: list[Instance] = field(default_factory=list)
    table_end: int = 0
    seen: int = 1
    since: int = 0

    @property
    def status(self) -> str:
        return self._value(STATUS)

    @property
    def category(self) -> str:
        return self._value("Category")

    @property
    def rejected(self) -> bool:
        return "reject" in self.status

    def _value(self, name: str) -> str:
        found = self.fields.get(name.lower())
        return found.value.lower() if found else ""


@dataclass(frozen=True)
class Accumulator:
    threshold: int
    observations: list[HeldPattern]
    end: int | None  # the line at which a new observation goes; None without an Observations section

    def find(self, name: str) -> HeldPattern | None:
        wanted = name_key(name)
        return next((known for known in self.observations if name_key(known.name) == wanted), None)


def name_key(name: str) -> str:
    """A key that is equal for two spellings of a name. Word order tells a pattern from its opposite."""
    words = [word for word in split_words(name) if word not in ("a", "an", "the")]
    return " ".join(word.removesuffix("s") for word in words) or name


def accumulator_text() -> str:
    path = accumulator_path()
    return read_text(path) if path.exists() else ""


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
    stops = [heading.start for heading in headings[1:]] + [len(lines)]
    observations = []
    end = None
    in_observations = True  # the section's own heading may have been deleted
    for heading, stop in zip(headings, stops):
        if heading.level == 1:
            in_observations = True
            continue
        if heading.level == 2:
            in_observations = heading.title.strip("*_: ").lower() == "observations"
        if not in_observations:
            continue
        end = stop
        if heading.level == 3:
            observation = _observation(lines, heading.start, stop)
            if any(name.lower() in observation.fields for name in (SEEN, SINCE, STATUS)):
                observations.append(observation)
    return Accumulator(_threshold(text), observations, end)


def _observation(lines: list[str], start: int, stop: int) -> HeldPattern:
    """The observation whose heading is at `start`. It ends at the first rule below its last table row."""
    last_row = max((n for n in range(start, stop) if tables.is_row(lines[n])), default=start)
    rule = next((n for n in range(last_row, stop) if _RULE.fullmatch(lines[n])), stop - 1)
    name = tables.unescape(lines[start].strip().removeprefix("###").strip())
    observation = HeldPattern(name, range(start, rule + 1))
    for number in observation.lines[1:]:
        if tables.is_row(lines[number]):
            _add_row(observation, lines[number], number)
        elif match := _FIELD.match(lines[number]):
            value = tables.unescape(match["value"].strip())
            observation.fields.setdefault(match["name"].strip().lower(), FieldLine(value, number))
    if seen := observation.fields.get(SEEN.lower()):
        observation.seen = _number(SEEN, seen)
    if since := observation.fields.get(SINCE.lower()):
        observation.since = _number(SINCE, since)
    return observation


def _add_row(observation: HeldPattern, line: str, number: int) -> None:
    """Take in a row of the observation's table, which is the first that has a Before column."""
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
        instance = Instance(
            before=row.get("before", ""),
            after=row.get("after", ""),
            context=row.get("context", ""),
            session=row.get("session", ""),
        )
        observation.instances.append(instance)
    observation.table_end = number + 1


def _threshold(text: str) -> int:
    match = _THRESHOLD.search(text)
    if not match:
        return DEFAULT_THRESHOLD
    return _number("staleness_threshold", FieldLine(match[1], text.count("\n", 0, match.start())))


def _number(name: str, written: FieldLine) -> int:
    if match := _NUMBER.match(written.value):
        return int(match[1])
    raise ValueError(f'line {written.line + 1}: {name} is "{written.value[:40]}"')


@dataclass(frozen=True)
class PatternSeen:
    """A pattern as one piece showed it, and what became of it."""

    name: str
    target: str
    category: str
    instances: Sequence[Instance]
    outcome: Standing = "hold"


def update(text: str, sightings: Sequence[PatternSeen], counted: Collection[str] | None = None) -> str:
    """The accumulator after one piece.

    For a piece that was analysed before, `counted` names the patterns seen in it then. Those gain no
    further session, and nothing ages.
    """
    if not text.strip():
        text = _EMPTY
    accumulator = read_accumulator(text)
    lines = text.split("\n")
    unmatched = {name_key(sighting.name): sighting for sighting in sightings}
    already = {name_key(name) for name in counted or ()}
    splices: list[Splice] = []
    for observation in accumulator.observations:
        key = name_key(observation.name)
        if sighting := unmatched.pop(key, None):
            splices += _seen_again(lines, observation, sighting, counts=key not in already)
        elif counted is None:
            splices.append(_aged(lines, observation, accumulator.threshold))
    # From the bottom up, so that no splice moves the lines of the next.
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.stop), reverse=True):
        lines[splice.start : splice.stop] = splice.new
    blocks = [_rendered(sighting) for sighting in unmatched.values() if sighting.outcome != "graduated"]
    return add_observations("\n".join(lines), blocks)


def add_observations(text: str, blocks: list[list[str]]) -> str:
    """Put these observations, each a list of lines, after the last one."""
    if not blocks:
        return text
    accumulator = read_accumulator(text)
    lines = text.split("\n")
    end = len(lines) if accumulator.end is None else accumulator.end
    while end and not lines[end - 1].strip():
        end -= 1
    new = []
    if accumulator.end is None:
        new += ["", "## Observations"]
    for block in blocks:
        new += ["", *block]
    if not _is_blank(lines, end):
        new.append("")
    lines[end:end] = new
    text = "\n".join(lines)
    if len(read_accumulator(text).observations) != len(accumulator.observations) + len(blocks):
        raise AfterwordError(
            f"{short_path(accumulator_path())} has a code fence or comment that never closes", "Close it."
        )
    return text


def _seen_again(
    lines: list[str], known: HeldPattern, sighting: PatternSeen, *, counts: bool
) -> Iterator[Splice]:
    """The changes to an observation that this piece showed. It `counts` unless the piece did so before."""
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
        yield Splice(known.table_end, known.table_end, _rows(new, known.columns, len(known.instances)))
    elif new:
        end = max(written.line for written in known.fields.values()) + 1
        yield Splice(end, end, ["", *_table(new), ""])


def _aged(lines: list[str], known: HeldPattern, threshold: int) -> Splice:
    """The change to an observation that this piece did not show."""
    if known.since >= threshold:
        return _removed(lines, known)
    return _set(lines, known, SINCE, known.since + 1)


def _removed(lines: list[str], known: HeldPattern) -> Splice:
    start = known.lines.start
    if _is_blank(lines, start - 1) and _is_blank(lines, known.lines.stop):
        start -= 1  # one of the two gaps is enough
    return Splice(start, known.lines.stop, [])


def _is_blank(lines: list[str], number: int) -> bool:
    return 0 <= number < len(lines) and not lines[number].strip()


def _set(lines: list[str], known: HeldPattern, name: str, value: int | str) -> Splice:
    """Change a field's value, and keep its spelling and any note after it."""
    written = known.fields.get(name.lower())
    if written is None:
        below_heading = known.lines.start + 1
        return Splice(below_heading, below_heading, [f"- **{name}:** {value}"])
    line = lines[written.line]
    match = _FIELD.match(line.replace("\xa0", " "))
    assert match
    old = r"[0-9]+" if isinstance(value, int) else r"[^\W_]+|$"
    changed = re.sub(old, str(value), match["value"], count=1)
    return Splice(written.line, written.line + 1, [line[: match.start("value")] + changed])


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
    """Rows for a table that has these columns, in whatever order the writer keeps them."""
    rows = []
    for number, instance in enumerate(instances, above + 1):
        cells = {"#": number, **asdict(instance)}
        rows.append(tables.row([cells.get(column, "") for column in columns]))
    return rows
