"""Hook steps that apply guards, and that keep them in step with the lesson files."""

from __future__ import annotations

import os

from learning.index.compiled import AFTER, ALLOW_COMMAND, BEFORE, FINISH, likely_guards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall

_MAX_NOTICES = 5
_SECONDS_TO_COMPILE = 8  # the client gives the whole hook ten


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
        _compile(call, worktree)
    notices = take_notices(call.root)
    for notice in notices[-_MAX_NOTICES:]:
        call.tell_user(f"afterword: {notice}")
    if len(notices) > _MAX_NOTICES:
        call.tell_user(f"afterword: and {len(notices) - _MAX_NOTICES} more; see `afterword guard list`.")


def _has_state(call: HookCall) -> bool:
    from learning.activity.conversation import session_file

    return os.path.exists(session_file(call.session, "guards.json"))


def _compile(call: HookCall, worktree: str) -> None:
    """A failure is reported, and then not tried again in this conversation until the command has run."""
    from learning.activity.conversation import is_marked, mark
    from learning.index.refresh import compiler_path, run_command
    from learning.index.sources import stamps

    def failure() -> str:
        return f"compile-failed-{sum(stamps([compiler_path()]).values())}"

    if is_marked(call.session, failure()) or run_command(["guard", "compile"], worktree, _SECONDS_TO_COMPILE):
        return
    mark(call.session, failure())
    call.tell_user(
        "afterword: edited lessons are not in effect yet. Run `afterword guard list` to load them."
    )
