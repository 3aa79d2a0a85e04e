"""Check what a model cites against what it was shown. The model points; code looks up and counts.

A workflow says only how one citation is looked up: by a number, a handle, a path or a quotation.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from learning.base.strings import fold

Written = TypeVar("Written")  # a citation as the model gave it
Item = TypeVar("Item")  # a piece of evidence

_LEAST_QUOTED = 10  # letters and digits, unless the text has fewer


class BadCitation(Exception):
    """Says why a citation leads to nothing, in words that let the model mend it."""


@dataclass
class Checked(Generic[Written, Item]):
    """The citations of one claim, in the order given: those that hold, and those that do not."""

    resolved: list[tuple[Written, Item]] = field(default_factory=list)
    refused: list[tuple[Written, str]] = field(default_factory=list)  # each with the reason
    items: list[Item] = field(default_factory=list)  # each once, so that citing it again adds no weight


def check_citations(
    citations: Iterable[Written], look_up: Callable[[Written], Iterable[Item]]
) -> Checked[Written, Item]:
    """Look up every citation, so that all the faults can be named at once.

    `look_up` gives each item that a citation could mean, the likeliest first, or raises BadCitation.
    A citation takes the first that no earlier one took: the same words quoted twice may be two edits.
    """
    checked: Checked[Written, Item] = Checked()
    for written in citations:
        try:
            meant = list(look_up(written))
            if not meant:
                raise BadCitation("it is not in the evidence")
        except BadCitation as fault:
            checked.refused.append((written, str(fault)))
            continue
        for item in meant:
            if item not in checked.items:
                checked.items.append(item)
                checked.resolved.append((written, item))
                break
        else:
            checked.resolved.append((written, meant[0]))
    return checked


def quoted_from(texts: Iterable[str], quote: str) -> int:
    """The position of the first of `texts` that holds the quote. Raises BadCitation.

    Only letters and digits are compared, since a model changes case, wrapping and Markdown when it quotes.
    """
    wanted = _letters(quote)
    for position, text in enumerate(map(_letters, texts)):
        if wanted not in text:
            continue
        if len(wanted) < min(_LEAST_QUOTED, len(text)):
            raise BadCitation("the quote is too short to show what was asked")
        return position
    raise BadCitation("the comment does not hold the quoted words")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))
