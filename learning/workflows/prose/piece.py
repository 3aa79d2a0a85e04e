"""A piece: Claude's versions of a file, the file as it is now, and the edits in between."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from learning.base.dates import parse_time
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.base.store import read_records
from learning.base.strings import clip_middle, one_line, short_path
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.workflows.prose.diff.prose_edits import ProseEdit, find_edits
from learning.workflows.prose.findings import decided_edits
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.rebuild import Round, has_handled, last_version
from learning.workflows.prose.snapshots import SnapshotSet, findings_text, load_manifest, snapshot_file

_PROSE_SUFFIXES = (
    ".md",
    ".markdown",
    ".mdx",
    ".txt",
    ".rst",
    ".adoc",
    ".org",
    ".tex",
    ".typ",
    ".qmd",
    ".eml",
)
_MAX_COMMITS = 50
_MAX_ROUNDS = 20  # of each kind, from the transcripts
_REQUEST_LENGTH = 300
_PARTLY_THEIR_OWN = (
    " The agent only edited this file, so some of the text that the writer changed may be their own."
)


@dataclass(frozen=True)
class Piece:
    """The versions of one file. They are redacted, since whatever is made from them is shown or stored."""

    file: Path
    post_review: str
    post_fixes: str
    live: str
    findings: str
    since: float  # when Claude wrote its first draft
    entries: list[SnapshotSet] = field(default_factory=list)  # none if it was rebuilt from transcripts
    earlier_rounds: list[Round] = field(default_factory=list)  # hand edits that the agent wrote over
    requested_rounds: list[Round] = field(default_factory=list)

    @cached_property
    def edits(self) -> list[ProseEdit]:
        """What the writer changed by hand."""
        edits = []
        for each in [*self.earlier_rounds, Round(self.post_fixes, self.live)]:
            edits += find_edits(each.before, each.after)
        return _own_edits(edits, self.file, self.since)

    @cached_property
    def requested(self) -> list[ProseEdit]:
        """What Claude changed because the writer asked."""
        edits = []
        for before, after, request in self.requested_rounds:
            words = clip_middle(one_line(request), _REQUEST_LENGTH)
            edits += [replace(edit, request=words) for edit in find_edits(before, after)]
        return edits

    @cached_property
    def evidence(self) -> list[ProseEdit]:
        """The hand edits, the requested changes, and then the decisions on advisories."""
        decided = decided_edits(self.findings, self.post_review, self.post_fixes)
        return [*self.edits, *self.requested, *decided]

    @property
    def source(self) -> str:
        return "snapshot" if self.entries else "transcripts"

    @property
    def voice(self) -> str | None:
        """The register that it was reviewed in."""
        return self.entries[-1].voice if self.entries else None


def _real_path(file: Path) -> Path:
    return Path(os.path.realpath(file.expanduser()))


def path_for_review(file: Path) -> Path:
    """The real path of a file that may be reviewed.

    The review gate runs without a prompt, so it must not be a way to read what the client would refuse.
    """
    file = _real_path(file)
    if not inside_client() or not file.exists():
        return file
    in_project = file.is_relative_to(_real_path(Project.here().worktree))
    if not (in_project and file.suffix.lower() in _PROSE_SUFFIXES) and not has_handled(file):
        raise AfterwordError(
            f"{short_path(file)} is not a prose file in this project, nor one that the agent has handled",
            "Read it first, or run this in a terminal.",
        )
    Access(Project.here().launch).require(file)
    return file


def load_piece(file: Path | None) -> Piece:
    """The piece in `file`; with None, the latest one under review."""
    manifest = load_manifest()
    file = _real_path(file) if file else _latest_file(manifest.snapshots)
    if inside_client():
        Access(Project.here().launch).require(file)
    live = _read(file)
    entries = manifest.entries_for(file)
    if entries:
        return _from_snapshots(file, live, entries)
    return _from_transcripts(file, live)


def refuse_code(file: Path) -> None:
    """Refuse a file that is not prose: a rule drawn from code would be applied to the next essay."""
    file = _real_path(file)
    if not file.is_file() or load_manifest().entries_for(file) or file.suffix.lower() in _PROSE_SUFFIXES:
        return
    if file.suffix or file.name.lower().endswith("file") or _read(file).startswith("#!"):
        raise AfterwordError(
            f"{short_path(file)} is not a prose file",
            "Use /aprende, which reads your edits to code and offers a lesson. If it is prose, "
            "write it with /prose-craft.",
        )


def _latest_file(entries: list[SnapshotSet]) -> Path:
    if not entries:
        raise AfterwordError(
            "There is no snapshot of any piece",
            "Write one with /prose-craft, or name a file that the agent wrote.",
        )
    latest = entries[-1]
    if not (latest.file and os.path.exists(latest.file)):
        raise AfterwordError(
            f'The file of the latest piece, "{latest.piece}", cannot be found', "Give its path."
        )
    return Path(latest.file)


def _from_snapshots(file: Path, live: str, entries: list[SnapshotSet]) -> Piece:
    entry = entries[-1]
    first = snapshot_file(entry.post_review)
    last = snapshot_file(entry.last_snapshot)
    stages = [path for path in (first, last) if path.exists()]
    # Without a last snapshot that the manifest promises, the model's fixes would pass for the user's.
    if not stages or (entry.post_fixes and last not in stages):
        raise AfterwordError(
            f"The snapshot {short_path(last if entry.post_fixes else first)} is missing",
            "Restore it, or remove its entry from manifest.json to use the transcripts instead.",
        )
    rounds = []
    for earlier in entries:
        for record in read_records(snapshot_file(earlier.hand_edits)):
            rounds.append(Round(redact(str(record.get("before", ""))), redact(str(record.get("after", "")))))
    post_fixes = _read(stages[-1])
    requested = []
    with suppress(AfterwordError):  # the snapshots are enough to learn from the hand edits
        if version := last_version(file):
            requested = _redacted(version.requested)
    for each in requested:
        if each.before.split() == post_fixes.split():  # no hook brought the snapshot up to date
            post_fixes = each.after
    return Piece(
        file,
        post_review=_read(stages[0]),
        post_fixes=post_fixes,
        live=live,
        findings=redact(findings_text(entry)),
        since=stages[0].stat().st_mtime,
        entries=entries,
        earlier_rounds=rounds,
        requested_rounds=requested,
    )


def _from_transcripts(file: Path, live: str) -> Piece:
    version = last_version(file)
    if version is None:
        raise AfterwordError(
            f"{short_path(file)} has no snapshot, and no transcript shows the agent writing it",
            "Name a file that the agent wrote, or write one with /prose-craft.",
        )
    text = redact(version.text)
    findings = f"No review took place. Both snapshots are the agent's version of {version.time[:10]}."
    if not version.whole:
        findings += _PARTLY_THEIR_OWN
    return Piece(
        file,
        post_review=text,
        post_fixes=text,
        live=live,
        findings=findings,
        since=parse_time(version.started) or 0,
        earlier_rounds=_redacted(version.by_hand),
        requested_rounds=_redacted(version.requested),
    )


def _redacted(rounds: list[Round]) -> list[Round]:
    return [Round(*map(redact, each)) for each in rounds[-_MAX_ROUNDS:]]


def _read(path: Path) -> str:
    return redact(read_text(path, MAX_PIECE_BYTES))


def _own_edits(edits: list[ProseEdit], file: Path, since: float) -> list[ProseEdit]:
    """`edits` less those that others have committed since that time, which are not the writer's voice."""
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
