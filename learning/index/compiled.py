"""The compiled indexes, as hooks read them: one for each project, and one for the global lessons.

Every tool call loads this module once any guard exists, so it holds only what a miss needs.

The index of guards has a line for each of the moments `BEFORE`, `AFTER` and `FINISH`, and then a line of
JSON for each guard. A moment's line holds entries such as `push git=3,7`, apart by tabs: guards 3 and 7
may concern a call that holds both cues.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from learning.base.home import home_path, project_key, project_state
from learning.base.store import parse_json, read_json, write_private
from learning.hosts.tools import EDIT_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from learning.hosts.tools import ToolUse

    class Rule(TypedDict, total=False):
        """Each list holds alternatives. A guard, its `unless` and its `needs` each have some of these."""

        command: list[list[str]]
        ran: list[list[str]]
        path: list[str]
        text: list[str]
        error: list[str]
        tool: list[str]
        read: list[str]
        reply: list[str]
        branch: list[str]
        changed: list[str]

    class ArmedGuard(Rule, total=False):
        at: str
        unless: Rule
        needs: Rule
        id: str
        lesson: str
        action: str
        summary: str  # the guard in words
        to_do: dict[str, str]  # each of its needs in words
        card: str  # the lesson, as the model is told it


# Raise it when what is compiled changes. Hooks must go on reading the earlier form until it is replaced.
VERSION = 5
GUARDS, RECALL, SOURCES = "guards.2.index", "recall.sqlite", "sources.json"
# Conversations that began before an update go on reading these.
FIRST_GUARDS, FIRST_RECALL = "guards.index", "recall.json"
BEFORE, AFTER, FINISH = MOMENTS = range(3)
ALLOW_COMMAND = "afterword guard allow"
RUNS, READS, CHANGES, REMOVES = "<runs>", "<reads>", "<changes>", "<removes>"

# The programs of shell/files.py, which is too slow to load for a miss. Keep the two in step.
_REMOVERS = ("rm", "mv", "-delete")
_MARKED_PROGRAMS = {
    READS: ("cat", "head", "tail", "sed", "nl", "less", "bat", "wc", "awk", "jq"),
    CHANGES: (
        *_REMOVERS,
        "cp",
        "ln",
        "tee",
        "touch",
        "truncate",
        "unlink",
        "sed",
        "gsed",
        "perl",
        "apply_patch",
    ),
    REMOVES: _REMOVERS,
}
_SEPARATORS = str.maketrans("/.;&|()`{}<>=$", " " * 14)


def index_path(root: str | None, name: str) -> str:
    """A file of the project's index or, with no root, of the global one."""
    return home_path("index", name) if root is None else project_state(root, "index", name)


def pages_index(root: str, worktree: str) -> str:
    """Each checkout has pages of its own."""
    return index_path(root, f"pages-{project_key(worktree)}.sqlite")


def paused_path(root: str) -> str:
    return project_state(root, "paused-guards.json")


def paused_lessons(root: str) -> list[str]:
    names: list[str] = read_json(paused_path(root), [])
    return names


def likely_guards(root: str, moment: int, use: ToolUse | None = None) -> list[ArmedGuard]:
    """The guards whose cues all occur in the call. Most calls end here, unparsed."""
    text = searchable(use) if use else ""
    guards: list[ArmedGuard] = []
    for scope in (root, None):
        try:
            with open(index_path(scope, GUARDS), "rb") as file:
                entries = [file.readline() for _ in MOMENTS][moment].decode()
                numbers = _cued(entries, text)
                if numbers or ALLOW_COMMAND in text:
                    lines = file.read().splitlines()
                    wanted = range(len(lines)) if ALLOW_COMMAND in text else sorted(numbers)
                    guards += [parse_json(lines[number]) for number in wanted]
        except (FileNotFoundError, NotADirectoryError):
            if moment == BEFORE and os.path.exists(earlier := index_path(scope, FIRST_GUARDS)):
                guards += _of_first_version(earlier)
    return guards


def searchable(use: ToolUse) -> str:
    """All the text of a call in which a cue could occur, and the marks of what it may do."""
    parts = [use.tool, use.cwd, use.text]
    if isinstance(path := use.arguments.get("file_path"), str) and path.isprintable():
        parts.append(os.path.realpath(os.path.join(use.cwd, path)))
    if use.tool in EDIT_TOOLS:
        parts.append(CHANGES)
    elif use.tool == "Read":
        parts.append(READS)
    elif use.script:
        bare = use.script.replace("\\\n", "").replace("\\", "").replace("'", "").replace('"', "")
        words = set(bare.translate(_SEPARATORS).split())
        parts += [
            bare,
            RUNS,
            *(mark for mark, names in _MARKED_PROGRAMS.items() if words.intersection(names)),
        ]
        if "<" in bare:
            parts.append(READS)
        if ">" in bare.replace("2>&1", "").replace(">/dev/null", "").replace("> /dev/null", ""):
            parts.append(CHANGES)
    return "\n".join(parts)


def given_keys(guard: ArmedGuard) -> ArmedGuard:
    """The first release stored an empty list for each key that a guard lacks."""
    return {key: value for key, value in guard.items() if value != []}  # type: ignore[return-value]


def _cued(entries: str, text: str) -> set[int]:
    numbers: set[int] = set()
    for entry in entries.split("\t"):
        cues, _, guards = entry.partition("=")
        for cue in cues.split():
            if cue not in text:
                break
        else:
            numbers.update(int(number) for number in guards.split(",") if number.strip())
    return numbers


def _of_first_version(path: str) -> list[ArmedGuard]:
    """The first release's index, in force until a prompt compiles it anew. A line is `cues<TAB>JSON`."""
    with open(path, "rb") as file:
        stored = [parse_json(guard) for guard in dict.fromkeys(line.partition(b"\t")[2] for line in file)]
    return [given_keys(guard | {"id": guard["lesson"]}) for guard in stored]


_CHUNK = 1 << 20


def is_intact(path: str) -> bool:
    """Whether its last compilation ran to the end, and nothing has happened to it since."""
    return _noted(path) == _checksum(path)


def is_damaged(path: str) -> bool:
    """Whether it was changed or deleted behind our back. One that is half compiled is not damaged."""
    noted = _noted(path)
    return noted is not None and noted != _checksum(path)


@contextmanager
def rewriting(path: str) -> Iterator[None]:
    """Change, make or delete the file within this. If it is damaged, it is deleted first."""
    if is_damaged(path):
        _remove(path)
    _remove(path + ".crc")
    yield
    write_private(path + ".crc", _checksum(path))


def _noted(path: str) -> bytes | None:
    try:
        with open(path + ".crc", "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _checksum(path: str) -> bytes:
    """A missing file counts as an empty one."""
    number = 0
    with suppress(FileNotFoundError, NotADirectoryError), open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            number = zlib.crc32(chunk, number)
    return b"%08x\n" % number


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
