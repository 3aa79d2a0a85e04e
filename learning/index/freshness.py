"""Whether an index still reflects its sources, and how a hook has the command bring it up to date.

No lesson is parsed here, since that needs the command's libraries.
"""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from types import MappingProxyType
from typing import NamedTuple, Optional, Union

from learning.base.clock import DAY
from learning.base.home import home_path, project_state
from learning.base.libraries import command_line, environments, lacks_libraries
from learning.base.store import BRIEF_WAIT, LockBusy, locked, read_json, read_records, write_private
from learning.documents.places import (
    LOADED_CHARACTERS,
    LOADED_LINES,
    MISNAMED,
    file_stamp,
    global_folder,
    page_folders,
    team_folder,
)
from learning.hosts.folders import memory_folders
from learning.hosts.moves import ACCEPTED
from learning.index.compiled import (
    GUARDS,
    RECALL,
    SOURCES,
    VERSION,
    index_path,
    is_damaged,
    is_intact,
    pages_index,
)

NOTICES = "notices.jsonl"
COUNT_EVERY = 7 * DAY
_INDEXES = ("memory.md", "index.md")
_MAX_INDEX = 2_000_000  # characters of MEMORY.md


class Manifest(NamedTuple):
    """What an index was compiled from, and what the user has been told of it. It is stored as `SOURCES`."""

    version: int = 0  # 0 if there is none, or it cannot be read
    stamps: Mapping[str, int] = MappingProxyType({})  # of its folders and rule files
    listings: Mapping[str, int] = MappingProxyType({})  # the stamp of each MEMORY.md
    memory: str = ""  # the memory folder
    folders: Sequence[str] = ()  # every folder that has held the user's lessons
    lessons: Sequence[str] = ()  # the file names of the user's own
    active: int = 0
    guards: Mapping[str, str] = MappingProxyType({})  # for each file, what its guard does
    troubles: Mapping[str, str] = MappingProxyType({})  # for each file that is off, why
    rules: Sequence[str] = ()  # notices of written rules that have changed under their guards
    left: Sequence[str] = ()  # notices of lessons in a former memory folder
    waiting: Sequence[str] = ()  # the digests of the repository's lessons that are not accepted


def read_manifest(root: Optional[str]) -> Manifest:
    stored = read_json(index_path(root, SOURCES), {})
    return Manifest(**{name: value for name, value in stored.items() if name in Manifest._fields})


def accepted_path(root: Union[str, os.PathLike[str]]) -> str:
    """The record of which of the repository's lessons the user has accepted."""
    return project_state(root, ACCEPTED)


def unloaded_memory(folder: str) -> str:
    """The end of a folder's MEMORY.md that the client does not load."""
    try:
        with open(os.path.join(folder, "MEMORY.md"), encoding="utf-8", errors="replace") as file:
            index = file.read(_MAX_INDEX).strip()
    except OSError:
        return ""
    loaded = "\n".join(index.split("\n")[:LOADED_LINES])[:LOADED_CHARACTERS]
    return index[len(loaded) :]


def stamps(paths: list[str]) -> dict[str, int]:
    """For each of these folders or files that is there, a number that any edit to it changes."""
    return {path: stamp for path in paths if (stamp := _stamp(path))}


def is_stale(root: Optional[str], paths: list[str]) -> bool:
    """Whether the index was compiled from anything but what `paths`, and its other sources, now hold.

    The first of `paths` is the memory folder.
    """
    if not os.path.exists(index_path(root, SOURCES)):
        return any(_may_be_lesson(entry.path) for path in paths for entry in _pages(path))
    manifest = read_manifest(root)
    if manifest.version != VERSION:
        return True
    if manifest.memory != paths[0] or not all(map(is_intact, _index_files(root))):
        return True
    if os.path.exists(index_path(root, GUARDS)) and not os.path.exists(home_path("any-guards")):
        return True
    return stamps(list({*paths, *manifest.stamps})) != manifest.stamps


def has_damaged_index(root: str, worktree: str) -> bool:
    return any(map(is_damaged, [*_index_files(root), *_index_files(None), pages_index(root, worktree)]))


def pages_state(root: str, worktree: str) -> dict[str, object]:
    """What is stored beside the index of a checkout's pages, for as long as that is current."""
    pages = (path for folder in page_folders(worktree).values() for path in page_paths(folder))
    return {"version": VERSION, "worktree": worktree, "stamp": sum(map(file_stamp, pages))}


def page_paths(folder: str) -> list[str]:
    walk = os.walk(folder)
    return [os.path.join(top, name) for top, _, names in walk for name in names if _is_page(name.lower())]


def has_unindexed_pages(root: str, worktree: str) -> bool:
    """Whether pages have changed, or there are memories in a project that was never compiled."""
    index = pages_index(root, worktree)
    now = pages_state(root, worktree)
    if read_json(index + ".json", {**now, "stamp": 0}) != now or (now["stamp"] and not is_intact(index)):
        return True
    return not os.path.exists(index_path(root, SOURCES)) and any(map(_pages, memory_folders(root)))


def _index_files(root: Optional[str]) -> list[str]:
    return [index_path(root, GUARDS), index_path(root, RECALL)]


def _stamp(path: str) -> int:
    if os.path.isdir(path):
        return sum(file_stamp(entry.path) for entry in _pages(path))
    return file_stamp(path)


def _pages(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if _is_page(entry.name.lower())]
    except OSError:
        return []


def _is_page(name: str) -> bool:
    if name.endswith(MISNAMED):
        return name.startswith("lesson")
    return name.endswith(".md") and name not in _INDEXES


def _may_be_lesson(path: str) -> bool:
    """Whether the page could be a lesson. The client's own memories can wait, and may fail in silence."""
    if os.path.basename(path).lower().startswith(("lesson_", "lesson-")):
        return True
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        start = file.read(16_000).replace(b"\0", b"").lower()
    return b"lesson" in start or b"guard:" in start or b"guards:" in start


def index_lock(seconds: float = BRIEF_WAIT) -> AbstractContextManager[None]:
    return locked(home_path("index", "lock"), seconds)


def wait_for_index() -> None:
    """Wait for a command that is compiling, or raise LockBusy. A second one would wait out the hook."""
    with index_lock():
        pass


def needs_compiling(root: str, worktree: str) -> bool:
    sources = [*memory_folders(root), team_folder(root), team_folder(worktree), accepted_path(root)]
    return is_stale(root, sources) or is_stale(None, [global_folder()])


def take_turn_to_count(root: str) -> bool:
    """Whether a week has passed since the last turn. One that fails is not tried again any sooner."""
    if not any(read_manifest(scope).active for scope in (root, None)):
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
