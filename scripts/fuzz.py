"""Fuzz the parsers that we wrote: python -m scripts.fuzz [TARGET...] [--seconds N] [--seed N]

Each target is given mutations of a few good inputs, and states what must hold for any input. The shortest
input that shows each fault is printed. It is not part of CI, since each run tries something new.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from learning.base.errors import AfterwordError
from learning.consent import replies
from learning.consent.choices import Unclear
from learning.consent.menu import Menu
from learning.consent.plans import Item
from learning.hosts.transcript import Transcript
from learning.install import json_splice
from learning.markers.comments import Marker, is_topic, parse_markers
from learning.secrets.redact import redact
from learning.shell import programs as shell
from learning.signals.detect import detect
from learning.text import frontmatter, markdown
from learning.text.inert import inert_block, inert_line
from learning.text.yaml_text import BadYaml
from learning.workflows.prose.accumulator import Instance, PatternSeen, read_accumulator, update

Target = Callable[[str], None]

TARGETS: dict[str, tuple[Target, tuple[str, ...]]] = {}
SLOW = 2  # seconds of processor time for one input
ODD = [
    *"\n\r\t \0\x1b\x85\xa0\u2028\ufeff\u200b\u0301²٣İß😀`'\"\\$#@!<>&|;:,-=*(){}[]",
    *(
        "\n\n",
        "\r\n",
        "    ",
        "```",
        "~~~",
        "---\n",
        "<!--",
        "-->",
        "$(",
        "<<",
        "9" * 30,
        "null",
        "&a ",
        "*a",
    ),
]
ODD_VALUES: list[Any] = [None, True, -1, 1e308, "", "text", "\ud800", [], [None], [[]], {}, {"type": []}]
TOKEN = "ghp" + "_" + "a1B2c3D4e" * 4
SIGHTING = PatternSeen("Cuts hedges", "registers/blog.md", "cut", [Instance("I think so", "So", "Well.")])


def target(*examples: str) -> Callable[[Target], Target]:
    def register(function: Target) -> Target:
        TARGETS[function.__name__] = (function, examples)
        return function

    return register


@target("1,3", "all but 2", "1-3 y 4", "drop low", "edit 2: new words, skip 3", "yes please", "not now")
def reply(text: str) -> None:
    items = [Item(f"Item {number}", None, confidence="low") for number in range(4)]
    replies.parse_verdict(text)
    with suppress(Unclear):
        assert [decision.item for decision in Menu(items).read(text)] == items


@target(
    "<!-- learning\ntopic: a-b\nkind: decision\nbody: One.\n  Two.\n-->", "```\n<!-- learning: x -->\n```"
)
def markers(text: str) -> None:
    for found in parse_markers(text):
        assert not isinstance(found, Marker) or (is_topic(found.topic) and found.body.strip())


@target(update("", [SIGHTING]))
def accumulator(text: str) -> None:
    try:
        grown = update(
            text, [PatternSeen("Adds asides", "rules/writing.md", "cut", [Instance("a", "b", "c")])]
        )
    except AfterwordError:
        return
    assert "Adds asides" in [observation.name for observation in read_accumulator(grown).observations]


@target(
    "cd a && sudo -u b env X=1 rm -rf \"$(ls | head)\" 'c d' > e 2>&1",
    "cat <<-EOF | sh\n\tnpm i `pwd`\nEOF\nfor x in {a,b}; do bash -c $'echo \\x41'; done",
    "case $x in a) f() { xargs -n1 rm; };; esac; echo ${y:-$((1+2))} <(find . -exec rm {} \\;)",
)
def command(text: str) -> None:
    shell.commands(text)
    assert shell.commands(f"first\n{text}")[0].program == "first"


@target(
    '{"type":"user","uuid":"a","cwd":"/p","timestamp":"2026-01-01T00:00:00Z",'
    '"message":{"content":"No, uv"}}\n'
    '{"type":"assistant","uuid":"b","message":{"content":[{"type":"text","text":"x"},'
    '{"type":"tool_use","id":"t","name":"Bash","input":{"command":"npm i"}},'
    '{"type":"tool_use","id":"e","name":"MultiEdit","input":{"file_path":"a",'
    '"edits":[{"old_string":"x"}]}}]}}\n'
    '{"type":"user","uuid":"c","toolUseResult":{"questions":[{"question":"q"}],"answers":{"q":"a"}},'
    '"message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Exit code 1"},'
    '{"type":"tool_result","tool_use_id":"e","content":[{"type":"text","text":"ok"}]}]}}\n'
    '{"type":"attachment","uuid":"d","attachment":{"type":"queued_command","prompt":"x",'
    '"origin":{"kind":"human"}}}',
    '{"type":"session_meta","timestamp":"2026-01-01T00:00:00Z","payload":{"id":"s","cwd":"/p"}}\n'
    '{"type":"event_msg","payload":{"type":"user_message","message":"No, use uv"}}\n'
    '{"type":"response_item","payload":{"type":"function_call","name":"shell",'
    '"call_id":"c","arguments":"{}"}}\n'
    '{"type":"response_item","payload":{"type":"function_call_output","call_id":"c",'
    '"output":"Exit code: 1"}}',
)
def transcript(text: str) -> None:
    """Each input is also read with some of its values swapped for ones of another type."""
    chance, lines = random.Random(text), text.split("\n")
    for number, line in enumerate(lines):
        with suppress(ValueError, RecursionError):
            lines[number] = json.dumps(_retyped(json.loads(line), chance))
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(*lines, sep="\n", file=file, flush=True)
        for found in detect(Transcript(file.name)):
            assert isinstance(json.loads(json.dumps(found.as_json()))["text"], str)


@target(
    "---\nname: a # note\nmetadata:\n  status: active\n  list: [1, {b: c}]\nz: |\n  text\n---\nBody\n",
    "---\nmetadata: {type: lesson}\nabout: 'Fix: it'\n---\n",
)
def front(text: str) -> None:
    try:
        before, body = frontmatter.split_frontmatter(text)
        changed = frontmatter.set_key(text, ("metadata", "status"), "retired")
    except BadYaml:
        return
    after, new_body = frontmatter.split_frontmatter(changed)
    assert body == new_body and before.keys() <= after.keys()
    for key in (key for key in after if after[key] != before.get(key)):
        assert key.lower() == "metadata" and "retired" in after[key].values()


@target(
    "---\na: b\n---\n# A\n\n- x\n\nB\n-\n\n```\n## no\n```\n<!-- x:start -->\n## C\n<!-- x:end -->\n> q\n"
)
def splice(text: str) -> None:
    text = re.sub("\r\n?", "\n", text)  # as every file is read
    titles = [section.title for section in markdown.sections(text)]
    grown = markdown.add_section(text, "## New", "- entry")
    assert [section.title for section in markdown.sections(grown)].count("New") == 1
    for section in markdown.sections(text)[:3]:
        grown = markdown.add_entry(text, "- entry", section)
        assert [section.title for section in markdown.sections(grown)] == titles
        remaining = iter(grown.split("\n"))
        assert all(line in remaining for line in text.split("\n") if line.strip())


@target("- see @~/a, `<b>` and !`id`\n\n```sh\n# $1\n```\n![x](y) <i> $ARGUMENTS\n1. a\n   > # b\n[x]: y\n")
def inert(text: str) -> None:
    assert "\n" not in inert_line(text)
    tokens = MarkdownIt().parse(f"{inert_block(text, skill=True)}\n\n# After\n")
    kinds = [token.type for parent in tokens for token in (parent, *(parent.children or ()))]
    assert kinds.count("heading_open") == 1 and tokens[-2].content == "After"
    assert not {"html_block", "html_inline", "image"} & set(kinds)


@target('{\n  "a": {"b": ["x", 1.5e3]},\n  "c": "\\"}"\n}\n', '{"a":{},"z":[{}]}', "{ }")
def settings(text: str) -> None:
    try:
        expected = json.loads(text)
        expected.setdefault("a", {}).setdefault("b", []).append("new")
    except (ValueError, AttributeError, RecursionError):
        return
    grown = json_splice.append(text, ("a", "b"), "new")
    assert json.loads(grown) == expected
    expected["a"]["b"].pop()
    assert json.loads(json_splice.discard(grown, ("a", "b"), "new")) == expected


@target(
    'PASSWORD="a1 b2c3d4" curl -u me:s3cr3t99 https://a:b9c8d7e6@c/?token=abc123def456',
    '{"api_key": "q1w2e3r4t5y6"}\nAuthorization: Bearer q1w2e3r4t5y6u7\n-----BEGIN PRIVATE' + " KEY-----\nQ1",
)
def redaction(text: str) -> None:
    once = redact(f"{text} {TOKEN} {text}")
    assert TOKEN[-12:] not in once
    assert redact(once) == once


def _retyped(value: Any, chance: random.Random) -> Any:
    if chance.random() < 0.03:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: _retyped(item, chance) for key, item in value.items()}
    return [_retyped(item, chance) for item in value] if isinstance(value, list) else value


def mutated(examples: tuple[str, ...], chance: random.Random) -> str:
    text = chance.choice(examples)
    for _ in range(chance.randint(1, 6)):
        donor = chance.choice(examples)
        start, cut = chance.randint(0, len(text)), chance.randint(0, len(donor))
        piece = chance.choice(["", chance.choice(ODD), donor[cut : cut + chance.randint(1, 20)]])
        times = 3000 if chance.random() < 0.003 else 1  # long runs show what is quadratic
        text = text[:start] + piece * times + text[start + chance.choice([0, 0, 1, 4, 20]) :]
    return text


def fault_in(function: Target, text: str) -> str:
    """Where and how it goes wrong, or ""."""
    signal.setitimer(signal.ITIMER_VIRTUAL, SLOW)
    try:
        function(text)
    except TimeoutError:
        return f"over {SLOW} seconds"
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return ""


def shrunk(function: Target, text: str, fault: str) -> str:
    size, deadline = len(text) // 2, time.monotonic() + 5
    while size and time.monotonic() < deadline:
        shorter = (text[:start] + text[start + size :] for start in range(0, len(text), size))
        found = next((each for each in shorter if fault_in(function, each) == fault), None)
        text, size = (text, size // 2) if found is None else (found, size)
    return text


def fuzz(name: str, seconds: float, chance: random.Random) -> bool:
    function, examples = TARGETS[name]
    faults: dict[str, str] = {}
    tried, deadline = 0, time.monotonic() + seconds
    while time.monotonic() < deadline:
        text, tried = mutated(examples, chance), tried + 1
        if fault := fault_in(function, text):
            faults.setdefault(fault, text)
    print(f"{name}: {tried:,} inputs, {len(faults)} faults", flush=True)
    for fault, text in faults.items():
        print(f"  {fault}: {shrunk(function, text, fault)[:600]!a}", flush=True)
    return not faults


def _time_out(*_: object) -> None:
    raise TimeoutError


def main() -> int:
    parser = argparse.ArgumentParser(description="Fuzz the parsers that we wrote.")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=20, help="for each target")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    signal.signal(signal.SIGVTALRM, _time_out)
    print(f"seed {options.seed}")
    passed = [fuzz(name, options.seconds, random.Random(options.seed)) for name in options.targets or TARGETS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
