"""A case is one analysis of a piece: the edits in it that have not been learned from.

`analysed.json` remembers the rest, so that a piece analysed twice counts once. It holds digests, not prose.
"""

from __future__ import annotations

import hashlib
import json
import secrets
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.store import write_private
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.locations import data_path
from learning.workflows.prose.piece import Piece
from learning.workflows.prose.registers import choose_register

MAX_PIECES = 500


class AnalysedPiece(BaseModel):
    """An entry of `analysed.json`."""

    file: str
    baseline: str  # the digest of Claude's version
    edits: list[str]  # digests
    date: str = ""
    patterns: list[str] = []

    def is_same_piece(self, other: AnalysedPiece) -> bool:
        """Whether both are of one piece. A path alone does not say: `draft.md` holds one after another."""
        shares_edits = self.file == other.file and not set(self.edits).isdisjoint(other.edits)
        return self.baseline == other.baseline or shares_edits


class Case(BaseModel):
    """What a report on a piece is checked against."""

    id: str
    voice: str
    edits: list[ProseEdit]
    analysis: AnalysedPiece
    sets: list[str]  # the post-review names of the snapshot sets that this case uses up

    def save(self) -> None:
        write_private(bundle_folder(self.id) / "case.json", self.model_dump_json().encode())


def open_case(piece: Piece, register: str | None) -> Case:
    """A new case, in this register or else the piece's own. A piece with nothing new to teach is refused."""
    voice = choose_register(register or piece.voice)
    name = short_path(piece.file)
    if not piece.live.strip():
        raise AfterwordError(f"{name} is empty", "Save your edits and run this again.")
    if not piece.evidence:
        raise AfterwordError(
            f"{name} has not been edited since Claude last wrote it",
            "Change some words, save it and run this again.",
        )
    edits = piece.evidence
    digests = [digest(edit.before, edit.after, edit.context) for edit in edits]
    analysis = AnalysedPiece(file=str(piece.file), baseline=digest(piece.post_fixes), edits=digests)
    if earlier := earlier_analysis(analysis):
        edits = [edit for edit, mark in zip(edits, digests) if mark not in earlier.edits]
        if not edits:
            raise AfterwordError(
                f"Every edit to {name} was already learned from, on {earlier.date}",
                "Run this again after further edits.",
            )
    sets = [entry.post_review for entry in piece.entries]
    return Case(id=secrets.token_hex(4), voice=voice, edits=edits, analysis=analysis, sets=sets)


def load_case(case_id: str) -> Case:
    path = bundle_folder("".join(filter(str.isalnum, case_id))) / "case.json"
    try:
        return Case.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        raise AfterwordError(
            f"There is no case {case_id[:40]}", "Run `afterword prose prepare` again."
        ) from None


def bundle_folder(bundle_id: str) -> Path:
    return Path(home_path("bundles", f"prose-{bundle_id}"))


def digest(*texts: str) -> str:
    """A short hash of the texts, whatever their wrapping."""
    unspaced = ["".join(text.split()) for text in texts]
    return hashlib.sha256("\0".join(unspaced).encode()).hexdigest()[:16]


def earlier_analysis(analysis: AnalysedPiece) -> AnalysedPiece | None:
    """The latest analysis of the same piece."""
    for earlier in reversed(_analysed()):
        if analysis.is_same_piece(earlier):
            return earlier
    return None


def record_analysis(files: Workspace, analysis: AnalysedPiece) -> None:
    """Add an analysis to `analysed.json`, joined with an earlier one of the same piece."""
    pieces = _analysed()
    if earlier := earlier_analysis(analysis):
        pieces.remove(earlier)
        analysis = analysis.model_copy()
        analysis.edits = sorted({*earlier.edits, *analysis.edits})
        analysis.patterns = sorted({*earlier.patterns, *analysis.patterns})
    pieces.append(analysis)
    entries = [piece.model_dump() for piece in pieces[-MAX_PIECES:]]
    files.write(_analysed_path(), json.dumps(entries) + "\n", undo="if-untouched")


def _analysed() -> list[AnalysedPiece]:
    path = _analysed_path()
    if not path.exists():
        return []
    try:
        return TypeAdapter(list[AnalysedPiece]).validate_json(read_text(path))
    except ValueError:
        raise AfterwordError(
            f"{short_path(path)} is damaged", "Delete it; it only stops a piece from counting twice."
        ) from None


def _analysed_path() -> Path:
    return data_path("learning", "analysed.json")
