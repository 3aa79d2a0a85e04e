"""`manifest.json`: the pieces under review, oldest first. Keys that we do not know are kept."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Annotated, Any, Optional

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rapidfuzz.distance import Indel

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.consent.drafts import describe
from learning.workflows.prose.snapshot_names import MAX_PIECE_BYTES, companion, snapshot_path

_WORDS_COMPARED = 5_000
_LIKENESS = 0.3  # unrelated texts share fewer of their words than this, in order
_LIKENESS_IF_RENAMED = 0.6  # with no name to go by, most of the text must be there
_NAME = r"^[^/\\\x00]*[^/\\\x00.]$"
FileName = Annotated[str, Field(pattern=_NAME)]
OUR_FILES = re.compile(
    r".+-\d{4}-\d\d-\d\d-\d{4}(-\d+)?-((post-review|post-fixes|review-findings|at-prompt)\.md|hand-edits\.jsonl)"
)


class SnapshotSet(BaseModel):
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
        """The hook writes this file as soon as the model edits the piece, before the manifest names it."""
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
        extra = (value for value in (self.model_extra or {}).values() if isinstance(value, str))
        named = {
            self.post_review,
            self.findings or "",
            self.last_snapshot,
            self.hand_edits,
            self.at_prompt,
            *extra,
        }
        return {name for name in named if re.match(_NAME, name)}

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
    """A namesake is not enough: the next README.md is not an edit of one that was deleted."""
    is_namesake = entry.piece == file.stem
    if not entry.file:
        return is_namesake
    snapshot = snapshot_file(entry.post_review)
    if Path(entry.file).exists() or not snapshot.exists():
        return False
    old, new = (read_text(path, MAX_PIECE_BYTES).split()[:_WORDS_COMPARED] for path in (snapshot, file))
    return Indel.normalized_similarity(old, new) >= (_LIKENESS if is_namesake else _LIKENESS_IF_RENAMED)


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
