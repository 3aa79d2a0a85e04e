"""What the benchmarks share: a figure with its target, whole-process timing and a scratch user."""

from __future__ import annotations

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from learning.hosts.conversations import AGENT_MARKS

REPO = Path(__file__).resolve().parents[1]
AFTERWORD = str(REPO / "bin" / "afterword")

Clock = Callable[[], float]

# A child's peak includes its parent's at the moment of the fork, so a small process does the forking.
_PEAK = """import os, sys
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)"""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    unit: str = ""
    note: str = ""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)

    def __str__(self) -> str:
        bounds = (("at least", self.at_least), ("at most", self.at_most))
        target = ", ".join(f"{word} {bound:g}" for word, bound in bounds if bound is not None)
        verdict = ("ok" if self.met else "MISSED") if target else ""
        value = f"{round(self.value, 3):g} {self.unit}".strip()
        return f"{self.name:<58} {value:>10}  {target:<14} {verdict:<6} {self.note}".rstrip()


@dataclass(frozen=True)
class Process:
    """A command to time. `before` runs ahead of each run, off the clock."""

    argv: Sequence[str | Path]
    stdin: bytes = b""
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path | None = None
    before: Callable[[], object] | None = None

    def run(
        self, *prefix: str, clock: Clock = time.perf_counter
    ) -> tuple[float, subprocess.CompletedProcess[bytes]]:
        if self.before:
            self.before()
        argv = [*prefix, *self.argv]
        env = {**os.environ, **self.env}
        start = clock()
        done = subprocess.run(argv, input=self.stdin, env=env, cwd=self.cwd, capture_output=True)
        seconds = clock() - start
        if done.returncode:
            raise RuntimeError(f"{self.argv} exited {done.returncode}: {done.stderr.decode()}")
        return seconds, done


def children_cpu() -> float:
    """The processor seconds of the processes that have ended so far, as a clock."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bare_python() -> Path:
    """The interpreter of an empty venv in the scratch home."""
    folder = Path.home() / "empty-venv"
    if not folder.exists():
        venv.create(folder, symlinks=True)
    return folder / "bin" / "python"


def ratios(
    processes: Mapping[str, Process],
    rounds: int = 40,
    baseline: Process | None = None,
    clock: Clock = time.perf_counter,
) -> dict[str, float]:
    """Each process's median time over the baseline's, which is `python -c pass` unless given.

    The runs are interleaved, so that a busy moment slows all alike. The first round only warms up.
    """
    lineup = [baseline or Process([bare_python(), "-c", "pass"]), *processes.values()]
    with nullcontext() if baseline else _on_one_core():
        times = [[process.run(clock=clock)[0] for process in lineup] for _ in range(rounds + 1)]
    base, *medians = (statistics.median(column) for column in zip(*times[1:]))
    return {name: median / base for name, median in zip(processes, medians)}


@contextmanager
def _on_one_core() -> Iterator[None]:
    """Across cores, some starts wait milliseconds for the scheduler, which can move a ratio by a quarter."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [max(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def peak_megabytes(process: Process) -> float:
    """The most memory that one run holds."""
    _, done = process.run(sys.executable, "-I", "-S", "-c", _PEAK)
    return int(done.stderr.split()[-1]) / (1024**2 if sys.platform == "darwin" else 1024)


def new_project(name: str = "shop") -> Path:
    """An empty git repository in the scratch home."""
    folder = Path.home() / name
    subprocess.run(["git", "init", "-q", "-b", "main", str(folder)], check=True)
    return folder


@contextmanager
def scratch_home() -> Iterator[Path]:
    """Become a new user, in a folder that is deleted afterwards."""
    saved, cwd = dict(os.environ), Path.cwd()
    with tempfile.TemporaryDirectory(prefix="afterword-bench-") as folder:
        home = Path(folder).resolve()
        for name in saved:
            if name in AGENT_MARKS or name.startswith(
                (
                    "CLAUDE",
                    "ANTHROPIC",
                    "AFTERWORD",
                    "CODEX",
                    "COPILOT",
                    "OPENAI",
                    "GH",
                    "GIT_",
                    "XDG_",
                    "PYTHON",
                )
            ):
                del os.environ[name]
        os.environ.update(HOME=str(home), CLAUDE_CONFIG_DIR=str(home / ".claude"))
        os.environ.update(AFTERWORD_PYTHON=sys.executable)
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.invalid"})
        os.chdir(home)
        try:
            yield home
        finally:
            os.chdir(cwd)
            os.environ.clear()
            os.environ.update(saved)
