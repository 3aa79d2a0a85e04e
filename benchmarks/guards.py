"""Guards: hook times, and agreement with a real shell parser."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import REPO, Figure, Process, bare_python, new_project, ratios
from benchmarks.recall_cases import UNRELATED, rows
from benchmarks.shell_reference import our_programs, reference_programs
from learning.base.home import home_path
from learning.guards.language import parse_guard
from learning.guards.replay import replay
from learning.hosts.claude.paths import project_folder
from learning.hosts.events import ToolCall
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from learning.index.compile import refresh_index

_LESSON = """---
name: lesson_{number}
description: {title}
metadata: {{type: lesson, status: active}}
{guard}
---

**What happened / Qué pasó:** The first attempt went wrong, and the user had to point out the cause.

**Why it happened / Por qué pasó:** Assumed the usual default without checking how this project works.

**How to avoid / Cómo evitar:** {remedy}

**Detection signal / Señal de detección:** About to do the opposite of this: {title}.
"""


def run(corpus: Path | None) -> Iterator[Figure]:
    yield from _speed()
    if corpus:
        yield _agreement(corpus)
        yield _replay_speed(corpus)


def _project(name: str, lessons: list[list[str]], guards: tuple[str, ...] = ()) -> Project:
    project = Project.at(new_project(name))
    project.memory.mkdir(parents=True)
    for number, (title, remedy, *_) in enumerate(lessons):
        guard = f"guard: {guards[number]}" if number < len(guards) else ""
        text = _LESSON.format(number=number, title=title, remedy=remedy, guard=guard)
        (project.memory / f"lesson_{number}.md").write_text(text, encoding="utf-8")
    refresh_index(project)
    return project


def _hook(project: Project, event: str, home: str = "", **payload: object) -> Process:
    """The launcher as the client starts it. Each run is the first of its conversation."""
    stdin = json.dumps({"session_id": "bench", "cwd": str(project.root), **payload}).encode()
    env = {"AFTERWORD_PYTHON": str(bare_python()), "CLAUDE_PROJECT_DIR": str(project.root)}
    return Process(
        [REPO / "hooks" / "launch", event],
        stdin,
        {**env, "AFTERWORD_HOME": home or home_path()},
        project.root,
        before=lambda: shutil.rmtree(home_path("sessions"), ignore_errors=True),
    )


def _speed() -> Iterator[Figure]:
    subjects = rows(UNRELATED)
    many = [[f"{title} in service{n}", remedy] for n in range(20) for title, remedy, *_ in subjects]
    kinds = ("command: tool#", "command: git sub# --force", "path: 'gen#/**'", "path: '*.py', text: 'old#('")
    guards = tuple(f"{{{kinds[n % 4].replace('#', str(n))}, action: deny}}" for n in range(200))
    guarded = _project("guarded", many[:200], guards)

    def bash(command: str, home: str = "") -> Process:
        return _hook(guarded, "PreToolUse", home, tool_name="Bash", tool_input={"command": command})

    edit = {"file_path": str(guarded.root / "src" / "a.py"), "old_string": "x", "new_string": "y = 1\n" * 50}
    cases = {  # the process, its target, and what it must print
        "PreToolUse, no guards": (bash("git status", home_path("empty")), 0.5, ""),
        "PreToolUse, 200 guards, no match": (bash("cd web && git status | head"), 1.25, ""),
        "PreToolUse, 200 guards, no match, an edit": (
            _hook(guarded, "PreToolUse", tool_name="Edit", tool_input=edit),
            1.25,
            "",
        ),
        "PreToolUse, 200 guards, a near miss": (bash("grep tool8 README.md"), 1.25, ""),
        "PreToolUse, 200 guards, a match": (bash("cd web && tool8 install"), 3.5, "deny"),
    }
    for name, (process, _, expected) in cases.items():
        printed = process.run()[1].stdout.decode()
        if expected is not None and (expected not in printed or bool(printed) != bool(expected)):
            raise RuntimeError(f"{name}: the hook printed {printed!r}")
    for name, ratio in ratios({name: case[0] for name, case in cases.items()}, rounds=100).items():
        yield Figure(name, ratio, at_most=cases[name][1], unit="x")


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
