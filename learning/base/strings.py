"""Small things done to strings everywhere."""

from __future__ import annotations

import os


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """At most `limit` characters. Redact first: half a secret no longer looks like one."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def clip_middle(text: str, limit: int) -> str:
    """About `limit` characters of the head and tail, where output and pastes keep their point."""
    if len(text) <= limit:
        return text
    head, tail = limit * 2 // 3, limit // 3
    return f"{text[:head]} [… {len(text) - head - tail} characters …] {text[len(text) - tail :]}"


def split_lines(text: str) -> list[str]:
    """Lines with their ends. `str.splitlines` would also break at U+2028 and form feeds."""
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + ([last] if last else [])


def count(number: int, singular: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {singular}"
    return f"{number:,} {plural or singular + 's'}"


def fold(text: str) -> str:
    """Without letter case or accents, for comparing."""
    if text.isascii():
        return text.lower()
    import unicodedata

    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def slugify(text: str, limit: int = 48, fallback: str = "untitled") -> str:
    """Kebab case that is safe as a file name, cut between words."""
    plain = fold(text).replace("'", "").replace("’", "")
    slug = "-".join("".join(c if c.isascii() and c.isalnum() else " " for c in plain).split())
    if len(slug) > limit:
        slug = slug[: limit + 1].rpartition("-")[0] or slug[:limit]
    return slug or fallback


def short_path(path: str | os.PathLike[str]) -> str:
    """A path as people write it, with `~` for their home."""
    text, home = os.fspath(path), os.path.expanduser("~").rstrip(os.sep)
    return "~" + text[len(home) :] if home and text.startswith(home + os.sep) else text
