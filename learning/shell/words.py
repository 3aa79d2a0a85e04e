"""Read one shell word: quotes come off, expansions stay as they were written."""

from __future__ import annotations

MAX_DEPTH = 40
WORD_ENDS = frozenset(" \t\r\n;&|()<>")
_SPECIAL = WORD_ENDS | frozenset("\\'\"$`")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}


class TooDeep(Exception):
    """The script nests past `MAX_DEPTH`."""


class WordReader:
    """A cursor over a script. A subclass says what to do with the scripts nested in words."""

    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth

    def read_until_paren(self) -> None:
        """Read the commands at the cursor, up to and including the `)` that closes them."""
        raise NotImplementedError

    def read_script(self, script: str) -> None:
        """Read commands that had to be unescaped first, as those in backticks do."""
        raise NotImplementedError

    def peek(self, ahead: int = 0) -> str:
        return self.text[self.at + ahead : self.at + ahead + 1]

    def take(self, *tokens: str) -> str:
        """Step over the first of `tokens` that is at the cursor, and return it."""
        if self.text.startswith(tokens, self.at):  # it seldom does, and one look is much faster than many
            for token in tokens:
                if self.text.startswith(token, self.at):
                    self.at += len(token)
                    return token
        return ""

    def until(self, end: str) -> str:
        """The text before the next `end`, which is stepped over; without one, all the rest."""
        stop = self.text.find(end, self.at)
        stop = len(self.text) if stop < 0 else stop
        found, self.at = self.text[self.at : stop], stop + len(end)
        return found

    def skip_blanks(self) -> None:
        while self.take(" ", "\t", "\r", "\\\n", "\\\r\n"):
            pass

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooDeep

    def word(self) -> str:
        parts = []
        while char := self.peek():
            if char not in _SPECIAL:
                parts.append(self._run_without(_SPECIAL))
            elif char in "<>" and self.take("<(", ">("):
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
        special = frozenset("\\$`" + end)
        parts = []
        while (char := self.peek()) and not (end and self.take(end)):
            if char not in special:
                parts.append(self._run_without(special))
            elif char != "\\":
                parts.append(self._expansion())
            elif self.peek(1) in special or self.peek(1) == "\n":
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
            else:
                level += (char == opener) - (char == closer)
                self.at += 2 if char == "\\" else 1
        self.depth -= 1

    def at_arithmetic(self) -> bool:
        """Whether `((` opens a sum, as in `((i++))`, and not two subshells, as in `((a); b)`."""
        if not self.text.startswith("((", self.at):
            return False
        level = 0
        for ahead, char in enumerate(self.text[self.at + 1 : self.at + 200], 2):
            level += (char == "(") - (char == ")")
            if not level:
                return self.peek(ahead) == ")"
        return False

    def _run_without(self, special: frozenset[str]) -> str:
        text, start, stop = self.text, self.at, self.at
        while stop < len(text) and text[stop] not in special:
            stop += 1
        self.at = stop
        return text[start:stop]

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
                parts.append(self._run_without(frozenset("\\'")))
        return "".join(parts)

    def _expansion(self) -> str:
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
            escape = self.take("\\`", "\\\\", "\\$", "\\")
            parts.append(escape[-1] if escape else self._run_without(frozenset("\\`")))
        self.read_script("".join(parts))
