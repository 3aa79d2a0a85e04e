"""The files that a well-known program is told to read or change.

What a script or a compiler does to files is unseen.
"""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Callable
from itertools import islice

from learning.base.errors import AfterwordError
from learning.shell.file_change import FileChange, absolute, stream_edits
from learning.shell.programs import READERS, split_git
from learning.shell.syntax import SimpleCommand, program_name

Locate = Callable[[list[str]], list[str]]  # from words to the full paths of those whose place is known

_TAKE_A_SCRIPT = ("sed", "perl", "awk", "jq")
_CHANGE_THEIR_OPERANDS = ("rm", "touch", "truncate", "unlink")
_OUTPUT_OPTIONS = {"curl": ("-o", "--output"), "wget": ("-O",), "sort": ("-o",)}
_GIT_RESTORE_OPTIONS = ("-s", "--source", "-b", "-B", "-e", "--exclude", "--orphan")  # those with a value
_SEARCH_OPTIONS = ("-e", "-f", "-g", "-t", "--glob", "--type", "--include", "--exclude", "--exclude-dir")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir", "-delete", "-print0")
_FIND_ANYTHING = frozenset(("-type", "-mindepth", "-print"))  # these narrow by no name
_FIND_BY_NAME = frozenset(("-name", "-o", "-or"))
_PLAIN_SEARCH = r"-[rRlzZ0FEIiws]+|--null|--recursive|--files-with-matches"  # options that leave no file out
_LITERAL = r"[\w .,:/@=<>'\"-]+"  # a pattern that matches its own text, in any dialect
_MAX_FOLDERS = 2000  # that are searched on disk for one command
_MAX_MATCHES = 500
_PATIENCE = 2  # seconds for a question to git


def files_read(command: SimpleCommand) -> list[str]:
    """The words that name the files whose text the command shows."""
    if command.program in READERS and not _edits_in_place(command):
        return _scripts_and_files(command.words)[1]
    return []


def files_changed(command: SimpleCommand, locate: Locate) -> list[FileChange]:
    """The files that the program removes, moves, makes or edits, apart from where its output goes."""
    program = command.program
    words = command.words
    if program == "git":
        return _changed_by_git(split_git(words[1:])[1], locate)
    if program == "find" and "-delete" in words:
        return _found(words, locate)
    if _edits_in_place(command):
        return _with_edits(command, _files(_scripts_and_files(words)[1], command, locate))
    if program in _CHANGE_THEIR_OPERANDS:
        tree = program == "rm" and any(map(_is_recursive, words))
        return _files(_operands(words), command, locate, tree=tree)
    if program in ("mv", "cp", "ln") or (program == "rsync" and ":" not in words[-1]):
        return _moved_or_copied(words, command, locate)
    if program in ("tee", "sponge"):
        return [FileChange(path, new=command.input()) for path in locate(_operands(words))]
    if program == "dd":
        return [FileChange(path) for path in locate([word[3:] for word in words if word.startswith("of=")])]
    if program not in _OUTPUT_OPTIONS:
        return []
    targets = _values_of(_OUTPUT_OPTIONS[program], words)
    return [FileChange(path) for path in locate(targets) if not path.startswith("/dev/")]


def hides_its_files(command: SimpleCommand) -> bool:
    """Whether it changes files that a search, a variable, braces or a substitution hands it."""
    words = command.words
    if _edits_in_place(command):
        files = _scripts_and_files(words)[1]
    elif command.program in (*_CHANGE_THEIR_OPERANDS, "mv", "tee") or words[:2] == ["git", "rm"]:
        files = _operands(words)
    elif command.program == "cp":
        files = words[-1:]
    else:  # a generator may send its log to a variable, and what it generates is not held against it
        return command.program in (*READERS, "echo", "printf") and any(map(_is_unclear, command.writes))
    return _runner_of(command) is not None or any(map(_is_unclear, files))


def files_staged(git: list[str], locate: Locate) -> list[str]:
    """The files that `git add` takes in, which `.` or `-A` does not name. `git` starts at the subcommand."""
    if git[:1] != ["add"]:
        return []
    kinds = ["--modified"]
    if not {"-u", "--update"} & set(git):
        kinds += ["--others", "--exclude-standard"]
    changes = []
    for folder in locate(["."]):
        changes += _listed_by_git(folder, "ls-files", *kinds, "--", *(_operands(git) or [":/"]))
    return [change.path for change in changes]


def with_matches(paths: list[str]) -> list[str]:
    """The paths, each followed by the files on disk that its wildcards stand for."""
    return [match for path in paths for match in (path, *_wildcard_matches(path))]


def unnamed_changes(command: SimpleCommand, paths: list[str]) -> list[FileChange]:
    """What a command that hides its files has done, now that they are known to be these."""
    if not hides_its_files(command):
        return []
    return _with_edits(command, [FileChange(path) for path in paths])


def is_file(word: str, locate: Locate) -> bool:
    """Whether `git checkout` was given a file. In a replay the file may be gone, so its name counts."""
    return word == "." or os.path.splitext(word)[1][1:].isalpha() or any(map(os.path.isfile, locate([word])))


def _is_unclear(word: str) -> bool:
    return any(sign in word for sign in ("$", "`", "{", "**"))


def _operands(words: list[str], with_value: tuple[str, ...] = ()) -> list[str]:
    operands = []
    for before, word in zip(words, words[1:]):
        if word and not word.startswith("-") and before not in with_value:
            operands.append(word)
    return operands


def _values_of(options: tuple[str, ...], words: list[str]) -> list[str]:
    return [value for option, value in zip(words, words[1:]) if option in options]


def _files(
    words: list[str], command: SimpleCommand | None, locate: Locate, *, tree: bool = False
) -> list[FileChange]:
    """A change to each file that the words name, and to each that `find` or `xargs` hands the command."""
    paths = with_matches(locate([word for word in words if "{}" not in word]))
    changes = [FileChange(path, tree=tree) for path in paths]
    if command:
        changes += _handed(command, locate)
    return changes


def _wildcard_matches(path: str) -> list[str]:
    if "*" not in path and "?" not in path:
        return []
    from glob import iglob  # few commands need it, and a hook pays for every import

    return list(islice(iglob(path.replace("[", "[[]")), _MAX_MATCHES))


def _handed(command: SimpleCommand, locate: Locate) -> list[FileChange]:
    """The files that `find -exec` or `xargs` gives the command, as far as the line shows them."""
    runner = _runner_of(command)
    source = runner.upstream if runner and runner.program == "xargs" else runner
    if not source:
        return []
    words = source.words
    if source.program == "find":
        return _found(words, locate)
    if source.program in ("ls", "echo"):
        return _files(_operands(words), None, locate)
    if words[:2] == ["git", "ls-files"]:
        return _tracked(words[1:], locate)
    if words[:2] == ["git", "grep"]:
        return _searched(words[1:], locate, tracked_only=True)
    if source.program in ("grep", "rg"):
        return _searched(words, locate, tracked_only=False)
    return []


def _runner_of(command: SimpleCommand) -> SimpleCommand | None:
    """The `find` or `xargs` that runs the command, if one does."""
    runner = command.outer
    while runner and runner.program not in ("find", "xargs"):
        runner = runner.outer
    return runner


def _tracked(words: list[str], locate: Locate) -> list[FileChange]:
    """What `git ls-files` lists. `words` start at its subcommand."""
    globs = _operands(words)
    changes = _something_in(locate(globs))
    if all(word in ("-z", "--") for word in words if word.startswith("-")):
        for folder in locate(["."]):
            changes += _listed_by_git(folder, "ls-files", "--", *globs)
    return changes


def _searched(words: list[str], locate: Locate, *, tracked_only: bool) -> list[FileChange]:
    """What `grep -l` picks. Git finds the same files, if it is a plain search for literal text."""
    operands = _operands(words, _SEARCH_OPTIONS)
    if "-e" in words or "-f" in words or not operands:
        return _something_in(locate(operands))
    pattern, *places = operands
    changes = _something_in(locate(places))
    options = [word for word in words if word.startswith("-")]
    if not re.fullmatch(_LITERAL, pattern) or not all(re.fullmatch(_PLAIN_SEARCH, each) for each in options):
        return changes
    search = ["grep", "-lF", "-e", pattern]
    if not tracked_only:
        search.append("--untracked")
    if any("w" in option for option in options if not option.startswith("--")):
        search.append("-w")
    if words[0] == "rg":
        search += ["--", ":(exclude,glob)**/.*", ":(exclude,glob)**/.*/**"]  # it skips hidden files
    for folder in locate(places or ["."]):
        changes += _listed_by_git(folder, *search)
    return changes


def _something_in(places: list[str]) -> list[FileChange]:
    """Changes to files that we cannot name, in these places."""
    return [FileChange(os.path.join(place, "*") if os.path.isdir(place) else place) for place in places]


def _found(words: list[str], locate: Locate) -> list[FileChange]:
    """What `find` picks: whole folders, or files of some names. With any other test, just some file."""
    tests = words[1:]
    folders = []
    while tests and not tests[0].startswith(("-", "(", "!")):
        folders.append(tests.pop(0))
    places = locate(folders or ["."])
    for action in _FIND_ACTIONS:
        if action in tests:
            tests = tests[: tests.index(action)]
    tests, left_out = _without_exclusions(tests)
    asked = {word for word in tests if word.startswith(("-", "!"))} - _FIND_ANYTHING
    if not asked and not left_out:
        return [FileChange(place, tree=True) for place in places]
    names = _values_of(("-name",), tests)
    if not names or asked & {"!", "-not", "-prune"}:
        return _something_in(places)
    paths = [os.path.join(place, name) for place in places for name in names]
    if asked <= _FIND_BY_NAME:
        patterns = locate(left_out) + [os.path.join("*", pattern) for pattern in left_out]
        paths += _named_below(places, names, patterns)
    return [FileChange(path) for path in paths]


def _without_exclusions(tests: list[str]) -> tuple[list[str], list[str]]:
    """The tests less `-not -path X`, `-path X -prune` and the same with `-name`; and what those leave out."""
    kept: list[str] = []
    left_out = []
    for word in tests:
        kept.append(word)
        if len(kept) >= 3 and kept[-3] in ("!", "-not") and kept[-2] in ("-path", "-name"):
            left_out.append(word)
            del kept[-3:]
        elif len(kept) >= 3 and kept[-3] in ("-path", "-name") and word == "-prune":
            left_out.append(kept[-2] + "/*")
            del kept[-3:]
    return kept, left_out


def _named_below(places: list[str], names: list[str], left_out: list[str]) -> list[str]:
    """The files on disk, at any depth, that have one of these names."""
    paths = []
    for place in places:
        for folder, subfolders, files in islice(os.walk(place), _MAX_FOLDERS):
            # These two would use up the allowance.
            subfolders[:] = [name for name in subfolders if name not in (".git", "node_modules")]
            for name in names:
                paths += [os.path.join(folder, file) for file in fnmatch.filter(files, name)]
    for pattern in left_out:
        paths = [path for path in paths if not fnmatch.fnmatch(path, pattern)]
    return paths[:_MAX_MATCHES]


def _changed_by_git(words: list[str], locate: Locate) -> list[FileChange]:
    """The files of the working tree that git is told to change. `words` start at its subcommand."""
    if not words or {"--cached", "--dry-run", "-n"} & set(words):
        return []
    subcommand = words[0]
    if subcommand == "mv":
        return _moved_or_copied(words, None, locate)
    paths = _operands(words, _GIT_RESTORE_OPTIONS)
    if subcommand == "rm":
        return _files(paths, None, locate, tree=any(map(_is_recursive, words)))
    if subcommand == "checkout":
        if "--" in words:
            paths = words[words.index("--") + 1 :]
        elif paths and not is_file(paths[0], locate):
            paths = paths[1:]  # the first is a branch or a commit
        if {"-b", "-B", "--orphan"} & set(words):
            return []
    elif subcommand == "restore":
        if {"--staged", "-S"} & set(words) and not {"--worktree", "-W"} & set(words):
            return []
    elif subcommand == "clean":
        return _files(paths, None, locate)
    else:
        return []
    changes = _files(paths, None, locate)
    for folder in locate(paths):  # restoring a folder leaves alone the files that do not differ
        changes += _listed_by_git(folder, "ls-files", "--modified")
    return changes


def _listed_by_git(folder: str, *arguments: str) -> list[FileChange]:
    """A change to each file that git names. In a replay, the folder may be gone."""
    if not os.path.isdir(folder):
        return []
    from learning.base.git import git  # few commands need it, and a hook pays for every import

    try:
        names = git(folder, *arguments, seconds=_PATIENCE).splitlines()
    except AfterwordError:  # nothing matches, or git cannot tell in time
        return []
    return [FileChange(absolute(name, folder)) for name in names[:_MAX_MATCHES]]


def _moved_or_copied(words: list[str], command: SimpleCommand | None, locate: Locate) -> list[FileChange]:
    folders = [] if words[0] == "rsync" else _values_of(("-t",), words)
    sources = _operands(words, ("-t",) if folders else ())
    if folders:
        target = folders[0] + "/"
    elif sources:
        target = sources.pop()
    else:
        return []
    arrivals = [target]
    if len(sources) > 1 or target.endswith(("/", ".")) or any(map(os.path.isdir, locate([target]))):
        arrivals = [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources or ["*"]]
    changes = [FileChange(path) for path in locate(arrivals)]
    if words[0] == "mv":
        return _files(sources, command, locate, tree=True) + changes
    return changes


def _with_edits(command: SimpleCommand, files: list[FileChange]) -> list[FileChange]:
    """A change for each file and each thing that the command's script replaces, if it has one."""
    edits = []
    for script in _scripts_and_files(command.words)[0]:
        edits += stream_edits(script)
    changes = []
    for change in files:
        for old, new in edits or [("", "")]:
            changes.append(change._replace(old=old, new=new))
    return changes


def _is_recursive(word: str) -> bool:
    return word == "--recursive" or (word[:1] == "-" and word[1:].isalpha() and "r" in word.lower())


def _edits_in_place(command: SimpleCommand) -> bool:
    return command.program in ("sed", "gsed", "perl") and any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Eanprlszw").startswith("i"))
        for word in command.words[1:]
    )


def _scripts_and_files(words: list[str]) -> tuple[list[str], list[str]]:
    """A command's scripts, and its files. Without `-e`, the first operand is the script."""
    scripts = []
    files = []
    takes_script = program_name(words[0]).removeprefix("g") in _TAKE_A_SCRIPT
    for before, word in zip(words, words[1:]):
        ends_in_e = before.startswith("-") and before[1:].isalpha() and before.endswith("e")
        if takes_script and (ends_in_e or before == "--expression"):
            scripts.append(word)
        elif word and not word.startswith("-") and not word.lstrip("+").isdigit():
            files.append(word)
    if takes_script and not scripts:
        return files[:1], files[1:]
    return scripts, files
