"""A case is one analysis of a piece: the edits in it that have not been learned from.

`analysed.json` remembers the rest, so that a piece analysed twice counts once, and the report is drawn from
it. It holds digests of the pieces, not their words.
"""

from __future__ import annotations

import hashlib
import json
import secrets
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.store import write_private
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.diff.tokens import count_words
from learning.workflows.prose.locations import data_path
from learning.workflows.prose.piece import Piece
from learning.workflows.prose.registers import choose_register, registers

MAX_PIECES = 500


class RuleEvent(BaseModel):
    """What a piece meant for a rule. `wording` is words of the rule, or of the check that was added."""

    what: Literal["adopted", "permitted", "by hand", "check added", "check refused"]
    name: str
    target: str
    wording: str
    time: float


class AnalysedPiece(BaseModel):
    """An entry of `analysed.json`."""

    file: str
    baseline: str  # the digest of Claude's version
    edits: list[str]  # digests
    date: str = ""
    patterns: list[str] = []
    versions: list[str] = []  # the digests of Claude's earlier versions
    voice: str = ""
    written: float = 0
    words: int = 0  # in the longest of them; 0 if a release that kept no figures recorded it
    by_hand: list[str] = []  # of `edits`, those made by hand
    asked: list[str] = []  # and those that Claude made on request
    replaced: int = 0  # the words that these cut or replaced
    rules: list[RuleEvent] = []

    def is_same_piece(self, other: AnalysedPiece) -> bool:
        """Whether both are of one piece. A path alone does not say: `draft.md` holds one after another."""
        shares_edits = self.file == other.file and not set(self.edits).isdisjoint(other.edits)
        return self.baseline == other.baseline or other.baseline in self.versions or shares_edits

    def continuing(self, earlier: AnalysedPiece) -> AnalysedPiece:
        """This analysis joined with an earlier one of the piece, whose snapshots may have shown more."""
        joined = self.model_copy()
        joined.edits = sorted({*earlier.edits, *self.edits})
        joined.patterns = sorted({*earlier.patterns, *self.patterns})
        joined.written = earlier.written or self.written
        joined.by_hand = list((Counter(earlier.by_hand) | Counter(self.by_hand)).elements())
        joined.asked = list((Counter(earlier.asked) | Counter(self.asked)).elements())
        joined.words = max(earlier.words, self.words)
        joined.replaced = max(earlier.replaced, self.replaced)
        joined.rules = earlier.rules + self.rules
        return joined


class Case(BaseModel):
    """What a report on a piece is checked against."""

    id: str
    voice: str
    edits: list[ProseEdit]
    analysis: AnalysedPiece
    sets: list[str]  # the post-review names of the snapshot sets that this case uses up

    @property
    def label(self) -> str:
        """What `afterword log` calls the change."""
        return f"learn from {Path(self.analysis.file).name}"

    def save(self) -> None:
        write_private(bundle_folder(self.id) / "case.json", self.model_dump_json().encode())


def open_case(piece: Piece, register: str | None) -> Case:
    """A new case, in this register or else the piece's own. It has no edits if the piece needed none."""
    name = short_path(piece.file)
    if not piece.live.strip():
        raise AfterwordError(f"{name} is empty", "Save your edits and run this again.")
    edits = piece.evidence
    analysis = _analysis(piece)
    earlier = earlier_analysis(analysis)
    voice = register or piece.voice
    if earlier:
        if not voice and earlier.voice in registers():
            voice = earlier.voice
        edits = [edit for edit in edits if _mark(edit) not in earlier.edits]
        if earlier.edits and not edits:
            raise AfterwordError(
                f"Every edit to {name} was already learned from, on {earlier.date}",
                "Run this again after further edits.",
            )
    analysis.voice = choose_register(voice)
    sets = [entry.post_review for entry in piece.entries]
    return Case(id=secrets.token_hex(4), voice=analysis.voice, edits=edits, analysis=analysis, sets=sets)


def _analysis(piece: Piece) -> AnalysedPiece:
    changes = [edit for edit in (*piece.edits, *piece.requested) if edit.kind != "move"]
    drafts = [piece.post_fixes, *(each.before for each in piece.requested_rounds)]
    return AnalysedPiece(
        file=str(piece.file),
        baseline=digest(piece.post_fixes),
        edits=[_mark(edit) for edit in piece.evidence],
        versions=[digest(each.before) for each in (*piece.earlier_rounds, *piece.requested_rounds)],
        written=piece.since,
        words=max(map(count_words, drafts)),
        by_hand=[_mark(edit) for edit in piece.edits],
        asked=[_mark(edit) for edit in piece.requested],
        replaced=sum(count_words(edit.before) for edit in changes),
    )


def _mark(edit: ProseEdit) -> str:
    return digest(edit.before, edit.after, edit.context)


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
    for earlier in reversed(analysed_pieces()):
        if analysis.is_same_piece(earlier):
            return earlier
    return None


def record_analysis(files: Workspace, analysis: AnalysedPiece) -> None:
    """Add an analysis to `analysed.json`, joined with an earlier one of the same piece."""
    pieces = analysed_pieces()
    if earlier := earlier_analysis(analysis):
        pieces.remove(earlier)
        analysis = analysis.continuing(earlier)
    pieces.append(analysis)
    entries = [piece.model_dump() for piece in pieces[-MAX_PIECES:]]
    files.write(_analysed_path(), json.dumps(entries) + "\n", undo="if-untouched")


def analysed_pieces() -> list[AnalysedPiece]:
    path = _analysed_path()
    if not path.exists():
        return []
    try:
        return TypeAdapter(list[AnalysedPiece]).validate_json(read_text(path))
    except ValueError:
        raise AfterwordError(
            f"{short_path(path)} is damaged",
            "Correct it, or delete it: your rules stay, and the figures start afresh.",
        ) from None


def _analysed_path() -> Path:
    return data_path("learning", "analysed.json")
