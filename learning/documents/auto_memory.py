"""The memories that say how to work, which the client's own auto memory writes as the user corrects it."""

from __future__ import annotations

from learning.documents.learned import Learned, learned_in
from learning.documents.lessons import read_lessons
from learning.documents.reader import Document, plain_keys, read_documents
from learning.hosts.project import Project
from learning.text.words import spelled_words

_ADVICE = ("feedback", "project")  # the other types say who the user is, and where to look


def advice_in_memory(project: Project) -> list[Learned]:
    """The memories that a lesson could take the place of: feedback first, and then the newest."""
    enforced = [spelled_words(lesson.title) for lesson in read_lessons(project) if lesson.active]
    paths = [path for path in project.memory.glob("*.md") if path.is_file() and not path.is_symlink()]
    paths.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    pages = [page for page in read_documents(paths, project, []) if _type_of(page) in _ADVICE]
    pages.sort(key=lambda page: _ADVICE.index(_type_of(page)))
    memories = [memory for page in pages for memory in learned_in("memory", page)]
    return [memory for memory in memories if spelled_words(memory.title) not in enforced]


def _type_of(page: Document) -> str:
    nested = plain_keys(page.fields.get("metadata")).get("type")
    return str(nested or page.field("type")).strip().lower()
