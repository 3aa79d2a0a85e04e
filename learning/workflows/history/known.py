"""What the user has already decided: the lessons that they saved, and the candidates that they declined."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from learning.base.strings import one_line
from learning.consent.declined import read_declined
from learning.documents.lesson_pages import read_lessons
from learning.documents.statements import instruction_statements, memory_statements
from learning.hosts.access import Access
from learning.hosts.events import Kind, kind_of
from learning.hosts.project import Project
from learning.outcomes.repeats import read_repeats
from learning.signals.scripts import Script, action
from learning.text.inert import visible
from learning.text.similarity import RARE, VAGUE, Topic, closest, topic, weight
from learning.workflows.history.ranking import HistoryItem


class Known:
    """Says whether an item was saved or declined.

    With `adopt`, history from folders that are not on this machine counts as this project's.
    """

    def __init__(self, project: Project, *, adopt: bool = False) -> None:
        self._root = str(project.root)
        self._adopt = adopt
        self._instructions: dict[str, list[tuple[str, str]]] = {}
        self.project = project
        self.declined_refs = read_declined(project).refs
        self._saved: dict[str, _Statements] = {}
        self._declined: dict[str, _Statements] = {}

    def covering(self, item: HistoryItem) -> str:
        """The name of what is saved about this, or ""."""
        name = self._lesson_citing(item) or self.lesson_on(_gist(item), item.projects)
        if name and self.cause(item).startswith(f"{name}: "):
            return ""  # that file asks for what fails
        return name

    def _lesson_citing(self, item: HistoryItem) -> str:
        """The lesson that was drawn from these very turns, whatever its words.

        One turn among several is too little, since a prompt can be about two things.
        """
        cited = Counter(name for ref in item.refs for name in self._citing.get(ref, ()))
        for name, turns in cited.most_common(1):
            if turns > 1 or turns == len(item.refs):
                return one_line(visible(name))
        return ""

    @cached_property
    def _citing(self) -> dict[str, list[str]]:
        """The active lessons that each turn was judged to say, by its ref."""
        repeats = read_repeats(self.project)
        citing = defaultdict(list)
        for lesson in read_lessons(self.project):
            if lesson.active:
                for repeat in repeats.get(lesson.name, ()):
                    citing[repeat.ref].append(lesson.name)
        return citing

    def cause(self, item: HistoryItem) -> str:
        """The instruction that asks for the very thing that fails, after its file's name; or ""."""
        if suspect := _suspect(item):
            for root in self._roots(item.projects):
                if root not in self._instructions:
                    self._instructions[root] = self._quotable_instructions(Project.at(root))
                for name, line in self._instructions[root]:
                    if suspect.search(line) and not _warns_against(line, suspect.pattern):
                        return one_line(visible(f"{name}: {line.lstrip('-* ')}"))
        return ""

    def _quotable_instructions(self, project: Project) -> list[tuple[str, str]]:
        """What the instruction files say, but for those that are kept from the model."""
        access = Access(self.project.launch)
        statements = instruction_statements(project)
        names = {name for name, _ in statements}
        allowed = {name for name in names if access.allows(project.worktree / Path(name).expanduser())}
        return [(name, line) for name, line in statements if name in allowed]

    def lesson_on(self, text: str, projects: Sequence[str] = ()) -> str:
        for root in self._roots(projects):
            if root not in self._saved:
                self._saved[root] = _Statements(_saved(Project.at(root)))
            if name := self._saved[root].match(text):
                return one_line(visible(name))
        return ""

    def is_saved(self, title: str) -> bool:
        """Whether it is a lesson or a memory. What only an instruction file says may still need a guard."""
        return bool(self._memories.match(title))

    @cached_property
    def _memories(self) -> _Statements:
        return _Statements(memory_statements(self.project))

    def declined(self, item: HistoryItem) -> bool:
        """Whether it was declined, by its title or by any one ref: saying it again does not bring it back."""
        if not self.declined_refs.isdisjoint(item.refs):
            return True
        return (item.kind != "remark" or item.recurs) and self.declined_title(_gist(item), item.projects)

    def declined_title(self, text: str, projects: Sequence[str] = ()) -> bool:
        for root in self._roots(projects):
            if root not in self._declined:
                titles = read_declined(Project.at(root)).titles
                self._declined[root] = _Statements((title, title) for title in titles)
            if self._declined[root].match(text):
                return True
        return False

    def is_elsewhere(self, projects: Sequence[str]) -> bool:
        """Whether what was seen in these projects would be saved in one other project, and not from here."""
        return len(projects) == 1 and self._roots(projects) != [self._root]

    def _roots(self, projects: Sequence[str]) -> list[str]:
        """The projects whose files may say something about what was seen in these."""
        roots = []
        for root in projects:
            is_adopted = self._adopt and not os.path.isdir(root)
            roots.append(self._root if is_adopted else root)
        if len(roots) == 1:
            return roots
        return list(dict.fromkeys([self._root, *roots]))


class _Statements:
    """Named sentences, indexed by word, because a history can hold thousands of items."""

    def __init__(self, named: Iterable[tuple[str, str]]) -> None:
        self._by_stem: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for name, text in named:
            for stem in Topic(topic(text)).stems:
                if weight(stem) > VAGUE:
                    self._by_stem[stem].append((name, text))

    def match(self, text: str) -> str:
        """The name of the sentence that says what `text` does, or ""."""
        if not self._by_stem:
            return ""
        shortlist: set[tuple[str, str]] = set()
        for stem in Topic(topic(text)).stems:
            shortlist.update(self._by_stem.get(stem, ()))
        return closest([text], sorted(shortlist, reverse=True)) or ""


def _saved(project: Project) -> list[tuple[str, str]]:
    return memory_statements(project) + instruction_statements(project)


def _suspect(item: HistoryItem) -> re.Pattern[str] | None:
    """How an instruction would name the program or skill that failed, if the fix did without it."""
    tool, _, subject = item.failed.partition(" ")
    if subject and kind_of(tool) is Kind.SKILL:
        name = re.escape(subject.split()[0])
        return re.compile(rf"(?<![\w/])/{name}\b|\b{name}`? skill")
    if not item.failed.startswith("`"):
        return None
    step = Script(item.failed.strip("`").replace("…", ";")).culprit(item.error)
    if not step or re.search(rf"(?<![\w-]){re.escape(step[0])}(?![\w-])", item.fix) or "worked" in item.fix:
        return None
    # A program such as git or make is in many instructions that have nothing to do with this failure.
    is_telling = RARE in map(weight, topic(step[0]))
    words = step[:1] if is_telling else action(step)
    return re.compile(rf"(?<![\w-]){re.escape(' '.join(words))}(?![\w-])")


def _warns_against(line: str, suspect: str) -> bool:
    return "suspect" in Topic(topic(re.sub(suspect, " suspect ", line))).refused


def _gist(item: HistoryItem) -> str:
    return f"{item.failed} {item.error} {item.fix}" if item.fix else item.text
