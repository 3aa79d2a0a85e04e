"""The redactor takes linear time on the inputs that make patterns backtrack, and finds what is planted.

`python -m benchmarks.redaction FOLDER` lists what it takes out of the prompts and commands of the transcripts
there, for a reader to judge.
"""

from __future__ import annotations

import sys
import time
import timeit
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Figure
from learning.hosts.events import HumanTurn, ToolCall
from learning.hosts.transcript import Transcript
from learning.secrets.redact import redact
from tests.support.secrets import make_secrets, planted

SMALL, LARGE = 100_000, 1_000_000
KEY_HEAD = "-----BEGIN " + "PRIVATE KEY-----"
# Each text opens with every kind of secret, so that no rule is skipped for want of its hint.
REPEATED = [
    *("password=", "key=", 'token="', "secret: ", "--token ", " ", "\n", "a", "A1", "\\n", "\\", "=", "-"),
    *("://a:", "eyJ", "eyJa-", "sk-", "SG.", "AIza.", "curl -", "mysql ", "cookie: a=", "bearer ", "<token>"),
    *(KEY_HEAD, KEY_HEAD + " " * 70, "A" * 20 + "\n", "password is .", "password=a.", "token:\n a", "1"),
    *("echo |", "password for ", "key: `", 'TOKEN","', ":a", "_PW="),
    *(
        "curl '",
        'curl "',
        "curl -u a",
        "mysql \\\n",
        "', '",
        " --password",
        " --user a:",
        "htpasswd -b ",
        "echo a ",
    ),
    *(
        "echo a | ",
        "secret put a=",
        "password to ",
        "a as the ",
        "password for a ",
        "key a b c: ",
        "password `",
    ),
    *("Passwort ", "パスワード", "key:\n", "aB3/", "://hook/", "q7Zk2mXw9RtB4vNc ", "toolu_q7Zk2mXw9RtB4vNc"),
]


def seconds(text: str) -> float:
    return min(timeit.repeat(lambda: redact(text), timer=time.process_time, number=1, repeat=2))


def growth(unit: str) -> tuple[float, float]:
    """How many times longer ten times the text takes, and the seconds for the longer text."""
    small, large = (f"{planted()}\npassword={unit * (size // len(unit))}" for size in (SMALL, LARGE))
    shapes = [(small, large), (small.replace("\npassword=", "\n"), large.replace("\npassword=", "\n"))]
    timed = [(seconds(short), seconds(long)) for short, long in shapes]
    return max((long / short, long) for short, long in timed)


def run(corpus: Path | None) -> Iterator[Figure]:
    results = {unit: growth(unit) for unit in REPEATED}
    worst = max(results, key=lambda unit: results[unit][0])
    slowest = max(results, key=lambda unit: results[unit][1])
    note = f"worst of {len(REPEATED)} inputs: {worst[:20]!r}; quadratic would be 100"
    yield Figure("1 MB over 100 KB of a hostile text", results[worst][0], at_most=20, unit="x", note=note)
    yield Figure("the slowest 1 MB", results[slowest][1], unit="s", note=repr(slowest[:20]))

    secrets = [secret for seed in range(100) for secret in make_secrets(seed)]
    found = sum(secret.value[-10:] not in redact(secret.text) for secret in secrets)
    yield Figure("made-up secrets removed", found / len(secrets), at_least=1, note=f"of {len(secrets):,}")


def typed_and_run(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*.jsonl")):
        for event in Transcript(path):
            if isinstance(event, HumanTurn):
                yield event.text
            elif isinstance(event, ToolCall) and isinstance(event.input.get("command"), str):
                yield event.input["command"]


def list_redactions(folder: Path) -> None:
    texts = set(typed_and_run(folder))
    changed = {line for text in texts for line in set(text.split("\n")) - set(redact(text).split("\n"))}
    for line in sorted(changed):
        print(f"- {line[:300]}\n+ {redact(line)[:300]}")
    print(f"{len(changed)} distinct lines changed in {len(texts):,} distinct prompts and commands")


if __name__ == "__main__":
    list_redactions(Path(sys.argv[1]))
