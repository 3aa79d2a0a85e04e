"""Where in a call or a finish does a guard apply? This is the part of a guard that needs no memory."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Optional

from learning.guards.globs import ProjectPaths, any_name_matches, tool_globs
from learning.guards.keys import EXEMPTIONS, Circumstance, Exemption, Guard, Trigger, Values, unhandled
from learning.guards.spellings import runs, spells, written_words
from learning.hosts.roots import current_branch, folded, is_within, main_root, spelled_by_git, worktree_root
from learning.hosts.tools import ToolUse
from learning.shell.effects import with_matches
from learning.shell.steps import Step

ALLOW_COMMAND = "afterword guard allow"  # turns the denial of a call into a question to the user

# Thai, Chinese and Japanese put no spaces between words, so any place in them may be the edge of one.
_WORD_LETTER = r"[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"


class Surroundings:
    """The project as guards see it. It asks the disk about each path once.

    A replay passes `branch_of`, since the branches have moved on since.
    """

    def __init__(self, root: str, branch_of: Callable[[str], str] = current_branch) -> None:
        self.root = root
        self.paths = ProjectPaths(root)
        self.branch_of = branch_of
        self._pushes: dict[Step, list[str]] = {}
        self._checkouts: dict[str, str] = {}

    def on_branches(self, branch_of: Callable[[str], str]) -> "Surroundings":
        """The same project in another conversation. The two share what they learn from the disk."""
        other = Surroundings(self.root, branch_of)
        other.paths = self.paths
        other._checkouts = self._checkouts
        return other

    def branch_at(self, step: Optional[Step], folder: str) -> str:
        """The branch that a step is on, or that the folder is on if no earlier step has switched it."""
        if step and step.branch is not None:
            return step.branch
        return self.branch_of(folder) if folder else ""

    def runs(self, commands: Sequence[str], step: Step) -> bool:
        """Whether the step runs one of the commands, counting the remote and branch that a push implies."""
        if runs(commands, step):
            return True
        if step.git[:1] != ["push"] or not any(" push " in command for command in commands):
            return False
        if step not in self._pushes:
            from learning.guards.pushes import spelled_out  # it may start git, which is slow to load

            self._pushes[step] = spelled_out(step, self.branch_at(step, step.folder))
        return spells(commands, step, self._pushes[step])

    def checkout_of(self, path: str) -> str:
        """The linked worktree of the project that holds the path, or "" for any other place."""
        if path not in self._checkouts:
            top = worktree_root(path)
            is_linked = main_root(top) != top and folded(main_root(top)) == folded(self.root)
            self._checkouts[path] = spelled_by_git(top) if is_linked else ""
        return self._checkouts[path]

    def is_elsewhere(self, step: Step) -> bool:
        """Whether the step is known to run outside the project, or is git at work on another repository."""
        folder = step.worktree_of or step.folder
        if not folder:
            return False
        if not self.paths.names(folder):
            return True
        if step.program != "git" or not os.path.exists(os.path.join(self.root, ".git")):
            return False
        top = worktree_root(folder)
        return is_within(folded(top), folded(self.root)) and folded(main_root(top)) != folded(self.root)


class Occasion(NamedTuple):
    """One thing that a guard can be about: a step, a file, a call as a whole, or a finish."""

    step: Optional[Step]
    folder: str
    files: list[str]  # those that it names
    text: str  # what it says or writes

    @classmethod
    def of_file(cls, step: Optional[Step], path: str, text: str = "") -> "Occasion":
        return cls(step, os.path.dirname(path), [path], text)


class Subject(NamedTuple):
    """What a trigger is tried on: one part of a call or, with no `use`, a prompt or a finish."""

    use: Optional[ToolUse]
    step: Optional[Step]
    folder: str
    words: str  # the failure's output, the user's message or the agent's reply


def meets(guard: Guard, use: ToolUse, where: Surroundings, error: str = "") -> bool:
    """Whether the guard applies to a call, leaving aside what has happened before it."""
    return next(occasions(guard, use, where, error), None) is not None


def meets_words(guard: Guard, words: str, cwd: str, where: Surroundings) -> bool:
    """Whether the guard applies to a prompt, or to a finish with this reply, leaving aside the past."""
    if not is_triggered(guard, Subject(None, None, cwd, words), where):
        return False
    return _applies(guard, Occasion(None, cwd, [], words), where, steps=[])


def occasions(guard: Guard, use: ToolUse, where: Surroundings, error: str = "") -> Iterator[Occasion]:
    """Each place in the call where the triggers and the circumstances match, and `unless` does not."""
    is_about_this_project = guard.circumstances or guard.needs_memory
    for step in parts_of(use):
        subject = Subject(use, step, step.folder if step else use.cwd, error)
        if not is_triggered(guard, subject, where):
            continue
        if guard.command and is_about_this_project and step and where.is_elsewhere(step):
            continue
        for occasion in _picked(guard, use, step, where):
            if _applies(guard, occasion, where, use.steps):
                yield occasion


def is_triggered(guard: Guard, subject: Subject, where: Surroundings) -> bool:
    return all(_triggers(key, values, subject, where) for key, values in guard.triggers.items())


def is_exempt(guard: Guard, occasion: Occasion, where: Surroundings, steps: Sequence[Step]) -> bool:
    """Whether all the keys of its `unless` that are about a call match. `steps` are all those of the call."""
    keys = [key for key in guard.unless if not EXEMPTIONS[key].lasts_the_turn]
    return bool(keys) and all(_exempts(key, guard.unless[key], occasion, where, steps) for key in keys)


def is_rested(guard: Guard, prompt: str, cwd: str, where: Surroundings) -> bool:
    """Whether the user's message exempts the whole turn that it begins."""
    occasion = Occasion(None, cwd, [], prompt)
    keys = [key for key in guard.unless if EXEMPTIONS[key].lasts_the_turn]
    return any(_exempts(key, guard.unless[key], occasion, where, steps=[]) for key in keys)


def asks_to_allow(use: ToolUse) -> bool:
    return ALLOW_COMMAND in use.script and any(runs([ALLOW_COMMAND], step) for step in use.steps)


def tool_matches(names: Values, use: ToolUse) -> bool:
    """Whether the call is to one of these tools. A skill or a subagent can be named: `Skill(simplify)`."""
    globs = [glob for name in names for glob in tool_globs(name)]
    spellings = [use.tool]
    for which in (use.skill, use.agent):
        if which:
            spellings += [f"{use.tool}({which})", f"{use.tool}({which.rpartition(':')[2]})"]
    return any(any_name_matches(globs, spelling) for spelling in spellings)


def parts_of(use: ToolUse) -> Sequence[Optional[Step]]:
    """The steps of a command. Any other call is a single part, which is None."""
    return use.steps or [None]


def _picked(guard: Guard, use: ToolUse, step: Optional[Step], where: Surroundings) -> Iterator[Occasion]:
    """What the guard's `read`, `path` and `text` pick out of one part of a call."""
    part = step or use
    if guard.read:
        for path in with_matches(part.reads) if step else part.reads:
            if where.paths.covers(guard.read, path):
                yield Occasion.of_file(step, path)
    elif step and guard.command:
        yield from _in_command(guard, step, where)
    elif guard.path or (guard.text and not guard.tool):
        for change in part.changes:
            is_covered = where.paths.covers(guard.path, change.path, change.tree)
            if is_covered and (not guard.text or use.adds(change, guard.text)):
                yield Occasion.of_file(step, change.path, change.new)
    elif not guard.text or _holds(use.text, guard.text):
        files = [*part.reads, *(change.path for change in part.changes)]
        yield Occasion(step, step.folder if step else use.cwd, files, use.text)


def _in_command(guard: Guard, step: Step, where: Surroundings) -> Iterator[Occasion]:
    if guard.text and not _holds(step.text, guard.text):
        return
    if guard.path:
        for path in dict.fromkeys(with_matches(step.named) + step.stages):
            if where.paths.covers(guard.path, path):
                yield Occasion(step, step.folder, [path], step.text)
        return
    own_words = {word for command in guard.command for word in written_words(command).words}
    files = [path for path in step.named if os.path.basename(path) not in own_words]  # `add` is no file
    yield Occasion(step, step.folder, files, step.text)


def _applies(guard: Guard, occasion: Occasion, where: Surroundings, steps: Sequence[Step]) -> bool:
    if not all(_is_so(key, values, occasion, where) for key, values in guard.circumstances.items()):
        return False
    return not is_exempt(guard, occasion, where, steps)


def _triggers(key: Trigger, values: Values, subject: Subject, where: Surroundings) -> bool:
    """What each trigger means."""
    if key == "command":
        return subject.step is not None and where.runs(values, subject.step)
    if key == "tool":
        return subject.use is not None and tool_matches(values, subject.use)
    if key == "path" or key == "text" or key == "read":
        return True  # together they choose among the files of a call, in `_picked`
    if key == "error" or key == "reply":
        return _holds_loosely(subject.words, values)
    if key == "prompt":
        return _says(subject.words, values)
    return unhandled(key)


def _is_so(key: Circumstance, values: Values, occasion: Occasion, where: Surroundings) -> bool:
    """What each circumstance means."""
    if key == "branch":
        return _is_on(values, occasion, where)
    return unhandled(key)


def _exempts(
    key: Exemption, values: Values, occasion: Occasion, where: Surroundings, steps: Sequence[Step]
) -> bool:
    """What each key under `unless` means."""
    if key == "command":
        return any(where.runs(values, step) for step in _same_command(occasion.step, steps))
    if key == "path":  # one file that fits does not excuse the others that a step names
        return bool(occasion.files) and all(where.paths.covers(values, path) for path in occasion.files)
    if key == "text":
        return _holds(occasion.text, values)
    if key == "branch":
        return _is_on(values, occasion, where)
    if key == "prompt":
        return _says(occasion.text, values)
    return unhandled(key)


def _same_command(step: Optional[Step], steps: Sequence[Step]) -> list[Step]:
    """The step, what runs it and what it runs. To the user, `sudo apt update` is one command."""
    if not step or not steps:
        return []
    return step.with_wrappers() + [inner for inner in steps if step in inner.with_wrappers()]


def _is_on(globs: Values, occasion: Occasion, where: Surroundings) -> bool:
    branch = where.branch_at(occasion.step, occasion.folder)
    return bool(branch) and any_name_matches(globs, branch)


def _says(prompt: str, phrases: Values) -> bool:
    """Whether a message holds one of the phrases as whole words, or starts with that slash command."""
    text = _loose(prompt)
    for phrase in map(_loose, phrases):
        if phrase.startswith("/"):  # a plugin's command may be typed with its prefix
            pattern = rf"^/(?:[\w-]+:)?{re.escape(phrase[1:])}(?!\S)"
        else:
            pattern = rf"(?<!{_WORD_LETTER}){re.escape(phrase)}(?!{_WORD_LETTER})"
        if phrase.lstrip("/") in text and re.search(pattern, text):
            return True
    return False


def _holds(text: str, alternatives: Values) -> bool:
    return any(alternative in text for alternative in alternatives)


def _holds_loosely(text: str, phrases: Values) -> bool:
    """Whether the text holds a phrase. Letter case, line breaks and the shape of an apostrophe may differ."""
    return _holds(_loose(text), tuple(map(_loose, phrases)))


@lru_cache(maxsize=256)  # each guard asks about the same output, for each step
def _loose(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
