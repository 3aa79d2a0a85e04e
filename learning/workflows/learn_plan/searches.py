"""Keep a withheld file's lines out of the output of a call that did not read it by name, such as a search."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from learning.hosts.access import Access
from learning.hosts.events import Kind
from learning.hosts.tools import ToolUse
from learning.shell.programs import READERS
from learning.shell.steps import Step

_LEFT_OUT = "[… left out: lines that may be from a file which is kept from the model …]"
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack", "findstr", "select-string")
_MOST_FILES = 20_000  # a folder with more is taken to hold a withheld one
_FILE_OF_A_MATCH = re.compile(r"((?:[A-Za-z]:)?[^:\0]{1,300}?)(?::|-\d+-|$)")
_FILE_OF_A_PATCH = re.compile(r'^diff --git "?a/([^\0\n]+?)"? "?b/([^\0\n]+?)"?$', re.MULTILINE)
_FROM_A_WILDCARD_ON = re.compile(r"[^/]*[*?{\[].*")


class SearchFilter:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._is_clean: dict[str, bool] = {}  # by place

    def allowed(self, use: ToolUse, output: str) -> str:
        """What may be shown of a call's output.

        Once a search may have reached a withheld file, a line stays only if it names another as its source.
        """
        folders = {use.cwd, *(step.folder for step in use.steps if step.folder)}
        patched = [name for names in _FILE_OF_A_PATCH.findall(output) for name in names]
        if any(self._is_withheld(name, folders) for name in patched):
            return _LEFT_OUT
        places = list(_places_searched(use))
        if not places:
            return output
        lines = output.split("\n")
        withheld = {name for name in map(_source_of, lines) if name and self._is_withheld(name, folders)}
        if not withheld and all(map(self._holds_nothing_withheld, places)):
            return output
        kept = []
        for line in lines:
            name = _source_of(line)
            if name not in withheld and any(os.path.isfile(os.path.join(each, name)) for each in folders):
                kept.append(line)
        if len(kept) < len(list(filter(None, lines))):
            kept.insert(0, _LEFT_OUT)
        return "\n".join(kept)

    def _is_withheld(self, name: str, folders: set[str]) -> bool:
        return not all(self._access.allows(os.path.join(folder, name)) for folder in folders)

    def _holds_nothing_withheld(self, place: str) -> bool:
        if place not in self._is_clean:
            paths = [place, *islice(_files_under(place), _MOST_FILES)]
            self._is_clean[place] = len(paths) <= _MOST_FILES and all(map(self._access.allows, paths))
        return self._is_clean[place]


def _source_of(line: str) -> str:
    """The name of the file that a line of a search would be from, if the search names files."""
    found = _FILE_OF_A_MATCH.match(line)
    return found[1] if found else ""


def _places_searched(use: ToolUse) -> Iterator[str]:
    """The files and folders from which a call may print lines, besides those that it reads by name."""
    if use.kind is Kind.SEARCH:
        given = [os.path.join(use.cwd, word) for word in use.text.split("\n")]
        yield from list(filter(os.path.exists, given)) or [use.cwd]
    for step in use.steps:
        folder = step.folder or use.cwd
        is_a_search = step.program.lower() in _SEARCHERS or step.git[:1] == ["grep"]
        if _is_handed_files(step) and (is_a_search or step.program in READERS):
            yield folder
            yield from (path for other in use.steps for path in other.named)
        elif is_a_search:
            named = list(map(_before_wildcard, step.locate_all(step.operands[1:])))
            yield from named
            if not (step.command.upstream or any(map(os.path.exists, named))):
                yield folder
        elif step.git[:1] in (["show"], ["cat-file"]):
            yield from step.locate_all([word.partition(":")[2] for word in step.operands if ":" in word])
        else:
            yield from (_before_wildcard(path) for path in step.reads if _before_wildcard(path) != path)


def _before_wildcard(path: str) -> str:
    """The folder in which a wildcard is expanded; with no wildcard, the path."""
    return path if os.path.exists(path) else _FROM_A_WILDCARD_ON.sub("", path)


def _is_handed_files(step: Step) -> bool:
    return any(outer.program in ("xargs", "find") for outer in step.with_wrappers()[1:])


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        yield from (os.path.join(parent, name) for name in names)
