"""Commit, and perhaps push, what a change wrote to an agent or skill in a team repository.

What to commit is noted in the change itself, so if a save is killed or git refuses, the next one catches up.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.base.home import home_path
from learning.base.preferences import load_config
from learning.base.store import dump_json, read_json, write_json
from learning.base.strings import clip, count, one_line, short_path
from learning.changes.transactions import exclusive, fingerprint
from learning.changes.workspace import Workspace
from learning.secrets.redact import redact

_TRAILER = "Saved-by: afterword"
_NOT_OURS = ""  # in place of a fingerprint: the file held somebody's uncommitted edits
_NO_PERMISSION = "you have no permission to push"
_PUSH_FAILURES = {
    "the branch has diverged from the remote; pull, then push": r"fetch first|non-fast-forward",
    _NO_PERMISSION: r"denied|declined|error: 403|authenticat|read username|unpack",
    "the remote cannot be reached": r"resolve|read from|unable to access|connect|appear to be|took over",
}


def expect(files: Workspace, paths: Iterable[Path]) -> None:
    """Note which of these staged files are in a team repository, and what they will hold."""
    real = {Path(os.path.realpath(path)) for path in paths}
    waiting = read_json(_notes(), {})
    expected = {}
    for edit in files.edits():
        if edit.path not in real or not (repo := _repo_of(edit.path)):
            continue
        name = str(edit.path)
        is_ours = name in waiting and waiting[name] == fingerprint(edit.before)
        if is_ours or not _is_modified(repo, edit.path):
            expected[name] = fingerprint(edit.after)
        else:
            expected[name] = _NOT_OURS
    if expected:
        files.write_bytes(_notes(), dump_json(waiting | expected).encode(), undo="if-untouched")


def uncommitted() -> set[Path]:
    """The tracked files of team repositories that have edits which are not committed."""
    found: set[Path] = set()
    with suppress(AfterwordError):  # settings that cannot be read must not stop an undo
        for repo in load_config().team_repos:
            with suppress(AfterwordError):
                names = git(repo, "diff", "--name-only", "--relative", "--no-renames", "-z", "HEAD")
                found.update(repo / name for name in names.split("\0"))
    return found


def share_undo(paths: Iterable[Path]) -> list[str]:
    """Where a save was committed, commit its undo too.

    Left uncommitted, these files would pass for somebody's edits, and no later save of them would be shared.
    """
    held = {str(path): fingerprint(_content(path)) for path in paths if _was_committed_by_us(path)}
    if not held:
        return []
    with exclusive():
        write_json(_notes(), {**read_json(_notes(), {}), **held})
    return share("Take back learnings")


def share(action: str = "Save learnings") -> list[str]:
    """Commit what was expected, and push it if that is on. Returns a line for each repository."""
    if not _notes().exists():
        return []
    outcomes = {}
    committed = []
    with exclusive():
        to_retry: dict[str, str] = {}
        for repo, noted in sorted(_noted_by_repo().items()):
            try:
                if number := _commit(repo, noted, action):
                    outcomes[repo] = f"committed {count(number, 'file')}"
                    committed.append(repo)
            except AfterwordError as error:
                outcomes[repo] = f"the change stays local and uncommitted, because {_brief(error)}"
                if isinstance(error, GitError):
                    to_retry |= noted
        if to_retry:
            write_json(_notes(), to_retry)
        else:
            _notes().unlink(missing_ok=True)
    for repo in committed:  # outside the lock, since a network can be slow
        held_back = _push(repo)
        if held_back:
            outcomes[repo] += f"; the change stays local, because {held_back}"
        else:
            outcomes[repo] += " and pushed"
        if held_back == _NO_PERMISSION:
            outcomes[repo] += "; `afterword contribute` offers it as a pull request"
    return [f"Team repo {short_path(repo)}: {outcome}." for repo, outcome in outcomes.items()]


def _notes() -> Path:
    """The file that lists what is to be committed: each path, with the fingerprint of what it should hold."""
    return Path(home_path("team-commits.json"))


def _noted_by_repo() -> dict[Path, dict[str, str]]:
    by_repo: dict[Path, dict[str, str]] = {}
    for path, held in read_json(_notes(), {}).items():
        if repo := _repo_of(Path(path)):
            by_repo.setdefault(repo, {})[path] = held
    return by_repo


def _commit(repo: Path, noted: Mapping[str, str], action: str) -> int:
    """Commit the noted files, and return how many. Raises GitError if it is worth trying again later."""
    modified = [Path(path) for path in noted if _is_modified(repo, Path(path))]
    if not modified:
        return 0
    if mixed := [path.name for path in modified if fingerprint(_content(path)) != noted[str(path)]]:
        raise AfterwordError(f"there are other uncommitted edits in {', '.join(mixed)}", "")
    if not git(repo, "branch", "--show-current").strip():
        raise GitError("no branch is checked out", "")
    subject = clip(f"{action} in {', '.join(sorted({path.name for path in modified}))}", 72)
    literal = [f":(literal){path}" for path in modified]
    git(repo, "add", "--", *literal)
    try:
        git(repo, "commit", "-m", subject, "-m", _TRAILER, "--only", "--", *literal)
    except GitError:
        git(repo, "reset", "-q", "--", *literal)
        raise
    return len(modified)


def upstream_of(repo: Path) -> tuple[str, str] | None:
    """The remote that the current branch follows, and the ref there."""
    branch = git(repo, "symbolic-ref", "HEAD").strip()
    found = git(repo, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", branch).split()
    return (found[0], found[1]) if len(found) == 2 else None


def has_other_commits(repo: Path) -> bool:
    """Whether any commit that is not yet pushed is somebody else's work than a save's."""
    return bool(git(repo, "rev-list", "--invert-grep", f"--grep=^{_TRAILER}$", "@{upstream}..HEAD").strip())


def _push(repo: Path) -> str:
    """Push the branch. Returns why it was not pushed, or ''."""
    if not load_config().team_push:
        return "team-push is off"
    upstream = upstream_of(repo)
    if not upstream:
        return "the branch has no upstream"
    remote, ref = upstream
    try:
        if has_other_commits(repo):
            return "a push would also publish other commits"
        git(repo, "push", "--no-follow-tags", "--", remote, f"HEAD:{ref}")
    except AfterwordError as error:
        for cause, signs in _PUSH_FAILURES.items():
            if re.search(signs, error.cause.lower()):
                return cause
        return _brief(error)
    return ""


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _was_committed_by_us(path: Path) -> bool:
    try:
        repo = _repo_of(path)
        return repo is not None and _TRAILER in git(
            repo, "log", "-1", "--format=%B", "--", f":(literal){path}"
        )
    except AfterwordError:
        return False


def _repo_of(path: Path) -> Path | None:
    holders = (repo for repo in load_config().team_repos if path.is_relative_to(repo))
    return max(holders, key=lambda repo: len(repo.parts), default=None)


def _is_modified(repo: Path, path: Path) -> bool:
    try:
        return bool(git(repo, "status", "--porcelain", "--untracked-files=all", "--", f":(literal){path}"))
    except AfterwordError:
        return path.exists()  # no repository after all: committing will fail, and say why


def _brief(error: AfterwordError) -> str:
    return clip(one_line(redact(error.cause)), 160).rstrip(".")
