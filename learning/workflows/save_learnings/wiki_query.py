"""The wiki's pages, and what they, and then the journal, say about some words."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.strings import clip, one_line
from learning.documents.reader import Document, read_wiki
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.recall.full_text import Found, search, summaries_for_model
from learning.text.inert import visible
from learning.text.markdown import section_named, text_between
from learning.text.words import word_set
from learning.workflows.save_learnings.journal import LEARNINGS

_CANDIDATES = 200
_RESULTS = 8
_EXCERPT = 300
_COMMENT = re.compile(r"<!--[^>]*-->")
_ENTRY_START = re.compile(r"^(?:[-*+]|###) ", re.MULTILINE)


@dataclass(frozen=True)
class Result:
    kind: str  # wiki or journal
    title: str
    path: Path
    updated: str  # a wiki page's date, as it spells it
    excerpt: str


@dataclass(frozen=True)
class ListedPage:
    topic: str
    summary: str
    updated: str
    path: Path


def all_pages(project: Project, problems: list[str]) -> list[ListedPage]:
    """Every page. For the model, a summary has only the words that recall would quote."""
    pages = read_wiki(project, problems)
    summaries = {page.path: page.summary for page in pages}
    if inside_client():
        summaries = summaries_for_model(project, pages)
    return [
        ListedPage(visible(page.path.stem), visible(summaries[page.path]), visible(page.updated), page.path)
        for page in pages
    ]


def query(project: Project, words: str, problems: list[str]) -> list[Result]:
    matches = search(project, words, _CANDIDATES, problems, ("wiki", "journal"))
    matches.sort(key=lambda match: match.kind != "wiki")
    return [_result(match, words) for match in matches[:_RESULTS]]


def _result(match: Found, words: str) -> Result:
    if not match.is_whole:
        return Result(match.kind, match.title, match.path, "", _COMMENT.sub("", match.excerpt).strip())
    page = Document(match.path, read_text(match.path))
    if match.kind == "wiki":
        said = page.summary
        updated = visible(page.updated)
    else:
        said = _best_learning(page.text, words)
        updated = ""
    excerpt = clip(one_line(visible(_COMMENT.sub("", said or match.excerpt))), _EXCERPT)
    return Result(match.kind, match.title, match.path, updated, excerpt)


def _best_learning(journal: str, words: str) -> str:
    """The entry that has the most of the words, or '' if none has any."""
    section = section_named(journal, LEARNINGS)
    if not section:
        return ""
    wanted = word_set(words)
    entries = _ENTRY_START.split(text_between(journal, section.body, section.end))
    best = max(reversed(entries), key=lambda entry: len(wanted & word_set(entry)))
    return best if wanted & word_set(best) else ""
