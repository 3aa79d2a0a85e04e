"""Does a command fit a guard's `command`: its program, its leading words, and its flags however grouped?"""

from __future__ import annotations

from learning.shell.syntax import program_name

# For these programs `-name` is one option, not four.
_ONE_DASH_OPTIONS = frozenset(
    "cc clang ffmpeg find g++ gcc go java javac magick openssl pwsh terraform tofu xcodebuild".split()  # noqa: SIM905
)
_LONGEST_GROUP = 4
# Spellings that mean the same, for the programs that guards name most.
SYNONYMS = {
    "git": {"--force": "-f"},
    "npm": {"i": "install", "add": "install", "--global": "-g"},
    "pnpm": {"i": "install", "--global": "-g"},
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
}


def command_matches(pattern: list[str], words: list[str]) -> bool:
    program = program_name(pattern[0])
    if not words or program_name(words[0]) != program:
        return False
    wanted, given = _Arguments(program, pattern[1:]), _Arguments(program, words[1:])
    if not all(given.has_flag(flag) for flag in wanted.flags):
        return False
    # After a flag, a word of the pattern may be that flag's value, which can stand anywhere.
    leading = [word for flag, word in wanted.words if (flag, word) not in given.values]
    return given.leads_with(leading) and wanted.attached <= given.values


class _Arguments:
    def __init__(self, program: str, arguments: list[str]) -> None:
        self._same = SYNONYMS.get(program, {})
        self._groups = program not in _ONE_DASH_OPTIONS
        self.flags: set[str] = set()
        self.words: list[tuple[str, str]] = []  # each with the flag that it may be the value of
        self.attached: set[tuple[str, str]] = set()  # from --flag=value
        before, options_ended = "", False
        for argument in arguments:
            if argument == "--" and not options_ended:
                before, options_ended = "", True
            elif options_ended or not _is_flag(argument):
                self.words.append((before, self._same.get(argument, argument)))
                before = ""
            else:
                before = self._add_flag(argument)
        self.values = self.attached | {pair for pair in self.words if pair[0]}

    def has_flag(self, flag: str) -> bool:
        if flag in self.flags:
            return True
        letters = flag[1:]
        is_group = self._groups and len(set(letters)) == len(letters) <= _LONGEST_GROUP and letters.isalnum()
        return is_group and set(self._letters(flag)) <= {c for f in self.flags for c in self._letters(f)}

    def leads_with(self, wanted: list[str]) -> bool:
        """Only a flag's value may come between the words, as `web` does in `git -C web push`."""
        at = 0
        for flag, word in self.words:
            if at < len(wanted) and _plain(word) == _plain(wanted[at]):
                at += 1
            elif not flag or flag.startswith("--no-"):
                break
        return at == len(wanted)

    def _add_flag(self, argument: str) -> str:
        """Returns the flag if the next word could be its value."""
        name, equals, value = argument.partition("=")
        name = self._same.get(name, name)
        self.flags.add(name)
        if equals:
            self.attached.add((name, value))
        return "" if equals else name

    def _letters(self, flag: str) -> list[str]:
        """The one-letter flags in `-rf`. In `-i.bak` or `-mfix it`, all but the first letter is a value."""
        if flag.startswith("--"):
            return []
        letters = flag[1:] if flag[1:].isalnum() else flag[1]
        return [self._same.get("-" + letter, "-" + letter) for letter in letters]


def _is_flag(word: str) -> bool:
    name = word.partition("=")[0]
    return len(name) > 1 and name[0] == "-" and " " not in name[:3] and not (name[1] == "-" and " " in name)


def _plain(word: str) -> str:
    """`./build/` is `build`."""
    return word.removeprefix("./").rstrip("/") or word[:1]
