"""Take a rule or a memory out of force, and put it back.

The client loads these files whatever they say of themselves, so they cannot be marked as retired, as a lesson
is. Their words move to our home instead.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from learning.base.encoding import decode
from learning.base.errors import AfterwordError
from learning.base.store import read_json
from learning.base.strings import clip, split_lines
from learning.changes.workspace import Workspace
from learning.documents.learned import Learned, rule_sections
from learning.documents.lesson_pages import Lesson
from learning.documents.places import global_folder
from learning.hosts.project import Project
from learning.lessons.memory_folder import add_to_index, index_line, remove_from_index
from learning.text.inert import as_typed
from learning.text.markdown import blocks
from learning.text.words import spelled_words

KINDS = ("rule", "memory")
_SHELF = "forgotten"


@dataclass(frozen=True)
class Forgotten:
    kind: str
    name: str
    title: str
    gist: str
    folder: str  # a key of `_folders`, so that the project can move
    file: str
    words: str  # what was taken out of the file
    was: str  # the file's bytes, as Latin-1
    listed: list[str]  # the title and the hook of a memory's index line
    was_displaced: bool = False  # by a lesson, so it does not come back with that lesson

    @property
    def path(self) -> Path:
        return Path(self.file)

    def place(self, project: Project) -> Path:
        return _folders(project)[self.folder] / self.file

    def record(self, project: Project) -> Path:
        key = f"{self.folder}\n{self.file}\n{self.words}".encode(errors="backslashreplace")
        return project.state(_SHELF, hashlib.sha256(key).hexdigest()[:16] + ".json")


@dataclass(frozen=True)
class ForgottenPointer:
    """How a plan names a rule or memory. It keeps no exact copy of a file, so it looks that up again."""

    kind: str
    name: str
    title: str
    gist: str
    path: Path
    record: str

    @classmethod
    def to(cls, part: Forgotten, project: Project) -> ForgottenPointer:
        return cls(
            part.kind, part.name, part.title, part.gist, part.place(project), part.record(project).name
        )

    def in_force(self, files: Workspace) -> Forgotten:
        learned = Learned(self.kind, self.name, self.title, self.path, "", self.gist)
        return self._among([to_forget(files, learned)], files.project)

    def shelved(self, project: Project) -> Forgotten:
        return self._among(read_forgotten(project), project)

    def _among(self, parts: list[Forgotten], project: Project) -> Forgotten:
        for part in parts:
            if part.record(project).name == self.record:
                return part
        raise AfterwordError(f'"{self.title}" has changed since you were asked', "Start again.")


def says_the_same(lesson: Lesson, other: Learned | Forgotten) -> bool:
    """Whether the two share their title or their advice, as a lesson does with what it enforces."""
    if isinstance(other, Forgotten) and other.was_displaced:
        return False
    pairs = ((lesson.title, other.title), (lesson.avoid, other.gist))
    return any(mine and spelled_words(mine) == spelled_words(as_typed(theirs)) for mine, theirs in pairs)


def read_forgotten(project: Project) -> list[Forgotten]:
    return forgotten_in(project.state())


def forgotten_in(state: Path) -> list[Forgotten]:
    """What is shelved in `state`, a project's folder in our home."""
    records = (read_json(path, {}) for path in sorted((state / _SHELF).glob("*.json")))
    return [Forgotten(**record) for record in records if record]


def to_forget(files: Workspace, learned: Learned) -> Forgotten:
    """What taking it out would shelve. Refuses if that takes a guess at where it ends."""
    text = files.read(learned.path) or ""
    folders = _folders(files.project)
    folder = next((name for name, path in folders.items() if learned.path.is_relative_to(path)), "")
    words = _words_of(learned, text)
    if not (words and folder) or learned.path.is_symlink():
        raise AfterwordError(
            f'"{clip(learned.title, 80)}" is not a lesson, nor a rule or memory that can be taken out alone',
            f"Edit or delete it in {files.project.show(learned.path)}.",
        )
    listed = []
    if learned.kind == "memory" and (line := index_line(files, learned.path)):
        listed = [line.title, line.hook]
    return Forgotten(
        learned.kind,
        learned.name,
        learned.title,
        learned.gist,
        folder,
        file=learned.path.relative_to(folders[folder]).as_posix(),
        words=words,
        was=(files.read_bytes(learned.path) or b"").decode("latin-1"),
        listed=listed,
    )


def forget(files: Workspace, gone: Forgotten) -> None:
    path = gone.place(files.project)
    if rest := _without(files.read(path) or "", gone.words):
        files.write(path, rest)
    else:
        files.delete(path)
    if gone.listed:
        remove_from_index(files, path)
    files.write_bytes(gone.record(files.project), json.dumps(asdict(gone)).encode(), undo="if-untouched")


def bring_back(files: Workspace, gone: Forgotten) -> None:
    path = gone.place(files.project)
    text = files.read(path) or ""
    was = gone.was.encode("latin-1")
    old = decode(was, path)
    if text == _without(old, gone.words):
        files.write_bytes(path, was)
    elif gone.words == old and text != old:
        raise AfterwordError(f"{files.project.show(path)} now holds something else", "Rename that first.")
    elif gone.words.strip() not in text:
        # The frontmatter says which files a rule is for, so a file that has gone since gets it back.
        above = text or "".join(split_lines(old)[: rule_sections(old)[0].start])
        files.write(path, f"{above.rstrip()}\n\n{gone.words.strip()}\n".lstrip("\n"))
    if gone.listed:
        add_to_index(files, path, *gone.listed, is_lesson=False)
    files.delete(gone.record(files.project), undo="if-untouched")


def _words_of(learned: Learned, text: str) -> str:
    if learned.kind not in KINDS:
        return ""
    if learned.kind == "memory":
        return text
    if rules := rule_sections(text):
        named = [section for section in rules if section.title == learned.name]
        if len(named) != 1:
            return ""
        return "".join(split_lines(text)[named[0].start : named[0].own_end])
    # A file in a form of the user's own is one rule only if it is one paragraph.
    kinds = [block.kind for block in blocks(text) if block.kind != "heading"]
    return text if kinds == ["paragraph"] else ""


def _without(text: str, words: str) -> str:
    """The text less these words, or "" if no more than frontmatter would be left."""
    rest = text.replace(words, "", 1)
    if not blocks(rest):
        return ""
    if text.endswith(words):
        return rest.rstrip("\n") + "\n"
    return rest


def _folders(project: Project) -> dict[str, Path]:
    return {"global": Path(global_folder()), "memory": project.memory, "checkout": project.worktree}
