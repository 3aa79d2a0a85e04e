"""Hook steps that apply guards, and that keep them in step with the lesson files."""

from __future__ import annotations

import os

from learning.index.compiled import AFTER, ALLOW_COMMAND, BEFORE, FINISH, likely_guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

_MAX_NOTICES = 5


def before_tool(call: HookCall) -> None:
    use = call.tool_use
    if not (candidates := likely_guards(call.root, BEFORE, use)):
        return
    from learning.guards.triggers import Surroundings, meets

    where = Surroundings(call.root)
    if ALLOW_COMMAND not in use.script:
        candidates = [guard for guard in candidates if meets(guard, use, where)]
    if candidates:  # a near miss loads no engine and takes no lock
        from learning.guards import enforce

        enforce.before(call, use, candidates, where)


def after_tool(call: HookCall) -> None:
    use = call.tool_use
    if candidates := likely_guards(call.root, AFTER, use):
        from learning.guards import enforce

        enforce.after(call, use, candidates)


def stop(call: HookCall) -> None:
    if candidates := likely_guards(call.root, FINISH):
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
    from learning.base.switches import is_on
    from learning.hosts.roots import worktree_root
    from learning.index.refresh import needs_compiling, take_notices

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


def _has_state(call: HookCall) -> bool:
    from learning.activity.conversation import session_file

    return os.path.exists(session_file(call.session, "guards.json"))
