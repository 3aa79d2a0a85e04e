"""Memories and lessons: a page in the memory folder, and a line in its index."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.strings import clip, short_path, slugify, split_lines
from learning.changes.workspace import Workspace
from learning.documents.lessons import SUBHEADS, Lesson, parse_lesson, read_lessons
from learning.documents.memory_index import edit_around_lists, entries, entry_line, index_of, without_entry
from learning.documents.naming import find_named
from learning.documents.owners import definition_page
from learning.documents.places import global_folder
from learning.hosts.project import Project
from learning.lessons.candidate import Candidate
from learning.text.frontmatter import body_start, render_frontmatter, set_key
from learning.text.inert import inert_block, inert_line
from learning.text.markdown import add_entry, add_section, find_section
from learning.text.yaml_text import BadYaml

LESSONS_HEADING = "Lessons / Lecciones"


def folder_for(candidate: Candidate, project: Project) -> Path:
    return Path(global_folder()) if candidate.is_global else project.memory


def save_page(candidate: Candidate, files: Workspace, session: str) -> tuple[Path, bool]:
    """Write the page and index it. Returns its path, and whether it is new."""
    is_lesson = candidate.category == "lesson"
    render = lesson_page if is_lesson else memory_page
    own_script = "-".join(re.findall(r"[^\W_]+", candidate.title.lower()))[:40] or "untitled"
    kind = "lesson" if is_lesson else candidate.type
    stem = f"{kind}_{slugify(candidate.title, fallback=own_script)}"
    for name in numbered(stem):
        path = folder_for(candidate, files.project) / f"{name}.md"
        page = render(candidate, name, today(), session)
        is_new = not files.exists(path)
        if is_new or _says_the_same(files, path, page):
            break
    if is_new:
        files.write(path, page)
    add_to_index(files, path, candidate.title, candidate.rationale, is_lesson=is_lesson)
    return path, is_new


def numbered(stem: str) -> Iterator[str]:
    return itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))


def add_to_index(files: Workspace, page: Path, title: str, hook: str, *, is_lesson: bool) -> None:
    path = index_of(page.parent)
    index = files.read(path) or "# Memory Index\n"
    if any(entry.name == page.stem for entry in entries(index)):
        return
    target = page.name if path.parent == page.parent else short_path(page).replace("\\", "/")
    line = entry_line(inert_line(title), target, inert_line(clip(hook, 160)))
    files.write(path, edit_around_lists(index, lambda text: _with_line(text, line, is_lesson=is_lesson)))


def _with_line(index: str, line: str, *, is_lesson: bool) -> str:
    lessons = find_section(index, LESSONS_HEADING)
    if is_lesson and lessons:
        return add_entry(index, line, lessons)
    if is_lesson:
        return add_section(index, f"## {LESSONS_HEADING}", line)
    if not lessons:
        return add_entry(index, line)
    lines = split_lines(index)
    above = add_entry("".join(lines[: lessons.start]), line)
    return above.rstrip("\n") + "\n\n" + "".join(lines[lessons.start :])


def set_status(files: Workspace, page: Path, status: str) -> None:
    """A lesson that is no longer active keeps its file and loses its index line."""
    files.write(page, with_metadata(page, current_text(files, page), "status", status))
    if index := files.read(index_of(page.parent)):
        files.write(index_of(page.parent), without_entry(index, page.stem))


def with_metadata(page: Path, text: str, key: str, value: str) -> str:
    try:
        return set_key(text, ("metadata", key), value)
    except BadYaml as error:
        raise AfterwordError(f"{short_path(page)}: {error}", "Tidy its frontmatter by hand.") from None


def current_text(files: Workspace, page: Path) -> str:
    text = files.read(page)
    if text is None or not parse_lesson(page, text):
        raise AfterwordError(f"{short_path(page)} is gone, or is no longer a lesson", "Start again.")
    return text


def lesson_named(words: str, project: Project) -> Lesson:
    lessons = read_lessons(project)
    return find_named(words, [lesson for lesson in lessons if lesson.active], lessons)


def _says_the_same(files: Workspace, path: Path, page: str) -> bool:
    """Dates and the conversation's id aside, so that saving a thing twice saves it once."""
    try:
        old = files.read(path) or ""
        was, now = parse_lesson(path, old), parse_lesson(path, page)
    except AfterwordError:
        return False
    same_kind = was is now or (
        was and now and (was.active, was.guard, was.description) == (True, now.guard, now.description)
    )
    return bool(same_kind) and old[body_start(old) :].strip() == page[body_start(page) :].strip()


def memory_page(candidate: Candidate, name: str, day: str, session: str) -> str:
    paragraphs = [inert_block(candidate.body) or sentence(inert_line(candidate.title))]
    why = inert_block(candidate.why) or inert_line(candidate.rationale)
    if candidate.type in ("feedback", "project"):
        how = inert_block(candidate.apply) or sentence(inert_line(candidate.title))
        paragraphs += [_labelled("Why", why or "The user asked for it."), _labelled("How to apply", how)]
    else:
        paragraphs += [why, inert_block(candidate.apply) if candidate.apply != candidate.title else ""]
    metadata = {"type": candidate.type, "createdAt": day, "originSessionId": session or None}
    return _page(candidate, {"name": name, "metadata": metadata}, paragraphs)


def lesson_page(candidate: Candidate, name: str, day: str, session: str) -> str:
    metadata = {
        "type": "lesson",
        "confidence": candidate.confidence,
        "status": "active",
        "createdAt": day,
        "lastValidated": day,
        "originSessionId": session or None,
    }
    parts = [_labelled(subhead, _part(getattr(candidate, part))) for part, subhead in SUBHEADS.items()]
    fields = {"name": name, "metadata": metadata, "guard": candidate.guard or None, "rule": candidate.rule}
    return _page(candidate, fields, [_part(candidate.body), *parts])


def skill_page(candidate: Candidate, name: str, day: str) -> str:
    def filled(text: str, wanted: str) -> str:
        return inert_block(text, skill=True) or f"[STUB — fill in: {wanted}]"

    steps = "\n".join(f"{number}. {step}" for number, step in enumerate(candidate.steps, 1))
    paragraphs = [
        f"# {inert_line(candidate.title, skill=True)}",
        "This is a stub. When it is done, remove `disable-model-invocation` and its description's note.",
        "## When to invoke",
        filled(candidate.when, "the requests that call for this"),
        "## Workflow",
        filled("\n\n".join(filter(None, (candidate.body, steps))), "the steps, in order"),
        "## Examples",
        filled(candidate.examples, "one real request, and its result"),
        "## Safety",
        filled(candidate.safety, "what could go wrong, and when to ask first"),
    ]
    description = f"[STUB drafted by /aprende on {day}] {clip(candidate.summary, 240)}"
    return definition_page("skill", name, description, "\n\n".join(paragraphs), stub=True)


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", ":", "。", "…")) else text + "."


def _page(candidate: Candidate, fields: Mapping[str, object], paragraphs: list[str]) -> str:
    description = inert_line(clip(candidate.summary, 400)).replace("\\<", "<")  # YAML, not Markdown
    head = {"name": fields["name"], "description": description, **fields}
    head["applies_when"] = [inert_line(clip(phrase, 200)) for phrase in candidate.applies_when] or None
    if candidate.source_excerpt:
        paragraphs.append(f"Source: “{inert_line(clip(candidate.source_excerpt, 300))}”")
    names = (re.sub(r"[^\w.-]+", "-", name.strip("[]").removesuffix(".md")) for name in candidate.related)
    if links := ", ".join(f"[[{name}]]" for name in names):
        paragraphs.append(f"Related: {links}")
    return render_frontmatter(head) + "\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def _labelled(label: str, text: str) -> str:
    """A fence or a list has to begin its own line."""
    opens_block = re.match(r"```|[-*+] |\d+[.)] ", text)
    return f"**{label}:**\n\n{text}" if opens_block else f"**{label}:** {text}"


def _part(text: str) -> str:
    """Inert, and unable to pass for the next subhead."""
    return re.sub(
        r"^(?=\*\*|Related:|Source:)", " ", inert_block(text), flags=re.MULTILINE | re.IGNORECASE
    ).strip("\n")
