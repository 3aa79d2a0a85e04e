"""Reading lessons. Many were written by a model or by hand, so this is lenient, but it never guesses."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text, text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.inert import as_typed
from learning.base.text import one_line, short_path
from learning.changes.frontmatter import split_frontmatter
from learning.changes.yaml_text import BadYaml
from learning.host.project import Project
from learning.library.memory_index import entries, index_of
from learning.recall.sources import global_folder, own_folders

MAX_LESSON = 256 * 1024
SUBHEADS = {
    "what": "What happened / Qué pasó",
    "why": "Why it happened / Por qué pasó",
    "avoid": "How to avoid / Cómo evitar",
    "detect": "Detection signal / Señal de detección",
}

_SUBHEAD = re.compile(
    r"^(?:(?:\*\*|#{1,6} )(?:(?P<what>what happened|qué pasó)|(?P<why>why it happened|por qué pasó)"
    r"|(?P<avoid>how to avoid|cómo evitar)|(?P<detect>detection signal|señal de detección))"
    r"[^*\n]*(?:\*\*:?)?[ \t]*|(?P<end>Related:|Source:))",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_LESSON = re.compile(r"type\W{1,6}lesson", re.IGNORECASE)


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    description: str = ""
    confidence: str = ""
    status: str = "active"  # or retired, or superseded-by-<name>
    created: str = ""  # dates as the file spells them; see `clock.parse_day`
    validated: str = ""
    session: str = ""
    guard: object = None  # as written; `guards.parse_guard` checks it
    body: str = ""
    what: str = ""
    why: str = ""
    avoid: str = ""
    detect: str = ""
    spelled: tuple[str, str] = ("", "")  # the title and description with their Markdown escapes

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def active(self) -> bool:
        return not self.status.startswith(("retired", "superseded"))


@dataclass
class Shelf:
    lessons: list[Lesson] = field(default_factory=list)  # whatever their status
    problems: dict[Path, AfterwordError] = field(default_factory=dict)  # lessons that cannot be read


def read_lessons(project: Project) -> list[Lesson]:
    """The user's own lessons that apply to a project, whatever their status."""
    return read_shelf(project).lessons


def read_shelf(project: Project) -> Shelf:
    shelves = [read_folder(Path(folder)) for folder in (*own_folders(project.root), global_folder())]
    return Shelf(
        [lesson for shelf in shelves for lesson in shelf.lessons],
        {path: problem for shelf in shelves for path, problem in shelf.problems.items()},
    )


def read_folder(folder: Path) -> Shelf:
    shelf = Shelf()
    titles = {entry.name: entry.title for entry in entries(text_or_nothing(index_of(folder)))}
    for path in sorted(folder.glob("*.[mM][dD]")):
        text = ""
        try:
            text = read_text(path, MAX_LESSON)
            if "lesson" in text.lower() and (lesson := parse_lesson(path, text, titles.get(path.stem, ""))):
                shelf.lessons.append(lesson)
        except AfterwordError as problem:
            if path.name.lower().startswith("lesson") or _SAYS_LESSON.search(text):
                shelf.problems[path] = problem
    return shelf


def parse_lesson(path: Path, text: str, title: str = "") -> Lesson | None:
    """None if the file is some other kind of memory."""
    try:
        top, body = split_frontmatter(text)
    except BadYaml as error:
        raise AfterwordError(
            f"{short_path(path)} has invalid frontmatter: {error}", "Correct it by hand."
        ) from None
    top = _lower_keys(top)
    fields = {**top, **_lower_keys(top.get("metadata"))}

    def value(key: str) -> str:
        return one_line(fields[key]) if isinstance(fields.get(key), str) else ""

    if value("type").lower() != "lesson":
        return None
    title = title or value("title") or value("description").partition(" — ")[0] or path.stem
    return Lesson(
        path=path,
        title=as_typed(title),
        description=as_typed(value("description")),
        spelled=(title, value("description")),
        confidence=value("confidence").lower(),
        status=value("status").lower() or "active",
        created=value("createdat"),
        validated=value("lastvalidated"),
        session=value("originsessionid"),
        guard=top.get("guard", fields.get("guard")),
        body=body.strip(),
        **{part: as_typed(body[start:end].strip()) for part, (start, end) in part_spans(body).items()},
    )


def part_spans(text: str) -> dict[str, tuple[int, int]]:
    """Where the text under each of the four subheads is."""
    marks = list(_SUBHEAD.finditer(text.replace("\xa0", " ")))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    spans = {mark.lastgroup or "": (mark.end(), end) for mark, end in reversed(list(zip(marks, ends)))}
    return {part: span for part, span in spans.items() if part in SUBHEADS}


def _lower_keys(mapping: object) -> dict[str, Any]:
    return {key.lower(): value for key, value in mapping.items()} if isinstance(mapping, dict) else {}
