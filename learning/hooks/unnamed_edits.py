"""Find out afterwards what a command such as `xargs sed -i` has changed, since its line does not say.

No guard on a path could stop that call. So the guarded files are compared before and after it, and the agent
is asked to take back what it should not have changed.
"""

from __future__ import annotations

import os

from learning.activity.conversation import session_file, unmark
from learning.activity.given import GivenLessons
from learning.base.home import ensure_home
from learning.base.store import read_json, write_json
from learning.guards import messages
from learning.guards.engine import REMINDED, SPOKEN, TOLD, Engine
from learning.guards.keys import Guard
from learning.guards.on_disk import fingerprint, fingerprints
from learning.guards.triggers import Surroundings, meets, occasions
from learning.hooks.remembering import guard_state
from learning.hooks.screening import in_force
from learning.hosts.hook import HookCall
from learning.hosts.tools import ToolUse
from learning.shell.effects import unnamed_changes


def before(call: HookCall, guards: list[Guard], note: str) -> None:
    """Write down how the files stand, as `note`. A guard that the line itself meets has had its say."""
    where = Surroundings(call.root)
    guards = [guard for guard in in_force(call, guards) if not meets(guard, call.tool_use, where)]
    files = _fingerprints(call, guards)
    if files is not None:
        ensure_home()
        write_json(session_file(call.session, note), {"guards": [each.id for each in guards], "files": files})


def after(call: HookCall, guards: list[Guard], note: str) -> None:
    """Judge the call again, now that its files are known."""
    noted = read_json(session_file(call.session, note), {})
    unmark(call.session, note)
    guards = [guard for guard in guards if guard.id in noted.get("guards", ())]
    earlier = noted.get("files", {})
    # Git no longer lists an untracked file that is gone, or one that is as it was committed.
    now = {path: fingerprint(path) for path in earlier} | (_fingerprints(call, guards) or {})
    changed = [path for path in now if now[path] != earlier.get(path)]
    if not changed:
        return
    use = ToolUse.of(call.tool_call)
    for step in use.steps:
        step.changes = unnamed_changes(step.command, changed)
    where = Surroundings(call.root)
    with guard_state(call) as state:
        for guard in guards:
            if any(verdict.event in SPOKEN for verdict in Engine([guard], where, state.copy()).before(use)):
                _speak(call, guard, use, where)


def _speak(call: HookCall, guard: Guard, use: ToolUse, where: Surroundings) -> None:
    paths = {path for occasion in occasions(guard, use, where) for path in occasion.files}
    names = sorted(next(iter(where.paths.names(path)), path) for path in paths)
    call.tell_model(messages.too_late(guard, names))
    if guard.action in ("deny", "ask"):
        call.tell_user(messages.too_late_notice(guard, names))
    with GivenLessons(call) as given:
        given.note(TOLD if guard.action == "tell" else REMINDED, guard.lesson)


def _fingerprints(call: HookCall, guards: list[Guard]) -> dict[str, int] | None:
    """Those of the guarded files in the checkouts where the command works, or None if git cannot tell."""
    where = Surroundings(call.root)
    folders = {step.folder or call.cwd for step in call.tool_use.steps}
    checkouts = {where.checkout_of(folder) or call.root for folder in folders}
    if not guards or not all(os.path.exists(os.path.join(checkout, ".git")) for checkout in checkouts):
        return None
    return fingerprints(checkouts, lambda path: any(where.paths.covers(guard.path, path) for guard in guards))
