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
    edits = [(edit, repo) for edit in files.edits() if edit.path in real and (repo := _repo_of(edit.path))]
    if not edits:
        return
    waiting = read_json(_notes(), {})
    for edit, repo in edits:
        is_ours = str(edit.path) in waiting and waiting[str(edit.path)] == fingerprint(edit.before)
        clean = is_ours or not _is_modified(repo, edit.path)
        waiting[str(edit.path)] = fingerprint(edit.after) if clean else _NOT_OURS
    files.write_bytes(_notes(), dump_json(waiting).encode(), undo="if-untouched")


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
    with exclusive():
        waiting = read_json(_notes(), {})
        outcomes, committed, kept = {}, [], {}
        for repo in sorted({repo for path in waiting if (repo := _repo_of(Path(path)))}):
            noted = {path: held for path, held in waiting.items() if _repo_of(Path(path)) == repo}
            try:
                outcomes[repo] = _commit(repo, noted, action)
                committed.append(repo)
            except AfterwordError as error:
                outcomes[repo] = f"the change stays local and uncommitted, because {_brief(error)}"
                kept.update(noted if isinstance(error, GitError) else {})
        if kept:
            write_json(_notes(), kept)
        else:
            _notes().unlink(missing_ok=True)
    for repo in filter(outcomes.get, committed):  # outside the lock, since a network can be slow
        held_back = _push(repo) if load_config().team_push else "team-push is off"
        outcomes[repo] += f"; the change stays local, because {held_back}" if held_back else " and pushed"
        if held_back == _NO_PERMISSION:
            outcomes[repo] += "; `afterword contribute` offers it as a pull request"
    return [f"Team repo {short_path(repo)}: {outcome}." for repo, outcome in outcomes.items() if outcome]


def _notes() -> Path:
    return Path(home_path("team-commits.json"))


def _commit(repo: Path, noted: Mapping[str, str], action: str) -> str:
    """Raises GitError if it is worth trying again later."""
    modified = [Path(path) for path in noted if _is_modified(repo, Path(path))]
    if not modified:
        return ""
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
    return f"committed {count(len(modified), 'file')}"


def upstream_of(repo: Path) -> tuple[str, str] | None:
    """The remote that the current branch follows, and the ref there."""
    branch = git(repo, "symbolic-ref", "HEAD").strip()
    found = git(repo, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", branch).split()
    return (found[0], found[1]) if len(found) == 2 else None


def has_other_commits(repo: Path) -> bool:
    """Whether any commit that is not yet pushed is somebody else's work than a save's."""
    return bool(git(repo, "rev-list", "--invert-grep", f"--grep=^{_TRAILER}$", "@{upstream}..HEAD").strip())


def _push(repo: Path) -> str:
    """Why the branch was not pushed, or ''."""
    upstream = upstream_of(repo)
    if not upstream:
        return "the branch has no upstream"
    try:
        if has_other_commits(repo):
            return "a push would also publish other commits"
        git(repo, "push", "--no-follow-tags", "--", upstream[0], f"HEAD:{upstream[1]}")
    except AfterwordError as error:
        known = (cause for cause, signs in _PUSH_FAILURES.items() if re.search(signs, error.cause.lower()))
        return next(known, _brief(error))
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
