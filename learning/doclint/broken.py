"""Find the pointers and links in documents that no longer lead anywhere.

A false alarm costs more than a miss, so a path that does not resolve is a finding only when something shows
that it was meant as a path of this repository.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.doclint.references import Reference, references
from learning.doclint.tree import Tree

MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown")

_SOURCE_FOLDERS = {"src", "app", "lib", "pkg", "cmd", "internal", "test", "tests", "scripts", "docs"}
_PAGE_ENDINGS = (".md", ".mdx", ".rst", "/index.md", "/README.md")
_SITE_FOLDERS = ("doc", "docs", "site", "website")
_SITE_SETTINGS = ("mkdocs.yml", "mkdocs.yaml", "conf.py", "_quarto.yml", "typedoc.json")
_MOST_NAMESAKES = 20
_WORD = re.compile(r"\w+")
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#+ |-- |;; |/?\*+ (?!.*\*/[ \t]*\S)).*", re.MULTILINE)


@dataclass(frozen=True)
class Broken:
    doc: Path
    line: int
    target: str  # as the document writes it
    reason: str  # missing-file, missing-symbol, missing-task or broken-link


class _AbsentPath(NamedTuple):
    """A finding, unless git ignores the path."""

    finding: Broken
    readings: list[str]  # the paths that the document could mean
    folder: str  # the document's own


class _NamedSymbol(NamedTuple):
    """A finding, unless one of the files holds the symbol."""

    finding: Broken
    symbol: str
    files: list[str]


def scan_texts(tree: Tree, docs: Iterable[tuple[Path, str]]) -> list[Broken]:
    """What is broken in documents, which may lie outside the tree. Each file named is read once."""
    absent = []
    symbols = []
    for doc, text in docs:
        place = _Viewpoint(tree, doc)
        for reference in _first_mentions(references(text)):
            if files := place.resolve(reference):
                if reference.symbol and len(files) <= _MOST_NAMESAKES:
                    finding = _broken(doc, reference, "missing-symbol")
                    symbols.append(_NamedSymbol(finding, reference.symbol, files))
            elif place.should_exist(reference):
                is_page = reference.is_link or reference.path.lower().endswith(MARKDOWN_SUFFIXES)
                finding = _broken(doc, reference, "broken-link" if is_page else "missing-file")
                absent.append(_AbsentPath(finding, place.readings(reference), place.folder))
    found = [*_not_generated(tree, absent), *_missing_symbols(tree.root, symbols)]
    return sorted(found, key=lambda broken: (broken.doc, broken.line, broken.target))


class _Viewpoint:
    """Reads references as seen from one document."""

    def __init__(self, tree: Tree, doc: Path) -> None:
        self._tree = tree
        self._on_disk = cache(lambda path: os.path.exists(tree.root / path))
        self._outside = ""
        real = doc.resolve().parent
        try:
            self.folder = real.relative_to(tree.root.resolve()).as_posix()
        except ValueError:
            self.folder = "."
            self._outside = real.as_posix()

    def readings(self, reference: Reference) -> list[str]:
        """The paths in the repository that it could mean: from the document's folder, or from the root."""
        path = reference.path.lstrip("/")
        joined = (posixpath.normpath(posixpath.join(start, path)) for start in (self.folder, "."))
        return [path for path in dict.fromkeys(joined) if path.partition("/")[0] != ".."]

    def resolve(self, reference: Reference) -> list[str]:
        """The files that it leads to."""
        readings = self.readings(reference)
        if self._outside:
            readings.append(posixpath.join(self._outside, reference.path))
        if reference.is_link:
            readings += _page_sources(readings)
        if found := [path for path in readings if self._on_disk(path)]:
            return found
        if reference.is_link and not reference.path.startswith("/"):
            return []
        if "/" in reference.path and any(map(self._tree.was_removed, readings)):
            return []
        return self._tree.ending_in(posixpath.normpath(reference.path).lstrip("/"))

    def should_exist(self, reference: Reference) -> bool:
        """Whether a reference that leads nowhere was meant as a path of this repository."""
        path = reference.path
        readings = self.readings(reference)
        if any(map(self._tree.in_submodule, readings)):
            return False
        is_file = self._tree.is_file_name(path)
        if ("." in path or "/" in path) and self._was_removed(reference):
            return True
        if reference.is_placeholder:
            return False
        if reference.is_link:
            if self._is_built_with_the_site(readings):
                return False
            if path.startswith("/"):
                # The rest are routes of a web site, or of the host that shows the repository.
                return path.lower().endswith(MARKDOWN_SUFFIXES)
            return is_file and bool(readings or self._outside)
        if not is_file or reference.is_hypothetical:
            return False
        return bool(reference.symbol) or any(map(self._is_ours, self._written(path)))

    def _is_built_with_the_site(self, readings: list[str]) -> bool:
        """Whether it leads into a folder that a site generator adds, such as an API reference."""
        has_folder = any(self._on_disk(posixpath.dirname(path)) for path in readings)
        is_on_site = self.folder.partition("/")[0] in _SITE_FOLDERS
        return is_on_site and not has_folder and any(map(self._tree.ending_in, _SITE_SETTINGS))

    def _was_removed(self, reference: Reference) -> bool:
        if any(map(self._tree.was_removed, self.readings(reference))):
            return True
        return not reference.is_hypothetical and self._tree.was_removed_somewhere(reference.path)

    def _written(self, path: str) -> Iterator[str]:
        """The first folder of a path, from the document's folder and from the root."""
        if path.startswith("../"):
            yield posixpath.normpath(posixpath.join(self.folder, posixpath.dirname(path)))
            return
        first, slash, _ = path.removeprefix("./").partition("/")
        if slash:
            yield from (first, f"{self.folder}/{first}")

    def _is_ours(self, folder: str) -> bool:
        if folder.startswith(("..", ".git/")) or folder == ".git":
            return False
        return folder in _SOURCE_FOLDERS or self._on_disk(folder) or self._tree.was_removed(folder)


def _first_mentions(found: Iterable[Reference]) -> Iterator[Reference]:
    seen = set()
    for reference in found:
        key = (reference.written, reference.is_link, reference.is_hypothetical)
        if key not in seen and not reference.is_past:
            seen.add(key)
            yield reference


def _broken(doc: Path, reference: Reference, reason: str) -> Broken:
    return Broken(doc, reference.line, reference.written, reason)


def _page_sources(paths: list[str]) -> list[str]:
    """The files that a link could be built from: a site makes `guide.html` and `guide/` of `guide.md`."""
    sources = []
    for path in paths:
        sources += [path.removesuffix(".html") + ending for ending in _PAGE_ENDINGS]
    return sources


def _not_generated(tree: Tree, absent: list[_AbsentPath]) -> list[Broken]:
    """The findings whose path git does not ignore. An ignored one is made by a build, or by each user.

    That says nothing where the document's own folder is ignored as a whole, as a private wiki is.
    """
    asked = []
    for each in absent:
        asked += [*each.readings, f"{each.folder}/any"]
    ignored = tree.ignored(asked)
    kept: dict[tuple[Path, str], Broken] = {}
    for finding, readings, folder in absent:
        if f"{folder}/any" in ignored:
            readings = [path for path in readings if not path.startswith(f"{folder}/")]
        if ignored.isdisjoint(readings):
            kept.setdefault((finding.doc, finding.target), finding)
    return list(kept.values())


def _missing_symbols(root: Path, symbols: list[_NamedSymbol]) -> list[Broken]:
    """The findings whose symbol is in none of its files. Whole-line comments do not count."""
    asked = defaultdict(list)
    missing: dict[tuple[Path, str], Broken] = {}
    for finding, symbol, files in symbols:
        missing.setdefault((finding.doc, finding.target), finding)
        for file in files:
            asked[file].append((finding, symbol))
    for file, questions in asked.items():
        words = _words_in(root / file)
        for finding, symbol in questions:
            if words is None or words.issuperset(_WORD.findall(symbol)):
                missing.pop((finding.doc, finding.target), None)
    return list(missing.values())


def _words_in(path: Path) -> set[str] | None:
    """The words of a file, or None if it cannot be read and so could hold any."""
    try:
        text = read_text(path)
    except AfterwordError:
        return None
    if not path.name.lower().endswith(MARKDOWN_SUFFIXES):
        text = _COMMENT_LINE.sub("", text)
    return set(_WORD.findall(text))
