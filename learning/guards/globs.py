"""Does a file, a tool or a branch fit a guard's globs?

Paths are read as in `.gitignore`. `fnmatch` would compile a pattern for each glob on every tool call, and
would take the brackets in `app/[id]/page.tsx` for a set.
"""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from learning.base.home import home_path
from learning.hosts.roots import composed, folded, is_within, main_root, worktree_root
from learning.hosts.tools import GUARD_TOOLS

MAX_CHOICES = 32
_BRACES = r"\{([^{}]*,[^{}]*)\}"
_USUAL_SPELLING = {tool.lower(): tool for tool in GUARD_TOOLS}


class _Names(NamedTuple):
    """What one file is called, both as the call gave it and with links followed."""

    absolute: list[str]
    in_project: list[str]


class ProjectPaths:
    """Paths as the project names them, from a subfolder, in a worktree or through a link."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._known: dict[str, _Names] = {}
        self._globs: dict[str, list[str]] = {}

    def covers(self, globs: Sequence[str], path: str, tree: bool = False) -> bool:
        """Whether the file fits one of the globs or, if there are none, is in the project.

        Only a glob that starts at `/` or `~/` reaches outside. With `tree`, a folder also fits if the glob
        names something in it.
        """
        known = self._look_up(path)
        if not globs:
            return bool(known.in_project)
        for written in globs:
            for glob in self._spellings_of(written):
                names = known.in_project + known.absolute if _is_absolute(glob) else known.in_project
                for name in map(folded, names):
                    if glob_matches(glob, name) or (tree and _reaches_into(glob, name)):
                        return True
        return False

    def names(self, path: str) -> list[str]:
        """The path from the top of its worktree and from the main root; nothing if it is outside both."""
        return self._look_up(path).in_project

    def _spellings_of(self, written: str) -> list[str]:
        """The glob's choices as paths are compared, each also with the links that it names followed."""
        if written not in self._globs:
            globs = []
            for choice in choices(written):
                glob = os.path.expanduser(choice.replace("\\", "/")).replace(os.sep, "/")
                globs += [glob, *self._through_links(glob)]
            self._globs[written] = [folded(glob) for glob in globs]
        return self._globs[written]

    def _through_links(self, glob: str) -> list[str]:
        """The glob for the place that it leads to, if a link lies on its way. Then either name is guarded."""
        is_absolute = _is_absolute(glob)
        parts = glob.split("/")
        path = "" if is_absolute else self.root + "/"
        for at, part in enumerate(parts):
            path += part
            if part and not os.path.lexists(path):
                break
            if os.path.islink(path):
                real = self._look_up(os.path.realpath(path))
                starts = real.absolute if is_absolute else ["./" + name for name in real.in_project]
                return ["/".join([start, *parts[at + 1 :]]) for start in starts]
            path += "/"
        return []

    def _look_up(self, path: str) -> _Names:
        if not path:
            return _Names([], [])
        if path not in self._known:
            known = self._known[path] = _Names([], [])
            for spelling in dict.fromkeys([path, os.path.realpath(path)]):
                known.absolute.append(spelling.replace(os.sep, "/"))
                known.in_project.extend(self._in_project(spelling))
        return self._known[path]

    def _in_project(self, path: str) -> list[str]:
        if is_within(path, home_path()):
            return []  # a draft must be free to quote the text that a guard forbids
        tops = [self.root]
        checkout = worktree_root(path)
        is_linked = checkout != self.root and os.path.isfile(os.path.join(checkout, ".git"))
        if is_linked and main_root(checkout) == self.root:
            tops.insert(0, checkout)
        names = []
        for top in tops:
            if is_within(folded(path), folded(top)):
                name = composed(path)[len(composed(top)) :]
                names.append(name.replace(os.sep, "/").lstrip("/"))
        return names


@cache
def choices(glob: str) -> tuple[str, ...]:
    """The glob without braces: `*.{ts,tsx}` is `*.ts` and `*.tsx`. It stops once it is past `MAX_CHOICES`."""
    plain: list[str] = []
    waiting = [glob]
    while waiting and len(plain) + len(waiting) <= MAX_CHOICES:
        first = waiting.pop(0)
        if "{" in first and (braces := re.search(_BRACES, first)):
            waiting += [first[: braces.start()] + one + first[braces.end() :] for one in braces[1].split(",")]
        else:
            plain.append(first)
    return (*plain, *waiting)


def tool_globs(name: str) -> list[str]:
    """The choices in a tool's name. One of the usual tools may be written in any letter case."""
    return [_USUAL_SPELLING.get(glob.lower(), glob) for glob in choices(name)]


def any_name_matches(globs: Iterable[str], name: str) -> bool:
    return any(name_matches(choice, name) for glob in globs for choice in choices(glob))


@lru_cache(maxsize=4096)  # the agent comes back to the same files, and many guards share a glob
def glob_matches(pattern: str, path: str) -> bool:
    """Whether `path`, or a folder above it, matches. A pattern with no inner slash matches at any depth."""
    wanted = _parts(pattern)
    if "/" not in pattern.rstrip("/"):
        wanted.insert(0, "**")
    names = [name for name in path.split("/") if name]
    reached = {0}  # how many names the parts so far can account for
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and name_matches(part, names[at])}
        if not reached:
            return False
    return True


def name_matches(pattern: str, name: str) -> bool:
    """Whether one name fits, where `*` is any run and `?` any character."""
    first, *rest = pattern.split("*")
    if not rest:
        return len(name) == len(first) and _fits(first, name, 0)
    *middle, last = rest
    at = len(first)
    end = len(name) - len(last)
    if at > end or not _fits(first, name, 0) or not _fits(last, name, end):
        return False
    for piece in middle:
        while at + len(piece) <= end and not _fits(piece, name, at):
            at += 1
        at += len(piece)
    return at <= end


def _is_absolute(glob: str) -> bool:
    return glob.startswith("/") or os.path.isabs(glob)


def _reaches_into(pattern: str, folder: str) -> bool:
    """Whether the pattern spells out a place inside `folder`, which may hold a shell's wildcards."""
    wanted = _parts(pattern)
    names = [name for name in folder.split("/") if name]
    if "/" not in pattern.rstrip("/") or len(names) > len(wanted) or "**" in wanted[: len(names)]:
        return False
    return all(name_matches(part, name) or name_matches(name, part) for part, name in zip(wanted, names))


def _parts(pattern: str) -> list[str]:
    return [part for part in pattern.split("/") if part not in ("", ".")]


def _fits(piece: str, name: str, start: int) -> bool:
    if "?" not in piece:
        return name.startswith(piece, start)
    return all(wanted in ("?", name[start + at]) for at, wanted in enumerate(piece))
