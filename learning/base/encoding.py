"""Text files as people save them. Code sees plain text with `\\n`; the file keeps its own habits."""

from __future__ import annotations

import codecs
import os

from learning.base.errors import AfterwordError
from learning.base.strings import short_path, split_lines

MAX_BYTES = 32 * 1024 * 1024

# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    """A regular file of at most `limit` bytes. A pipe or a device could block for ever."""
    name = short_path(path)
    if not os.path.isfile(path):
        cause = "is not a regular file" if os.path.exists(path) else "does not exist"
        raise AfterwordError(f"{name} {cause}", "Check the path.")
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1) if os.fstat(file.fileno()).st_size > limit else file.read()
    except OSError as error:
        raise AfterwordError(f"Cannot read {name}: {error.strerror}", "Check its permissions.") from None
    if len(data) > limit:
        raise AfterwordError(f"{name} is larger than {limit // 1024:,} KB", "Split it or shorten it.")
    return data


def read_text(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def text_or_nothing(path: str | os.PathLike[str]) -> str:
    """For a file that only adds context, where a missing or unreadable one should stop nothing."""
    try:
        return read_text(path)
    except AfterwordError:
        return ""


def decode(data: bytes, path: str | os.PathLike[str]) -> str:
    """Text without a byte-order mark, its lines ending in `\\n`. `path` is for the error message."""
    return _with_lf(_sniff(data, path)[2])


def encode_like(text: str, original: bytes, path: str | os.PathLike[str]) -> bytes:
    """`text` in the encoding of `original`, with its mark and its line ends."""
    mark, encoding, old = _sniff(original, path)
    try:
        return mark + _restore_line_ends(text, old).encode(encoding)
    except UnicodeEncodeError as error:
        raise AfterwordError(
            f"{short_path(path)} is in {encoding}, which cannot hold {error.object[error.start]!a}",
            "Save the file as UTF-8 and try again.",
        ) from None


def _sniff(data: bytes, path: str | os.PathLike[str]) -> tuple[bytes, str, str]:
    mark, marked = next(((m, name) for m, name in _MARKS if data.startswith(m)), (b"", ""))
    for encoding in (marked,) if marked else _likely_encodings(data):
        try:
            text = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return mark, encoding, text
    raise AfterwordError(
        f"{short_path(path)} is binary, or text in an encoding that afterword cannot read",
        "If it is text, save it as UTF-8.",
    )


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    head = data[:2000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 4 and min(even, odd) <= len(head) // 50:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    return ("utf-8", "cp1252")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _restore_line_ends(text: str, old: str) -> str:
    if "\r" not in old:
        return text
    crlf, total = old.count("\r\n"), old.count("\n")
    usual = "\r" if not total else "\r\n" if crlf * 2 > total else "\n"
    if crlf in (0, total):
        return text.replace("\n", usual)

    from difflib import SequenceMatcher

    old_lines, lines = split_lines(old), split_lines(text)
    result = [line.replace("\n", usual) for line in lines]
    matcher = SequenceMatcher(None, split_lines(_with_lf(old)), lines, autojunk=False)
    for was, now, size in matcher.get_matching_blocks():
        result[now : now + size] = old_lines[was : was + size]
    return "".join(result)
