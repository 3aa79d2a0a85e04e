"""Does a file fit a guard's globs?"""

from __future__ import annotations

import os

from learning.base.home import home_path
from learning.guards.globs import glob_matches, glob_reaches_into
from learning.hosts.roots import is_within, main_root, worktree_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class ProjectPaths:
    """Paths as the project names them, from a subfolder, in a worktree or through a link."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._known: dict[str, tuple[list[str], list[str]]] = {}

    def covers(self, globs: Sequence[str], path: str, tree: bool = False) -> bool:
        """No globs means any file of the project. Only a glob that starts at `/` or `~/` reaches outside.

        With `tree`, a folder also fits if the glob names something in it.
        """
        spellings, inside = self._look_up(path)
        if not globs:
            return bool(inside)
        for glob in globs:
            glob = _slashed(os.path.expanduser(glob))
            for name in [*inside, *spellings] if os.path.isabs(glob) else inside:
                if glob_matches(glob, name) or (tree and glob_reaches_into(glob, name)):
                    return True
        return False

    def names(self, path: str) -> list[str]:
        """The path from the main root and from the top of its worktree; nothing if it is outside both."""
        return self._look_up(path)[1]

    def _look_up(self, path: str) -> tuple[list[str], list[str]]:
        if path not in self._known:
            both = list({path: 0, os.path.realpath(path): 0}) if path else []
            self._known[path] = [*map(_slashed, both)], [name for one in both for name in self._inside(one)]
        return self._known[path]

    def _inside(self, path: str) -> list[str]:
        if is_within(path, home_path()):
            return []  # a draft must be free to quote the text that a guard forbids
        tops = [self.root]
        checkout = worktree_root(path)
        if (
            checkout != self.root
            and os.path.isfile(os.path.join(checkout, ".git"))
            and main_root(checkout) == self.root
        ):
            tops.insert(0, checkout)
        return [_slashed(path[len(top) :]).lstrip("/") for top in tops if is_within(path, top)]


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")
