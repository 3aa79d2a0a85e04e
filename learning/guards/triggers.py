"""Where in a call does a guard apply? This is the part of a guard that needs no memory."""

from __future__ import annotations

import os

from learning.guards.globs import name_matches
from learning.guards.paths import ProjectPaths
from learning.hosts.roots import current_branch, is_within, main_root, worktree_root
from learning.index.compiled import given_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from learning.hosts.tools import ToolUse
    from learning.index.compiled import ArmedGuard, Rule
    from learning.shell.steps import Step


class Surroundings:
    """The project as guards see it. A replay passes `branch_of`, since the branches have moved on since."""

    def __init__(self, root: str, branch_of: Callable[[str], str] | None = None) -> None:
        self.root = root
        self.paths = ProjectPaths(root)
        self.branch_of = branch_of or current_branch

    def is_elsewhere(self, step: Step) -> bool:
        """Whether the step is known to run outside the project, or is git at work on another repository."""
        if not step.folder:
            return False
        if not self.paths.names(step.folder):
            return True
        if step.program != "git" or not os.path.exists(os.path.join(self.root, ".git")):
            return False
        top = worktree_root(step.folder)
        return is_within(top, self.root) and main_root(top) != self.root


class Occasion:
    """One thing in a call that a guard can be about: a step, a file, or the call as a whole.

    `files` are those that it names, and `text` is what it says or writes.
    """

    def __init__(self, step: Step | None, folder: str, files: list[str], text: str) -> None:
        self.step, self.folder, self.files, self.text = step, folder, files, text

    @classmethod
    def of_file(cls, step: Step | None, path: str, text: str = "") -> Occasion:
        return cls(step, os.path.dirname(path), [path], text)

    def branch(self, where: Surroundings) -> str:
        if self.step and self.step.branch is not None:
            return self.step.branch
        return where.branch_of(self.folder) if self.folder else ""


def meets(guard: ArmedGuard, use: ToolUse, where: Surroundings, error: str = "") -> bool:
    """Whether the guard applies to a call, leaving aside what has happened before it."""
    if texts := guard.get("error"):
        if not holds_loosely(error, texts):
            return False
        guard = given_keys(guard)
    return any(occasions(guard, use, where))


def occasions(guard: ArmedGuard, use: ToolUse, where: Surroundings) -> Iterator[Occasion]:
    """Each place in the call where the trigger and the `branch` match, and `unless` does not."""
    if "tool" in guard and not tool_matches(guard["tool"], use):
        return
    is_about_this_project = "branch" in guard or "changed" in guard or "needs" in guard
    for occasion in _triggered(guard, use, where):
        step = occasion.step
        if is_about_this_project and "command" in guard and step and where.is_elsewhere(step):
            continue
        if holds_on(guard, occasion, where, use):
            yield occasion


def holds_on(guard: ArmedGuard, occasion: Occasion, where: Surroundings, use: ToolUse | None = None) -> bool:
    if "branch" in guard and not _is_on(guard["branch"], occasion, where):
        return False
    return "unless" not in guard or not is_exempt(guard["unless"], occasion, where, use)


def is_exempt(unless: Rule, occasion: Occasion, where: Surroundings, use: ToolUse | None) -> bool:
    """Every key of `unless` must match. One file that fits does not excuse the others that a step names."""
    if "command" in unless:
        related = _with_wrappers(occasion.step, use.steps) if occasion.step and use else iter(())
        if not any(runs(unless["command"], step) for step in related):
            return False
    if "path" in unless:
        fitting = [where.paths.covers(unless["path"], path) for path in occasion.files]
        if not (fitting and all(fitting)):
            return False
    if "text" in unless and not _holds(occasion.text, unless["text"]):
        return False
    return "branch" not in unless or _is_on(unless["branch"], occasion, where)


def runs(patterns: list[list[str]], step: Step, *, loosely: bool = False) -> bool:
    from learning.guards.commands import command_matches  # an edit or a finish is judged without it

    return any(command_matches(pattern, step, loosely) for pattern in patterns)


def tool_matches(globs: list[str], use: ToolUse) -> bool:
    """A skill or a subagent can be named as in the client's permission rules: `Skill(simplify)`."""
    names = [use.tool]
    for key in ("skill", "subagent_type"):
        if isinstance(which := use.arguments.get(key), str):
            names += [f"{use.tool}({which})", f"{use.tool}({which.rpartition(':')[2]})"]
    return any(name_matches(glob, name) for glob in globs for name in names)


def holds_loosely(text: str, phrases: list[str]) -> bool:
    """Letter case, line breaks and the shape of an apostrophe do not count."""
    text = _loose(text)
    return any(_loose(phrase) in text for phrase in phrases)


def parts_of(use: ToolUse) -> list[Step | None]:
    """The steps of a command. Any other call is a single part, which is None."""
    return [*use.steps] or [None]


def wrappers_of(step: Step) -> list[Step]:
    """The step, and then whatever runs it: `sudo`, `bash -c`."""
    return [step, *wrappers_of(step.outer)] if step.outer else [step]


def _triggered(guard: ArmedGuard, use: ToolUse, where: Surroundings) -> Iterator[Occasion]:
    globs, texts = guard.get("path", []), guard.get("text", [])
    whole = use.text
    holds_text = not texts or _holds(whole, texts)
    for step in parts_of(use):
        if "command" in guard and not (step and runs(guard["command"], step)):
            continue
        if "read" in guard:
            read = (path for path in (step or use).reads if where.paths.covers(guard["read"], path))
            yield from (Occasion.of_file(step, path) for path in read)
        elif step and "command" in guard:
            yield from _in_command(guard, step, where)
        elif globs or (texts and "tool" not in guard):
            for change in (step or use).changes:
                covered = where.paths.covers(globs, change.path, change.tree)
                if covered and (not texts or use.adds(change, texts)):
                    yield Occasion.of_file(step, change.path, change.new)
        elif holds_text:
            files = [*(step or use).reads, *(change.path for change in (step or use).changes)]
            yield Occasion(step, step.folder if step else use.cwd, files, whole)


def _in_command(guard: ArmedGuard, step: Step, where: Surroundings) -> Iterator[Occasion]:
    if "text" in guard and not _holds(step.text, guard["text"]):
        return
    if "path" in guard:
        for path in step.named:
            if where.paths.covers(guard["path"], path):
                yield Occasion(step, step.folder, [path], step.text)
    else:
        own_words = {word for pattern in guard["command"] for word in pattern}  # `add` is no file
        files = [path for path in step.named if os.path.basename(path) not in own_words]
        yield Occasion(step, step.folder, files, step.text)


def _with_wrappers(step: Step, steps: list[Step]) -> Iterator[Step]:
    """To the user, `sudo apt update` is one command, whichever of its two steps a guard names."""
    yield from wrappers_of(step)
    yield from (inner for inner in steps if step in wrappers_of(inner))


def _is_on(globs: list[str], occasion: Occasion, where: Surroundings) -> bool:
    branch = occasion.branch(where)
    return bool(branch) and any(name_matches(glob, branch) for glob in globs)


def _holds(text: str, alternatives: list[str]) -> bool:
    return any(alternative in text for alternative in alternatives)


def _loose(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())
