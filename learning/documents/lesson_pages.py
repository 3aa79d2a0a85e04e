"""Reading lessons. Many were written by a model or by hand, so this is lenient, but it never guesses."""

from __future__ import annotations

import difflib
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text, text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import one_line, short_path
from learning.documents.memory_index import entries, index_of
from learning.documents.parsed import ParsedFiles
from learning.documents.places import MISNAMED, global_folder
from learning.documents.reader import Document, plain_keys, texts_of
from learning.hosts.folders import memory_folders
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.text.frontmatter import body_start
from learning.text.inert import as_typed
from learning.text.markdown import has_conflict

ACTIVE = ("active", "activo", "activa")
ENDED = ("retired", "superseded")  # how such a status begins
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
_SAYS_LESSON = re.compile(r"type\W{1,6}lesson|^guards?:", re.IGNORECASE | re.MULTILINE)
_LESSON_NAME = re.compile(r"lesson[_-]", re.IGNORECASE)
_LATE_KEYS = re.compile(r"^(?:---\s*\n(?:.+\n)*?\s*(?:type\W{1,6}lesson|status:)|guards?:)", re.I | re.M)
_FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
_SOURCE = re.compile(
    r"(?P<code>\n```(?s:.*?)\n```)|\n+(?:\*\*)?(?:Source|Fuente):.*(?:\n(?!Related:|\*\*|```).+|\n\n>.*)*"
)
_QUOTED_SOURCE = re.compile(r"^Source: *[“\"]?(.*?)[”\"]? *$", re.MULTILINE)
_NOT_A_GUARD = "Its frontmatter has the key `{}`, which does nothing. Rename it to `guard`."
_NO = ("false", "no", "off")
_YES = ("true", "yes", "on")
_SWITCHED_OFF = {"enabled": _NO, "active": _NO, "disabled": _YES, "retired": _YES}
_OWN_KEYS = (
    *("name", "title", "description", "metadata", "type", "confidence", "status", "applies_when"),
    *("createdat", "lastvalidated", "originsessionid", "rule", "advicechanged"),
)


@dataclass(frozen=True)
class Lesson:
    path: Path
    title: str
    description: str = ""
    confidence: str = ""
    status: str = "active"  # or retired, or superseded-by-<name>
    created: str = ""  # dates as the file spells them; see `dates.parse_day`
    validated: str = ""
    session: str = ""
    advice_changed: str = ""  # when it was given new advice, which its `why` was not written for
    guard: object = None  # as written; `guards.parse_guard` checks it
    rule: dict[str, Any] | None = None  # the written rule that it enforces; see `written_rules`
    stray_guard: str = ""  # why something that looks like a guard was not read as one
    applies_when: tuple[str, ...] = ()  # what a user might type when it matters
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
        return self.status in ACTIVE

    @property
    def source(self) -> str:
        """The user's words that it quotes as its origin."""
        match = _QUOTED_SOURCE.search(self.body)
        return match[1] if match else ""

    @property
    def advice(self) -> str:
        """What it asks for."""
        return f"{self.title}. {self.avoid}"

    @property
    def has_known_status(self) -> bool:
        return self.active or self.status.startswith(ENDED)


@dataclass
class Shelf:
    lessons: list[Lesson] = field(default_factory=list)  # whatever their status
    problems: dict[Path, AfterwordError] = field(default_factory=dict)  # lessons that cannot be read


_last_read: dict[Path, tuple[object, Shelf]] = {}  # a command asks for one folder several times


def read_lessons(project: Project) -> list[Lesson]:
    """The user's own lessons that apply to a project, whatever their status."""
    return read_shelf(project).lessons


def read_shelf(project: Project) -> Shelf:
    whole = Shelf()
    for folder in (*memory_folders(project.root), global_folder()):
        shelf = read_folder(Path(folder))
        whole.lessons += shelf.lessons
        whole.problems.update(shelf.problems)
    return whole


def read_folder(folder: Path) -> Shelf:
    names = []
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    listing = text_or_nothing(index_of(folder))
    pages = [name for name in names if name.lower().endswith(".md")]
    parsed = ParsedFiles(folder, pages, __file__)
    state = (names, listing, parsed.stamps)
    if not parsed.is_kept or folder not in _last_read or _last_read[folder][0] != state:
        _last_read[folder] = (state, _read_pages(folder, names, listing, parsed))
    shelf = _last_read[folder][1]
    return Shelf(list(shelf.lessons), dict(shelf.problems))


def _read_pages(folder: Path, names: list[str], listing: str, parsed: ParsedFiles) -> Shelf:
    shelf = Shelf()
    titles = {entry.name: entry.title for entry in entries(listing)}
    for name in parsed.stamps:
        path = folder / name
        title = titles.get(name[:-3], "")
        try:
            if lesson := _lesson_in(path, title, parsed):
                shelf.lessons.append(lesson)
        except AfterwordError as problem:
            if name.lower().startswith("lesson") or _SAYS_LESSON.search(text_or_nothing(path)):
                shelf.problems[path] = problem
    parsed.save()
    for name in names:
        if _LESSON_NAME.match(name) and name.lower().endswith(MISNAMED):
            path = folder / name
            shelf.problems[path] = AfterwordError(f"{short_path(path)} does not end in .md", "Rename it.")
    return shelf


def _lesson_in(path: Path, title: str, parsed: ParsedFiles) -> Lesson | None:
    known = parsed.get(path.name)
    if known and known["listed as"] == title:
        return _restored(path, **known["lesson"]) if known["lesson"] else None
    text = read_text(path, MAX_LESSON)
    lesson = None
    if _LESSON_NAME.match(path.name) or "lesson" in text.lower() or _SAYS_LESSON.search(text):
        lesson = parse_lesson(path, text, title)
    # A secret that the user has typed into a lesson is copied nowhere.
    said = f"{title}\n{text}" if lesson else title
    if parsed.is_kept and redact(said) == said:
        fields = lesson and {key: value for key, value in vars(lesson).items() if key != "path"}
        parsed.put(path.name, {"listed as": title, "lesson": fields})
    return lesson


def _restored(path: Path, spelled: list[str], applies_when: list[str], **fields: Any) -> Lesson:
    return Lesson(path, spelled=(spelled[0], spelled[1]), applies_when=tuple(applies_when), **fields)


def parse_lesson(path: Path, text: str, title: str = "") -> Lesson | None:
    """The lesson in a page's text, or None if that is some other kind of memory."""
    if not text.strip() and _LESSON_NAME.match(path.name):
        raise AfterwordError(f"{short_path(path)} is empty", "Write the lesson again, or delete the file.")
    if has_conflict(text):
        raise AfterwordError(f"{short_path(path)} has merge-conflict markers", "Resolve them.")
    page = Document(path, text)
    if page.problem:
        raise AfterwordError(
            f"{short_path(path)} has invalid frontmatter: {page.problem}", "Correct it by hand."
        )
    top = page.fields
    body = page.body
    fields = {**top, **plain_keys(top.get("metadata"))}

    def value(key: str) -> str:
        return one_line(fields[key]) if isinstance(fields.get(key), str) else ""

    guard = _guard(top, fields)
    kind = value("type").lower()
    late = _LATE_KEYS.search(_FENCED.sub("", body))
    if late and not top:
        raise AfterwordError(
            f"{short_path(path)} does not begin with its frontmatter",
            "Make `---` its first line, with the keys after it and another `---` below them.",
        )
    if kind not in ("lesson", "lección", "leccion"):
        if kind and guard is not None:
            raise AfterwordError(
                f"{short_path(path)} has a guard, but only a lesson can", "Change its type to `lesson`."
            )
        if kind or (guard is None and not _LESSON_NAME.match(path.name)):
            return None
    title = title or value("title") or value("description").partition(" — ")[0] or path.stem
    parts = {part: as_typed(body[start:end].strip()) for part, (start, end) in part_spans(body).items()}
    return Lesson(
        path=path,
        title=as_typed(title),
        description=as_typed(value("description")),
        spelled=(title, value("description")),
        confidence=value("confidence").lower(),
        status=_status(fields),
        created=value("createdat"),
        validated=value("lastvalidated"),
        session=value("originsessionid"),
        advice_changed=value("advicechanged"),
        guard=guard,
        rule=plain_keys(top.get("rule")) or None,
        stray_guard=_stray_guard(fields, below=bool(late)) if guard is None else "",
        applies_when=tuple(map(as_typed, texts_of(fields.get("applies_when")))),
        body=body.strip(),
        what=parts.get("what", ""),
        why=parts.get("why", ""),
        avoid=parts.get("avoid", ""),
        detect=parts.get("detect", ""),
    )


def _status(fields: dict[str, Any]) -> str:
    """The status as written. Someone who wrote a list there, or `enabled: false`, did not mean active."""
    status = one_line(str(fields.get("status") or "")).lower() or "active"
    for key, words in _SWITCHED_OFF.items():
        if status in ACTIVE and str(fields.get(key)).lower() in words:
            return f"{key}: {fields[key]}".lower()
    return status


def _guard(top: dict[str, Any], fields: dict[str, Any]) -> object:
    key = next((key for key in ("guard", "guards") if key in fields), None)
    if key is None:
        return None
    written = top.get(key, fields[key])
    if isinstance(written, dict) and "action" in top and "action" not in plain_keys(written):
        return {**written, "action": top["action"]}  # only that line lacks its indentation
    if written not in (None, ""):
        return written
    # Typed without indentation, its keys stand beside it.
    keys = list(fields)
    following = keys[keys.index(key) + 1 :]
    return {name: fields[name] for name in following if name not in _OWN_KEYS} or None


def _stray_guard(fields: dict[str, Any], *, below: bool) -> str:
    if below:
        return "Its `guard:` stands below the frontmatter. Move it above the closing `---`."
    if misspelt := difflib.get_close_matches("guard", [key for key in fields if fields[key]], 1, 0.7):
        return _NOT_A_GUARD.format(misspelt[0])
    if "action" in fields:
        return "Its frontmatter has an `action` outside any guard. Put the guard's keys under `guard:`."
    for key, value in fields.items():
        if key not in _OWN_KEYS and isinstance(value, dict) and "action" in plain_keys(value):
            return _NOT_A_GUARD.format(key)
    return ""


def for_others(text: str) -> str:
    """A page without the message that it came from, or any secret that was typed into its body."""
    start = body_start(text)
    return text[:start] + redact(_SOURCE.sub(r"\g<code>", text[start:]))


def misspelt_keys(text: str) -> dict[str, str]:
    """Each key of the frontmatter that does nothing and is nearly one that does, with that one."""
    top = Document(Path(), text).fields
    known = (*_OWN_KEYS, "guard", "guards")
    misspelt = {}
    for key in (*top, *plain_keys(top.get("metadata"))):
        if key not in known and (close := difflib.get_close_matches(key, known, 1, 0.75)):
            misspelt[key] = close[0]
    return misspelt


def part_spans(text: str) -> dict[str, tuple[int, int]]:
    """Where the text under each of the four subheads is."""
    marks = list(_SUBHEAD.finditer(text.replace("\xa0", " ")))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    spans: dict[str, tuple[int, int]] = {}
    for mark, end in zip(marks, ends):
        if mark.lastgroup and mark.lastgroup in SUBHEADS:
            spans.setdefault(mark.lastgroup, (mark.end(), end))
    return spans
