"""The instruction files as pages for a model, which drafts a guard for each rule that can be checked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text, text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import clip, clip_middle, count, one_line
from learning.documents.lesson_pages import read_lessons
from learning.documents.written_rules import rules_in
from learning.evidence.numbered import Sources, save_sources
from learning.evidence.paging import as_data, page_at, paginate, size_of
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.history.habits import describe_habits
from learning.workflows.history.history_sightings import distinct_projects
from learning.workflows.history.scan_report import project_names
from learning.workflows.history.scanning import Scan

_MAX_LINE = 4000


@dataclass(frozen=True)
class InstructionPages:
    """The files that apply to a project, and the history that guards for their rules will be tried on."""

    files: list[Path]
    history: Scan
    pages: list[list[str]]

    @classmethod
    def of(
        cls, project: Project, files: list[Path], history: Scan, transcripts: list[str]
    ) -> InstructionPages:
        """Lay the files out, and remember the transcripts for the draft that will follow."""
        save_sources(project, "rules", Sources([], transcripts=transcripts))
        return cls(files, history, _paged(files, project, list(describe_habits(history.habits))))

    def page(self, number: int) -> list[str]:
        return page_at(self.pages, number, "reading")

    def lines(self, number: int) -> list[str]:
        """One page, with what the model has to know about it."""
        lines = [
            f"Page {number} of {len(self.pages)}, from {count(len(self.files), 'instruction file')}. "
            f"Guards will be tried on {count(self.history.conversations, 'past conversation')}."
        ]
        for path in self.files:
            try:
                read_text(path)
            except AfterwordError as problem:
                lines.append(f"Not read: {problem}")
        lines += self.page(number)
        projects = distinct_projects(turn.project for turn in self.history.prompts)
        if len(projects) > 1:
            lines.append(
                f"Tell the user that the conversations come from several projects "
                f"({project_names(projects)}), so a rule may count as broken where it did not apply."
            )
        return lines


def _paged(paths: list[Path], project: Project, opening: list[str]) -> list[list[str]]:
    lessons = (lesson for lesson in read_lessons(project) if lesson.active and lesson.guard)
    enforced = {lesson.rule.get("says"): lesson.name for lesson in lessons if lesson.rule}
    lines = list(opening)
    seen: dict[str, str] = {}
    for path in paths:
        text = visible(text_or_nothing(path))
        name = clip(one_line(visible(project.show(path))), 200)
        if text in seen:
            lines.append(f"# {name} is the same as {seen[text]}")
        elif text.strip():
            seen[text] = name
            marks = {rule.line: enforced[rule.text] for rule in rules_in(path) if rule.text in enforced}
            lines += [f"# {name}", *_quoted(text, marks)]
    return [as_data(page) for page in paginate(lines, size_of)]


def _quoted(text: str, marks: dict[int, str]) -> Iterator[str]:
    """Put each line behind a bar, so that the file's own fences and headings cannot pass for ours."""
    for number, line in enumerate(text.split("\n"), 1):
        mark = f"  [enforced already, by {one_line(visible(marks[number]))}]" if number in marks else ""
        if line.strip():
            yield f"| {clip_middle(line.rstrip(), _MAX_LINE)}{mark}"
