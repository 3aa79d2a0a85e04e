"""Keep indexes and counts current from a hook. That needs the command's libraries, so the command does it."""

from __future__ import annotations

import os
import sys
import time

from learning.base.clock import DAY
from learning.base.home import home_path
from learning.base.store import locked, read_json, read_records, write_private
from learning.documents.places import global_folder, team_folder
from learning.hosts.folders import memory_folders
from learning.index.compiled import SOURCES, index_path
from learning.index.sources import accepted_path, is_stale

NOTICES = "notices.jsonl"
COUNT_EVERY = 7 * DAY
_START = (
    "import sys; sys.path[:0] = sys.argv[1:3]; del sys.argv[1:3]; import learning.cli.main as m; m.main()"
)


def compiler_path() -> str:
    """Where the command notes its interpreter and the folder of its libraries."""
    return home_path("index", "compiler.json")


def index_lock() -> locked:
    return locked(home_path("index", "lock"))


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
    """Run `afterword` in `folder`, never building an environment. Says whether it worked."""
    import subprocess

    plugin = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    noted = read_json(compiler_path(), {})
    python, libraries = noted.get("python", ""), noted.get("libraries", "")
    if not (os.path.isfile(python) and os.path.isdir(libraries)):
        python, libraries = sys.executable, plugin
    # -I keeps the project's own files, which may be a stranger's, off the import path.
    argv = [python, "-I", "-X", "utf8", "-c", _START, plugin, libraries, *arguments]
    try:
        done = subprocess.run(argv, cwd=folder, input=b"", capture_output=True, timeout=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def take_notices(root: str) -> list[str]:
    """What the user has yet to hear about edits to guards. Each line is given out once."""
    lines = []
    for path in (index_path(root, NOTICES), index_path(None, NOTICES)):
        if os.path.exists(path):
            with index_lock():
                if notices := read_records(path):
                    lines += [str(notice.get("text")) for notice in notices]
                    os.unlink(path)
    return lines
