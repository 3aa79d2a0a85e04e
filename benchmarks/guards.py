"""Guards: agreement with a real shell parser, and the speed of replay."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure, new_project
from benchmarks.shell_reference import our_programs, reference_programs
from learning.guards.language import parse_guard
from learning.guards.replay import replay
from learning.hosts.events import ToolCall
from learning.hosts.layout import project_folder
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript


def run(corpus: Path | None) -> Iterator[Figure]:
    if corpus:
        yield _agreement(corpus)
        yield _replay_speed(corpus)


def _agreement(corpus: Path) -> Figure:
    events = (event for path in (corpus / "transcripts").rglob("*.jsonl") for event in Transcript(path))
    scripts = {e.input.get("command") for e in events if isinstance(e, ToolCall) and e.tool == "Bash"}
    pairs = [(reference_programs(s), our_programs(s)) for s in scripts if isinstance(s, str)]
    same = sum(theirs == ours for theirs, ours in pairs)
    note = f"{same} of {len(pairs)} distinct commands"
    return Figure(
        "Agreement with tree-sitter-bash", 100 * same / len(pairs), at_least=99, unit="%", note=note
    )


def _replay_speed(corpus: Path) -> Figure:
    project = Project.at(new_project("replayed"))
    folder = Path(project_folder(project.root))
    folder.mkdir(parents=True)
    for number, path in enumerate((corpus / "transcripts").rglob("*.jsonl")):
        (folder / f"{number}.jsonl").symlink_to(path.resolve())
    guards = [{"command": "git push"}, {"command": "go test"}, {"path": "*.md"}, {"error": "not found"}]
    started = time.perf_counter()
    replay([parse_guard(raw) for raw in guards], project)
    seconds = time.perf_counter() - started
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    return Figure("Replaying four guards", megabytes / seconds, unit="MB/s", note=f"{megabytes:.0f} MB")
