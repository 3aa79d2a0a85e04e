"""Read one shell word: quotes come off, expansions stay as they were written."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

MAX_DEPTH = 40
WORD_ENDS = frozenset(" \t\r\n;&|()<>")
# Runs of characters that stand for themselves, in each place.
_BARE = re.compile(r"""[^ \t\r\n;&|()<>\\'"$`]*""")
_IN_QUOTES = re.compile(r"""[^\\$`"]*""")
_IN_HEREDOC = re.compile(r"[^\\$`]*")
_IN_C_STRING = re.compile(r"[^\\']*")
_IN_BACKTICKS = re.compile(r"[^\\`]*")
_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}


class TooDeep(Exception):
    """The script nests past `MAX_DEPTH`."""


class WordReader(ABC):
    """A cursor over a script. A subclass says what to do with the scripts nested in words."""

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth

    @abstractmethod
    def read_until_paren(self) -> None:
        """Read the commands at the cursor, up to and including the `)` that closes them."""

    @abstractmethod
    def read_script(self, script: str) -> None:
        """Read commands that had to be unescaped first, as those in backticks do."""

    def peek(self, ahead: int = 0) -> str:
        return self.text[self.at + ahead : self.at + ahead + 1]

    def take(self, *tokens: str) -> str:
        """Step over the first of `tokens` that is at the cursor, and return it."""
        for token in tokens:
            if self.text.startswith(token, self.at):
                self.at += len(token)
                return token
        return ""

    def take_run(self, pattern: re.Pattern[str]) -> str:
        """Step over what `pattern` matches at the cursor, and return it."""
        match = pattern.match(self.text, self.at)
        run = match[0] if match else ""
        self.at += len(run)
        return run

    def until(self, end: str) -> str:
        """The text before the next `end`, which is stepped over; without one, all the rest."""
        stop = self.text.find(end, self.at)
        if stop < 0:
            stop = len(self.text)
        found = self.text[self.at : stop]
        self.at = stop + len(end)
        return found

    def skip_blanks(self) -> None:
        self.take_run(_BLANKS)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep

    def word(self) -> str:
        """Read the word at the cursor, and any commands that are substituted into it."""
        parts = []
        while char := self.peek():
            if run := self.take_run(_BARE):
                parts.append(run)
            elif self.take("<(", ">("):
                self.read_until_paren()
                parts.append("/dev/fd/63")
            elif char in WORD_ENDS:
                break
            elif self.take("'"):
                parts.append(self.until("'"))
            elif self.take("$'"):
                parts.append(self._c_string())
            elif self.take('"', '$"'):
                parts.append(self.quoted('"'))
            elif char == "\\":
                parts.append(self._escaped())
            else:
                parts.append(self._expansion())
        return "".join(parts)

    def quoted(self, end: str) -> str:
        """The inside of double quotes or, with no `end`, of a here-document."""
        plain = _IN_QUOTES if end else _IN_HEREDOC
        escapable = frozenset("\\$`\n" + end)
        parts = []
        while (char := self.peek()) and not (end and self.take(end)):
            if run := self.take_run(plain):
                parts.append(run)
            elif char != "\\":
                parts.append(self._expansion())
            elif self.peek(1) in escapable:
                parts.append(self._escaped())
            else:
                parts.append(self.take("\\"))
        return "".join(parts)

    def skip_balanced(self, opener: str, closer: str, level: int = 1) -> None:
        """Step over `${...}`, arithmetic or an array. Only the substitutions in them run."""
        self.descend()
        while level and (char := self.peek()):
            if char in "$`":
                self._expansion()
            elif self.take('"'):
                self.quoted('"')
            elif char == "'" and self.text.find("'", self.at + 1) >= 0:
                self.at += 1
                self.until("'")
            elif char == "\\":
                self.at += 2
            else:
                if char == opener:
                    level += 1
                elif char == closer:
                    level -= 1
                self.at += 1
        self.depth -= 1

    def at_arithmetic(self) -> bool:
        """Whether `((` opens a sum, as in `((i++))`, and not two subshells, as in `((a); b)`."""
        if not self.text.startswith("((", self.at):
            return False
        level = 0
        for ahead, char in enumerate(self.text[self.at + 1 : self.at + 200], 2):
            if char == "(":
                level += 1
            elif char == ")":
                level -= 1
            if not level:
                return self.peek(ahead) == ")"
        return False

    def _escaped(self) -> str:
        if self.take("\\\n", "\\\r\n"):
            return ""
        self.at += 2
        return self.peek(-1)

    def _c_string(self) -> str:
        parts = []
        while self.peek() and not self.take("'"):
            if self.take("\\"):
                parts.append(_ESCAPES.get(self.peek(), "\\" + self.peek()))
                self.at += 1
            else:
                parts.append(self.take_run(_IN_C_STRING))
        return "".join(parts)

    def _expansion(self) -> str:
        """Read what a `$` or a backtick opens, and return it as it was written."""
        start = self.at
        self.at += 1
        if self.text[start] == "`":
            self._backticks()
        elif self.at_arithmetic():
            self.at += 2
            self.skip_balanced("(", ")", level=2)
        elif self.take("("):
            self.read_until_paren()
        elif self.take("{"):
            self.skip_balanced("", "}")
        return self.text[start : self.at]

    def _backticks(self) -> None:
        parts = []
        while self.peek() and not self.take("`"):
            if escape := self.take("\\`", "\\\\", "\\$", "\\"):
                parts.append(escape[-1])
            else:
                parts.append(self.take_run(_IN_BACKTICKS))
        self.read_script("".join(parts))
