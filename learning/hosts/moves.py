"""Recognising a project whose folder was renamed or moved. The client files its memory under the old path."""

from __future__ import annotations

import os
from collections.abc import Callable
from zlib import crc32

from learning.base.home import home_path, project_state
from learning.base.store import locked, read_json, write_json
from learning.hosts.roots import is_within, main_root

FORMER_ROOTS = "former-roots.json"
ACCEPTED = "accepted.json"
_MAX_PLACES = 1000
_MAX_ENTRIES = 10


def note_place(root: str) -> None:
    """Remember what the project looks like, to know it again under another path."""
    marks = _marks(root)
    path = home_path("places.json")
    if not marks or read_json(path, {}).get(root) == marks:
        return
    with locked(path + ".lock"):
        others = [(place, seen) for place, seen in read_json(path, {}).items() if place != root]
        write_json(path, dict([*others, (root, marks)][-_MAX_PLACES:]))


def earlier_places(root: str) -> list[str]:
    """The paths at which this project was seen, and at which it no longer is."""
    marks = set(_marks(root))
    places = []
    for place, seen in read_json(home_path("places.json"), {}).items():
        if place == root:
            continue
        if marks.intersection(seen) and not is_a_root(place):
            places.append(place)
        elif place.startswith(root + os.sep) and os.path.isdir(place) and main_root(place) == root:
            places.append(place)  # `git init` has made it a subfolder
    return places


def is_a_root(place: str) -> bool:
    return os.path.isdir(place) and main_root(place) == place


def former_roots(root: str | os.PathLike[str]) -> list[str]:
    """The paths that `afterword moved` has brought this project over from."""
    roots: list[str] = read_json(project_state(root, FORMER_ROOTS), [])
    return roots


def begun_in(root: str, transcripts: list[str], launch_folder: Callable[[str], str]) -> list[str]:
    """The project's transcripts, for a host that keeps those of all projects together."""
    roots = [root, *former_roots(root)]
    verdicts: dict[str, bool] = {}
    found = []
    for path in transcripts:
        folder = launch_folder(path)
        if folder not in verdicts:
            verdicts[folder] = _belongs(folder, roots)
        if verdicts[folder] or not os.access(path, os.R_OK):  # so that the reader names it
            found.append(path)
    return found


def _belongs(cwd: str, roots: list[str]) -> bool:
    """Whether a conversation begun in `cwd` is the project's.

    A repository nested in the project is another one; a plain subfolder of a plain folder is not.
    """
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    owner = main_root(cwd)
    is_plain = not os.path.exists(os.path.join(owner, ".git"))
    return any(owner == root or (is_plain and is_within(owner, root)) for root in roots)


def _marks(root: str) -> list[str]:
    """Facts that a move keeps, even to another disk, and that another project does not share."""
    git_dir = os.path.join(root, ".git")
    try:
        if os.path.isdir(git_dir):
            return _repository_marks(git_dir)
        with os.scandir(root) as entries:
            first = sorted(entries, key=lambda entry: entry.name)[:_MAX_ENTRIES]
        return [f"{entry.name} {entry.stat(follow_symlinks=False).st_mtime_ns}" for entry in first]
    except OSError:
        return []


def _repository_marks(git_dir: str) -> list[str]:
    """When the repository was made, and its origin, which a fresh clone has too."""
    marks = []
    if os.path.exists(description := os.path.join(git_dir, "description")):
        marks.append(f"made {os.stat(description).st_mtime_ns}")
    with open(os.path.join(git_dir, "config"), "rb") as file:
        origin = file.read().partition(b'[remote "origin"]')[2]
    if url := origin.partition(b"url = ")[2].partition(b"\n")[0].strip():
        marks.append(f"origin {crc32(url)}")  # not the URL itself, which may hold a password
    return marks
