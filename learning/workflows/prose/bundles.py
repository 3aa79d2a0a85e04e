"""What the agents read. It goes in files, so that the model that starts them has nothing to copy."""

from __future__ import annotations

import re
import secrets
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.home import ensure_home
from learning.base.printout import Printout
from learning.base.store import write_private
from learning.base.strings import clip_middle, count, short_path
from learning.consent.drafts import new_draft_path
from learning.evidence.paging import paginate
from learning.hosts.project import Project
from learning.secrets.redact import redact
from learning.text.inert import visible
from learning.workflows.prose.accumulator import accumulator_text, read_accumulator
from learning.workflows.prose.adoption import count_unedited
from learning.workflows.prose.cases import Case, bundle_folder, open_case
from learning.workflows.prose.diff.prose_edits import ProseEdit
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.piece import Piece, load_piece, refuse_code
from learning.workflows.prose.rule_book import progress, read_rule_book
from learning.workflows.prose.style_rules import REVIEW, WRITING, register_target, target_text

NO_OBSERVATIONS = "EMPTY -- no prior observations. Use higher evidence thresholds for apply recommendations."
# The client's Read tool takes about 25,000 tokens and 2,000 lines at once, and may cut a long line.
_PART_BYTES = 45_000
_PART_LINES = 1_800
_LINE_LENGTH = 1_900


def review_bundle(file: Path, register: str) -> list[Path]:
    """Write out a draft, with numbered lines, and the rules that it is held to. Returns the parts."""
    lines = redact(read_text(file, MAX_PIECE_BYTES)).rstrip("\n").split("\n")
    sections = [
        _section("Review Rules", target_text(REVIEW)),
        _section("Writing Rules", target_text(WRITING)),
        _section(f"Register: {register}", target_text(register_target(register))),
        _section("Draft", "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))),
    ]
    return _write_parts(secrets.token_hex(4), "review", sections)


def show_edits(piece: Piece) -> Printout:
    """What the writer changed or asked for, numbered as the learning agent would see it."""
    data = {
        "file": piece.file,
        "source": piece.source,
        "edits": [asdict(edit) for edit in piece.edits],
        "asked": [asdict(edit) for edit in piece.requested],
    }
    lines = [_headline(piece, len(piece.edits)), *_describe_edits([*piece.edits, *piece.requested])]
    return Printout(data, [visible("\n".join(lines))])


def prepare_case(project: Project, file: Path | None, register: str | None) -> Printout:
    """Write out the evidence on a piece, and say where it is. One that needed no edit is only counted."""
    if file:
        refuse_code(file)
    piece = load_piece(file)
    case = open_case(piece, register)
    if not case.edits:
        count_unedited(case, project)
        lines = [f"{short_path(piece.file)} needed no edit. That counts, and leaves nothing to analyse."]
        data: dict[str, object] = {"case": None, "register": case.voice, "bundle": [], "draft": None}
        return Printout(data, [*lines, *progress(case.analysis)])
    parts = _learning_bundle(piece, case)
    draft = new_draft_path(".json")
    lines = [_headline(piece, sum(edit.is_by_hand for edit in case.edits))]
    if asked := sum(bool(edit.request) for edit in case.edits):
        lines.append(f"And {count(asked, 'change')} that you asked for in the conversation.")
    if decided := sum(edit.is_advice for edit in case.edits):
        lines.append(f"And {count(decided, 'decision')} on the reviewers' advice.")
    lines += [f"Register: {case.voice}", f"Case: {case.id}"]
    data = {"case": case.id, "register": case.voice, "bundle": parts, "draft": draft}
    return Printout(data, [*lines, *(f"Read: {part}" for part in parts), f"Draft: {draft}"])


def _headline(piece: Piece, edits: int) -> str:
    baseline = "its last snapshot" if piece.entries else "the agent's last version in the transcripts"
    found = count(edits, "edit") if edits else "no edits"
    return f"{short_path(piece.file)}: {found} since {baseline}."


def _learning_bundle(piece: Piece, case: Case) -> list[Path]:
    """Write out the evidence on a piece, and the case that the report will be checked against."""
    accumulator = accumulator_text()
    if not read_accumulator(accumulator).observations:
        accumulator = NO_OBSERVATIONS
    sections = [
        _section("Post-Review Snapshot", piece.post_review),
        _section("Post-Fixes Snapshot", piece.post_fixes),
        _section("Post-Manual-Edit (Live File)", piece.live),
        _section("Compacted Review Findings", piece.findings or "None were recorded."),
        _rule_section(f"Current Register: {case.voice}", register_target(case.voice)),
        _rule_section("Current SKILL.md", WRITING),
        _rule_section("Current Prose Review Agent", REVIEW),
        _section("Accumulator", accumulator),
        *_named_rules(case.voice),
        _section("Aligned Edits", "\n".join(_describe_edits(case.edits))),
    ]
    parts = _write_parts(case.id, "evidence", sections)
    case.save()
    return parts


def _named_rules(voice: str) -> list[str]:
    """A section with the name of each rule that has one, if any has."""
    rules = [rule for rule in read_rule_book().rules if rule.holds_in(voice)]
    if not rules:
        return []
    lines = [f'- "{rule.name}", in {rule.target}: {rule.wording}'.rstrip(": ") for rule in rules]
    return [_section("Named Rules", "\n".join(lines))]


def _describe_edits(edits: list[ProseEdit]) -> Iterator[str]:
    """The lines of a numbered list of edits."""
    for number, edit in enumerate(edits, 1):
        if edit.kind == "move":
            yield f"{number}. move, line {edit.line_before} to line {edit.line_after}"
        else:
            yield f"{number}. {edit.kind}, line {edit.line_after}"
        if edit.request:
            yield _labelled("Asked:", edit.request)
        yield _labelled("Before:", edit.before)
        yield _labelled("After:", edit.after)
        yield _labelled("Context:", clip_middle(edit.context, 400))


def _labelled(label: str, text: str) -> str:
    return f"   {label:8} {textwrap.indent(text, ' ' * 12).lstrip()}".rstrip()


def _rule_section(title: str, target: str) -> str:
    return _section(title, target_text(target), f"Target: {target}\n\n")


def _section(title: str, text: str, lead: str = "") -> str:
    """A text under a heading, in a fence so long that the text cannot end it or pose as a section."""
    text = redact(text).strip("\n")
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"## {title}\n\n{lead}{fence}\n{text}\n{fence}\n"


def _write_parts(bundle_id: str, name: str, sections: list[str]) -> list[Path]:
    parts = list(paginate(_short_lines("\n".join(sections)), _line_size, _PART_BYTES))
    ensure_home()
    paths = [bundle_folder(bundle_id) / f"{name}-{number}.md" for number in range(1, len(parts) + 1)]
    for path, lines in zip(paths, parts):
        write_private(path, "\n".join(lines).encode())
    return paths


def _line_size(line: str) -> int:
    """A line's share of a part. Even an empty one has some, so that a part is within both limits."""
    return max(len(line.encode()) + 1, _PART_BYTES // _PART_LINES)


def _short_lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        while len(line) > _LINE_LENGTH:
            cut = line.rfind(" ", 1, _LINE_LENGTH) + 1 or _LINE_LENGTH
            yield line[:cut]
            line = line[cut:]
        yield line
