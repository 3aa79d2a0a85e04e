"""Small things done to strings everywhere."""

from __future__ import annotations

import os
import re
import unicodedata

_NOTE_OF_A_CUT = 40  # characters, at the most


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """At most `limit` characters. Redact first: half a secret no longer looks like one."""
    if len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…"


def clip_middle(text: str, limit: int) -> str:
    """About `limit` characters of the head and tail, where output and pastes keep their point.

    A text that is barely over stays whole, since the note of the cut would be longer than what it stands for.
    """
    if len(text) <= limit + _NOTE_OF_A_CUT:
        return text
    end = limit * 2 // 3
    start = len(text) - limit // 3
    if (space := text.rfind(" ", end * 9 // 10, end + 1)) > 0:  # between words, where that costs little
        end = space
    if (space := text.find(" ", start - 1, start + limit // 15)) > 0:
        start = space + 1
    return f"{text[:end]} [… {start - end} characters …] {text[start:]}"


def split_lines(text: str) -> list[str]:
    """Lines with their ends. `str.splitlines` would also break at U+2028 and form feeds."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def count(number: int, singular: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"


def fold(text: str) -> str:
    """Without letter case or accents, for comparing."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    if decomposed.isascii():
        return decomposed
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def slugify(text: str, limit: int = 48, fallback: str = "untitled") -> str:
    """Kebab case that is safe as a file name, cut between words."""
    plain = fold(text).replace("'", "").replace("’", "")
    slug = "-".join(re.findall("[A-Za-z0-9]+", plain))
    if len(slug) > limit:
        slug = slug[: limit + 1].rpartition("-")[0] or slug[:limit]
    return slug or fallback


def short_path(path: str | os.PathLike[str]) -> str:
    """A path as people write it, with `~` for their home."""
    text = os.fspath(path)
    home = os.path.expanduser("~").rstrip(os.sep)
    if home and text.startswith(home + os.sep):
        return "~" + text[len(home) :]
    return text
