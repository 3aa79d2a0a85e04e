"""Keep indexes and counts current from a hook. That needs the command's libraries, so the command does it."""

from __future__ import annotations

import os
import time
from contextlib import AbstractContextManager, suppress

from learning.base.clock import DAY
from learning.base.home import home_path
from learning.base.libraries import command_line, environments, lacks_libraries
from learning.base.store import BRIEF_WAIT, LockBusy, locked, read_json, read_records, write_private
from learning.documents.places import global_folder, team_folder
from learning.hosts.folders import memory_folders
from learning.index.compiled import SOURCES, index_path
from learning.index.sources import accepted_path, is_stale

NOTICES = "notices.jsonl"
COUNT_EVERY = 7 * DAY


def index_lock(seconds: float = BRIEF_WAIT) -> AbstractContextManager[None]:
    return locked(home_path("index", "lock"), seconds)


def wait_for_index() -> None:
    """Raises LockBusy if a command keeps the index locked. A second one would wait out the hook."""
    with index_lock():
        pass


def needs_compiling(root: str, worktree: str) -> bool:
    sources = [*memory_folders(root), team_folder(root), team_folder(worktree), accepted_path(root)]
    return is_stale(root, sources) or is_stale(None, [global_folder()])


def take_turn_to_count(root: str) -> bool:
    """Whether a week has passed since the last turn. One that fails is not tried again any sooner."""
    if not any(read_json(index_path(scope, SOURCES), {}).get("active") for scope in (root, None)):
        return False
    stamp = index_path(root, "last-count")
    last = os.path.getmtime(stamp) if os.path.exists(stamp) else None
    if last is None or time.time() - last > COUNT_EVERY:
        write_private(stamp, b"")
        return last is not None
    return False


def run_command(arguments: list[str], folder: str, seconds: float) -> bool:
    """Run `afterword` for a chore. That waits for no install, and starts none for a new user."""
    if lacks_libraries():
        if not os.path.isdir(environments()):
            return False
        seconds = 0
    return run_and_log(arguments, folder, seconds, os.devnull)


def run_and_log(arguments: list[str], folder: str, seconds: float, log: str) -> bool:
    """Run `afterword` in `folder`, with its errors going to `log`. Says whether it ended well in time.

    One that installs the libraries is left to finish, since that can take longer than any hook may.
    """
    import subprocess

    installs = lacks_libraries()
    try:
        with open(log, "wb") as errors:
            process = subprocess.Popen(
                command_line(arguments),
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                start_new_session=installs,
            )
    except OSError:
        return False
    try:
        return process.wait(seconds) == 0
    except subprocess.TimeoutExpired:
        if not installs:
            process.kill()
        return False


def take_notices(root: str) -> list[str]:
    """What the user has yet to hear about edits to guards. Each line is given out once."""
    lines = []
    for path in (index_path(root, NOTICES), index_path(None, NOTICES)):
        if os.path.exists(path):
            with suppress(LockBusy), index_lock(seconds=0):  # they keep until the next prompt
                if notices := read_records(path):
                    lines += [str(notice.get("text")) for notice in notices]
                    os.unlink(path)
    return lines
