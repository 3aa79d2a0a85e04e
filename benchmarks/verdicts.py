"""`afterword verdicts` on the conformance cases, on real records, and on ten times as many records."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import AFTERWORD, Figure, Process, new_project, ratios
from tests.support.verdicts import Verdicts, finding


def report(folder: Path) -> Any:
    return json.loads(Process([AFTERWORD, "verdicts", folder, "--json"]).run()[1].stdout)


def conformance(cases: Path) -> Figure:
    paths, wrong = sorted(cases.glob("*.json")), []
    for path in paths:
        case, folder = json.loads(path.read_bytes()), Path.home() / "cases" / path.stem
        folder.mkdir(parents=True)
        text = case["raw"] if "raw" in case else json.dumps(case["artifact"], ensure_ascii=False)
        (folder / f"{case['filename_digest']}.json").write_bytes(text.encode())
        sample = report(folder)["sample"]
        if (sample["valid"], sample["rejected"]) != ((1, 0) if case["expected"] == "valid" else (0, 1)):
            wrong.append(path.stem)
    right = len(paths) - len(wrong)
    return Figure("cases with the expected result", right, at_least=len(paths), note=" ".join(wrong))


def real_records(folder: Path) -> Iterator[Figure]:
    result = report(folder)
    yield Figure(
        "real records accepted", result["sample"]["valid"], at_least=len(list(folder.glob("*.json")))
    )
    stale = [
        found
        for found in result["observations"]
        if found["recurring"] and all("pause-state-stale" in each["finding"] for each in found["citations"])
    ]
    flagged = sum(found["possible_repair_chain"] for found in stale)
    yield Figure("the stale pause state recurs, as a possible repair chain", flagged, at_least=1)
    longest = max(map(len, result["repair_chains"]), default=0)
    yield Figure("records in that chain", longest, at_least=6, at_most=6)


def analysing(size: int) -> Process:
    """Findings in varied words from a small vocabulary, which is the hard case for clustering."""
    project, generator = new_project(f"records-{size}"), random.Random(size)
    verdicts = Verdicts(project)
    for number in range(size):
        findings = [
            finding(
                " ".join(f"w{int(generator.paretovariate(0.4)) % 3000}x" for _ in range(14)),
                f"r{number}.fault-{generator.randrange(size)}-seen",
                evidence=[f"src/module_{generator.randrange(200)}.py"],
            )
            for _ in range(2)
        ]
        result = generator.choice(["FAIL", "NOT_PROVEN", "PASS"])
        verdicts.add(result, *findings, hour=number, objective=str(generator.randrange(size // 2)))
    return Process([AFTERWORD, "verdicts", "--last", str(size), "--json"], cwd=project)


def run(corpus: Path | None) -> Iterator[Figure]:
    if corpus:
        yield conformance(corpus / "verdicts" / "cases")
        yield from real_records(corpus / "verdicts" / "real")
    ratio = ratios({"large": analysing(10_000)}, rounds=2, baseline=analysing(1_000))["large"]
    yield Figure("10,000 records over 1,000, all of them analysed", ratio, at_most=12, unit="x")
