"""What somebody else committed to a piece says nothing about the writer's voice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.secrets.redact import redact
from learning.workflows.prose.diff import ProseEdit, find_edits

_MAX_COMMITS = 50


def own_edits(edits: list[ProseEdit], file: Path, since: float) -> list[ProseEdit]:
    """`edits` less those that other authors have committed to the file since that time."""
    try:
        theirs = Counter((edit.before, edit.after) for edit in _edits_by_others(file, since))
    except AfterwordError:  # no repository, no commit, or no identity to tell the writer by
        return edits
    own = []
    for edit in edits:
        if theirs[edit.before, edit.after]:
            theirs[edit.before, edit.after] -= 1
        else:
            own.append(edit)
    return own


def _edits_by_others(file: Path, since: float) -> Iterator[ProseEdit]:
    folder = file.parent
    own_name, _, rest = git(folder, "var", "GIT_AUTHOR_IDENT").partition(" <")
    own_email = rest.partition(">")[0]
    selection = (f"-{_MAX_COMMITS}", f"--since=@{int(since)} +0000", "--no-merges", "--diff-filter=M")
    listed = git(folder, "log", *selection, "--format=%H%x00%an%x00%ae", "--", f":(literal){file.name}")
    for line in listed.splitlines():
        commit, name, email = line.split("\0")
        # A commit made on a forge's site has the writer's name with another address.
        if name != own_name and email.lower() != own_email.lower():
            old = git(folder, "cat-file", "blob", f"{commit}^:./{file.name}")
            new = git(folder, "cat-file", "blob", f"{commit}:./{file.name}")
            yield from find_edits(redact(old), redact(new))
