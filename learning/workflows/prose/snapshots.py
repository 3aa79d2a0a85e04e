"""Save a piece at the two stages of the review gate, and clear its snapshots away afterwards.

`manifest.json` lists the pieces under review, oldest first. Keys that we do not know are kept.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Optional

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from learning.base.encoding import decode, read_bytes, read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.applying import apply_change
from learning.changes.workspace import Workspace
from learning.consent.drafts import describe
from learning.hosts.project import Project
from learning.workflows.prose.diff.prose_edits import UNRELATED, share_kept
from learning.workflows.prose.findings import ReviewerNotes, with_decisions
from learning.workflows.prose.locations import (
    MAX_PIECE_BYTES,
    companion,
    set_aside,
    snapshot_lock,
    snapshot_path,
)
from learning.workflows.prose.rebuild import last_version

MAX_SETS = 200
_KEPT_IF_RENAMED = 0.6  # with no name to go by, most of the text must be there
_NAME = r"^[^/\\\x00]*[^/\\\x00.]$"
FileName = Annotated[str, Field(pattern=_NAME)]
_OUR_FILES = re.compile(
    r".+-\d{4}-\d\d-\d\d-\d{4}(-\d+)?-((post-review|post-fixes|review-findings|at-prompt)\.md|hand-edits\.jsonl)"
)


class SnapshotSet(BaseModel):
    """An entry of the manifest: the files of one review of one piece."""

    model_config = ConfigDict(extra="allow", populate_by_name=True)

    piece: str
    timestamp: str
    voice: str = Field(alias="register")  # pydantic models have a `register` of their own
    post_review: FileName = Field(alias="postReview")
    findings: Optional[FileName] = Field(default=None, alias="reviewFindings")
    post_fixes: Optional[FileName] = Field(default=None, alias="postFixes")
    file: Optional[str] = None  # imported entries have none

    @property
    def last_snapshot(self) -> str:
        """The name of the post-fixes snapshot. The hook may write it before the manifest names it."""
        return self.post_fixes or companion(self.post_review, "post-fixes.md")

    @property
    def hand_edits(self) -> str:
        return companion(self.post_review, "hand-edits.jsonl")

    @property
    def at_prompt(self) -> str:
        """The hook's copy of the piece as the user's last prompt found it, if they had edited it."""
        return companion(self.post_review, "at-prompt.md")

    def names(self) -> set[str]:
        """Every file of this set. Later versions of the original tool name more, such as `brief`."""
        named = [self.post_review, self.findings, self.last_snapshot, self.hand_edits, self.at_prompt]
        named += (self.model_extra or {}).values()
        return {name for name in named if isinstance(name, str) and re.match(_NAME, name)}

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class SnapshotManifest(BaseModel):
    model_config = ConfigDict(extra="allow")

    snapshots: list[SnapshotSet]

    def text(self) -> str:
        data = {**(self.model_extra or {}), "snapshots": [entry.as_json() for entry in self.snapshots]}
        return json.dumps(data, indent=2) + "\n"

    def entries_for(self, file: Path) -> list[SnapshotSet]:
        """The snapshot sets of a file, oldest first.

        A set whose file is gone follows its text. The piece's name decides only for one that names no file.
        """
        if exact := [entry for entry in self.snapshots if entry.file == str(file)]:
            return exact
        by_time = sorted(self.snapshots, key=lambda entry: entry.timestamp)
        homeless = [entry for entry in by_time if _has_moved(entry, file)]
        return [entry for entry in homeless if entry.file == homeless[-1].file]


def _has_moved(entry: SnapshotSet, file: Path) -> bool:
    """Whether the set's piece is now in `file`.

    A namesake is not enough: the next README.md is not an edit of one that was deleted.
    """
    is_namesake = entry.piece == file.stem
    if not entry.file:
        return is_namesake
    snapshot = snapshot_file(entry.post_review)
    if Path(entry.file).exists() or not snapshot.exists():
        return False
    shared = share_kept(read_text(snapshot, MAX_PIECE_BYTES), read_text(file, MAX_PIECE_BYTES))
    return shared >= (UNRELATED if is_namesake else _KEPT_IF_RENAMED)


def snapshot_file(name: str) -> Path:
    return Path(snapshot_path(name))


def manifest_path() -> Path:
    return snapshot_file("manifest.json")


def load_manifest(path: Path | None = None) -> SnapshotManifest:
    path = path or manifest_path()
    if not path.exists():
        return SnapshotManifest(snapshots=[])
    try:
        return SnapshotManifest.model_validate(json.loads(read_text(path)))
    except (ValueError, RecursionError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else str(error)
        raise AfterwordError(
            f"{short_path(path)} is damaged: {cause.replace('the draft', 'it')}",
            "Correct it, or move it away to start afresh; the snapshots beside it are untouched.",
        ) from None


def save_post_review(file: Path, register: str, findings: ReviewerNotes) -> SnapshotSet:
    """Start a snapshot set, with the piece as it is and the reviewers' findings."""
    data = read_bytes(file, MAX_PIECE_BYTES)
    text = decode(data, file)
    findings.renumber(text)
    agents = _agents_version(file)

    def stage(files: Workspace, manifest: SnapshotManifest) -> SnapshotSet:
        if earlier := manifest.entries_for(file):
            _keep_hand_edits(files, earlier[-1], agents, text)
        timestamp = time.strftime("%Y-%m-%d-%H%M")
        name = _free_name(file, timestamp)
        findings_name = companion(name, "review-findings.md")
        entry = SnapshotSet(
            piece=file.stem,
            timestamp=timestamp,
            register=register,
            postReview=name,
            reviewFindings=findings_name,
            file=str(file),
        )
        files.write_bytes(snapshot_file(name), data, undo="never")
        files.write(snapshot_file(findings_name), findings.text(), undo="never")
        manifest.snapshots.append(entry)
        while len(manifest.snapshots) > MAX_SETS:
            for leftover in filter(_OUR_FILES.fullmatch, manifest.snapshots.pop(0).names()):
                files.delete(snapshot_file(leftover), undo="never")
        return entry

    return _save(stage)


def save_post_fixes(file: Path, decisions: Mapping[int, str]) -> SnapshotSet:
    """Add the piece as it is to its latest set, with the user's decisions by advisory row."""
    data = read_bytes(file, MAX_PIECE_BYTES)
    text = decode(data, file)
    agents = _agents_version(file)

    def stage(files: Workspace, manifest: SnapshotManifest) -> SnapshotSet:
        if not (entries := manifest.entries_for(file)):
            raise AfterwordError(
                f"{short_path(file)} has no post-review snapshot",
                "Run `afterword prose snapshot post-review FILE` first.",
            )
        entry = entries[-1]
        findings = with_decisions(findings_text(entry), decisions)
        _keep_hand_edits(files, entry, agents, text)
        entry.post_fixes = entry.last_snapshot
        entry.file = str(file)
        files.write_bytes(snapshot_file(entry.last_snapshot), data, undo="never")
        if decisions and entry.findings:
            files.write(snapshot_file(entry.findings), findings, undo="never")
        return entry

    return _save(stage)


def findings_text(entry: SnapshotSet) -> str:
    if entry.findings and snapshot_file(entry.findings).exists():
        return read_text(snapshot_file(entry.findings))
    return ""


def clear_away(files: Workspace, sets: Collection[str]) -> None:
    """Remove the sets with these post-review names, and any orphan that is named as we name files."""
    files.hold(snapshot_lock())
    if not manifest_path().exists():
        return  # it may have been moved away for repair, and then nothing is known to be an orphan
    manifest = load_manifest()
    manifest.snapshots = [entry for entry in manifest.snapshots if entry.post_review not in sets]
    needed = {name for entry in manifest.snapshots for name in entry.names()}
    for path in files.glob(manifest_path().parent, "*"):
        if _OUR_FILES.fullmatch(path.name) and path.name not in needed and not path.is_symlink():
            files.delete(path, undo="if-untouched")
    if not (manifest.snapshots or manifest.model_extra):
        files.delete(manifest_path(), undo="entries")
    elif sets:
        files.write(manifest_path(), manifest.text(), undo="entries")


def _agents_version(file: Path) -> str | None:
    """The file as Claude left it, if it is under review and the transcripts show that."""
    with suppress(AfterwordError):
        if load_manifest().entries_for(file) and (version := last_version(file)):
            return version.text
    return None


def _keep_hand_edits(files: Workspace, entry: SnapshotSet, agents: str | None, now: str) -> None:
    """Set aside what the user has edited since Claude's last change, which a new snapshot takes in.

    The hook may be off, so the last snapshot counts as Claude's latest only if the transcripts agree.
    """
    known = files.read(snapshot_file(entry.last_snapshot)) or files.read(snapshot_file(entry.post_review))
    if known and agents and known.split() == agents.split():
        set_aside(entry.post_review, known, now)
    files.delete(snapshot_file(entry.at_prompt), undo="never")


def _save(stage_entry: Callable[[Workspace, SnapshotManifest], SnapshotSet]) -> SnapshotSet:
    """Write an entry's files and the manifest as one change, while the hook waits."""
    saved = []

    def stage(files: Workspace) -> None:
        files.hold(snapshot_lock())
        manifest = load_manifest()
        saved.append(stage_entry(files, manifest))
        files.write(manifest_path(), manifest.text(), undo="never")

    apply_change("save a snapshot", Project.here(), stage)
    return saved[0]


def _free_name(file: Path, timestamp: str) -> str:
    """A name for a new post-review snapshot, short enough for any file system."""
    stem = file.stem.encode()[:150].decode(errors="ignore")
    name = f"{stem}-{timestamp}-post-review.md"
    number = 1
    while snapshot_file(name).exists():
        number += 1
        name = f"{stem}-{timestamp}-{number}-post-review.md"
    return name
