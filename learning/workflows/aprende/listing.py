"""The candidate list, in the user's language. Its shape is an interface that users of /aprende know."""

from __future__ import annotations

from dataclasses import dataclass, field

from learning.base.strings import one_line
from learning.text.inert import visible
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.phrases import Phrases


@dataclass
class Row:
    candidate: Candidate
    overlaps: str = ""
    declined_before: bool = False
    guard_lines: list[str] = field(default_factory=list)  # the guard in words, and its replay
    supersedes: str = ""
    is_copied: bool = False  # into the repository
    generated: list[str] = field(default_factory=list)  # instruction files that a tool would overwrite
    creates: list[str] = field(default_factory=list)  # instruction files that are not there yet
    changes: list[str] = field(default_factory=list)
    obstacle: str = ""  # why it could not be saved as things stand


def render_listing(rows: list[Row], notes: list[str], say: Phrases, *, from_history: bool) -> str:
    found = say("found one" if len(rows) == 1 else "found", len(rows))
    paragraphs = [
        f"{found} {say('in history' if from_history else 'in conversation')}",
        say("how to reply"),
        "\n".join(render_row(number, row, say) for number, row in enumerate(rows, 1)),
        "\n".join([*notes, say("diff")]),
        ">",
    ]
    return "\n\n".join(paragraphs)


def render_row(number: int, row: Row, say: Phrases) -> str:
    candidate = row.candidate
    line = f"{number:2}. {f'[{candidate.category}]':13} {candidate.summary}  ({say(candidate.confidence)})"
    if row.overlaps:
        line += f"  [{say('overlaps', row.overlaps)}]"
    if row.declined_before:
        line += f"  [{say('declined')}]"
    return "\n      ".join([line, *row.guard_lines, *_details(row, say)])


def _details(row: Row, say: Phrases) -> list[str]:
    candidate, details = row.candidate, []
    if row.supersedes:
        details.append(say("supersedes", row.supersedes))
    if candidate.category == "project-doc" and candidate.body:
        details.append(say("also says", one_line(visible(candidate.body))))
    if row.is_copied:
        details.append(say("copied"))
    if candidate.is_global:
        details.append(say("global"))
    details += [say("generated", name) for name in row.generated]
    creates, changes = (say("and").join(names) for names in (row.creates, row.changes))
    if creates and changes:
        details.append(say("creates and changes", creates, changes))
    elif creates:
        details.append(say("creates", creates))
    elif changes and row.generated:
        details.append(say("changes", changes))
    if row.obstacle:
        details.append(say("obstacle", row.obstacle))
    return details
