"""What a learning names that the repository has since lost.

A lesson is written more loosely than a doc: a path has no backticks, and a function or task stands alone.
Such a word could be anything, so it counts only when git shows that the repository had it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from learning.base.encoding import text_or_nothing
from learning.base.git import GitError, git
from learning.doclint.broken import Broken, scan_texts
from learning.doclint.references import passages, spans, speaks_of_the_past
from learning.doclint.tree import Tree
from learning.documents.reader import Document

_COMMITS_SEARCHED = 300
_NAMES_PER_CALL = 200
_PLAIN_PATH = re.compile(r"(?<![\w./:~$-])[\w.-]{1,100}(?:/[\w.-]{1,100}){0,20}/?")
# A name that only code would have: `total()`, `old_total`, `oldTotal`, `Cart.old_total`.
_SYMBOL = re.compile(r"(?:\w+(?:\.|::))*(\w+(?=\(\))|\w*(?:[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z])\w*)(?:\(\))?")
_TASK = re.compile(r"\b(?:(?:npm|pnpm|yarn|bun|mise) run|pnpm|yarn|make|just|task|rake) (\w[\w:.-]*\w)")
_TASK_FILES = [
    f":(glob,icase)**/{name}"
    for name in ("package.json", "*makefile", "*.mk", "*justfile", "*mise*.toml", "taskfile.*", "rakefile")
]
_CODE_FILES = [".", ":(exclude)*.md", ":(exclude)*.mdx"]
_GUARD_PATHS = ("path", "changed", "read")


def stale_references(worktree: Path, docs: Iterable[Path]) -> list[Broken]:
    """The broken pointers of `docs`, and the paths, symbols and tasks in them that have been removed."""
    return stale_in_texts(Tree(worktree), [(doc, text_or_nothing(doc)) for doc in docs])


def stale_in_texts(tree: Tree, texts: Sequence[tuple[Path, str]]) -> list[Broken]:
    """The same, for documents that are already read."""
    mentions: list[Broken] = []
    for doc, text in texts:
        mentions += _mentions(doc, text)
    found = scan_texts(tree, texts)
    found += [each for each in mentions if each.reason == "missing-file" and _is_gone(tree, each.target)]
    for reason, files in (("missing-symbol", _CODE_FILES), ("missing-task", _TASK_FILES)):
        asked = [each for each in mentions if each.reason == reason]
        lost = _lost_names(tree.root, {_name(each) for each in asked}, files)
        found += [each for each in asked if _name(each) in lost]
    first = {(each.doc, each.target): each for each in reversed(found)}
    return sorted(first.values(), key=lambda each: (each.doc, each.line, each.target))


def paths_named(worktree: Path, doc: Path) -> dict[str, bool]:
    """Each word of `doc` that could be a path in the repository, and whether it is there now."""
    return {path: os.path.exists(worktree / path) for path in _plain_paths(text_or_nothing(doc))}


def _mentions(doc: Path, text: str) -> Iterator[Broken]:
    """Everything that would be a finding if it were gone."""
    for path in _guarded_paths(Document(doc, text).fields):
        yield Broken(doc, 1, path, "missing-file")
    for passage in passages(text):
        prose = " ".join(token.content for token in passage.tokens if token.type == "text")
        if not speaks_of_the_past(prose):
            for path in _plain_paths(prose):
                yield Broken(doc, passage.line, path, "missing-file")
            for task in _TASK.finditer(prose):
                yield Broken(doc, passage.line, task[0], "missing-task")
        for token, line, before, after in spans(passage):
            if token.type != "code_inline" or speaks_of_the_past(f"{before} {after}"):
                continue
            mention = Broken(doc, line, token.content.strip()[:200], "missing-symbol")
            if _SYMBOL.fullmatch(mention.target):
                yield mention
            for task in _TASK.finditer(mention.target):
                yield replace(mention, target=task[0], reason="missing-task")


def _guarded_paths(value: object, key: str = "", in_guard: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _guarded_paths(inner, str(name).lower(), in_guard or key in ("guard", "guards"))
    elif isinstance(value, list):
        for inner in value:
            yield from _guarded_paths(inner, key, in_guard)
    elif isinstance(value, str) and in_guard and key in _GUARD_PATHS:
        yield value


def _plain_paths(prose: str) -> list[str]:
    words = (word.rstrip(".") for word in _PLAIN_PATH.findall(prose))
    return [word for word in words if "/" in word or "." in word]


def _is_gone(tree: Tree, pattern: str) -> bool:
    """Whether the repository had this path and lost it. A glob is judged by the folder that it starts in."""
    path, *glob = re.split(r"[*?\[{]", pattern, maxsplit=1)
    if glob:
        path = path.rpartition("/")[0]
    path = path.removeprefix("./").strip("/")
    if not path or (tree.root / path).exists():
        return False
    if tree.was_removed(path):
        return not tree.ignored([path])
    return tree.was_removed_somewhere(path) and not tree.ending_in(path)


def _name(mention: Broken) -> str:
    """The word that code or a task file would hold."""
    pattern = _SYMBOL if mention.reason == "missing-symbol" else _TASK
    match = pattern.fullmatch(mention.target)
    return match[1] if match else mention.target


def _lost_names(worktree: Path, names: set[str], files: list[str]) -> set[str]:
    """Those of `names` that none of `files` holds now, and that a recent change took out of one."""
    ordered = sorted(names)
    absent = set(names)
    for start in range(0, len(ordered), _NAMES_PER_CALL):
        patterns = [f"-e{name}" for name in ordered[start : start + _NAMES_PER_CALL]]
        absent -= set(_git(worktree, "grep", "--untracked", "-IhowF", *patterns, "--", *files).split())
    if not absent:
        return set()
    patch = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-color")
    changes = _git(worktree, "diff", *patch, "HEAD", "--", *files)
    changes += _git(worktree, "log", *patch, "--format=", f"-{_COMMITS_SEARCHED}", "--", *files)
    removed = "\n".join(line[1:] for line in changes.split("\n") if line[:1] == "-" and line[:4] != "--- ")
    return absent & {*re.findall(r"\w+", removed), *re.findall(r"\w[\w:.-]*\w", removed)}


def _git(worktree: Path, *arguments: str) -> str:
    """Git's output, or "" if it fails: that is also how it says "no match" and "no commit yet"."""
    try:
        return git(worktree, *arguments)
    except GitError:
        return ""
