"""Whether a file's text may be shown to the model.

Our commands and hooks read with the user's rights and are not asked about, so they must not fetch for the
model what it could not have read itself. Everything that quotes a file of the user's asks here first.
"""

from __future__ import annotations

import os

from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.conversations import HOSTS
from learning.hosts.protocol import ReadRule
from learning.hosts.roots import main_root, worktree_root
from learning.secrets.in_files import holds_secrets


class Access:
    """What the model may read in a conversation begun in `launch`."""

    def __init__(self, launch: str | os.PathLike[str]) -> None:
        self._launch = os.fspath(launch)
        self._rules: dict[str, list[ReadRule]] = {}
        self._checkouts: dict[str, str] = {}

    def obstacle(self, path: str | os.PathLike[str]) -> str:
        """Why the file is kept from the model, to follow its name; "" if it is not. A link counts as both."""
        for name in dict.fromkeys([os.path.abspath(path), os.path.realpath(path)]):
            checkout = self._checkout_of(os.path.dirname(name))
            for rule in (*self._rules_in(self._launch), *self._rules_in(checkout)):
                if rule.covers(name):
                    return f"is kept from the model by the permission rule {rule.text}"
            # A project may be called "secrets" and hold none.
            if holds_secrets(name.removeprefix(checkout) if os.path.exists(f"{checkout}/.git") else name):
                return "is a kind of file that holds secrets"
        return ""

    def allows(self, path: str | os.PathLike[str]) -> bool:
        return not self.obstacle(path)

    def require(self, path: str | os.PathLike[str]) -> None:
        if obstacle := self.obstacle(path):
            raise AfterwordError(f"{short_path(path)} {obstacle}", "afterword does not quote it.")

    def is_within_reach(self, path: str | os.PathLike[str]) -> bool:
        """Whether it is in the project, or another folder that the client reads without asking."""
        folders = [worktree_root(self._launch), main_root(self._launch)]
        for host in HOSTS:
            folders += host.added_folders(self._launch)
        real = os.path.realpath(path)
        return any(real.startswith(os.path.join(os.path.realpath(folder), "")) for folder in folders)

    def _checkout_of(self, folder: str) -> str:
        if folder not in self._checkouts:
            self._checkouts[folder] = worktree_root(folder)
        return self._checkouts[folder]

    def _rules_in(self, folder: str) -> list[ReadRule]:
        if folder not in self._rules:
            self._rules[folder] = [rule for host in HOSTS for rule in host.read_rules(folder)]
        return self._rules[folder]
