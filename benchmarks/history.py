"""`afterword scan` on 1 GB made from the corpus: its speed, its memory and how it grows."""

from __future__ import annotations

import os
import random
import re
import shutil
import string
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.measure import AFTERWORD, Figure, Process, peak_megabytes, ratios, scratch_home
from tests.support.transcripts import Conversation

SIZE, PROMPTS = 10**9, 50_000
_ID = re.compile(rb"(?<=[0-9a-f]{8}-[0-9a-f]{4}-)[0-9a-f]{4}(?=-[0-9a-f]{4}-)|(?<=toolu_01)\w{4}")
_PROMPT = re.compile(rb'("role":"user","content":")(?=[A-Za-z])((?:[^"\\]|\\.)*)"')
_BARE_LOOP = """import json, os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            for line in file:
                try:
                    json.loads(line)
                except ValueError:
                    pass"""
_ONE_CORE = """import os, sys
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
os.execv(sys.argv[1], sys.argv[1:])"""


def run(corpus: Path | None) -> Iterator[Figure]:
    yield growth_with_prompts()
    if corpus is None:
        return
    with scratch_home() as home:
        whole = home / "history"
        tenth = build(sorted((corpus / "transcripts").rglob("*.jsonl")), whole)

        first = Process([AFTERWORD, "scan", whole], before=_forget)
        lineup = {
            "tenth": Process([AFTERWORD, "scan", *tenth], before=_forget),
            "first": first,
            "second": Process([AFTERWORD, "scan", whole]),
        }
        if hasattr(os, "sched_setaffinity"):
            lineup["one core"] = Process([sys.executable, "-c", _ONE_CORE, *first.argv], before=_forget)
        ratio = ratios(lineup, 5, Process([sys.executable, "-c", _BARE_LOOP, whole]))
        cores = f"{os.cpu_count()} cores"
        yield Figure("first scan of 1 GB / a json.loads loop", ratio["first"], at_most=0.9, note=cores)
        if "one core" in ratio:
            yield Figure("the same, held to one core", ratio["one core"])
        yield Figure("second scan / first", ratio["second"] / ratio["first"], at_most=0.1)
        yield Figure("scan of 1 GB / of a tenth of it", ratio["first"] / ratio["tenth"], at_most=12)
        yield Figure("peak memory of a scan", peak_megabytes(first), 200, unit="MB", note="largest process")
        one_file = Process([AFTERWORD, "scan", join(whole, home / "all.jsonl")], before=_forget)
        yield Figure("peak memory when it is all one file", peak_megabytes(one_file), 200, unit="MB")


def growth_with_prompts() -> Figure:
    with scratch_home() as home:
        few, many = (
            Process([AFTERWORD, "scan", chatter(home / str(number), number)], before=_forget)
            for number in (PROMPTS // 10, PROMPTS)
        )
        ratio = ratios({"many": many}, 3, few)["many"]
        note = f"peak memory {peak_megabytes(many):.0f} MB"
    return Figure(f"scan of {PROMPTS:,} prompts / of a tenth of them", ratio, at_most=12, note=note)


def chatter(folder: Path, prompts: int) -> Path:
    """Conversations of 50 prompts, all different, whose words are as unevenly common as real ones."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(20_000)]
    odds = list(accumulate(1 / rank for rank in range(10, len(words) + 10)))
    for number in range(prompts // 50):
        talk = Conversation("/nowhere/shop", path=folder / f"{number}.jsonl")
        for _ in range(50):
            talk.user(" ".join(chance.choices(words, cum_weights=odds, k=chance.randint(2, 16))))
    return folder


def _forget() -> None:
    shutil.rmtree(Path.home() / ".afterword", ignore_errors=True)


def build(sources: list[Path], folder: Path) -> list[Path]:
    """Write copies until they pass SIZE, and return the first tenth of them.

    Each has ids of its own, and prompts with words of their own, so that grouping has its real work to do.
    """
    originals = [path.read_bytes() for path in sources]
    copies = [folder / f"{n:04x}" for n in range(10 * -(-SIZE // (10 * sum(map(len, originals)))))]
    chance = random.Random(0)

    def reword(prompt: re.Match[bytes]) -> bytes:
        words = ("".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(2))
        return b'%s%s %s"' % (prompt[1], prompt[2], " ".join(words).encode())

    for copy in copies:
        copy.mkdir(parents=True)
        for number, original in enumerate(originals):
            text = _PROMPT.sub(reword, _ID.sub(copy.name.encode(), original))
            (copy / f"{number}.jsonl").write_bytes(text)
    return copies[: len(copies) // 10]


def join(folder: Path, target: Path) -> Path:
    with target.open("wb") as joined:
        for path in sorted(folder.rglob("*.jsonl")):
            joined.write(path.read_bytes().rstrip(b"\n") + b"\n")
            path.unlink()
    return target
