"""Which edits have been learned from, so that a piece analysed twice counts once. It holds no prose."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.locations import data_path

MAX_PIECES = 500


class AnalysedPiece(BaseModel):
    file: str
    baseline: str  # the digest of Claude's version
    edits: list[str]  # digests
    date: str = ""
    patterns: list[str] = []

    def is_same_piece(self, other: AnalysedPiece) -> bool:
        """A path alone does not say: `draft.md` holds one piece after another."""
        shares_edits = self.file == other.file and not set(self.edits).isdisjoint(other.edits)
        return self.baseline == other.baseline or shares_edits


def digest(*texts: str) -> str:
    """Blind to wrapping."""
    return hashlib.sha256("\0".join("".join(text.split()) for text in texts).encode()).hexdigest()[:16]


def edit_digest(edit: ProseEdit) -> str:
    return digest(edit.before, edit.after, edit.context)


def earlier_analysis(analysis: AnalysedPiece) -> AnalysedPiece | None:
    return next(filter(analysis.is_same_piece, reversed(_load())), None)


def record(files: Workspace, analysis: AnalysedPiece) -> None:
    ledger = _load()
    if earlier := next(filter(analysis.is_same_piece, reversed(ledger)), None):
        ledger.remove(earlier)
        both = {
            key: sorted({*getattr(earlier, key), *getattr(analysis, key)}) for key in ("edits", "patterns")
        }
        analysis = analysis.model_copy(update=both)
    entries = [entry.model_dump() for entry in [*ledger, analysis][-MAX_PIECES:]]
    files.write(_path(), json.dumps(entries) + "\n", undo="if-untouched")


def _load() -> list[AnalysedPiece]:
    try:
        return TypeAdapter(list[AnalysedPiece]).validate_json(read_text(_path())) if _path().exists() else []
    except ValueError:
        raise AfterwordError(
            f"{short_path(_path())} is damaged", "Delete it; it only stops a piece from counting twice."
        ) from None


def _path() -> Path:
    return data_path("learning", "analysed.json")
