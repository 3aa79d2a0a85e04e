"""Find the one lesson, or other learning, that a few words stand for."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from learning.base.errors import AfterwordError
from learning.base.strings import clip, fold, one_line, short_path
from learning.text.inert import visible
from learning.text.words import plain, spelled_words, split_words, stem

# People say "the pnpm rule". These count only where they tell titles apart.
_PADDING = re.compile("the|that|my|an?|one|about|on|lesson|rule|guard|la|el|de|sobre|leccion|regla")
_LISTED = 8


class NoneFits(AfterwordError):
    """The words fit nothing, as against too much."""


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def path(self) -> Path: ...


T = TypeVar("T", bound=Named)


def find_named(words: str, *groups: Sequence[T], what: str = "lesson") -> T:
    """Find one by its path, its name, its title, or words of its title. An earlier group is preferred."""
    exactly = (_is_its_path, _is_its_name, _is_its_very_title)
    for fits in (*exactly, _is_its_title, _has_the_words, _has_the_telling_words):
        for group in groups:
            found = [each for each in group if fits(words.strip(), each)]
            found = [each for each in found if fits in exactly or not _has_other_signs(words, each)]
            if len(found) == 1:
                return found[0]
            if found:
                raise _too_many(words, found, what)
    raise NoneFits(f'No {what} fits "{_shown(words)}"', _suggestion(words, groups))


def _is_its_path(words: str, learned: Named) -> bool:
    return words in (str(learned.path), short_path(learned.path))


def _is_its_name(words: str, learned: Named) -> bool:
    name = words.strip("[]").replace("\\", "/").rpartition("/")[2].lower().removesuffix(".md")
    return learned.name.lower() in (name, f"lesson_{name}")


def _is_its_very_title(words: str, learned: Named) -> bool:
    return spelled_words(words) == spelled_words(learned.title)


def _has_other_signs(words: str, learned: Named) -> bool:
    """Whether signs tell the words from the title: "force" fits `--force`, but neither C# nor C fits C++."""
    title = spelled_words(learned.title)
    for word in set(spelled_words(words)).difference(title):
        alike = [other for other in title if plain(other) == plain(word)]
        has_signs = not (word[0].isalnum() and word[-1].isalnum())
        if any(has_signs or other.endswith(("+", "#")) for other in alike):
            return True
    return False


def _is_its_title(words: str, learned: Named) -> bool:
    return plain(words) == plain(learned.title)


def _has_the_words(words: str, learned: Named) -> bool:
    """Whether the title has each of the words, whole, so that npm does not fit pnpm."""
    wanted = set(map(stem, split_words(words)))
    return bool(wanted) and wanted <= set(map(stem, split_words(learned.title)))


def _has_the_telling_words(words: str, learned: Named) -> bool:
    telling = (word for word in split_words(words) if not _PADDING.fullmatch(word))
    return _has_the_words(" ".join(telling), learned)


def _suggestion(words: str, groups: Sequence[Sequence[Named]]) -> str:
    names = {}
    for group in reversed(groups):
        for each in group:
            for spelling in (each.name, each.name.removeprefix("lesson_"), *split_words(each.title)):
                names[spelling] = each.name
    if close := difflib.get_close_matches(fold(words), names, 1):
        return f"Did you mean {names[close[0]]}?"
    return "`afterword lessons list` shows them."


def _too_many(words: str, found: Sequence[Named], what: str) -> AfterwordError:
    names_differ = len({each.name for each in found}) == len(found)
    listed = [
        f'"{_shown(each.title)}" ({each.name if names_differ else short_path(each.path)})'
        for each in found[:_LISTED]
    ]
    more = f" and {len(found) - _LISTED} more" if len(found) > _LISTED else ""
    return AfterwordError(
        f'"{_shown(words)}" fits more than one {what}: {", ".join(listed)}{more}',
        "Give more of its title, or what stands in brackets.",
    )


def _shown(text: str) -> str:
    return clip(one_line(visible(text)), 80)
