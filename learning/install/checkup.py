"""The checks of `afterword doctor`. None of them changes anything of the user's."""

from __future__ import annotations

import os
import platform
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from learning.activity.pauses import paused_lessons
from learning.base.clock import DAY, timestamp
from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.faults import read_faults
from learning.base.git import check_version
from learning.base.home import home_path
from learning.base.preferences import load_config
from learning.base.strings import count, short_path
from learning.base.switches import SWITCHES, is_on
from learning.documents import memory_index
from learning.hosts.folders import place_troubles
from learning.hosts.installation import Check, Findings, Status, installations
from learning.hosts.layout import project_folder
from learning.hosts.project import Project
from learning.index.compile import guard_problems, refresh_index
from learning.index.freshness import has_damaged_index, needs_compiling
from learning.index.roster import project_roster
from learning.secrets.redact import redact

FAULT_DAYS = 7
_NEARLY_FULL = 0.9
_SHOWN_FAULTS = 5


@dataclass(frozen=True)
class Diagnosis:
    check: str
    status: Status
    detail: str


def examine(project: Project) -> list[Diagnosis]:
    """Run every check. One that cannot finish fails, and the rest go on."""
    findings = []
    for name, checks in _checks().items():
        try:
            for check in checks:
                for status, detail in check(project):
                    findings.append(Diagnosis(name, status, redact(detail)))
        except (AfterwordError, OSError) as error:
            findings.append(Diagnosis(name, "fail", redact(str(error))))
    return findings


def _checks() -> dict[str, list[Check]]:
    """Our own checks and the hosts', by name, in the order of the report."""
    checks: dict[str, list[Check]] = {
        "python": [python],
        "plugin": [],
        "hooks": [hooks],
        "faults": [faults],
        "settings": [settings],
        "folders": [folders],
        "memory": [memory],
        "index": [index],
        "guards": [guards],
    }
    for installation in installations().values():
        for name, check in installation.checks().items():
            checks.setdefault(name, []).append(check)
    return checks


def python(project: Project) -> Findings:
    yield "ok", f"{platform.python_version()} at {short_path(sys.executable)}"
    if not shutil.which("git"):
        yield "fail", "git is not on PATH. Install it."
        return
    check_version()


def hooks(project: Project) -> Findings:
    if off := [name for name in SWITCHES if not is_on(name, project.root)]:
        yield "warn", f"Switched off here: {', '.join(off)}. See: afterword hooks --help"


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
    """Our own settings. Loading them raises the error that names a fault."""
    load_config()
    yield from ()


def folders(project: Project) -> Findings:
    for trouble in place_troubles(project.launch):
        yield "fail", trouble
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
    index = project.memory / memory_index.INDEX
    if not index.exists():
        yield "ok", "this project has no MEMORY.md yet"
        return
    share = memory_index.fullness(read_text(index))
    size = f"{short_path(index)} is at {share:.0%} of the part that is loaded"
    if share > 1:
        yield "fail", f"{size}, so its end is never seen. Make room with: afterword review"
    elif share >= _NEARLY_FULL:
        yield "warn", f"{size}. Make room with: afterword review"
    else:
        yield "ok", size


def index(project: Project) -> Findings:
    """Rebuild a damaged index. It is made from the lessons alone, so there is no need to ask."""
    if has_damaged_index(str(project.root), str(project.worktree)):
        refresh_index(project)
        yield "warn", "The compiled guards and recall were damaged, and have been rebuilt from the lessons."


def guards(project: Project) -> Findings:
    problems = guard_problems(project)
    for problem in problems:
        yield "fail", problem
    root = str(project.root)
    for name, pause in paused_lessons(root, "").items():
        yield "warn", f"The guard of {name} is paused {pause.span}. To resume: afterword guard on {name}"
    if waiting := project_roster(project).waiting:
        yield "warn", f"{count(len(waiting), 'shared lesson')} not accepted. Run: afterword trust"
    if needs_compiling(root, str(project.worktree)):
        yield "warn", "Edits to lessons are not in effect yet. To load them, run: afterword guard list"
    if not problems:
        yield "ok", "no lesson or guard is malformed"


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
