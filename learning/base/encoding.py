"""Text files as people save them. Code sees plain text with `\\n`; the file keeps its own habits."""

from __future__ import annotations

import codecs
import os
from difflib import SequenceMatcher

from charset_normalizer import CharsetMatch, from_bytes

from learning.base.errors import AfterwordError
from learning.base.store import when_free
from learning.base.strings import short_path, split_lines

MAX_BYTES = 32 * 1024 * 1024
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    """A regular file of at most `limit` bytes. A pipe or a device could block for ever."""
    name = short_path(path)
    if not os.path.exists(path):
        raise AfterwordError(f"{name} does not exist", "Check the path.")
    if not os.path.isfile(path):
        raise AfterwordError(f"{name} is not a regular file", "Check the path.")
    try:
        with when_free(lambda: open(path, "rb")) as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise AfterwordError(f"{name} is larger than {limit // 1024:,} KB", "Split it or shorten it.")
            return file.read()
    except OSError as error:
        raise AfterwordError(f"Cannot read {name}: {error.strerror}", "Check its permissions.") from None


def read_text(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def text_or_nothing(path: str | os.PathLike[str]) -> str:
    """The file's text, or "" if it cannot be read. A file that only adds context should stop nothing."""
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
    text = _restore_line_ends(text, str(old))
    if old.bom:
        text = "\ufeff" + text
    encoding = old.encoding
    if encoding in ("utf_16", "utf_32"):  # Python would write this machine's byte order
        encoding += "_le" if original.startswith(codecs.BOM_LE) else "_be"
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise AfterwordError(
            f"{short_path(path)} is in {encoding}, which cannot hold {error.object[error.start]!a}",
            "Save the file as UTF-8 and try again.",
        ) from None


def _reading(data: bytes, path: str | os.PathLike[str]) -> CharsetMatch:
    # With no text to sample, the library takes the mark, or else the first encoding that fits.
    # Given a sample, it takes some short UTF-8 notes for Windows-1252.
    match = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise AfterwordError(
            f"{short_path(path)} is binary, or text in an encoding that afterword cannot read",
            "If it is text, save it as UTF-8.",
        )
    return match


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _restore_line_ends(text: str, old: str) -> str:
    """A line that `old` had keeps its end, and a new one gets the end that most lines have."""
    if "\r" not in old:
        return text
    if "\n" not in old:
        return text.replace("\n", "\r")
    crlf_ends = old.count("\r\n")
    all_ends = old.count("\n")
    usual = "\r\n" if crlf_ends * 2 > all_ends else "\n"
    if crlf_ends in (0, all_ends):
        return text.replace("\n", usual)

    old_lines = split_lines(old)
    lines = split_lines(text)
    result = [line.replace("\n", usual) for line in lines]
    matcher = SequenceMatcher(None, split_lines(_with_lf(old)), lines, autojunk=False)
    for was, now, size in matcher.get_matching_blocks():
        result[now : now + size] = old_lines[was : was + size]
    return "".join(result)
