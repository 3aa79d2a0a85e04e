"""Whatever was learned, in one shape: a lesson, a memory, a rule, a page, or a bug fix in the journal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from learning.base.strings import one_line, split_lines
from learning.documents.lesson_pages import SUBHEADS, Lesson, read_lessons
from learning.documents.reader import Document, plain_keys, read_documents, texts_of
from learning.hosts.project import Project
from learning.text.frontmatter import render_frontmatter
from learning.text.markdown import Section, sections, text_between
from learning.text.words import spelled_words

RULE_FIELD = r"^(?:[-*] )?\*\*{}(?::\*\*|\*\*:)(.*(?:\n(?![-*#]).+)*)"
_SUBHEAD = re.compile(rf"\*\*(?:{'|'.join(SUBHEADS.values())}):\*\*", re.I)  # every lesson has these
_INDEX_LINE = re.compile(r"^[-*] \[.*\]\(.*\.md\).*$", re.MULTILINE)
_COMMENT = re.compile(r"<!--[^>]*-->")
_BUG_FIX = re.compile(r"^[-*+] \*\*([^*\n]+)\*\* \(bug-fix[^)\n]*\):(.*(?:\n+[ \t]+.*)*)", re.MULTILINE)
_ADVICE = ("feedback", "project")  # the other types of memory say who the user is, and where to look
_SENTENCE_END = re.compile(r"[.;]\s|。")


@dataclass(frozen=True)
class Learned:
    kind: str  # lesson, retired lesson, memory, rule, wiki, learned doc, bug fix or journal
    name: str
    title: str
    path: Path
    text: str  # all of it
    gist: str = ""  # what to do, in a few sentences. Without one, it is found by search alone.
    phrases: tuple[str, ...] = ()  # when it applies
    signal: str = ""  # how its error shows


@dataclass(frozen=True)
class ProjectRule:
    """A section of a rules file that has a `**Rule:**` field."""

    name: str
    wording: str
    path: Path
    section: Section


def from_lesson(lesson: Lesson) -> Learned:
    reason = lesson.description.removeprefix(lesson.title).lstrip(" —")
    text = _SUBHEAD.sub("", f"{reason}\n{lesson.body}")
    if not lesson.active:
        return Learned("retired lesson", lesson.name, lesson.title, lesson.path, text)
    gist = lesson.avoid or text.strip() or lesson.title
    return Learned(
        "lesson", lesson.name, lesson.title, lesson.path, text, gist, lesson.applies_when, lesson.detect
    )


def learned_in(kind: str, page: Document) -> Iterator[Learned]:
    """What a file of that store holds. A rules file or a journal holds several."""
    name = page.path.stem
    path = page.path
    phrases = (*texts_of(page.fields.get("applies_when")), *texts_of(page.fields.get("read_when")))
    if not page.text.strip():
        return
    if kind == "memory" and name.lower() in ("memory", "memory-older"):
        # Its index lines would only repeat the pages that they point to.
        yield Learned(kind, path.name, page.title, path, _INDEX_LINE.sub("", page.body))
    elif kind == "memory":
        title = page.field("description").partition(" — ")[0] or page.title
        yield Learned(kind, name, title, path, page.body, one_line(page.body) or title, phrases)
    elif kind == "journal":
        yield Learned(kind, name, page.title, path, page.body)
        yield from _bug_fixes(page)
    elif kind == "rule" and (rules := list(_rules(page))):
        yield from rules
    else:
        title = page.stated_title or page.field("description") or name
        yield Learned(kind, name, title, path, page.body, page.summary or title, phrases)


def learned_page(title: str, read_when: str, body: str) -> str:
    """The text of a new page in `docs/learned/`."""
    return f"{render_frontmatter({'title': title, 'read_when': read_when})}\n# {title}\n\n{body}\n"


def rule_sections(text: str) -> list[Section]:
    lines = split_lines(text)
    return [each for each in sections(text) if _rule_field("Rule", "".join(lines[each.body : each.own_end]))]


def read_rules_in(path: Path, text: str) -> list[ProjectRule]:
    rules = []
    for section in rule_sections(text):
        wording = _rule_field("Rule", text_between(text, section.body, section.own_end))
        rules.append(ProjectRule(section.title, wording, path, section))
    return rules


def with_rule_fields(body: str, fields: Mapping[str, str]) -> str:
    """A rule's text with each field set that has a value. Its other fields, and any other words, stay."""
    body = body.strip("\n")
    for label, value in fields.items():
        found = re.search(RULE_FIELD.format(label), body, re.IGNORECASE | re.MULTILINE)
        if value and found:
            body = f"{body[: found.start(1)]} {value}{body[found.end(1) :]}"
        elif value:
            body += f"\n\n**{label}:** {value}"
    return body.lstrip("\n")


def _rules(page: Document) -> Iterator[Learned]:
    lines = split_lines(page.text)
    for section in rule_sections(page.text):
        text = "".join(lines[section.body : section.own_end])
        wording = _rule_field("Rule", text)
        when = _rule_field("Apply when", text)
        # A rule that was given no occasion says "Working on this project", or on its paths.
        phrases = (wording, when) if when and not when.startswith("Working on") else ()
        yield Learned("rule", section.title, section.title, page.path, text, wording, phrases)


def _rule_field(label: str, text: str) -> str:
    found = re.search(RULE_FIELD.format(label), text, re.IGNORECASE | re.MULTILINE)
    return one_line(found[1]) if found else ""


def _bug_fixes(journal: Document) -> Iterator[Learned]:
    """A journal's bug fixes. The first sentence of each is taken for the symptom, as it tends to be."""
    for topic, body in _BUG_FIX.findall(journal.body):
        text = one_line(_COMMENT.sub("", body))
        symptom = _SENTENCE_END.split(text, maxsplit=1)[0]
        yield Learned("bug fix", topic, topic, journal.path, text, text, signal=symptom)


def advice_in_memory(project: Project) -> list[Learned]:
    """What auto memory has noted of how to work, which a lesson could replace: feedback, then the newest."""
    lessons = read_lessons(project)
    enforced = [spelled_words(lesson.title) for lesson in lessons if lesson.active]
    others = set(project.memory.glob("*.md")) - {lesson.path for lesson in lessons}
    paths = [path for path in sorted(others) if path.is_file() and not path.is_symlink()]
    paths.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    pages = [page for page in read_documents(paths, project, []) if _type_of(page) in _ADVICE]
    pages.sort(key=lambda page: _ADVICE.index(_type_of(page)))
    memories = [memory for page in pages for memory in learned_in("memory", page)]
    return [memory for memory in memories if spelled_words(memory.title) not in enforced]


def _type_of(page: Document) -> str:
    nested = plain_keys(page.fields.get("metadata")).get("type")
    return str(nested or page.field("type")).strip().lower()
