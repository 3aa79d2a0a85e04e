"""How fast markers are found: in a first scan, and at a SessionStart with nothing new."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.measure import (
    AFTERWORD,
    REPO,
    Figure,
    Process,
    new_project,
    peak_megabytes,
    ratios,
)
from learning.base.home import project_state
from tests.support.markers import leave, marker

MEGABYTES = 500
LARGE_TRANSCRIPTS = 50
SMALL_TRANSCRIPTS = 1_000


def run(corpus: Path | None) -> Iterable[Figure]:
    yield from _first_scan(new_project("large"), corpus)
    yield from _nothing_new(new_project("many"))


def _first_scan(project: Path, corpus: Path | None) -> Iterator[Figure]:
    filler, size = _filler(project, corpus), MEGABYTES * 1_000_000 // LARGE_TRANSCRIPTS
    paths, position = [], 0
    for number in range(LARGE_TRANSCRIPTS):
        talk = leave(project, marker(f"first-{number}"))
        with talk.path.open("ab") as file:
            while file.tell() < size:
                file.write(filler[position % len(filler)])
                position += 1
        talk.assistant(marker(f"last-{number}"))
        paths.append(talk.path)

    def forget() -> None:
        Path(project_state(project, "marker-index.json")).unlink(missing_ok=True)

    hook = _session_start(project, before=forget)
    command = Process([AFTERWORD, "markers", "--json"], cwd=project, before=forget)
    assert f"{2 * LARGE_TRANSCRIPTS} unprocessed markers" in hook.run()[1].stdout.decode()
    assert len(json.loads(command.run()[1].stdout)["markers"]) == 2 * LARGE_TRANSCRIPTS
    grep = Process(["grep", "-c", "-F", "<!-- learning", *paths])
    note = "corpus lines" if corpus else "this project's source as tool output"
    for name, ratio in ratios({"SessionStart": hook, "afterword markers": command}, 7, grep).items():
        yield Figure(f"first scan of {MEGABYTES} MB: {name} / grep", ratio, at_most=2, note=note)
    yield Figure(f"first scan of {MEGABYTES} MB: peak memory", peak_megabytes(hook), unit="MB")


def _nothing_new(project: Path) -> Iterator[Figure]:
    for number in range(SMALL_TRANSCRIPTS):
        leave(project, "Done.", marker(f"topic-{number}"))
    hook = _session_start(project)
    assert "1,000 unprocessed markers" in hook.run()[1].stdout.decode()
    for state in ("waiting", "done"):
        ratio = ratios({state: hook})[state]
        yield Figure(f"SessionStart, 1,000 old transcripts, markers {state} / python", ratio)
        Process([AFTERWORD, "markers", "--dismiss"], cwd=project).run()
    assert hook.run()[1].stdout == b""


def _session_start(project: Path, **options) -> Process:
    (group,) = json.loads((REPO / "hooks" / "hooks.json").read_text())["hooks"]["SessionStart"]
    payload = {"session_id": "bench", "cwd": str(project), "source": "startup"}
    env = {"CLAUDE_PLUGIN_ROOT": str(REPO), "CLAUDE_PROJECT_DIR": str(project)}
    shell = [shutil.which("sh"), "-c", group["hooks"][0]["command"]]
    return Process(shell, json.dumps(payload).encode(), env, project, **options)


def _filler(project: Path, corpus: Path | None) -> list[bytes]:
    """Lines of transcript that hold no marker."""
    if corpus:
        paths = sorted(corpus.glob("transcripts/**/*.jsonl"))
    else:
        talk = leave(project, path=Path.home() / "filler.jsonl")
        for source in sorted(REPO.glob("learning/**/*.py")):
            talk.bash(f"cat {source.name}", source.read_text(encoding="utf-8"))
        paths = [talk.path]
    lines = (line for path in paths for line in path.read_bytes().split(b"\n"))
    return [line + b"\n" for line in lines if line and b"<!-- learning" not in line]
