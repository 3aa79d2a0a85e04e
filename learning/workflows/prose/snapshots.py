"""Save a piece at the two stages of the review gate, and clear its snapshots away afterwards."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from learning.base.encoding import decode, read_bytes, read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.apply import apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.workflows.prose.findings import ReviewerNotes, with_decisions
from learning.workflows.prose.manifest import (
    OUR_FILES,
    SnapshotManifest,
    SnapshotSet,
    load_manifest,
    manifest_path,
    snapshot_file,
)
from learning.workflows.prose.rebuild import last_version
from learning.workflows.prose.snapshot_names import MAX_PIECE_BYTES, companion, set_aside, snapshot_lock

MAX_SETS = 200


def save_post_review(file: Path, register: str, findings: ReviewerNotes) -> SnapshotSet:
    data = read_bytes(file, MAX_PIECE_BYTES)
    findings.renumber(decode(data, file))
    claudes = _claudes_version(file)

    def stage(files: Workspace, manifest: SnapshotManifest) -> SnapshotSet:
        if earlier := manifest.entries_for(file):
            _keep_hand_edits(files, earlier[-1], claudes, decode(data, file))
        timestamp = time.strftime("%Y-%m-%d-%H%M")
        name = _free_name(f"{file.stem.encode()[:150].decode(errors='ignore')}-{timestamp}")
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
            for leftover in filter(OUR_FILES.fullmatch, manifest.snapshots.pop(0).names()):
                files.delete(snapshot_file(leftover), undo="never")
        return entry

    return _save(stage)


def save_post_fixes(file: Path, decisions: Mapping[int, str]) -> SnapshotSet:
    data = read_bytes(file, MAX_PIECE_BYTES)
    text, claudes = decode(data, file), _claudes_version(file)

    def stage(files: Workspace, manifest: SnapshotManifest) -> SnapshotSet:
        if not (entries := manifest.entries_for(file)):
            raise AfterwordError(
                f"{short_path(file)} has no post-review snapshot",
                "Run `afterword prose snapshot post-review FILE` first.",
            )
        entry = entries[-1]
        findings = with_decisions(findings_text(entry), decisions)
        _keep_hand_edits(files, entry, claudes, text)
        entry.post_fixes, entry.file = entry.last_snapshot, str(file)
        files.write_bytes(snapshot_file(entry.last_snapshot), data, undo="never")
        if decisions and entry.findings:
            files.write(snapshot_file(entry.findings), findings, undo="never")
        return entry

    return _save(stage)


def findings_text(entry: SnapshotSet) -> str:
    path = snapshot_file(entry.findings) if entry.findings else None
    return read_text(path) if path and path.exists() else ""


def clear_away(files: Workspace, sets: Collection[str]) -> None:
    """Remove the sets with these post-review names, and any orphan that is named as we name files."""
    files.hold(snapshot_lock())
    if not manifest_path().exists():
        return  # it may have been moved away for repair, and then nothing is known to be an orphan
    manifest = load_manifest()
    manifest.snapshots = [entry for entry in manifest.snapshots if entry.post_review not in sets]
    needed = {name for entry in manifest.snapshots for name in entry.names()}
    for path in files.glob(manifest_path().parent, "*"):
        if OUR_FILES.fullmatch(path.name) and path.name not in needed and not path.is_symlink():
            files.delete(path)
    if not (manifest.snapshots or manifest.model_extra):
        files.delete(manifest_path(), undo="entries")
    elif sets:
        files.write(manifest_path(), manifest.text(), undo="entries")


def _claudes_version(file: Path) -> str | None:
    """The file as Claude left it, if it is under review and the transcripts show that."""
    try:
        version = last_version(file) if load_manifest().entries_for(file) else None
    except AfterwordError:
        return None
    return version.text if version else None


def _keep_hand_edits(files: Workspace, entry: SnapshotSet, claudes: str | None, now: str) -> None:
    """A new snapshot takes in what the user has edited since Claude's last change, so set that aside.

    The hook may be off, so the last snapshot counts as Claude's latest only if the transcripts agree.
    """
    known = files.read(snapshot_file(entry.last_snapshot)) or files.read(snapshot_file(entry.post_review))
    if known and claudes and known.split() == claudes.split():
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


def _free_name(stem: str) -> str:
    name, number = f"{stem}-post-review.md", 1
    while snapshot_file(name).exists():
        number += 1
        name = f"{stem}-{number}-post-review.md"
    return name
