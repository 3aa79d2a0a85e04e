"""Text files as people save them. Code sees plain text with `\\n`; the file keeps its own habits."""

from __future__ import annotations

import math
import os
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from learning.base.errors import AfterwordError
from learning.base.strings import short_path, split_lines

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_BYTES = 32 * 1024 * 1024

# In order of preference, for bytes that can be read in several: the library guesses short notes wrong.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be"]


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
    return _with_lf(str(_reading(data, path)))


def encode_like(text: str, original: bytes, path: str | os.PathLike[str]) -> bytes:
    """`text` in the encoding of `original`, with its mark and its line ends."""
    old = _reading(original, path)
    encoding = old.encoding
    if encoding in ("utf_16", "utf_32"):  # Python would write this machine's byte order
        encoding += "_le" if original.startswith(b"\xff") else "_be"
    try:
        return ("\ufeff" * old.bom + _restore_line_ends(text, str(old))).encode(encoding)
    except UnicodeEncodeError as error:
        raise AfterwordError(
            f"{short_path(path)} is in {encoding}, which cannot hold {error.object[error.start]!a}",
            "Save the file as UTF-8 and try again.",
        ) from None


def _reading(data: bytes, path: str | os.PathLike[str]) -> CharsetMatch:
    from charset_normalizer import from_bytes  # slow to load, and many commands read no text

    matches = from_bytes(
        data, steps=1, chunk_size=64, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    readings = (reading for match in matches for reading in (match, *match.submatch))
    for reading in sorted(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)):
        if _is_text(reading):
            return reading
    raise AfterwordError(
        f"{short_path(path)} is binary, or text in an encoding that afterword cannot read",
        "If it is text, save it as UTF-8.",
    )


def _is_text(reading: CharsetMatch) -> bool:
    """Nearly any bytes can be read as UTF-16 with no mark, but only text comes out in lines."""
    text = str(reading)
    has_lines = text.count("\n") * 2 > reading.raw.count(b"\n")  # a stray NUL can make one by chance
    return "\0" not in text and (has_lines or not reading.encoding.endswith(("le", "be")))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _restore_line_ends(text: str, old: str) -> str:
    if "\r" not in old:
        return text
    crlf, total = old.count("\r\n"), old.count("\n")
    if not total:
        return text.replace("\n", "\r")
    usual = "\r\n" if crlf * 2 > total else "\n"
    if crlf in (0, total):
        return text.replace("\n", usual)

    old_lines, lines = split_lines(old), split_lines(text)
    result = [line.replace("\n", usual) for line in lines]
    matcher = SequenceMatcher(None, split_lines(_with_lf(old)), lines, autojunk=False)
    for was, now, size in matcher.get_matching_blocks():
        result[now : now + size] = old_lines[was : was + size]
    return "".join(result)
