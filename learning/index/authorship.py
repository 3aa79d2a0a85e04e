"""Which of a checkout's pages the user wrote. The rest came with a clone or a pull: a stranger's words.

What counts is the text that recall would quote, so a pull that rewords a page of the user's makes it a
stranger's, and a commit does not.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from learning.base.encoding import decode
from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.base.store import read_json, write_json
from learning.changes.transactions import Record, all_records, fingerprint
from learning.documents.learned import Learned, learned_in
from learning.documents.places import page_folders
from learning.documents.reader import Document
from learning.hosts.project import Project

_REMEMBERED = 50_000


class Authorship:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.state("own-pages.json")
        self._own: dict[str, None] = dict.fromkeys(read_json(self._path, []))
        self._known = len(self._own)

    def look_at(self, kind: str, page: Document) -> None:
        """Note what is the user's in a page: all of it if git does not track it, else what we saved there."""
        found = _digests(kind, page)
        if found <= self._own.keys():
            return
        if page.path not in self._untracked or page.path.is_symlink():
            found &= {digest for record in self._records for digest in _added_by(record, kind, page.path)}
        self._own.update(dict.fromkeys(sorted(found)))

    def is_own(self, learned: Learned) -> bool:
        return _digest(learned) in self._own

    def own_text(self, kind: str, page: Document) -> str:
        """What may be quoted of a page: what recall would quote, and the lines that we saved there."""
        if page.path in self._untracked and not page.path.is_symlink():
            return page.text
        saved = set()
        for record in self._records:
            old, new = _versions(record, page.path)
            saved |= set(new.text.splitlines()) - set(old.text.splitlines())
        gists = [each.gist for each in learned_in(kind, page) if each.gist and self.is_own(each)]
        lines = [line for line in page.text.splitlines() if line.strip() and line in saved]
        return "\n".join([*lines, *(gist for gist in gists if gist not in "\n".join(lines))])

    def save(self) -> None:
        """Records of changes expire, and a page gets committed, so what was seen is remembered."""
        if len(self._own) != self._known:
            write_json(self._path, list(self._own)[-_REMEMBERED:])

    @cached_property
    def _records(self) -> list[Record]:
        return [record for record in all_records() if not record.undoes]

    @cached_property
    def _untracked(self) -> set[Path]:
        """Outside a repository none is known to be: the folder may be an unpacked download."""
        worktree = self._project.worktree
        with suppress(AfterwordError):
            listed = git(worktree, "ls-files", "--others", "-z", "--", *page_folders(worktree).values())
            return {worktree / name for name in listed.split("\0")}
        return set()


def _added_by(record: Record, kind: str, path: Path) -> set[str]:
    old, new = _versions(record, path)
    return _digests(kind, new) - _digests(kind, old)


def _versions(record: Record, path: Path) -> tuple[Document, Document]:
    """The page before and after a change of ours. Both are empty if the change did not touch it."""
    for file in record.files:
        if file.path == str(path.resolve()):
            with suppress(AfterwordError, OSError):
                now = path.read_bytes()
                after = now if fingerprint(now) == file.after else record.result_of(file)
                before = record.copy_of(file).read_bytes() if file.before else b""
                return Document(path, decode(before, path)), Document(path, decode(after or b"", path))
    return Document(path, ""), Document(path, "")


def _digests(kind: str, page: Document) -> set[str]:
    return {_digest(learned) for learned in learned_in(kind, page) if learned.gist}


def _digest(learned: Learned) -> str:
    return hashlib.sha256(learned.gist.encode(errors="replace")).hexdigest()[:32]
