"""Hook steps that apply guards, and that keep them in step with the lesson files."""

from __future__ import annotations

import errno
import os

from learning.base.switches import is_on
from learning.hosts.hook import HookCall
from learning.hosts.roots import worktree_root
from learning.hosts.tools import ToolUse
from learning.index.compiled import (
    AFTER,
    ALLOW_COMMAND,
    BEFORE,
    FINISH,
    GUARDS,
    index_path,
    is_damaged,
    likely_guards,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.index.compiled import ArmedGuard

_MAX_NOTICES = 5


def before_tool(call: HookCall) -> None:
    use = call.tool_use
    if not (candidates := _candidates(call, BEFORE, use)):
        return
    from learning.guards.triggers import Surroundings, meets

    where = Surroundings(call.root)
    met = [guard for guard in candidates if ALLOW_COMMAND in use.script or meets(guard, use, where)]
    is_partly_read = any(step.command.is_unread for step in use.steps)
    if not (met or is_partly_read):  # a near miss loads no engine and takes no lock
        return
    from learning.guards import enforce

    enforce.before(call, use, met, where)
    if is_partly_read and call.decision != "deny" and enforce.in_force(call, candidates):
        call.tell_user("afterword: guards checked only part of this command: it is too long or too deep.")


def after_tool(call: HookCall) -> None:
    use = call.tool_use
    if candidates := _candidates(call, AFTER, use):
        from learning.guards import enforce

        enforce.after(call, use, candidates)


def stop(call: HookCall) -> None:
    if candidates := _candidates(call, FINISH):
        from learning.guards import enforce

        enforce.finish(call, candidates)


def new_turn(call: HookCall) -> None:
    if _has_state(call) and call.prompt:
        from learning.guards import enforce

        enforce.prompt(call)


def session_start(call: HookCall) -> None:
    if call.text("source") == "compact" and _has_state(call):
        from learning.guards import enforce

        enforce.compacted(call)


def prompt(call: HookCall) -> None:
    """Have outside edits to lessons compiled, and tell the user what they did to guards."""
    from learning.index.freshness import needs_compiling, take_notices

    if not (is_on("guards", call.root) or is_on("recall", call.root)):
        return
    worktree = worktree_root(call.launch)
    if needs_compiling(call.root, worktree):
        from learning.hooks.compiling import compile_lessons

        compile_lessons(call, worktree)
    notices = take_notices(call.root)
    for notice in notices[-_MAX_NOTICES:]:
        call.tell_user(f"afterword: {notice}")
    if len(notices) > _MAX_NOTICES:
        call.tell_user(f"afterword: and {len(notices) - _MAX_NOTICES} more; see `afterword guard list`.")


def _candidates(call: HookCall, moment: int, use: ToolUse | None = None) -> list[ArmedGuard]:
    try:
        mend_index(call, GUARDS, "guards")
    except OSError as error:  # of the two indexes, the other may still serve
        call.faults.append(("guards.index", error))
    return likely_guards(call.root, moment, use)


def mend_index(call: HookCall, name: str, switch: str) -> None:
    """Have a damaged index compiled now, since the next prompt may be many calls away."""
    paths = [index_path(scope, name) for scope in (call.root, None)]
    if not any(map(is_damaged, paths)) or not is_on(switch, call.root):
        return
    from learning.hooks.compiling import compile_lessons

    compile_lessons(call, worktree_root(call.launch))
    if damaged := next(filter(is_damaged, paths), None):
        raise OSError(errno.EIO, "This index is damaged", damaged)


def _has_state(call: HookCall) -> bool:
    from learning.activity.conversation import session_file

    return os.path.exists(session_file(call.session, "guards.json"))
