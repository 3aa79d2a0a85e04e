"""Have the command compile the lessons, installing its libraries if need be, and say why if it cannot."""

from __future__ import annotations

import os

from learning.activity.conversation import is_marked, mark, session_file
from learning.base.home import ensure_home
from learning.base.libraries import INSTALLING, lacks_libraries
from learning.base.store import locked, write_private
from learning.hosts.hook import HookCall
from learning.hosts.roots import worktree_root
from learning.index.compiled import SOURCES, index_path
from learning.index.freshness import needs_compiling, run_and_log, stamps, take_notices, wait_for_index

_SECONDS_TO_WAIT = 7  # the client gives the whole hook ten
_MAX_NOTICES = 5


def take_in_edits(call: HookCall) -> None:
    """Have outside edits to lessons compiled, and tell the user what they did to guards."""
    worktree = worktree_root(call.launch)
    if needs_compiling(call.root, worktree):
        ensure_home()
        # A host may run the hooks of a start and of its first prompt at once.
        with locked(session_file(call.session, "compile.lock"), _SECONDS_TO_WAIT + 1):
            if needs_compiling(call.root, worktree):
                compile_lessons(call, worktree)
    notices = take_notices(call.root)
    for notice in notices[-_MAX_NOTICES:]:
        call.tell_user(f"afterword: {notice}")
    if len(notices) > _MAX_NOTICES:
        call.tell_user(f"afterword: and {len(notices) - _MAX_NOTICES} more; see `afterword guard list`.")


def compile_lessons(call: HookCall, worktree: str) -> None:
    """Compile, and wait a while. A failure is said once, and not tried again until the command has run.

    An install may outlast the hook. It goes on, and a later prompt finds in its log whether it failed.
    """
    compiled = stamps([index_path(scope, SOURCES) for scope in (call.root, None)])
    attempt = f"{'install' if lacks_libraries() else 'compile'}-{sum(compiled.values())}"
    if is_marked(call.session, f"{attempt}-failed"):
        return
    log = session_file(call.session, f"{attempt}-log")
    is_new = call.event == "SessionStart" or not os.path.exists(log)
    if is_new:
        ensure_home()
        wait_for_index()
        write_private(log, b"")
        if run_and_log(["guard", "compile"], worktree, _SECONDS_TO_WAIT, log):
            os.unlink(log)
            return

    cause = _last_line(log)
    affected = "edited lessons are" if compiled else "your lessons and guards are"
    if cause == INSTALLING or (not cause and lacks_libraries()):
        if is_new:
            call.tell_user(f"afterword: installing its libraries. Until that ends, {affected} not in effect.")
        return
    mark(call.session, f"{attempt}-failed")
    if cause.startswith("afterword: "):  # the command's own message, which has a remedy
        call.tell_user(f"afterword: {affected} not in effect. {cause.removeprefix('afterword: ')}")
    else:
        call.tell_user(f"afterword: {affected} not in effect yet. Run `afterword guard list` to load them.")


def _last_line(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read().strip().rpartition("\n")[2]
