"""Hook steps that apply guards, and that keep them in step with the lesson files.

Every tool call that starts Python loads this. So the engine and the shell parser are imported only where
there is a guard to apply, and what compiles lessons only at a prompt, a start or a damaged index.
"""

from __future__ import annotations

import errno

from learning.activity.conversation import bookkeeping, is_marked, session_name
from learning.base.switches import is_on
from learning.guards.keys import Guard
from learning.hosts.hook import HookCall
from learning.hosts.roots import worktree_root
from learning.index.compiled import GUARDS, awaits_migration, compiled_guards, index_path, is_damaged


def before_tool(call: HookCall) -> None:
    if guards := [guard for guard in _guards(call) if guard.is_before_a_call]:
        from learning.hooks import screening

        if met := screening.met_by(call, guards):
            from learning.hooks import enforcing

            enforcing.before(call, met)
        screening.mention_unread(call, guards)
        on_edits = [guard for guard in guards if guard.is_about_edits]
        if on_edits and call.decision != "deny" and any(step.hides_its_files for step in call.tool_use.steps):
            from learning.hooks import unnamed_edits

            with bookkeeping(call):
                unnamed_edits.before(call, on_edits, _note_of_files(call))


def after_tool(call: HookCall) -> None:
    guards = _guards(call)
    # Any guard may have denied a call, and this may be the user's yes to letting it through.
    if any(guard.remembers_calls for guard in guards) or (guards and _has_state(call)):
        from learning.hooks import enforcing

        enforcing.after(call, guards)
    if is_marked(call.session, _note_of_files(call)):
        from learning.hooks import unnamed_edits

        unnamed_edits.after(call, guards, _note_of_files(call))


def stop(call: HookCall) -> None:
    guards = _guards(call)
    if any(guard.needs_memory for guard in guards):
        from learning.hooks import remembering

        remembering.catch_up(call, guards)
    if at_finish := [guard for guard in guards if guard.at_finish]:
        from learning.hooks import enforcing

        enforcing.finish(call, at_finish)


def new_turn(call: HookCall) -> None:
    guards = compiled_guards(call.root)
    if any(guard.needs_memory for guard in guards) and is_on("guards", call.root):
        from learning.hooks import remembering

        remembering.back_to_work(call, guards)
    if call.prompt and (_has_state(call) or any(guard.hears_prompts for guard in guards)):
        from learning.hooks import enforcing

        enforcing.prompt(call, guards)


def session_start(call: HookCall) -> None:
    if call.source == "compact" and _has_state(call):
        from learning.hooks import enforcing

        enforcing.compacted(call)
    elif call.source in ("clear", "fork") and any(guard.needs_memory for guard in compiled_guards(call.root)):
        from learning.hooks import remembering

        remembering.start(call)


def prompt(call: HookCall) -> None:
    _migrate()
    if is_on("guards", call.root) or is_on("recall", call.root):
        from learning.hooks import compiling

        compiling.take_in_edits(call)


def mend_index(call: HookCall, name: str, switch: str) -> None:
    """Have a damaged index compiled now, since the next prompt may be many calls away."""
    _migrate()
    paths = [index_path(scope, name) for scope in (call.root, None)]
    if not any(map(is_damaged, paths)) or not is_on(switch, call.root):
        return
    from learning.hooks import compiling

    compiling.compile_lessons(call, worktree_root(call.launch))
    if damaged := next(filter(is_damaged, paths), None):
        raise OSError(errno.EIO, "This index is damaged", damaged)


def _migrate() -> None:
    if awaits_migration():
        from learning.index.index_migration import migrate_indexes

        migrate_indexes()


def _guards(call: HookCall) -> list[Guard]:
    try:
        mend_index(call, GUARDS, "guards")
    except OSError as error:
        if awaits_migration():
            from learning.index.index_migration import unconverted_guards

            call.faults.append(("bookkeeping", error))
            return compiled_guards(call.root) + unconverted_guards(call.root)
        call.faults.append(("guards.index", error))  # of the two indexes, the other may still serve
    return compiled_guards(call.root)


def _note_of_files(call: HookCall) -> str:
    return f"files-{session_name(call.call_id)}.json"


def _has_state(call: HookCall) -> bool:
    return is_marked(call.session, "guards.json")
