"""A project's docs: which there are, and what is wrong with them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, fold, one_line, short_path
from learning.doclint.broken import MARKDOWN_SUFFIXES, Broken, scan_texts
from learning.doclint.stale import stale_in_texts
from learning.doclint.tree import Tree
from learning.documents.lesson_pages import read_shelf
from learning.documents.places import LEARNED_FOLDER
from learning.documents.reader import markdown_files, read_documents, wiki_folder
from learning.hosts.conversations import inside_client
from learning.hosts.layout import AGENTS, INSTRUCTION_FILES, INSTRUCTIONS, RULES_FOLDER
from learning.hosts.project import Project
from learning.text.inert import visible

_INSTRUCTIONS = (*INSTRUCTION_FILES, AGENTS)
_NAME_MARKDOWN = "Name a .md file, or a folder that has some."
_FRONT_NAMES = "|".join(PurePosixPath(name).stem for name in ("README.md", INSTRUCTIONS, AGENTS))
_FRONT_PAGE = re.compile(rf"\b(?:{_FRONT_NAMES.lower()})(?=[^/]*$)")
# Records of the past name files that are gone, and should. Other people's docs are not ours to mend,
# and the links of a translation or a frozen version resolve only once the site is built, as those of
# a pull request's template do once it is posted.
_NOT_CURRENT = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|testdata|fixtures|journal|plans|archive|\.changeset)/"
    r"|^\.github/.*template"
    r"|(?:^|/)(?:i18n|locales|translations|versioned_docs)/"
    r"|(?:^|/)(?:change(?:log|s)|history|news|release[-_]?notes)(?:/|\.[^/]*$)",
    re.IGNORECASE,
)

_OPENING = 600  # characters in which a record gives its date or status
_KINDS = (
    "adr|analysis|audit|blog|decision|design|investigation|migration|note|plan|post-?mortem|proposal|report|research"
    "|result|retro(?:spective)?|review|rfc"
)
# A folder of them, or a name that ends in one: `cache-plan.md` is a plan, and `plan-mode.md` is about plans.
_NAMED_AS_ONE = re.compile(
    rf"(?:^|[/_. -])(?:{_KINDS})s?/|[_. -](?:{_KINDS})s?\.\w+$|(?:^|/)(?:plan|report)\.\w+$"
)
_DATE_OR_VERSION = re.compile(r"(?<!\d)20\d\d[-_/]?[01]\d(?:[-_/]?[0-3]\d)?(?!\d)|docs?/(?:.*/)?v\d[\d.x]*/")
_DATED = re.compile(r"^[>*_ -]*(?:date|created|completed)[*_]*:[*_ ]*.*\b20\d\d\b", re.MULTILINE)
_CLOSED = re.compile(
    r"^[>*_ -]*status[*_]*:\W*(?:done|complete|implemented|shipped|superseded|archived|draft|proposed)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class ExistingDoc:
    kind: str  # learned (docs/learned, the wiki and lessons), skill or user-doc
    path: str  # from the repository's root; absolute for a lesson
    title: str
    snippet: str


_Groups = dict[tuple[str, str], list[ExistingDoc]]  # by what they share: "title" or "read_when", and its text


@dataclass(frozen=True)
class StalePointer:
    doc: str
    pointer: str
    reason: str  # missing-file, missing-symbol or missing-task
    line: int


@dataclass(frozen=True)
class BrokenDocPath:
    doc: str
    target: str
    line: int


@dataclass(frozen=True)
class DuplicateGroup:
    basis: str  # title or read_when
    key: str
    docs: list[str]


@dataclass(frozen=True)
class DocsFindings:
    stale_pointers: list[StalePointer] = field(default_factory=list)
    broken_doc_paths: list[BrokenDocPath] = field(default_factory=list)
    duplicate_groups: list[DuplicateGroup] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"{count(len(self.stale_pointers), 'stale pointer')}, "
            f"{count(len(self.broken_doc_paths), 'broken link')}, "
            f"{count(len(self.duplicate_groups), 'duplicate')}"
        )


@dataclass
class Survey:
    docs: list[ExistingDoc] = field(default_factory=list)
    findings: DocsFindings = field(default_factory=DocsFindings)
    records: int = 0  # docs that tell of a past state, and whose pointers were not checked
    problems: list[str] = field(default_factory=list)  # docs that could not be read, or only in part


def survey_docs(project: Project, only: Sequence[Path] = (), *, for_model: bool = False) -> Survey:
    """All of the project's docs, or the files and folders in `only`.

    In a conversation, or `for_model`, a doc that the model may not read is left out.
    """
    for_model = for_model or inside_client()
    tree = Tree(project.worktree)
    survey = Survey()
    shelf = read_shelf(project)
    lessons = {lesson.path.resolve(): lesson.title for lesson in shelf.lessons if lesson.active}
    wiki = wiki_folder(project.worktree)
    if only:
        paths = [path for place in only for path in _under(place)]
    else:
        paths = [*_in_repository(tree, wiki), *lessons]
        survey.problems += map(str, shelf.problems.values())
    groups: _Groups = defaultdict(list)
    learnings: list[tuple[Path, str]] = []  # checked as a review and recall check them

    def other_texts() -> Iterator[tuple[Path, str]]:
        """Take stock of each doc, and give those to check one at a time: together they may be huge."""
        for page in read_documents(sorted(set(paths)), project, survey.problems, for_model=for_model):
            path = page.path
            if page.problem:
                survey.problems.append(
                    f"{short_path(path)} has invalid frontmatter, which was left out: {page.problem}."
                )
            name = _name(tree, path)
            title = lessons.get(path, page.stated_title)
            kind = "learned" if path in lessons or path.parent == wiki else _kind(name)
            doc = ExistingDoc(kind, name, _short(title or path.stem), _short(page.purpose))
            survey.docs.append(doc)
            for basis, key in (("title", title), ("read_when", page.field("read_when"))):
                groups[basis, fold(_short(key, 500)).rstrip(".")].append(doc)
            if kind == "learned":
                learnings.append((path, page.text))
            elif not only and kind == "user-doc" and _is_record(name, page.text):
                survey.records += 1
            else:
                yield path, page.text

    found = scan_texts(tree, other_texts())
    found += stale_in_texts(tree, learnings)
    survey.findings = _findings(tree, found, groups)
    return survey


def _findings(tree: Tree, found: list[Broken], groups: _Groups) -> DocsFindings:
    findings = DocsFindings()
    for broken in sorted(found, key=lambda each: each.doc):
        name = _name(tree, broken.doc)
        target = visible(broken.target)
        if broken.reason == "broken-link":
            findings.broken_doc_paths.append(BrokenDocPath(name, target, broken.line))
        else:
            findings.stale_pointers.append(StalePointer(name, target, broken.reason, broken.line))
    for (basis, key), docs in sorted(groups.items()):
        if key and _collide(key, docs):
            findings.duplicate_groups.append(DuplicateGroup(basis, key, [doc.path for doc in docs]))
    return findings


def _in_repository(tree: Tree, wiki: Path) -> Iterator[Path]:
    """The current docs. Instructions and the wiki count even if git ignores them; a link out does not."""
    listed = (name for name in tree.files if _is_markdown(name) and not _NOT_CURRENT.search(name))
    learned = (path for path in (tree.root / LEARNED_FOLDER).rglob("*") if _is_markdown(path.name))
    for path in (*(tree.root / name for name in (*listed, *_INSTRUCTIONS)), *learned, *markdown_files(wiki)):
        real = Path(os.path.realpath(path))
        if real.is_relative_to(tree.root) and _is_markdown(real.name) and real.is_file():
            yield real


def _under(place: Path) -> Iterable[Path]:
    real = place.resolve()
    if not real.exists():
        raise AfterwordError(f"{short_path(place)} does not exist", _NAME_MARKDOWN)
    if real.is_dir():
        found = [real / name for name in Tree(real).files if _is_markdown(name)]
        found = found or [path for path in real.rglob("*") if _is_markdown(path.name)]  # an ignored folder
        if found:
            return found
    elif _is_markdown(real.name):
        return [real]
    raise AfterwordError(f"{short_path(place)} holds no Markdown", _NAME_MARKDOWN)


def _is_record(name: str, text: str) -> bool:
    """Whether the doc at this path tells of one moment. Such a record rightly names what is gone."""
    name = name.lower()
    opening = text[:_OPENING].lower()
    if PurePosixPath(name).name in map(str.lower, _INSTRUCTIONS) or f"/{RULES_FOLDER}/" in f"/{name}":
        return False
    if _NAMED_AS_ONE.search(name) or _DATE_OR_VERSION.search(name):
        return True
    return bool(_DATED.search(opening) or _CLOSED.search(opening))


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(MARKDOWN_SUFFIXES)


def _name(tree: Tree, path: Path) -> str:
    return (path.relative_to(tree.root) if path.is_relative_to(tree.root) else path).as_posix()


def _kind(name: str) -> str:
    if name.startswith(f"{LEARNED_FOLDER}/"):
        return "learned"
    return "skill" if PurePosixPath(name.lower()).name == "skill.md" else "user-doc"


def _short(text: str, limit: int = 160) -> str:
    return clip(one_line(visible(text)), limit)


def _collide(key: str, docs: list[ExistingDoc]) -> bool:
    """Whether docs with one title are duplicates. Translations, versions and twins share one on purpose."""
    if any(doc.kind == "learned" for doc in docs):
        return len(docs) > 1
    paths = [PurePosixPath(_FRONT_PAGE.sub("index", doc.path.lower())) for doc in docs]
    namesakes = {re.sub(r"[._-][a-z]{2}(?:[_-][a-z]{2,4})?$", "", path.stem): path for path in paths}
    share_a_folder = len({path.parent for path in namesakes.values()}) < len(namesakes)
    return share_a_folder or (" " in key and len(namesakes.keys() - {"index"}) > 1)
