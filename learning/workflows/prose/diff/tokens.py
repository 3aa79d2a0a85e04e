"""A text as words and punctuation marks, so that its wrapping does not matter."""

from __future__ import annotations

import copy
import re
import unicodedata
from bisect import bisect_left
from functools import cached_property

# Chinese and Japanese put no spaces between words, so each character stands alone.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out combining marks, which Indic scripts, Thai, Hebrew and Arabic need inside a word.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1B00) if unicodedata.category(chr(code))[0] == "M")
_WORD = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"{_WORD}(?:(?:['‘’.]|(?<=\d),(?=\d)){_WORD})*|\.\.\.|\S")
# An editor curls quotes and joins dots as one types, which is no choice of the writer's.
_PLAIN_MARKS = str.maketrans("‘’ʼ‚“”„‑", "''''\"\"\"-")
_QUOTE_PREFIX = re.compile(r" *(?:> ?)+")
_ENDS = frozenset(".!?…。！？")
_CLOSERS = frozenset("\"')]*_»")
_ITEM_MARKS = frozenset("-*+#|")


def count_words(text: str) -> int:
    return sum(token[0].isalnum() for token in _TOKEN.findall(text))


class Tokens:
    """The tokens of one version. Positions and ranges count tokens, not characters."""

    def __init__(self, text: str) -> None:
        self.text = re.sub(r"\r\n?", "\n", text)
        self._plain = _blank_continued_quotes(self.text)
        self._spans = [match.span() for match in _TOKEN.finditer(self._plain)]
        self.keys = [_key(self.text[start:end]) for start, end in self._spans]

    def __len__(self) -> int:
        return len(self.keys)

    def masked(self, positions: set[int], mask: str) -> Tokens:
        """A copy in which these tokens equal no real one."""
        other = copy.copy(self)
        other.keys = list(self.keys)
        for position in positions:
            other.keys[position] = mask
        return other

    def quote(self, span: range) -> str:
        """These tokens as the text has them, with the spaces between."""
        if not span:
            return ""
        start, _ = self._spans[span[0]]
        _, end = self._spans[span[-1]]
        return self.text[start:end]

    def keys_in(self, span: range) -> list[str]:
        return self.keys[span.start : span.stop]

    def words(self, span: range) -> list[str]:
        return [key for key in self.keys_in(span) if key[0].isalnum()]

    def space_before(self, position: int) -> str:
        """The white space before a token. Either end of the text counts as a paragraph break."""
        if not 0 < position < len(self):
            return "\n\n"
        return self._plain[self._spans[position - 1][1] : self._spans[position][0]]

    def splits_word(self, position: int) -> bool:
        """Whether a cut before this token would fall inside a hyphenated word."""
        if self.space_before(position):
            return False
        left = self.keys[position - 1]
        right = self.keys[position]
        return (left == "-" and right[0].isalnum()) or (right == "-" and left[-1].isalnum())

    def line(self, position: int) -> int:
        """The number of the line that a token is on."""
        if not self._spans:
            return 1
        return bisect_left(self._newlines, self._spans[min(position, len(self) - 1)][0]) + 1

    def starts_paragraph(self, position: int) -> bool:
        return self.space_before(position).count("\n") > 1

    def starts_sentence(self, position: int) -> bool:
        space = self.space_before(position)
        if space.count("\n") > 1 or ("\n" in space and self.keys[position] in _ITEM_MARKS):
            return True
        last = self.keys[position - 1]
        if last in _CLOSERS and position > 1:
            last = self.keys[position - 2]
        # A Chinese or Japanese stop has no space after it.
        return last in _ENDS and (bool(space) or last > "\u3000")

    @cached_property
    def sentences(self) -> list[range]:
        starts = [position for position in range(len(self)) if self.starts_sentence(position)]
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], len(self)])]

    @cached_property
    def _newlines(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]


def _key(token: str) -> str:
    """What a token is compared by."""
    return unicodedata.normalize("NFC", token).translate(_PLAIN_MARKS).replace("...", "…")


def _blank_continued_quotes(text: str) -> str:
    """Blank the `>` that only continues a block quote: rewrapping moves those about."""
    lines = []
    depth_above = 0
    for line in text.split("\n"):
        match = _QUOTE_PREFIX.match(line)
        prefix = match.group() if match else ""
        depth = prefix.count(">")
        if depth == depth_above:
            line = " " * len(prefix) + line[len(prefix) :]
        lines.append(line)
        depth_above = depth
    return "\n".join(lines)
