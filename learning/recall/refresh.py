"""Keep the indexes current from a hook. Compiling needs the command's libraries, so the command does it."""

from __future__ import annotations

import os
import sys

from learning.base.home import home_path
from learning.base.store import locked, read_json, read_records
from learning.recall.index import index_path
from learning.recall.sources import accepted_path, global_folder, is_stale, own_folders, team_folder

NOTICES = "notices.jsonl"
_TIME_LIMIT = 8  # seconds; the client gives the whole hook ten
_START = (
    "import sys; sys.path[:0] = sys.argv[1:3]; del sys.argv[1:3]; import learning.cli.main as m; m.main()"
)


def compiler_path() -> str:
    """Where the command notes its interpreter and the folder of its libraries."""
    return home_path("index", "compiler.json")


def index_lock() -> locked:
    return locked(home_path("index", "lock"))


def needs_compiling(root: str, worktree: str) -> bool:
    sources = [*own_folders(root), team_folder(root), team_folder(worktree), accepted_path(root)]
    return is_stale(root, sources) or is_stale(None, [global_folder()])


def run_compiler(folder: str) -> bool:
    """Run `afterword guard compile` in `folder`, never building an environment. Says whether it worked."""
    import subprocess

    plugin = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    noted = read_json(compiler_path(), {})
    python, libraries = noted.get("python", ""), noted.get("libraries", "")
    if not (os.path.isfile(python) and os.path.isdir(libraries)):
        python, libraries = sys.executable, plugin
    # -I keeps the project's own files, which may be a stranger's, off the import path.
    argv = [python, "-I", "-X", "utf8", "-c", _START, plugin, libraries, "guard", "compile"]
    try:
        done = subprocess.run(argv, cwd=folder, input=b"", capture_output=True, timeout=_TIME_LIMIT)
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
