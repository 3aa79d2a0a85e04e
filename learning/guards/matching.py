"""Does a tool call meet a guard? The hook, `guard test` and the replay all ask here."""

from __future__ import annotations

from learning.guards.commands import command_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.guards.paths import ProjectPaths
    from learning.hosts.tools import ToolUse
    from learning.index.compiled import Matchers
    from learning.shell.steps import Step


def meets(guard: Matchers, use: ToolUse, paths: ProjectPaths, error: str = "") -> bool:
    """Every key of the guard must match, and `command`, `path` and `text` the same command or edit."""
    if guard["error"] and not any(_loose(text) in _loose(error) for text in guard["error"]):
        return False
    if guard["command"]:
        return any(_step_meets(guard, step, paths) for step in use.steps)
    if not (guard["path"] or guard["text"]):
        return True
    return any(
        paths.covers(guard["path"], change.path, change.tree)
        and (not guard["text"] or use.adds(change, guard["text"]))
        for change in use.changes
    )


def _step_meets(guard: Matchers, step: Step, paths: ProjectPaths) -> bool:
    if not any(command_matches(pattern, step) for pattern in guard["command"]):
        return False
    if guard["path"] and not any(paths.covers(guard["path"], path) for path in step.named):
        return False
    return not guard["text"] or any(text in step.text for text in guard["text"])


def _loose(text: str) -> str:
    return " ".join(text.lower().split())
