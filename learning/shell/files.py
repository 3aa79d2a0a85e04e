"""The files that a step plainly reads or changes. What a script or a compiler does to files is not seen."""

from __future__ import annotations

import os

from learning.shell.file_change import FileChange, patched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.shell.steps import Step

READERS = frozenset(("cat", "head", "tail", "sed", "nl", "less", "bat", "wc", "awk", "jq"))
_TAKE_A_SCRIPT = ("sed", "perl", "awk", "jq")
_MAX_SED_COMMANDS = 100


def reads_of(step: Step) -> list[str]:
    words = list(step.command.reads)
    if step.program in READERS and not _edits_in_place(step):
        words += _scripts_and_files(step)[1]
    return step.locate_all(words)


def changes_of(step: Step) -> list[FileChange]:
    command, program, operands = step.command, step.program, step.operands
    if program == "apply_patch":
        return patched(step.text, step.folder)
    written = [word for word in command.writes if not word.startswith("/dev/")]
    if program == "tee":
        written += operands
    whole = command.words == ["cat"] and command.here is not None and not command.appends
    changes = [FileChange(path, "", command.output(), whole=whole) for path in step.locate_all(written)]

    if step.git[:1] in (["rm"], ["mv"]) and not {"--cached", "--dry-run", "-n"} & set(step.git):
        program, *operands = (word for word in step.git if not word.startswith("-"))
    if program in ("rm", "touch", "truncate", "unlink"):
        tree = program == "rm" and any(map(_is_recursive, step.words))
        changes += [FileChange(path, tree=tree) for path in step.locate_all(operands)]
    elif program in ("mv", "cp", "ln") and operands:
        *sources, target = operands
        if program == "mv":
            changes += [FileChange(path, tree=True) for path in step.locate_all(sources)]
        changes += map(FileChange, step.locate_all(_arrivals(step, sources, target)))
    elif program == "find" and "-delete" in step.words:
        changes += _found_and_deleted(step)
    elif _edits_in_place(step):
        scripts, files = _scripts_and_files(step)
        edits = [edit for script in scripts for edit in _stream_edits(script)] or [("", "")]
        changes += [FileChange(path, old, new) for path in step.locate_all(files) for old, new in edits]
    return changes


def _is_recursive(word: str) -> bool:
    return word == "--recursive" or (word[:1] == "-" and word[1:].isalpha() and "r" in word.lower())


def _arrivals(step: Step, sources: list[str], target: str) -> list[str]:
    if len(sources) > 1 or target.endswith(("/", ".")) or os.path.isdir(step.locate(target)):
        return [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources]
    return [target]


def _found_and_deleted(step: Step) -> list[FileChange]:
    """Whole folders, or one name in them. With any other test, which files go is unknown."""
    arguments = step.words[1:]
    first_test = next(at for at, word in enumerate(arguments) if word.startswith(("-", "(", "!")))
    folders, tests = arguments[:first_test] or ["."], arguments[first_test:]
    asked = {word for word in tests if word.startswith(("-", "!"))} - {
        "-delete",
        "-type",
        "-mindepth",
        "-print",
    }
    if asked == {"-name"} and tests[-1] != "-name":
        name = tests[tests.index("-name") + 1]
        return [FileChange(path) for path in step.locate_all([f"{folder}/{name}" for folder in folders])]
    return [] if asked else [FileChange(path, tree=True) for path in step.locate_all(folders)]


def _edits_in_place(step: Step) -> bool:
    return step.program in ("sed", "gsed", "perl") and any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Eanprlszw").startswith("i"))
        for word in step.words[1:]
    )


def _scripts_and_files(step: Step) -> tuple[list[str], list[str]]:
    """A script comes with `-e`, or else is the first operand."""
    scripts, files = [], []
    takes_script = step.program.removeprefix("g") in _TAKE_A_SCRIPT
    for before, word in zip(step.words, step.words[1:]):
        if takes_script and (
            before == "--expression" or (before[:1] == "-" and before[1:].isalpha() and before[-1] == "e")
        ):
            scripts.append(word)
        elif word and not word.startswith("-") and not word.lstrip("+").isdigit():
            files.append(word)
    if takes_script and not scripts:
        return files[:1], files[1:]
    return scripts, files


def _stream_edits(script: str) -> list[tuple[str, str]]:
    """What a sed script, or Perl's `s///`, looks for and what it puts in."""
    edits = []
    for _ in range(_MAX_SED_COMMANDS):
        script = script.lstrip("0123456789$,~+!{}; \t\n")
        letter, script = script[:1], script[1:]
        if letter == "/":
            script = _up_to("/", script)[1]
        elif letter == "s" and script:
            delimiter = script[0]
            old, script = _up_to(delimiter, script[1:])
            new, script = _up_to(delimiter, script)
            edits.append((old, new))
            script = script.lstrip("gimsxIpe")
        elif letter in ("a", "i", "c"):
            return [*edits, ("", script)]
        elif not letter:
            break
    return edits


def _up_to(delimiter: str, script: str) -> tuple[str, str]:
    """The text before the delimiter, less its backslashes, and the script after it."""
    at = 0
    while at < len(script) and script[at] != delimiter:
        at += 2 if script[at] == "\\" else 1
    return script[:at].replace("\\n", "\n").replace("\\", ""), script[at + 1 :]
