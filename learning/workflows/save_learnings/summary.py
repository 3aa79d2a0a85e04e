"""What a save tells the user, and what a dry run tells the model."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from learning.base.git import ignored_among
from learning.base.strings import clip, count, one_line
from learning.documents.owners import Owners
from learning.documents.reader import journal_folder, markdown_files, read_documents, wiki_folder
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.layout import INSTRUCTIONS
from learning.hosts.project import Project
from learning.index.authorship import Authorship
from learning.text.inert import visible
from learning.workflows.save_learnings.proposals import title_of
from learning.workflows.save_learnings.routing import Learning
from learning.workflows.save_learnings.staging import Saved
from learning.workflows.save_learnings.wiki_pages import WikiChange, current_truth

_DOCS = {"readme": ["README"], "docs": ["docs"], "both": ["README", "docs"], "breaking": ["breaking change"]}
_WIKI: dict[WikiChange, str] = {
    "new": "new",
    "replaced": "replaced (the old text is in the journal)",
    "kept": "kept, being newer",
}
_NAMED = 20
_SHOWN = 60


def docs_to_update(saved: Saved) -> list[dict[str, str]]:
    """The topics that call for a change to the docs, as `--json` gives them."""
    found = []
    for learning in saved.learnings:
        entry = {"topic": learning.topic, "doc_impact": learning.doc_impact}
        if learning.doc_impact != "none" and entry not in found:
            found.append(entry)
    return found


def summary(project: Project, saved: Saved) -> Iterator[str]:
    """What a save did, and what it leaves for the user to do."""
    headline = f"Saved {count(len(saved.learnings), 'learning')}." if saved.learnings else "No new learnings."
    if saved.repeats:
        headline += f" {count(saved.repeats, 'was', 'were')} already in the journal."
    yield headline
    if saved.journals:
        yield f"  Journal: {_some(map(project.show, saved.journals))}"
    yield from _wiki_lines(project, saved)
    for owner, pages in saved.owned.items():
        if pages:
            yield f"  {owner.kind.capitalize()} {visible(owner.name)}: {_some(map(project.show, pages))}"
    docs = defaultdict(list)
    for learning in saved.learnings:
        for place in _DOCS.get(learning.doc_impact, ()):
            docs[place].append(learning.topic)
    if docs:
        grouped = (f"{place} ({_some(topics)})" for place, topics in docs.items())
        yield f"  Docs to update: {'; '.join(grouped)}"
    for reason in saved.not_asked:
        yield f"  Not asked — {reason}."
    if saved.is_first:
        yield _first_notice(project)


def _wiki_lines(project: Project, saved: Saved) -> Iterator[str]:
    for outcome, label in _WIKI.items():
        if topics := [path.stem for path, became in saved.wiki.items() if became == outcome]:
            yield f"  Wiki, {label}: {_some(topics)}"
    for path, titles in saved.unchecked.items():
        if inside_client() and not Access(project.launch).allows(path):
            titles = [count(len(titles), "other section")]
        yield f"  Left as it was in {path.stem}, so check that it still holds: {visible(_some(titles))}"
    if saved.unmerged:
        crowded = _some(path.stem for path in saved.unmerged)
        yield f"  Several learnings on one page, so check that they agree: {crowded}"
    if saved.indexes and set(saved.wiki.values()) - {"kept"}:
        yield f"  Wiki index: {_some(map(project.show, saved.indexes))}"


def _first_notice(project: Project) -> str:
    """What the user agreed to in setup, perhaps long ago and in another project."""
    worktree = project.worktree
    notice = (
        "This is the first save of markers here. Such saves write the journal, the wiki and its index "
        f"in {INSTRUCTIONS} without asking."
    )
    folders = (journal_folder(worktree), wiki_folder(worktree))
    pages = [folder / "page.md" for folder in folders]
    if (worktree / ".git").exists() and ignored_among(worktree, pages) != pages:
        notice += (
            " Git sees these files. To keep them out of it, run /afterword-setup here and choose "
            '"Keep this project\'s journal and wiki out of git".'
        )
    return notice


def briefing(project: Project, saved: Saved) -> Iterator[str]:
    """All that a draft has to take into account."""
    access = Access(project.launch)
    for learning in saved.learnings[:_SHOWN]:
        yield f"{learning.marker or 'drafted'}  {learning.topic} ({learning.kind}) -> {_place(learning)}"
        yield f"    {_line(learning.body)}"
    if len(saved.learnings) > _SHOWN:
        yield f"… and {len(saved.learnings) - _SHOWN:,} more."
    for path in saved.unmerged:
        yield f"{path.stem} gets several learnings. All stay, unless a `page` merges them or `to` moves one."
    existing = [path for path, outcome in saved.wiki.items() if outcome != "new"]
    yield from _what_pages_say(project, existing[:_SHOWN])
    for proposal in saved.to_ask:
        yield f"Would ask — {title_of(proposal)}"
    yield f"Wiki topics: {_topics(wiki_folder(project.worktree)) or 'none'}"
    for owner in list(Owners(project))[:_SHOWN]:
        about = f"{owner.kind.capitalize()} {owner.name} ({project.show(owner.path)})"
        if access.allows(owner.path):
            about += f": {owner.description}"
        line = _line(about, 250)
        if topics := _topics(owner.folder):
            line += f" Pages: {topics}"
        yield line
    for name, text in list(saved.noted.items())[-_NAMED:]:
        yield _line(f"Workflow seen before: {name}. {text}", 200)
    for title in saved.declined[-_NAMED:]:
        yield f"Declined before: {_line(title, 200)}"


def _what_pages_say(project: Project, paths: list[Path]) -> list[str]:
    """A line on each page that a save would replace.

    As in recall and search, words that came with a clone or a pull are not quoted to the model.
    """
    authorship = Authorship(project)
    lines: list[str] = []
    for page in read_documents(paths, project, problems=lines, for_model=True):
        name = project.show(page.path)
        paragraphs = current_truth(page.text).split("\n\n")
        quotable = paragraphs
        if inside_client():
            authorship.look_at("wiki", page)
            own = {"", *authorship.own_text("wiki", page).split("\n")}
            quotable = [
                each for each in paragraphs if one_line(each) in own or own.issuperset(each.split("\n"))
            ]
        if quotable:
            lines.append(f"{name} now says: {_line(' '.join(quotable))}")
        if quotable != paragraphs:
            lines.append(
                f"{name} has words that came with the repository, not quoted here. The save replaces them."
            )
    return lines


def _place(learning: Learning) -> str:
    if learning.to == "agent":
        return f"agent {learning.agent}"
    if learning.to == "skill":
        return f"skill {learning.skill}"
    return learning.to


def _topics(folder: Path) -> str:
    return visible(_some((path.stem for path in markdown_files(folder)), 200))


def _line(text: str, limit: int = 1_000) -> str:
    return clip(one_line(visible(text)), limit)


def _some(names: Iterable[str], most: int = _NAMED) -> str:
    """The first names, and how many more there are."""
    unique = list(dict.fromkeys(names))
    listed = ", ".join(unique[:most])
    if len(unique) > most:
        listed += f" and {len(unique) - most:,} more"
    return listed
