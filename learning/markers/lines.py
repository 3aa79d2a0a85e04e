"""Find the few lines of a transcript that may hold a marker, without decoding the others."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from io import BufferedReader

MAX_LINE = 64_000_000
_CHUNK = 1 << 18
_OPENING = 48  # enough for `<!--`, white space as JSON writes it, and the word
_MANY_BANGS = 1000


class MarkerLines:
    """Yields `(offset, line)` from `start` on. Afterwards `end` is where the last complete line ends."""

    def __init__(self, file: BufferedReader, start: int) -> None:
        self.file = file
        self.end = start

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        chunk, position = bytearray(_CHUNK), self.end
        while True:
            self.file.seek(position)
            size = self.file.readinto(chunk)
            hit = _find_opening(chunk, size)
            newline = chunk.rfind(b"\n", 0, size if hit < 0 else hit)
            if newline >= 0:
                self.end = position + newline + 1
            if hit >= 0:
                self.file.seek(self.end)
                line = self.file.readline(MAX_LINE)
                if len(line) < MAX_LINE:
                    yield self.end, line
                while len(line) == MAX_LINE and not line.endswith(b"\n"):
                    line = self.file.readline(MAX_LINE)
                if not line.endswith(b"\n"):
                    return
                position = self.end = self.file.tell()
            elif size < _CHUNK:
                return
            else:
                position += size - _OPENING


def _find_opening(chunk: bytearray, size: int) -> int:
    # A search for one rare byte is several times faster than one for a word, until the byte stops being rare.
    needle, hits = b"!", 0
    at = chunk.find(needle, 1, size)
    while at >= 0:
        if chunk.startswith(b"<!--", at - 1):
            rest = chunk[at + 3 : min(at + _OPENING - 1, size)].lstrip(b" \\nrt")
            if rest[:8].lower() == b"learning":
                return at
        hits += 1
        if hits == _MANY_BANGS:
            needle = b"!--"
        at = chunk.find(needle, at + 1, size)
    return -1
