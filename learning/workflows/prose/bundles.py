"""What the agents read. It goes in files, so that the model that starts them has nothing to copy."""

from __future__ import annotations

import re
import secrets
import textwrap
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path
from learning.base.store import write_private
from learning.base.strings import clip_middle, short_path
from learning.evidence.paging import paginate
from learning.secrets.redact import redact
from learning.workflows.prose.accumulator import accumulator_text, read_accumulator
from learning.workflows.prose.cases import AnalysedPiece, digest, earlier_analysis, edit_digest
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.piece import Piece
from learning.workflows.prose.registers import choose_register
from learning.workflows.prose.style_rules import REVIEW, WRITING, register_target, target_text

NO_OBSERVATIONS = "EMPTY -- no prior observations. Use higher evidence thresholds for apply recommendations."
# The client's Read tool takes about 25,000 tokens and 2,000 lines at once, and may cut a long line.
_PART_BYTES, _PART_LINES, _LINE_LENGTH = 45_000, 1_800, 1_900


class Case(BaseModel):
    """What a report on a piece is checked against."""

    id: str
    voice: str
    edits: list[ProseEdit]
    analysis: AnalysedPiece
    sets: list[str]  # the post-review names of the snapshot sets that this case uses up


def review_bundle(file: Path, register: str) -> list[Path]:
    lines = redact(read_text(file, MAX_PIECE_BYTES)).rstrip("\n").split("\n")
    sections = [
        _section("Review Rules", target_text(REVIEW)),
        _section("Writing Rules", target_text(WRITING)),
        _section(f"Register: {register}", target_text(register_target(register))),
        _section("Draft", "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))),
    ]
    return _write_parts(secrets.token_hex(4), "review", sections)


def learning_bundle(piece: Piece, register: str | None) -> tuple[Case, list[Path]]:
    register = choose_register(register or (piece.entries[-1].voice if piece.entries else None))
    digests = [edit_digest(edit) for edit in piece.evidence]
    analysis = AnalysedPiece(file=str(piece.file), baseline=digest(piece.post_fixes), edits=digests)
    case = Case(
        id=secrets.token_hex(4),
        voice=register,
        edits=_new_edits(piece, analysis),
        analysis=analysis,
        sets=[entry.post_review for entry in piece.entries],
    )
    accumulator = accumulator_text()
    sections = [
        _section("Post-Review Snapshot", piece.post_review),
        _section("Post-Fixes Snapshot", piece.post_fixes),
        _section("Post-Manual-Edit (Live File)", piece.live),
        _section("Compacted Review Findings", piece.findings or "None were recorded."),
        _rule_section(f"Current Register: {register}", register_target(register)),
        _rule_section("Current SKILL.md", WRITING),
        _rule_section("Current Prose Review Agent", REVIEW),
        _section(
            "Accumulator", accumulator if read_accumulator(accumulator).observations else NO_OBSERVATIONS
        ),
        _section("Aligned Edits", "\n".join(describe_edits(case.edits))),
    ]
    parts = _write_parts(case.id, "evidence", sections)
    write_private(_folder(case.id) / "case.json", case.model_dump_json().encode())
    return case, parts


def load_case(case_id: str) -> Case:
    path = _folder("".join(filter(str.isalnum, case_id))) / "case.json"
    try:
        return Case.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        raise AfterwordError(
            f"There is no case {case_id[:40]}", "Run `afterword prose prepare` again."
        ) from None


def describe_edits(edits: list[ProseEdit]) -> Iterator[str]:
    for number, edit in enumerate(edits, 1):
        where = f"{edit.line_before} to line {edit.line_after}" if edit.kind == "move" else edit.line_after
        yield f"{number}. {edit.kind}, line {where}"
        context = clip_middle(edit.context, 400)
        for label, text in (("Before:", edit.before), ("After:", edit.after), ("Context:", context)):
            yield f"   {label:8} {textwrap.indent(text, ' ' * 12).lstrip()}".rstrip()


def _new_edits(piece: Piece, analysis: AnalysedPiece) -> list[ProseEdit]:
    if not piece.live.strip():
        raise AfterwordError(f"{short_path(piece.file)} is empty", "Save your edits and run this again.")
    if not piece.evidence:
        raise AfterwordError(
            f"{short_path(piece.file)} has not been edited since Claude last wrote it",
            "Change some words, save it and run this again.",
        )
    earlier = earlier_analysis(analysis)
    learned = set(earlier.edits if earlier else ())
    edits = [edit for edit, mark in zip(piece.evidence, analysis.edits) if mark not in learned]
    if earlier and not edits:
        raise AfterwordError(
            f"Every edit to {short_path(piece.file)} was already learned from, on {earlier.date}",
            "Run this again after further edits.",
        )
    return edits


def _rule_section(title: str, target: str) -> str:
    return _section(title, target_text(target), f"Target: {target}\n\n")


def _section(title: str, text: str, lead: str = "") -> str:
    """The fence is longer than any in the text, so the text cannot end it or pose as a section."""
    text = redact(text).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"## {title}\n\n{lead}{fence}\n{text}\n{fence}\n"


def _write_parts(bundle_id: str, name: str, sections: list[str]) -> list[Path]:
    parts = list(paginate(_short_lines("\n".join(sections)), _line_size, _PART_BYTES))
    ensure_home()
    paths = [_folder(bundle_id) / f"{name}-{number}.md" for number in range(1, len(parts) + 1)]
    for path, lines in zip(paths, parts):
        write_private(path, "\n".join(lines).encode())
    return paths


def _line_size(line: str) -> int:
    """Even an empty line takes its share, so that a part is within both limits."""
    return max(len(line.encode()) + 1, _PART_BYTES // _PART_LINES)


def _short_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        while len(line) > _LINE_LENGTH:
            cut = line.rfind(" ", 1, _LINE_LENGTH) + 1 or _LINE_LENGTH
            yield line[:cut]
            line = line[cut:]
        yield line


def _folder(bundle_id: str) -> Path:
    return Path(home_path("bundles", f"prose-{bundle_id}"))
