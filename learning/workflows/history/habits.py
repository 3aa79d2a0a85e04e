"""Which checks the agent skipped, and what it usually runs and edits, for a guard to name."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from learning.base.strings import clip, one_line
from learning.hosts.events import Command, Event, Kind, ToolCall
from learning.hosts.tools import ToolUse
from learning.signals.detect import is_own_skill
from learning.signals.scripts import MAX_SCRIPT, looks, script_of
from learning.text.inert import visible

# By a word of the program's name or of its task: `pytest`, `go test`, `mise run test:ci`, `./scripts/lint`.
CHECKS = {
    "test": re.compile(r"(?:py|vi|c|unit|nex)?tests?|jest|mocha|r?spec|phpunit|tox|nox|ci|verify"),
    "lint": re.compile(r"\w*lint|ruff|flake8|mypy|pyright|tsc|typecheck|clippy|vet|rubocop|biome|check"),
}
_NEVER_CHECKS = ("git", "gh", "mkdir", "rm", "rmdir", "cp", "mv", "touch", "chmod", "ln")
_TASK_RUNNERS = ("make", "just", "task", "rake", "sh", "bash")
_PROSE = (".md", ".mdx", ".rst", ".txt")
TEST_FILE = re.compile(r"(?:^test_)|(?:[._](?:test|spec)(?=\.\w+$))")
_FOLDER_DEPTH = 3
_TASK = re.compile(r"[A-Za-z][\w:-]{0,30}")
_HABITS = {
    "test": ("Tests", 8),
    "lint": ("Linters", 6),
    "run": ("Other commands", 25),
    "tool": ("Tools", 15),
    "agent": ("Subagents", 10),
    "skill": ("Skills", 10),
    "typed": ("Commands that the user typed", 10),
    "edit": ("Files edited", 8),
    "folder": ("Folders edited in", 10),
    "branch": ("Branches edited on", 3),
}


class Watcher:
    """Follows one transcript."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._owed: set[str] = set()
        self._root = ""  # where the conversation began

    def habits(self) -> Counter[str]:
        """Counts of lines such as "test go test" and "edit *.go". Each is redacted here, and so only once."""
        habits: Counter[str] = Counter()
        for habit, times in self._counts.items():
            habits[one_line(visible(habit))] += times
        return habits

    def skipped(self) -> str:
        """The kinds of check that have not run since code was last edited."""
        return " ".join(kind for kind in CHECKS if kind in self._owed)

    def feed(self, event: Event) -> None:
        if isinstance(event, Command) and not is_own_skill(event.name):
            self._count("typed", f"/{event.name}")
        if not isinstance(event, ToolCall):
            return
        self._root = self._root or event.place.cwd
        use = ToolUse.of(event)
        if use.script:
            self._ran(use.script)
        elif use.changes:
            for change in use.changes:
                self._edited(change.path, event.place.branch)
        elif use.skill:
            if not is_own_skill(use.skill):
                self._count("skill", use.skill)
        elif use.agent:
            self._count("agent", use.agent)
        elif event.kind not in (Kind.READ, Kind.SEARCH):  # every conversation has those
            self._count("tool", event.tool)

    def _ran(self, script: str) -> None:
        for step in script_of(visible(script[: 2 * MAX_SCRIPT])[:MAX_SCRIPT]).steps:
            if looks(step):
                continue
            command = task_of(step)
            kinds = checks_in(command)
            if kinds:
                self._owed.difference_update(kinds)
                self._count(kinds[0], command)
                continue
            if _may_hide_checks(step):
                self._owed.clear()
            self._count("run", command)

    def _edited(self, path: str, branch: str) -> None:
        if not is_prose(path):
            self._owed.update(CHECKS)
            self._count("branch", branch)
        self._count("edit", _pattern_for(os.path.basename(path)))
        self._count("folder", _folder_within(self._root, path))

    def _count(self, kind: str, what: str) -> None:
        if what:
            self._counts[f"{kind} {what}"] += 1


def describe_habits(habits: Mapping[str, int]) -> Iterator[str]:
    """Lines for a model that say what the agent ran and edited most."""
    if habits:
        yield "# What the agent did here, and how often"
    by_kind = defaultdict(list)
    for habit, times in Counter(habits).most_common():
        kind, _, what = habit.partition(" ")
        by_kind[kind].append(f"{clip(what, 60)} ({times})")
    for kind, (label, most) in _HABITS.items():
        if by_kind[kind]:
            yield f"{label}: {', '.join(by_kind[kind][:most])}"


def checks_in(command: str) -> list[str]:
    """The kinds of check that a command runs."""
    if command.partition(" ")[0] in _NEVER_CHECKS or command == "npm ci":
        return []
    words = re.findall(r"[a-z0-9]+", command.lower())
    return [kind for kind, names in CHECKS.items() if any(map(names.fullmatch, words))]


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


def _pattern_for(name: str) -> str:
    """A pattern for files like this one, which tells tests from other code."""
    ending = os.path.splitext(name)[1]
    test = TEST_FILE.search(name)
    if test and test.start():
        return f"*{test[0]}{ending}"
    if test:
        return f"test_*{ending}"
    return f"*{ending}" if ending else name


def _folder_within(root: str, path: str) -> str:
    """The top of a file's folder, as a guard would name it; "" outside the project or at its root."""
    prefix = root.replace("\\", "/").rstrip("/") + "/"
    path = path.replace("\\", "/")
    if not root or not path.startswith(prefix):
        return ""
    folders = path.removeprefix(prefix).split("/")[:-1]
    return "".join(f"{folder}/" for folder in folders[:_FOLDER_DEPTH])


def _may_hide_checks(step: list[str]) -> bool:
    """Whether it is the project's own script or task, which can run anything."""
    is_script = "/" in step[0] or step[0].endswith(".sh")
    return is_script or step[0] in _TASK_RUNNERS or step[1:2] == ["run"]


def task_of(words: list[str]) -> str:
    """The program and the plain words after it, without its files and flags: `gh pr create`."""
    task = words[:1]
    for word in words[1:3]:
        if not (_TASK.fullmatch(word) or (word == "-m" and task[0].startswith("python"))):
            break
        task.append(word)
    return " ".join(task)
