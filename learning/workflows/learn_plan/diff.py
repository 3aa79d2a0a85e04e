"""What the work changed: its diff and commits, for analysts to read and to match conversations with."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from learning.base.clock import DAY
from learning.base.git import git
from learning.base.strings import clip_middle, count
from learning.hosts.access import Access
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.learn_plan.work import Work

MAX_PER_FILE = 100_000
MAX_DIFF = 2_000_000
MAX_LINE = 1_900  # the client's Read tool cuts a line at 2,000 characters
_MAX_COMMITS = 1000
_CLOCKS_DIFFER = 60 * 60

# A repository's own settings may not run a program for us, or change what the diff looks like.
PLAIN = (
    "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short",
    "--src-prefix=a/", "--dst-prefix=b/",
)  # fmt: skip
_FILE_START = re.compile(r"^(?=diff --git |commit )", re.MULTILINE)
_NEW_NAME = re.compile(r'^\+\+\+ "?b/(.*?)"?\t?$', re.MULTILINE)
_NAMES = re.compile(r'^(?:---|\+\+\+) "?[ab]/(.*?)"?\t?$', re.MULTILINE)
_SQUASHED_COMMIT = re.compile(r"^commit ([0-9a-f]{40})", re.MULTILINE)


@dataclass(frozen=True)
class Diff:
    text: str
    log: str
    files: frozenset[str]
    added: dict[str, set[str]]  # file to its telling new lines
    commits: frozenset[str]  # abbreviated to seven digits, as `git commit` prints them at the least
    first_commit: str
    subject: str
    base: str
    # In seconds since the epoch, with some room: editing comes before committing, and clocks differ.
    forked: float  # the earliest that its branch can have existed
    began: float
    ended: float
    cut_files: int

    @property
    def summary(self) -> str:
        cut = f"; {count(self.cut_files, 'long file')} shortened" if self.cut_files else ""
        return f"{count(len(self.files), 'file')} changed{cut}"


def read_diff(root: Path, work: Work) -> Diff:
    ends = (work.base, work.tip, "--")
    patch = git(root, "-c", "core.bigFileThreshold=8m", "diff", *PLAIN, "--find-renames", *ends)
    names = git(root, "diff", "--name-only", "--no-renames", "-z", *ends)
    log_of = ("log", f"-{_MAX_COMMITS}", "--no-show-signature", "--no-color", f"{work.base}..{work.tip}")
    log = git(root, *log_of, "--reverse", "--date=short", "--format=%h %ad%n%B", "--")
    own = git(root, *log_of, "--topo-order", "--format=%H %s", "--").split("\n")[:-1]
    first, _, subject = own[-1].partition(" ")
    hashes = [line.split()[0] for line in own] + _SQUASHED_COMMIT.findall(log)
    shown = list(readable_patches(root, patch))
    began = min(
        _times(root, "--format=%at", f"{work.base}..{work.tip}")
    )  # an author's time outlasts a rebase
    forked = min(began, *_times(root, "-2", "--format=%ct", first))
    (ended,) = _times(root, "-1", "--format=%ct", work.tip)
    return Diff(
        text="".join(text for text, _ in shown),
        log=readable(log),
        files=frozenset(filter(None, names.split("\0"))),
        added=dict(filter(None, map(_added_lines, _FILE_START.split(patch)))),
        commits=frozenset(commit[:7] for commit in hashes),
        first_commit=first,
        subject=subject,
        base=work.base,
        forked=forked - DAY,
        began=began - DAY,
        ended=ended + _CLOCKS_DIFFER,
        cut_files=sum(was_cut for _, was_cut in shown),
    )


def telling_lines(text: str) -> set[str]:
    """Lines that two unrelated edits are unlikely to share."""
    lines = (line.strip() for line in text.split("\n"))
    return {line for line in lines if len(line) >= 16 and not line.startswith(("import ", "from ", "#inc"))}


def _times(root: Path, *arguments: str) -> list[int]:
    return [int(seconds) for seconds in git(root, "log", "--no-show-signature", *arguments, "--").split()]


def readable(text: str) -> str:
    return "\n".join(clip_middle(line, MAX_LINE) for line in visible(text).split("\n"))


def withheld_from_model(root: Path) -> Callable[[str], str]:
    """What says why a file of the repository, by its name there, may not go into a bundle."""
    access = Access(Project.at(root).launch)
    return lambda name: access.obstacle(root / name)


def readable_patches(root: Path, patches: str) -> Iterator[tuple[str, bool]]:
    """Each file's patch, and whether it was cut. A lock file cannot crowd out the files after it."""
    room, obstacle_to = MAX_DIFF, withheld_from_model(root)
    for patch in filter(None, _FILE_START.split(patches)):
        if obstacle := next(filter(None, map(obstacle_to, _names_in(patch))), ""):
            yield visible(patch.partition("\n")[0] + f"\n[… left out: it {obstacle} …]\n"), False
            continue
        text = readable(patch) if room > 0 else visible(patch.partition("\n")[0]) + "\n"
        was_cut = len(text) > MAX_PER_FILE or room <= 0
        if was_cut:
            whole_lines = text[:MAX_PER_FILE].rpartition("\n")[0]
            text = f"{whole_lines}\n[… the rest of this file's diff is left out …]\n"
        room -= len(text)
        yield text, was_cut


def _names_in(patch: str) -> list[str]:
    """Its file's old and new names. Git quotes an odd one as C would."""
    names = _NAMES.findall(patch.partition("\n@@ ")[0])
    return [re.sub(r'\\([\\"])', r"\1", name) for name in names]


def _added_lines(patch: str) -> tuple[str, set[str]] | None:
    name = _NEW_NAME.search(patch)
    if not name:
        return None
    lines = patch[name.end() : name.end() + MAX_PER_FILE].split("\n")
    return name[1], telling_lines("\n".join(line[1:] for line in lines if line.startswith("+")))
