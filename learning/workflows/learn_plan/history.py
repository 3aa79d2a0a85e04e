"""What an analyst would ask git, written into the bundle: analysts read untrusted text, and have no shell."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from learning.base.git import GitError, git
from learning.workflows.learn_plan.bundle import Bundle
from learning.workflows.learn_plan.diff import (
    MAX_PER_FILE,
    PLAIN,
    readable,
    readable_patches,
    withheld_from_model,
)
from learning.workflows.learn_plan.work import Work

_LOG = ("--literal-pathspecs", "log", "--no-show-signature", "--no-color", "--date=short")
_MOST_FILES, _MOST_COMMITS, _EARLIER_COMMITS = 40, 50, 8


def write_history(bundle: Bundle, root: Path, work: Work, files: Iterable[str]) -> None:
    names = sorted(files)[:_MOST_FILES]
    steps = (f"-{_MOST_COMMITS}", "--reverse", "--no-merges", "--format=commit %h %ad %s", "--patch", *PLAIN)
    patches = git(root, "-c", "core.bigFileThreshold=8m", *_LOG, *steps, f"{work.base}..{work.tip}", "--")
    bundle.write("history/steps.diff", "".join(text for text, _ in readable_patches(root, patches)))
    bundle.write("history/earlier.txt", "\n".join(_earlier(root, work, name) for name in names))
    obstacle_to = withheld_from_model(root)
    for name in _unlike_today(root, work, names):
        if not obstacle_to(name) and (text := _as_landed(root, work, name)):
            # With another ending, so that no client takes a copy for an instruction file.
            bundle.write(f"history/landed/{name}.txt", text)


def write_fates(bundle: Bundle, root: Path, gone: Iterable[str]) -> None:
    """For each file that a doc names and that is gone, the commit that deleted it or moved it."""
    fates = []
    for name in sorted(set(gone))[:_MOST_FILES]:
        if commit := _ask(root, *_LOG, "-1", "--diff-filter=D", "--format=%h", "--", name).strip():
            shown = git(
                root, *_LOG, "-1", "--format=%h %ad %s", "--name-status", "--find-renames", commit, "--"
            )
            subject, *changes = shown.split("\n")
            fates += [subject, *(f"  {line}" for line in changes if name in line.split("\t"))]
    if fates:
        bundle.write("history/gone.txt", readable("\n".join(fates)))


def _earlier(root: Path, work: Work, name: str) -> str:
    log = _ask(root, *_LOG, f"-{_EARLIER_COMMITS}", "--format=%h %ad %s%n%w(0,4,4)%b", work.base, "--", name)
    return readable(f"## {name}\n\n" + (log or "New in this work.\n"))


def _unlike_today(root: Path, work: Work, names: list[str]) -> list[str]:
    """The work may be on another branch, or have been changed since."""
    compare = ("--literal-pathspecs", "diff-tree", "-r", "--name-only", "-z", work.tip, "HEAD", "--")
    return [name for name in _ask(root, *compare, *names).split("\0") if name and ".." not in name.split("/")]


def _as_landed(root: Path, work: Work, name: str) -> str:
    size = _ask(root, "cat-file", "-s", f"{work.tip}:{name}")
    if not size or int(size) > MAX_PER_FILE:
        return ""
    text = _ask(root, "cat-file", "blob", f"{work.tip}:{name}")
    return "" if "\0" in text else readable(text)


def _ask(root: Path, *arguments: str) -> str:
    """A path may be outside the repository, deleted or a submodule, and a first commit has no past."""
    try:
        return git(root, *arguments)
    except GitError:
        return ""
