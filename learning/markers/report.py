"""What is said about markers, by the hook and by the commands alike."""

from __future__ import annotations

import os

from learning.base.home import ensure_home, project_state
from learning.base.store import locked, read_json, write_json
from learning.base.strings import count, short_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learning.markers.index import MarkerSighting

_LONGEST_LIST = 2_000  # characters of paths: the context cap is shared with other hook steps
_REMEMBERED = 5_000


def announcement(pending: list[MarkerSighting]) -> str:
    """The counts by kind, and the command that saves these markers."""
    paths = list(dict.fromkeys(marker.conversation for marker in pending))
    kinds = [marker.kind for marker in pending]
    listed = ",".join(paths)
    is_unwieldy = len(listed) > _LONGEST_LIST or not listed.isprintable() or any(c in listed for c in "'\"$`")
    if is_unwieldy or not all(map(os.path.exists, paths)):
        selection = "--all"
    elif all(c.isalnum() or c in "/._,-" for c in listed):
        selection = f"--transcripts {listed}"
    else:
        selection = f"--transcripts '{listed}'"
    return (
        f"🧠 learning-capture: {count(len(pending), 'unprocessed marker')} "
        f"across {count(len(paths), 'transcript')}\n"
        f"  by kind: {', '.join(f'{kinds.count(kind)} {kind}' for kind in sorted(set(kinds)))}\n\n"
        f"→ Run: /save-learnings --from-markers {selection}"
    )


def take_problems(
    root: str | os.PathLike[str], sightings: Iterable[MarkerSighting], unreadable: Iterable[str], limit: int
) -> list[str]:
    """A line for each malformed marker or unreadable transcript that has not been reported yet."""
    malformed = {sighting.hash: sighting for sighting in sightings if sighting.cause}
    problems = [*malformed, *unreadable]
    path = project_state(root, "marker-problems.json")
    if not problems or set(read_json(path, [])).issuperset(problems):
        return []
    ensure_home()
    with locked(path + ".lock"):
        told = read_json(path, [])
        known, current = set(told), set(problems)
        new = [problem for problem in problems if problem not in known][:limit]
        others = [problem for problem in told if problem not in current][-_REMEMBERED:]
        write_json(path, [*others, *(known & current), *new])
    lines = []
    for problem in new:
        if marker := malformed.get(problem):
            lines.append(f"Skipped a malformed marker at {_place(marker)}: {marker.cause}.")
        else:
            lines.append(f"Skipped {short_path(problem)}, which cannot be read.")
    return lines


def _place(marker: MarkerSighting) -> str:
    line, left = 1, marker.offset
    try:
        with open(marker.path, "rb") as file:
            while chunk := file.read(min(left, 1 << 20)):
                line, left = line + chunk.count(b"\n"), left - len(chunk)
    except OSError:
        return short_path(marker.path)
    return f"{short_path(marker.path)}:{line}"
