"""Files as they will be once a change is made. Nothing here touches the disk."""

from __future__ import annotations

import difflib
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from learning.base.encoding import decode, encode_like, read_bytes
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.strings import split_lines
from learning.changes.transactions import FileEdit, Undo
from learning.documents.links import real_target, resolve
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.text.markdown import has_conflict


class Outdated(AfterwordError):
    """The file, or the passage, that an edit was drafted for is not there."""


class Workspace:
    """Reads see earlier writes. Text is plain, with `\\n`; each file keeps its encoding and line ends."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.locks = ExitStack()
        self.left_out: list[Outdated] = []
        self._files: dict[Path, FileEdit] = {}

    def exists(self, path: Path) -> bool:
        if staged := self._files.get(resolve(path)):
            return staged.after is not None
        return os.path.lexists(path) or resolve(path).exists()

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        """The files directly in `folder` that match, sorted."""
        real = resolve(folder)
        staged = {folder / path.name for path in self._files if path.parent == real and path.match(pattern)}
        on_disk = {path for path in folder.glob(pattern) if path.is_file()}
        return sorted(path for path in staged | on_disk if self.exists(path))

    def read(self, path: Path) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data, path)

    def read_bytes(self, path: Path) -> bytes | None:
        return self._open(path).after

    def write(self, path: Path, text: str, *, undo: Undo = "exact") -> None:
        old = self.read_bytes(path)
        if old is not None and (current := decode(old, path)) == text:
            return
        if old is not None and has_conflict(current):
            raise AfterwordError(
                f"{self.project.show(path)} has merge-conflict markers", "Resolve them first."
            )
        self.write_bytes(path, text.encode() if old is None else encode_like(text, old, path), undo=undo)

    def write_bytes(self, path: Path, data: bytes, *, mode: int | None = None, undo: Undo = "exact") -> None:
        edit = self._open_to_change(path)
        edit.after = data
        edit.undo = undo
        if edit.before is None and mode is not None:
            edit.mode = mode

    def start_from(self, path: Path, template: str) -> None:
        """Make a new file from a template. If it is edited later, an undo leaves the template's lines."""
        self.write(path, template)
        self._open(path).template = template.encode()

    def delete(self, path: Path, *, undo: Undo = "exact") -> None:
        if path.is_symlink() or resolve(path) != resolve(path.parent) / path.name:
            raise AfterwordError(f"{self.project.show(path)} is a link", "Remove it yourself.")
        edit = self._open_to_change(path)
        edit.after = None
        edit.undo = undo

    def hold(self, lock: AbstractContextManager[object]) -> None:
        """Keep a lock until the change is made, for a file that hooks write too."""
        self.locks.enter_context(lock)

    @contextmanager
    def unless_outdated(self, title: str) -> Iterator[None]:
        """For one item of several. If it has lost its place, none of it is made, and the others still are."""
        earlier = {path: replace(edit) for path, edit in self._files.items()}
        try:
            yield
        except Outdated as error:
            self._files = earlier
            self.left_out.append(Outdated(f"{title} — not written: {error.cause}", error.next_step))

    def edits(self) -> list[FileEdit]:
        """What would really change, in the order in which the files were last written."""
        return [edit for edit in self._files.values() if edit.before != edit.after]

    def diff(self) -> str:
        return redact("".join(self._diff(edit) for edit in self.edits() if edit.undo == "exact"))

    def _diff(self, edit: FileEdit) -> str:
        name = self.project.show(edit.path)
        before = edit.template if edit.before is None else edit.before
        old = split_lines(decode(before or b"", edit.path))
        new = split_lines(decode(edit.after or b"", edit.path))
        old_name = "/dev/null" if before is None else name
        new_name = "/dev/null" if edit.after is None else name
        lines = list(difflib.unified_diff(old, new, old_name, new_name, n=2))
        if edit.before and inside_client() and (obstacle := Access(self.project.launch).obstacle(edit.path)):
            added = [line for line in lines[2:] if line.startswith("+")]
            lines[2:] = [f"@@ Its present text is left out: it {obstacle} @@", *added]
        return "".join(line.rstrip("\n") + "\n" for line in lines)

    def _open(self, path: Path) -> FileEdit:
        real = resolve(path)
        if real not in self._files:
            if os.path.lexists(real):
                data = read_bytes(real)
                self._files[real] = FileEdit(real, data, data, stat.S_IMODE(real.stat().st_mode))
            else:
                ours = real.is_relative_to(resolve(Path(home_path())))
                self._files[real] = FileEdit(real, None, None, 0o600 if ours else None)
        return self._files[real]

    def _open_to_change(self, path: Path) -> FileEdit:
        real = real_target(path, self.project)
        edit = self._open(path)
        # Renaming over a read-only file would succeed, and overrule whoever protected it.
        if edit.before is not None and not (edit.mode or 0) & 0o222:
            raise AfterwordError(f"{self.project.show(path)} is read-only", "Make it writable and try again.")
        self._files[real] = self._files.pop(real)
        return edit
