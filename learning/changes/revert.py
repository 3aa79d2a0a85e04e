"""Take one change out of a text that has been edited since.

A three-way merge such as git's will not do: it calls two lines added next to each other a conflict, and
that is the usual case in an index or a list of conventions.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

_HEADING = re.compile(r"(#{1,6}) ")


class LinesOverlap(Exception):
    """The later edit touched the lines that the change wrote."""


def revert(before: str, after: str, now: str) -> str:
    """`now` without the change that turned `before` into `after`."""
    old, new, current = _lines(before), _lines(after), _lines(now)
    later = _LaterEdit.between(new, current)
    removed: set[int] = set()
    restored: dict[int, list[str]] = {}
    for tag, start, end, old_start, old_end in SequenceMatcher(None, new, old).get_opcodes():
        earlier = old[old_start:old_end]
        if tag == "equal" or later.already_restored(earlier):
            continue
        lost = [line for line in range(start, end) if line not in later.places and new[line].strip()]
        if lost and (earlier or later.rewritten.intersection(lost)):
            raise LinesOverlap
        places = [later.places[line] for line in range(start, end) if line in later.places]
        removed.update(places)
        restored.setdefault(places[0] if places else later.place_of_gap(start), []).extend(earlier)
    removed -= _headings_in_use(current, removed, later.added)

    result = []
    for number, line in enumerate(current):
        result += restored.get(number, [])
        if number not in removed:
            result.append(line)
    result += restored.get(len(current), [])
    ending = "\n" if result and now.endswith("\n") else ""
    return "\n".join(result) + ending


@dataclass
class _LaterEdit:
    """What became of each line since the change. Lines are known by their numbers."""

    places: dict[int, int] = field(default_factory=dict)  # where each surviving line is now
    rewritten: set[int] = field(default_factory=set)  # gone, with other text in their place
    added: dict[int, str] = field(default_factory=dict)

    @classmethod
    def between(cls, then: list[str], now: list[str]) -> _LaterEdit:
        edit = cls()
        for tag, start, end, now_start, now_end in SequenceMatcher(None, then, now).get_opcodes():
            if tag == "equal":
                edit.places.update(zip(range(start, end), range(now_start, now_end)))
            else:
                edit.added.update(
                    (line, now[line]) for line in range(now_start, now_end) if now[line].strip()
                )
            if tag == "replace":
                edit.rewritten.update(range(start, end))
        # Sorting a list moves its lines, which a diff shows as one deleted and one added.
        arrivals = {text: place for place, text in edit.added.items()}
        for line, text in enumerate(then):
            if line not in edit.places and text in arrivals:
                edit.places[line] = arrivals.pop(text)
                del edit.added[edit.places[line]]
        return edit

    def already_restored(self, lines: list[str]) -> bool:
        wanted = {line for line in lines if line.strip()}
        return bool(wanted) and wanted <= set(self.added.values())

    def place_of_gap(self, line: int) -> int:
        """Where the gap above this line is now: just below the nearest earlier line that survives."""
        for above in reversed(range(line)):
            if above in self.places:
                return self.places[above] + 1
        return 0


def _headings_in_use(lines: list[str], removed: set[int], added: dict[int, str]) -> set[int]:
    """A heading of ours stays, with its blank lines, if something has been written under it since."""
    kept = set()
    for number in removed:
        heading = _HEADING.match(lines[number])
        if heading and any(line in added for line in _section(lines, number, len(heading[1]))):
            kept.add(number)
            kept.update(n for n in (number - 1, number + 1) if n in removed and not lines[n].strip())
    return kept


def _section(lines: list[str], start: int, level: int) -> range:
    for number in range(start + 1, len(lines)):
        if (heading := _HEADING.match(lines[number])) and len(heading[1]) <= level:
            return range(start + 1, number)
    return range(start + 1, len(lines))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
