"""The instruction files as pages for a model, which drafts a guard for each rule that can be checked."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.strings import clip, clip_middle, one_line
from learning.documents.lessons import read_lessons
from learning.documents.written_rules import rules_in
from learning.evidence.paging import as_data, paginate, size_of
from learning.hosts.project import Project
from learning.text.inert import visible

_MAX_LINE = 4000


def instruction_pages(paths: list[Path], project: Project, opening: list[str]) -> list[list[str]]:
    lessons = (lesson for lesson in read_lessons(project) if lesson.active and lesson.guard)
    enforced = {lesson.rule.get("says"): lesson.name for lesson in lessons if lesson.rule}
    lines = list(opening)
    seen: dict[str, str] = {}
    for path in paths:
        text, name = visible(text_or_nothing(path)), clip(one_line(visible(project.show(path))), 200)
        if text in seen:
            lines.append(f"# {name} is the same as {seen[text]}")
        elif text.strip():
            seen[text] = name
            marks = {rule.line: enforced[rule.text] for rule in rules_in(path) if rule.text in enforced}
            lines += [f"# {name}", *_quoted(text, marks)]
    return [as_data(page) for page in paginate(lines, size_of)]


def _quoted(text: str, marks: dict[int, str]) -> Iterator[str]:
    """Behind a bar, so that the file's own fences and headings cannot pass for ours."""
    for number, line in enumerate(text.split("\n"), 1):
        mark = f"  [enforced already, by {one_line(visible(marks[number]))}]" if number in marks else ""
        if line.strip():
            yield f"| {clip_middle(line.rstrip(), _MAX_LINE)}{mark}"
