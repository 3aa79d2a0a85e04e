"""The docs scan takes time in proportion to the repository."""

from __future__ import annotations

import random
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import Figure, new_project
from learning.doclint.survey import survey_docs
from learning.hosts.project import Project

SMALL, LARGE = 1_000, 10_000  # source files; there is a doc for every ten


def run(corpus: Path | None) -> Iterable[Figure]:
    projects = [Project.at(_repository(size)) for size in (SMALL, LARGE)]
    rounds = [[_seconds(project, size) for project, size in zip(projects, (SMALL, LARGE))] for _ in range(3)]
    small, large = map(min, zip(*rounds))
    yield Figure(
        "docs scan: 10 times the repository", large / small, at_most=12, unit="x", note=f"{large:.1f} s"
    )


def _repository(size: int) -> Path:
    """Every doc has sound and stale references, and all of them ask about one file that grows too."""
    root, generator = new_project(f"repository-{size}"), random.Random(size)
    files = {f"src/part{n // 50}/file{n}.py": f"def function{n}(): ...\n" * 30 for n in range(size)}
    files["src/hub.py"] = "".join(f"def hub{n}(): ...\n" for n in range(size * 5))
    for n in range(size // 10):
        sound = (f"`file{k}.py::function{k}`" for k in generator.sample(range(size), 8))
        files[f"docs/learned/doc{n}.md"] = (
            f"# Doc {n}\n\nSee {', '.join(sound)} and `src/hub.py::hub{n}`.\n\n"
            f"Also `src/gone{n}.py`, `src/hub.py::lost{n}`, [this](doc0.md) and [that](lost{n}.md).\n"
        )
    _write(root, files)
    for arguments in (("add", "-A"), ("-c", "gc.auto=0", "commit", "-qm", "All")):
        subprocess.run(["git", "-C", str(root), *arguments], check=True)
    return root


def _seconds(project: Project, size: int) -> float:
    start = time.perf_counter()
    findings = survey_docs(project).findings
    seconds = time.perf_counter() - start
    if (len(findings.stale_pointers), len(findings.broken_doc_paths)) != (size // 5, size // 10):
        raise RuntimeError(f"the scan did not find what was planted: {findings}")
    return seconds


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
