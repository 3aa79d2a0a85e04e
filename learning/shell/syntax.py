"""Split a Bash script into its simple commands, without running or expanding anything.

The parser never fails: what Bash would reject is read as well as it can be. Every branch counts,
so a command in an `else` or in a function body is found whether or not it would be reached.
"""

import re
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple, Optional

_GRAMMAR = frozenset(("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"))
_REDIRECTS = ("<<<", "<<-", "<<", "&>>", "&>", ">>", ">|", ">&", "<&", "<>", ">", "<")
_SEPARATORS = ("\n", ";;&", ";;", ";&", ";", "&&", "&", "||", "|&", "|")
_MAX_PIPE = 16
_WRITING = frozenset(("&>>", "&>", ">>", ">|", ">"))
MAX_DEPTH = 40
_WORD_ENDS = frozenset(" \t\r\n;&|()<>")
# Runs of characters that stand for themselves, in each place.
_BARE = re.compile(r"""[^ \t\r\n;&|()<>\\'"$`]*""")
_IN_QUOTES = re.compile(r"""[^\\$`"]*""")
_IN_HEREDOC = re.compile(r"[^\\$`]*")
_IN_C_STRING = re.compile(r"[^\\']*")
_IN_BACKTICKS = re.compile(r"[^\\`]*")
_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "'": "'", '"': '"', "\\": "\\"}


class SimpleCommand:
    """One simple command: its words, the assignments before them, and where its input and output go."""

    def __init__(self, words: list[str], upstream: "SimpleCommand | None" = None) -> None:
        self.words = words
        self.assignments: list[str] = []
        self.loop: list[str] = []  # of a `for`, the variable and then its values
        self.upstream = upstream  # the command that is piped into this one
        self.here: Optional[str] = None  # its here-document or here-string
        self.writes: list[str] = []  # the files that its output is redirected to
        self.appends = False
        self.reads: list[str] = []  # the files that its input is redirected from
        self.outer: Optional[SimpleCommand] = None  # the one that runs it, such as `sudo`
        self.chain = object()  # shared by commands that are joined by `&&` or a pipe
        self.scope: tuple[int, ...] = ()  # names the subshells that it is in, outermost first
        self.pipes: set[object] = set()  # the pipes that its output, or its subshell's, goes into
        self.is_passed_over = False  # the script goes on, and ends the same way, if it fails
        self.in_background = False
        self.is_unread = False  # it stands for a part of the script that is past a limit

    @classmethod
    def unread(cls) -> "SimpleCommand":
        command = cls([])
        command.is_unread = True
        return command

    def running(self, words: list[str]) -> "SimpleCommand":
        """A command that this one runs in its own shell, with the same input and the same fate."""
        inner = SimpleCommand(words, self.upstream)
        inner.outer = self
        inner.chain = self.chain
        inner.scope = self.scope
        inner.share_fate(self)
        return inner

    def share_fate(self, outer: "SimpleCommand") -> None:
        """Whatever hides the exit code of what runs this command hides its own."""
        self.pipes |= outer.pipes
        self.is_passed_over |= outer.is_passed_over
        self.in_background |= outer.in_background

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    def input(self) -> str:
        """What it reads, as far as the script spells that out."""
        if self.here is not None:
            return self.here
        source = self.upstream
        for _ in range(_MAX_PIPE):
            if not source:
                break
            if source.here is not None or source.program not in ("cat", "tee"):
                return source.output()
            source = source.upstream
        return ""

    def output(self) -> str:
        """What it prints, as far as the script spells that out."""
        if self.program in ("echo", "printf"):
            return " ".join(word for word in self.words[1:] if word not in ("-n", "-e"))
        if self.program in ("cat", "tee"):
            return self.input()
        return ""


@lru_cache(maxsize=1024)  # each guard asks about each step
def program_name(word: str) -> str:
    """The program that a word names: `/usr/bin/npm` and `C:\\node\\npm.cmd` are both `npm`."""
    name = word.replace("\\", "/").rpartition("/")[2]
    return name[:-4] if name.lower().endswith((".exe", ".cmd", ".bat")) else name


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.rstrip("+").partition("[")[0].isidentifier()


def simple_commands(script: str) -> list[SimpleCommand]:
    """The simple commands of `script`, each after those that are substituted into it."""
    parser = _Parser(script, 0, [], ())
    try:
        parser.read_commands(closed=False)
    except _TooDeep:
        parser.finish()
        parser.found.append(SimpleCommand.unread())
    return parser.found


class _Heredoc(NamedTuple):
    """A here-document whose text starts after the current line."""

    command: SimpleCommand
    last_line: str
    expands: bool  # its delimiter had no quotes, so the substitutions in it run


class _Statements:
    """Follows the statements of one shell or subshell, to mark the commands whose exit code is lost."""

    def __init__(self, found: list[SimpleCommand]) -> None:
        self._found = found
        self._statement = len(found)  # where the current one starts
        self._stage = len(found)  # where the current part of a pipeline starts
        self._previous: list[SimpleCommand] = []

    def separate(self, token: str) -> None:
        """Take in the separator after a command."""
        if token in ("|", "|&"):
            pipe = object()
            for command in self._found[self._stage :]:
                command.pipes.add(pipe)
        elif token != "&&":
            self._end(token)
        self._stage = len(self._found)

    def _end(self, token: str) -> None:
        current = self._found[self._statement :]
        if not current:
            return
        for command in self._previous:
            command.is_passed_over = True
        if token == "&":
            for command in current:
                command.in_background = True
        self._previous = current
        self._statement = len(self._found)


class _TooDeep(Exception):
    """The script nests past `MAX_DEPTH`."""


class _WordReader(ABC):
    """A cursor that reads words: quotes come off, and expansions stay as they were written."""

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
            raise _TooDeep

    def word(self) -> str:
        """Read the word at the cursor, and any commands that are substituted into it."""
        parts = [self.take_run(_BARE)]
        while char := self.peek():
            if char in "<>" and self.take("<(", ">("):
                self.read_until_paren()
                parts.append("/dev/fd/63")
            elif char in _WORD_ENDS:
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
            parts.append(self.take_run(_BARE))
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


class _Parser(_WordReader):
    """Reads a script from left to right, and adds each command to `found` as it ends."""

    def __init__(self, text: str, depth: int, found: list[SimpleCommand], scope: tuple[int, ...]) -> None:
        super().__init__(text, depth)
        self.found = found
        self.scope = scope
        self.command = SimpleCommand([])
        self.chain = object()
        self.joined = False  # whether nothing has come since `&&` or a pipe
        self.heredocs: list[_Heredoc] = []

    def read_until_paren(self) -> None:
        outer = self.command
        chain = self.chain
        self.command = SimpleCommand([])
        self.scope += (self.at,)
        self.read_commands(closed=True)
        self.command = outer
        self.chain = chain
        self.scope = self.scope[:-1]

    def read_script(self, script: str) -> None:
        _Parser(script, self.depth, self.found, (*self.scope, self.at)).read_commands(closed=False)

    def read_commands(self, closed: bool) -> None:
        """Read to the end of the text or, if `closed`, to the `)` that ends these commands."""
        self.descend()
        statements = _Statements(self.found)
        self.skip_blanks()
        while char := self.peek():
            if char == ")":
                self.at += 1
                if closed:
                    break
                self.finish()
            elif char == "#":
                self._skip_comment()
            elif char == "(":
                self._parenthesis()
            elif operator := self._redirection(char):
                self._redirect(operator)
            elif char in _SEPARATORS:
                self._separator(statements)
            else:
                self._word()
            self.skip_blanks()
        self.finish()
        statements.separate(";")
        self.depth -= 1

    def finish(self, piped: bool = False) -> None:
        """End the current command, unless it is empty, and start the next."""
        done = self.command
        if done.words or done.writes or done.assignments or done.loop:
            done.scope = self.scope
            done.chain = self.chain
            self.found.append(done)
            self.command = SimpleCommand([], done if piped else None)

    def _skip_comment(self) -> None:
        self.until("\n")
        if self.peek(-1) == "\n":
            self.at -= 1  # the line's end still ends the command

    def _separator(self, statements: _Statements) -> None:
        """Read what parts two commands."""
        token = self.take(*_SEPARATORS)
        self.finish(piped=token in ("|", "|&"))
        # A line that ends in `&&` or a pipe goes on.
        continued = token == "\n" and self.joined
        self.joined = continued or token in ("&&", "|", "|&")
        if not self.joined:
            self.chain = object()
        if not continued:
            statements.separate(token)
        if token == "\n":
            self._read_heredocs()
        elif token in (";;&", ";;", ";&"):
            self._skip_case_pattern()

    def _parenthesis(self) -> None:
        if self.at_arithmetic():
            self.at += 2
            self.skip_balanced("(", ")", level=2)
            return
        self.at += 1
        self.skip_blanks()
        if self.take(")"):
            self.command.words.clear()  # `name()` defines a function; it runs nothing
        else:
            self.read_until_paren()

    def _redirection(self, char: str) -> str:
        """Step over the operator of a redirection, if `char` starts one, and return it without its number."""
        if char not in "<>&0123456789":
            return ""
        start = self.at
        while self.peek().isdigit():
            self.at += 1
        is_a_process = self.text.startswith(("<(", ">("), self.at)
        operator = self.take(*_REDIRECTS)
        if is_a_process or not operator:
            self.at = start
            return ""
        return operator

    def _redirect(self, operator: str) -> None:
        """Read the target of a redirection."""
        self.skip_blanks()
        start = self.at
        target = self.word()
        if operator == "<<<":
            self.command.here = target
        elif operator in ("<<", "<<-"):
            is_unquoted = self.text[start : self.at] == target
            self.heredocs.append(_Heredoc(self.command, target, expands=is_unquoted))
        elif operator in _WRITING:
            self.command.writes.append(target)
            self.command.appends |= operator.endswith(">>")
        elif operator == "<":
            self.command.reads.append(target)

    def _read_heredocs(self) -> None:
        waiting = self.heredocs
        self.heredocs = []
        for command, last_line, expands in waiting:
            lines = []
            while self.peek() and not self._at_heredoc_end(last_line):
                lines.append(self.until("\n"))
            command.here = "\n".join(lines)
            if expands:
                _Parser(command.here, self.depth, self.found, (*self.scope, self.at)).quoted("")

    def _at_heredoc_end(self, last_line: str) -> bool:
        """Whether the line at the cursor ends the here-document. If so, step over it."""
        start = self.at
        while self.take("\t"):
            pass
        ends = self.text.startswith(last_line, self.at)
        self.at += len(last_line)
        if ends and (self.take("\n", "\r\n") or not self.peek() or (self.peek() == ")" and self.depth > 1)):
            return True
        self.at = start
        return False

    def _word(self) -> None:
        start = self.at
        known = len(self.found)
        word = self.word()
        written = self.text[start : self.at]
        if written.endswith("=") and is_assignment(written) and self.take("("):
            self.skip_balanced("(", ")")
        self.joined = False
        if not self.command.words and is_assignment(written):
            self.command.assignments.append(word)
        elif self.command.words or not self._keyword(written):
            self.command.words.append(word)
            for substituted in self.found[known:]:
                substituted.is_passed_over = True

    def _keyword(self, word: str) -> bool:
        """Step over the grammar that `word` opens, if it is a reserved word."""
        if word in ("for", "select"):
            skipped = self._skip_words(until="do", stops=";\n(")
            if skipped[1:2] == ["in"]:
                self.command.loop = [skipped[0], *skipped[2:]]
        elif word == "[[":
            self._skip_words(until="]]")
        elif word == "case":
            self._skip_words(until="in")
            self._skip_case_pattern()
        elif word == "function":
            self.skip_blanks()
            self.word()
        elif word == "time":
            self.skip_blanks()
            self.take("-p ")
            return self.peek() != "-"  # with other options it is the program of that name
        else:
            return word in _GRAMMAR or word in ("esac", "coproc")
        return True

    def _skip_case_pattern(self) -> None:
        self._skip_words(until="esac", stops=")")
        self.take(")")

    def _skip_words(self, until: str, stops: str = "") -> list[str]:
        skipped = []
        while (char := self.peek()) and char not in stops:
            if char == "#":
                self._skip_comment()
            elif self.take("\n"):
                self._read_heredocs()
            elif char in _WORD_ENDS:
                self.at += 1
            elif (word := self.word()) == until:
                break
            else:
                skipped.append(word)
        return skipped
