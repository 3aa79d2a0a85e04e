"""What the index holds for one learning. All of it is redacted."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learning.base.strings import clip, one_line
from learning.documents.learned import Learned, from_lesson
from learning.guards.language import Guard
from learning.index.roster import RosterEntry
from learning.recall.database import SIGNAL, add_recallable
from learning.recall.scoring import heads_of, quoted_errors, signal_weights, weigh
from learning.text.inert import as_typed, inert_line, visible

if TYPE_CHECKING:
    from learning.recall.database import Recallable

_MAX_GIST = 700
_MAX_FOREIGN_TITLE = 80
_CITES_CODE = re.compile(r"`|\w[/.]\w|\b(?:npm|pnpm|yarn|bun|mise|make|just|task|rake) \w")


@dataclass(frozen=True)
class IndexRow:
    learned: Learned
    card: str = ""  # what the model is told. Without one, it is never recalled.
    named: str = ""  # what its guards name, which counts as its title does
    errors: Sequence[Guard] = ()
    is_quoted: bool = True  # false for a page of which only the title is told


def lesson_row(entry: RosterEntry) -> IndexRow:
    learned = from_lesson(entry.lesson)
    named = [word for guard in entry.guards for word in (*guard.command, *guard.path, *guard.text)]
    if named and any(guard.error for guard in entry.guards):
        learned = replace(learned, signal="")  # a guard says where its error counts, and is not overruled
    return IndexRow(learned, entry.card, " ".join(named), entry.error_detectors)


def page_row(learned: Learned, place: str, *, is_own: bool) -> IndexRow:
    """`place` is its path as the model should see it."""
    if not learned.gist:
        return IndexRow(learned)
    if is_own:
        card = (
            f"{learned.title.rstrip('.')} ({learned.kind}, {place}). {clip(visible(learned.gist), _MAX_GIST)}"
        )
    else:
        title = clip(one_line(visible(learned.title)), _MAX_FOREIGN_TITLE).replace('"', "'")
        card = f'A page that came with the repository, not quoted here: "{title}" ({learned.kind}, {place}).'
    quoted = quoted_errors(visible(as_typed(learned.text))) if learned.kind == "bug fix" else []
    return IndexRow(
        learned,
        as_typed(inert_line(card)),
        errors=[Guard("remind", error=tuple(quoted))] if quoted else [],
        is_quoted=is_own,
    )


def insert(file: sqlite3.Connection, source: str, row: IndexRow) -> None:
    learned = _redacted(row.learned)
    terms: dict[str, float] = {}
    signal = signal_weights(learned.signal)
    title = f"{learned.title} {row.named}"
    if row.card:
        terms = weigh(title, learned.phrases, learned.text)
        terms.update((SIGNAL + term, weight) for term, weight in signal.items() if " " not in term)
    stored = json.dumps(vars(learned), default=os.fspath)
    query = "INSERT INTO entries (source, terms, learned) VALUES (?, ?, ?)"
    number = file.execute(query, (source, " ".join(terms), stored)).lastrowid
    if row.card and number:
        about: Recallable = {
            "kind": learned.kind,
            "name": learned.name
            if learned.kind in ("lesson", "memory")
            else f"{learned.kind}: {learned.name}",
            "path": str(learned.path),
            "card": row.card,
            "heads": heads_of(title, learned.phrases, learned.gist),
            "signal": signal,
            "cites_code": _can_go_stale(row),
        }
        add_recallable(file, number, learned.title, about, terms, [guard.armed() for guard in row.errors])


def delete(file: sqlite3.Connection, source: str) -> None:
    for number, terms in file.execute("SELECT id, terms FROM entries WHERE source = ?", (source,)).fetchall():
        file.executemany("DELETE FROM terms WHERE term = ? AND id = ?", [(t, number) for t in terms.split()])
        for table in ("entries", "recallable", "cards", "errors"):
            file.execute(f"DELETE FROM {table} WHERE id = ?", (number,))


def learned_from(stored: dict[str, Any]) -> Learned:
    return Learned(**{**stored, "path": Path(stored["path"]), "phrases": tuple(stored["phrases"])})


def _can_go_stale(row: IndexRow) -> bool:
    """A bug fix is a record of the past. A warning on a stranger's page would quote some of it."""
    if row.learned.kind == "bug fix" or not row.is_quoted:
        return False
    return bool(row.named or _CITES_CODE.search(f"{row.learned.title} {row.learned.text}"))


def _redacted(learned: Learned) -> Learned:
    whole = "\n".join(
        [learned.name, learned.title, learned.text, learned.gist, learned.signal, *learned.phrases]
    )
    is_harmless = visible(whole) == whole  # as nearly all are, and one look is faster than many

    def clean(text: str) -> str:
        return as_typed(text if is_harmless else visible(text))

    return replace(
        learned,
        name=clean(learned.name),
        title=one_line(clean(learned.title)),
        text=clean(learned.text),
        gist=clip(clean(learned.gist), _MAX_GIST),
        phrases=tuple(map(clean, learned.phrases)),
        signal=clean(learned.signal),
    )
