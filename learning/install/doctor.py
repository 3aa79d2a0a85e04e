"""The checks of `afterword doctor`. None of them changes anything of the user's."""

from __future__ import annotations

import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from learning import __version__
from learning.base.clock import DAY, timestamp
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.faults import read_faults
from learning.base.git import check_version
from learning.base.home import home_path
from learning.base.libraries import remembered_root
from learning.base.preferences import load_config
from learning.base.strings import count, short_path
from learning.base.switches import SWITCHES, is_on
from learning.documents import memory_index
from learning.hosts.claude.paths import config_path, project_folder
from learning.hosts.claude.settings import client_setting, hooks_obstacle
from learning.hosts.folders import memory_is_loaded, place_troubles
from learning.hosts.project import Project
from learning.index.compile import guard_problems, refresh_index
from learning.index.compiled import paused_lessons
from learning.index.freshness import has_damaged_index, needs_compiling
from learning.index.roster import project_roster
from learning.install import codex as codex_hooks
from learning.install import copies, offers
from learning.install.client_settings import enabled_state
from learning.install.hook_trial import try_hooks
from learning.secrets.redact import redact

Status = Literal["ok", "warn", "fail"]
Findings = Iterator[tuple[Status, str]]

FAULT_DAYS = 7
_NEARLY_FULL = 0.9
_SHOWN_FAULTS = 5


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Status
    detail: str


def examine(project: Project) -> list[Diagnosis]:
    checks: list[Callable[[Project], Findings]]
    checks = [python, plugin, hooks, faults, settings, folders, memory, index, guards, codex]
    findings = []
    for check in checks:
        try:
            for status, detail in check(project):
                findings.append(Diagnosis(check.__name__, status, redact(detail)))
        except (AfterwordError, OSError) as error:
            findings.append(Diagnosis(check.__name__, "fail", redact(str(error))))
    return findings


def python(project: Project) -> Findings:
    yield "ok", f"{platform.python_version()} at {short_path(sys.executable)}"
    if not shutil.which("git"):
        yield "fail", "git is not on PATH. Install it."
        return
    check_version()


def plugin(project: Project) -> Findings:
    enabled, root = enabled_state(project), copies.client_root()
    if enabled is False:
        yield "warn", "It is turned off in Claude Code. Run: claude plugin enable afterword"
    elif enabled is None:
        yield "warn", "It is not registered with Claude Code. Run: afterword setup"
    elif root and (version := copies.version_of(root)) != __version__:
        is_ours = root == copies.own_root().resolve()
        remedy = "afterword setup" if is_ours else "claude plugin update afterword"
        yield "warn", f"Claude Code loads version {version}, and this command is {__version__}. Run: {remedy}"
    else:
        yield "ok", f"version {__version__} is registered with Claude Code"


def hooks(project: Project) -> Findings:
    if obstacle := hooks_obstacle(project.launch):
        yield "fail", obstacle
        return
    if off := [name for name in SWITCHES if not is_on(name, project.root)]:
        yield "warn", f"Switched off here: {', '.join(off)}. See: afterword hooks --help"
    roots = dict.fromkeys([copies.client_root(), None if copies.is_wheel() else copies.own_root()])
    for root in filter(None, roots):
        trial = try_hooks(root)
        if not trial.found_python:
            yield "fail", "They find no Python 3.9 or later. Install one, or name it in AFTERWORD_PYTHON."
            return
        for cause, events in trial.problems.items():
            named = f"{', '.join(dict.fromkeys(events))} in " if events else ""
            yield "fail", f"{named}{short_path(root)}: {cause.rstrip('.')}. Reinstall the plugin."
        if not trial.problems:
            yield "ok", f"{count(len(trial.events), 'hook')} in {short_path(root)} took a real payload"


def faults(project: Project) -> Findings:
    since = timestamp(time.time() - FAULT_DAYS * DAY)
    recent = {str(fault): fault for fault in read_faults(home_path()) if fault.when >= since}
    for fault in sorted(recent.values(), key=lambda fault: fault.when)[-_SHOWN_FAULTS:]:
        yield "warn", f"{fault.when} {fault}"
    if len(recent) > _SHOWN_FAULTS:
        yield "warn", f"{len(recent) - _SHOWN_FAULTS} more are in {short_path(home_path('faults.log'))}."
    if not recent:
        yield "ok", f"no hook has failed in the last {FAULT_DAYS} days"


def settings(project: Project) -> Findings:
    load_config()
    sandbox = client_setting("sandbox", project.launch)
    if isinstance(sandbox, dict) and sandbox.get("enabled") and offers.sandbox().open:
        yield "warn", "The sandbox is on, and will keep afterword from saving. Run: afterword setup"
    if offers.permissions().open:
        yield "warn", "Some skills will ask for permission as they go. To stop that, run: afterword setup"
    else:
        yield "ok", "the permission rules are in place"


def folders(project: Project) -> Findings:
    for trouble in place_troubles(project.launch):
        yield "fail", trouble
    if not os.path.isabs(os.environ.get("CLAUDE_CONFIG_DIR") or os.getcwd()):
        cause = "CLAUDE_CONFIG_DIR is not a full path, and Claude Code expands no ~"
        yield "warn", f"{cause}, so here it means {config_path()}. Write it out, or use $HOME."
    home = Path(home_path())
    needed = (home, Path(project_folder(project.root)), project.memory, project.worktree)
    blocked = list(dict.fromkeys(filter(None, map(_obstacle, needed))))
    in_sandbox = os.environ.get("SANDBOX_RUNTIME")
    remedy = "Run this outside the sandbox." if in_sandbox else "Check its permissions."
    for path in blocked:
        yield "fail", f"{short_path(path)} is not a folder that can be written. {remedy}"
    if os.name == "posix" and home.is_dir() and home.stat().st_mode & 0o077:
        yield "warn", f"Other users can open {short_path(home)}. Run: chmod 700 {short_path(home)}"
    if not blocked and (cause := _write_fault(home)):
        yield "fail", f"Nothing can be saved in {short_path(home)}: {cause}. Make room on its disk."
    elif not blocked:
        yield "ok", f"{short_path(home)}, this project and its memory can be written"


def memory(project: Project) -> Findings:
    if not memory_is_loaded(project.launch):
        yield "warn", "Auto memory is turned off in Claude Code, so it does not load MEMORY.md."
    index = project.memory / memory_index.INDEX
    if not index.exists():
        yield "ok", "this project has no MEMORY.md yet"
        return
    share = memory_index.fullness(read_text(index))
    size = f"{short_path(index)} is at {share:.0%} of what Claude Code loads"
    if share > 1:
        yield "fail", f"{size}, so its end is never seen. Make room with: afterword review"
    elif share >= _NEARLY_FULL:
        yield "warn", f"{size}. Make room with: afterword review"
    else:
        yield "ok", size


def index(project: Project) -> Findings:
    """It is made from the lessons alone, so it is mended without asking."""
    if has_damaged_index(str(project.root), str(project.worktree)):
        refresh_index(project)
        yield "warn", "The compiled guards and recall were damaged, and have been rebuilt from the lessons."


def guards(project: Project) -> Findings:
    problems = guard_problems(project)
    for problem in problems:
        yield "fail", problem
    root = str(project.root)
    for name in paused_lessons(root):
        yield "warn", f"The guard of {name} is paused here. To resume it, run: afterword guard on {name}"
    if waiting := project_roster(project).waiting:
        yield (
            "warn",
            f"{count(len(waiting), 'shared lesson')} not accepted. Run: afterword trust",
        )
    if needs_compiling(root, str(project.worktree)):
        yield "warn", "Edits to lessons are not in effect yet. To load them, run: afterword guard list"
    if not problems:
        yield "ok", "no lesson or guard is malformed"


def codex(project: Project) -> Findings:
    if not codex_hooks.is_installed():
        return
    if not codex_hooks.places():
        yield "ok", "Its history is read, but no lesson acts in it. To change that, run: afterword setup"
    elif not codex_hooks.is_set_up():
        yield "fail", "Part of afterword's hooks is missing or out of date. Run: afterword setup"
    elif not os.path.isfile(os.path.join(remembered_root(), "hooks", "launch")):
        yield "fail", "Its hooks cannot find the plugin. Start Claude Code once with the plugin installed."
    elif obstacles := codex_hooks.obstacles():
        for obstacle in obstacles:
            yield "fail", obstacle
    else:
        yield "ok", f"afterword's hooks in {short_path(codex_hooks.hooks_path())} are trusted"


def _obstacle(folder: Path) -> Path | None:
    """The folder, or the nearest of its parents that exists, if nothing can be made in it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    return None if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK) else nearest


def _write_fault(folder: Path) -> str:
    """Why a file cannot be written there, or "". Permissions do not show a full disk or a spent quota."""
    if not folder.is_dir():
        return ""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(4096))
    except OSError as error:
        return str(error.strerror)
    return ""
