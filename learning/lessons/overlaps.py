"""What a candidate may repeat. It is only ever annotated: the user decides."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.host.paths import config_path
from learning.host.project import Project
from learning.lessons.candidates import Candidate
from learning.lessons.instructions import instruction_files
from learning.lessons.memory import index_of
from learning.library.lessons import read_lessons
from learning.library.memory_index import entries
from learning.library.similarity import closest
from learning.recall.sources import global_folder, own_folders

Known = list[tuple[str, str]]  # a name or path, and one thing that it says


class Overlaps:
    def __init__(self, project: Project) -> None:
        self._project = project

    def of(self, candidate: Candidate) -> str:
        """The name or path of what is most like it, looking first where it would be saved."""
        texts = [candidate.title, candidate.summary]
        if candidate.category == "skill":
            return closest([candidate.name, *texts], self._skills) or ""
        places = [self._memories, self._instructions]
        if candidate.category == "project-doc":
            places.reverse()
        return next(filter(None, (closest(texts, known) for known in places)), "")

    @cached_property
    def _memories(self) -> Known:
        known = [
            (x.name, text)
            for x in read_lessons(self._project)
            if x.active
            for text in (x.title, x.description)
        ]
        for folder in (*own_folders(self._project.root), global_folder()):
            index = _text(index_of(Path(folder)))
            linked = entries(index)
            known += [(e.name, text) for e in linked for text in (e.title, f"{e.title} {e.hook}")]
            numbers = {entry.line for entry in linked}
            known += [("MEMORY.md", line) for n, line in enumerate(index.split("\n")) if n not in numbers]
        return known

    @cached_property
    def _instructions(self) -> Known:
        paths = (*instruction_files(self._project.worktree), Path(config_path("CLAUDE.md")))
        return [
            (self._project.show(path), statement)
            for path in paths
            for statement in re.split(r"\n|(?<=\.) |<!-- /aprende [\d-]+ -->", _text(path))
            if not statement.startswith("#")
        ]

    @cached_property
    def _skills(self) -> Known:
        known = []
        for skills in (Path(config_path("skills")), self._project.worktree / ".claude" / "skills"):
            for folder in sorted(filter(Path.is_dir, skills.glob("*"))):
                about = re.search(r"^description:(.*)", _text(folder / "SKILL.md"), re.MULTILINE)
                known += [
                    (self._project.show(folder), text) for text in (folder.name, about[1] if about else "")
                ]
        return known


def _text(path: Path) -> str:
    try:
        return read_text(path)
    except AfterwordError:
        return ""
