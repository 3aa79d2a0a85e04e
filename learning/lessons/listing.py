"""The bilingual candidate list. Its wording is an interface that users of /aprende know."""

from __future__ import annotations

from dataclasses import dataclass, field

from learning.lessons.candidates import Candidate

_HOW_TO_REPLY = """\
Reply with: numbers (e.g. 1,3,5), ranges (1-4), "all", "none", or
"edit N: <new wording>" / "drop low" / "skip N".

Responde con: números (ej. 1,3,5), rangos (1-4), "all", "none", o
"edit N: <nueva descripción>" / "drop low" / "skip N"."""


@dataclass
class Row:
    candidate: Candidate
    overlaps: str = ""
    declined_before: bool = False
    details: list[str] = field(default_factory=list)
    creates: list[str] = field(default_factory=list)  # instruction files that are not there yet
    changes: list[str] = field(default_factory=list)
    obstacle: str = ""  # why it could not be saved as things stand


def render_listing(rows: list[Row], notes: list[str], *, from_history: bool) -> str:
    source, fuente = (
        ("past conversations", "conversaciones anteriores")
        if from_history
        else ("this conversation", "esta conversación")
    )
    s = "" if len(rows) == 1 else "s"
    paragraphs = [
        f"Found {len(rows)} candidate learning{s} from {source}.\n"
        f"Encontré {len(rows)} aprendizaje{s} candidato{s} en {fuente}.",
        _HOW_TO_REPLY,
        "\n".join(_row(number, row) for number, row in enumerate(rows, 1)),
        "\n".join(
            [*notes, '"diff N" shows the exact change first. / "diff N" muestra antes el cambio exacto.']
        ),
        ">",
    ]
    return "\n\n".join(paragraphs)


def _row(number: int, row: Row) -> str:
    candidate = row.candidate
    line = f"{number:2}. {f'[{candidate.category}]':13} {candidate.summary}  ({candidate.confidence})"
    if row.overlaps:
        line += f"  [overlaps with: {row.overlaps}]"
    if row.declined_before:
        line += "  [declined before]"
    details = list(row.details)
    if row.creates:
        also = f", and changes {' and '.join(row.changes)}" if row.changes else ""
        details.append(f"Creates {' and '.join(row.creates)}{also}.")
    if row.obstacle:
        details.append(f"Cannot be saved yet: {row.obstacle}")
    return "\n      ".join([line, *details])
