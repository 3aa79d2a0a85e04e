"""What the launcher and its own environment add to a command's start."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import AFTERWORD, REPO, Figure, Process, new_project, ratios


def run(corpus: Path | None) -> Iterable[Figure]:
    wheels = REPO / ".dev" / "wheels" / "{}.{}".format(*sys.version_info)
    path = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    env = {"AFTERWORD_PYTHON": "", "PATH": path, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    project = new_project()
    version, log = (Process([AFTERWORD, word], env=env, cwd=project) for word in ("--version", "log"))
    yield Figure("first run, with pip and wheels on disk", version.run()[0], unit="s")
    for name, ratio in ratios({"warm `afterword --version`": version, "warm `afterword log`": log}).items():
        yield Figure(name, ratio, at_most=30, unit="x")
