"""Which commits are the work (a branch, a range, a merge or a squash), and what they changed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from learning.base.clock import DAY
from learning.base.errors import AfterwordError
from learning.base.git import ask_git, git
from learning.base.strings import clip_middle, count
from learning.hosts.access import Access
from learning.hosts.project import Project
from learning.text.inert import visible

_USUAL_TRUNKS = ("main", "master", "trunk", "develop")
_MERGES_SEARCHED = 500
_MERGED_BRANCH = re.compile(
    r"Merge (?:branch '([^']+)'|remote-tracking branch '[^/']+/([^']+)'|pull request #\d+ from [^/ ]+/(\S+))"
    r"|Merged in (\S+)"
)
_SQUASH = re.compile(r"\A.*\([#!]\d+\)$|^Squashed commit of the following:$", re.MULTILINE)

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
class Work:
    label: str
    base: str  # the diff runs from here to `tip`; the empty tree, for a first commit
    tip: str
    branch: str = ""  # where it was done, if git knows and that is not the trunk


@dataclass(frozen=True)
class Unknown:
    """Git does not say which commits are meant."""

    reason: str
    is_ambiguous: bool = False


def find_work(root: Path, name: str | None, base: str | None) -> Work | Unknown:
    """The work that `name` stands for, or that is checked out. `base` says where it started."""
    _require_repository(root)
    if base and ".." in base and not name:
        name = base
        base = None
    if name and ".." in name:
        if base:
            raise AfterwordError(f"{name} already says where the work starts", "Leave out --base.")
        base, name = (end or "HEAD" for end in re.split(r"\.\.\.?", name, maxsplit=1))
    if base is not None:
        return _since(root, base, name or "HEAD")
    if name is None and not _commit(root, "HEAD"):
        return Unknown("the repository has no commit yet")
    if name and not _commit(root, name) and (merged := _merge_naming(root, name)):
        return merged
    tip = _require_commit(root, name or "HEAD")
    branch = _branch_name(root, name or "HEAD")
    if branch and branch not in _trunks(root):
        return _of_branch(root, branch, tip)
    return _of_commit(root, tip, was_named=name == "HEAD" or bool(name and not branch))


def _since(root: Path, base: str, name: str) -> Work | Unknown:
    start = _require_commit(root, base)
    tip = _require_commit(root, name)
    branch = _unless_trunk(root, _branch_name(root, name))
    fork = ask_git(root, "merge-base", start, tip)
    if not fork:
        return Unknown(f"{base} and {name} share no history; a shallow clone needs `git fetch --unshallow`")
    if fork == tip:
        landed = _landed(root, branch, tip, start)
        return landed or Unknown(f"{name} has no commit that {base} lacks; name the branch or its merge")
    if not branch and _parents(root, tip)[:-1] == [fork]:
        return _of_merge(root, tip)
    return Work(f"{base}..{branch or name}", fork, tip, branch)


def _of_branch(root: Path, branch: str, tip: str) -> Work | Unknown:
    """A branch since it left the trunk. Of the trunk's copies, the one with most of it is up to date."""
    refs = [ref for copies in _trunks(root).values() for ref in copies]
    forks = {fork for ref in refs if (fork := ask_git(root, "merge-base", ref, tip))}
    if not forks:
        return Unknown(f"no main branch to compare {branch} with; pass --base", is_ambiguous=True)
    fork = ask_git(root, "merge-base", "--independent", *sorted(forks)).split()[0]
    if fork != tip:
        return Work(f"branch {branch}", fork, tip, branch)
    for ref in refs:
        if landed := _landed(root, branch, tip, ref):
            return landed
    return Unknown(
        f"{branch} has no commit of its own, or landed without a merge commit; pass --base", is_ambiguous=True
    )


def _landed(root: Path, branch: str, tip: str, trunk: str) -> Work | None:
    """A branch that the trunk already holds: by its merge commit, or by where the reflog says it began."""
    for line in ask_git(root, "rev-list", "--merges", "--parents", f"{tip}..{trunk}").splitlines():
        merge, _, *merged = line.split()
        if tip in merged:
            return _of_merge(root, merge, branch)
    moves = ask_git(root, "reflog", "--format=%H %gs", f"refs/heads/{branch}", "--").splitlines()
    kinds = [move.partition(" ")[2] for move in moves]
    only_commits = len(kinds) > 1 and all(kind.startswith("commit") for kind in kinds[:-1])
    if only_commits and kinds[-1].startswith("branch: Created"):
        return Work(f"branch {branch}", moves[-1].split()[0], tip, branch)
    return None


def _of_commit(root: Path, commit: str, was_named: bool) -> Work | Unknown:
    parents = _parents(root, commit)
    if len(parents) > 1:
        return _of_merge(root, commit)
    is_squash = bool(_SQUASH.search(git(root, "show", "--no-patch", "--format=%B", commit, "--")))
    if not is_squash and not was_named:
        return Unknown(
            "the last commit is neither a merge nor a squash; name a branch, a commit or a range",
            is_ambiguous=True,
        )
    base = parents[0] if parents else git(root, "hash-object", "-t", "tree", "--stdin").strip()
    kind = "squash" if is_squash else "commit"
    return Work(f"{kind} {commit[:10]}", base, commit)


def _of_merge(root: Path, merge: str, branch: str = "") -> Work:
    branch = branch or _merged_branch(git(root, "show", "--no-patch", "--format=%s", merge, "--"))
    branch = _unless_trunk(root, branch)
    label = f"merge {merge[:10]}"
    if branch:
        label += f" of {branch}"
    return Work(label, _parents(root, merge)[0], merge, branch)


def _merge_naming(root: Path, branch: str) -> Work | Unknown | None:
    """The merge of a branch that is gone, and lives on only in the merge's subject."""
    lines = ask_git(root, "log", "--all", "--merges", f"-{_MERGES_SEARCHED}", "--format=%H %s").splitlines()
    merges = [line.split()[0] for line in lines if _merged_branch(line.partition(" ")[2]) == branch]
    if len(merges) > 1:
        listed = ", ".join(merge[:10] for merge in merges[:5])
        return Unknown(f"{branch} was merged more than once; name one of {listed}", is_ambiguous=True)
    return _of_merge(root, merges[0]) if merges else None


def _merged_branch(subject: str) -> str:
    match = _MERGED_BRANCH.match(subject)
    return next(filter(None, match.groups())) if match else ""


def _trunks(root: Path) -> dict[str, list[str]]:
    """Each long-lived branch, with its local and remote refs."""
    default = _short(ask_git(root, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"))
    trunks: dict[str, list[str]] = {}
    for ref in git(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").split():
        if _short(ref) in (default, *_USUAL_TRUNKS):
            trunks.setdefault(_short(ref), []).append(ref)
    return trunks


def _unless_trunk(root: Path, branch: str) -> str:
    return "" if branch in _trunks(root) else branch


def _branch_name(root: Path, name: str) -> str:
    return _short(ask_git(root, "rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", name))


def _short(ref: str) -> str:
    match = re.match(r"refs/(?:heads|remotes/[^/]+)/(.+)", ref)
    return match[1] if match else ""


def _parents(root: Path, commit: str) -> list[str]:
    return git(root, "rev-parse", f"{commit}^@").split()


def _commit(root: Path, name: str) -> str:
    if name.startswith(("-", "^")) or not name.isprintable():
        raise AfterwordError(f"{name!r} is not the name of a commit", "Give a branch, a tag or a hash.")
    return ask_git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def _require_commit(root: Path, name: str) -> str:
    if commit := _commit(root, name):
        return commit
    raise AfterwordError(f"Unknown ref {name!r}", "Check it with `git branch --all`, or fetch it first.")


def _require_repository(root: Path) -> None:
    if not (root / ".git").exists():
        raise AfterwordError(f"{root} is not a git repository", "Run this where the work was committed.")
    git(root, "rev-parse", "--git-dir")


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
    # An author's time outlasts a rebase.
    began = min(_times(root, "--format=%at", f"{work.base}..{work.tip}"))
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
    room = MAX_DIFF
    obstacle_to = withheld_from_model(root)
    for patch in filter(None, _FILE_START.split(patches)):
        heading = patch.partition("\n")[0]
        if obstacle := next(filter(None, map(obstacle_to, _names_in(patch))), ""):
            yield visible(f"{heading}\n[… left out: it {obstacle} …]\n"), False
            continue
        text = readable(patch) if room > 0 else visible(heading) + "\n"
        was_cut = len(text) > MAX_PER_FILE or room <= 0
        if was_cut:
            whole_lines = text[:MAX_PER_FILE].rpartition("\n")[0]
            text = f"{whole_lines}\n[… the rest of this file's diff is left out …]\n"
        room -= len(text)
        yield text, was_cut


def _names_in(patch: str) -> list[str]:
    """A patch's old and new file names. Git quotes an odd one as C would."""
    names = _NAMES.findall(patch.partition("\n@@ ")[0])
    return [re.sub(r'\\([\\"])', r"\1", name) for name in names]


def _added_lines(patch: str) -> tuple[str, set[str]] | None:
    name = _NEW_NAME.search(patch)
    if not name:
        return None
    lines = patch[name.end() : name.end() + MAX_PER_FILE].split("\n")
    return name[1], telling_lines("\n".join(line[1:] for line in lines if line.startswith("+")))
