import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.hosts.events import HumanTurn, Interrupt, Place, ToolCall, ToolResult
from learning.signals.detect import Detector, detect
from learning.signals.excerpts import excerpt
from learning.signals.signals import Memory
from tests.support.secrets import leaks, make_secrets

WORDS = (
    "npm",
    "pnpm",
    "test",
    "cat",
    "no,",
    "always",
    "use",
    "|",
    "&&",
    "'",
    "a/b",
    "-x",
    "sudo",
    "\n",
    "X=1",
)
texts = st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join) | st.text(max_size=20)


def call(tool, arguments, output="", status="ok", call_id="id"):
    return [ToolCall(Place(), call_id, tool, arguments), ToolResult(Place(), call_id, output, status)]


def edit(path):
    return call("Edit", {"file_path": path, "old_string": "a", "new_string": "b"})


steps = st.one_of(
    texts.map(lambda text: [HumanTurn(Place(), text)]),
    st.just([Interrupt(Place())]),
    st.builds(
        call,
        st.sampled_from(["Bash", "Read", "Edit", "Other"]),
        st.dictionaries(st.sampled_from(["command", "file_path", "old_string", "x"]), texts | st.none()),
        texts,
        st.sampled_from(["ok", "failed"]),
    ),
)


@given(st.lists(steps, max_size=15))
def test_resuming_from_saved_memory_finds_what_one_pass_finds(conversation):
    saved, resumed = json.dumps(Memory().as_json()), []
    for step in conversation:
        detector = Detector(Memory.from_json(json.loads(saved)))
        resumed += [signal.as_json() for event in step for signal in detector.feed(event)]
        saved = json.dumps(detector.memory.as_json())
    events = [event for step in conversation for event in step]
    one_pass = Detector()
    assert resumed == [signal.as_json() for event in events for signal in one_pass.feed(event)]


def test_three_edits_in_a_row_to_one_file_are_one_signal():
    events = edit("a.tsx") + edit("a.ts") * 5
    assert [(s.kind, s.call.subject) for s in detect(events)] == [("repeated-attempt", "a.ts")]


def test_edits_to_different_files_are_no_signal():
    assert list(detect((edit("a.ts") + edit("b.ts")) * 3)) == []


def test_three_tries_of_a_command_are_one_signal():
    tries = ["npm test", "npm test -- --ci", "CI=1 npm test", "npm test"]
    events = [event for command in tries for event in call("Bash", {"command": command}, "error", "failed")]
    assert [s.text for s in detect(events) if s.kind == "repeated-attempt"] == ["npm test failed 3 times"]


def test_memory_stops_growing():
    detector, sizes = Detector(), []
    for number in range(1000, 1400):
        failure = call("Bash", {"command": f"run{number}"}, "error", "failed")
        for event in [HumanTurn(Place(), f"word{number}"), *edit(f"{number}.py"), *failure]:
            detector.feed(event)
        sizes.append(len(json.dumps(detector.memory.as_json())))
    assert sizes[-1] < 1.1 * sizes[99]


@pytest.mark.parametrize("secret", make_secrets(), ids=lambda secret: secret.kind)
def test_no_secret_is_in_a_signal_or_in_memory(secret):
    detector = Detector()
    events = [
        HumanTurn(Place(), f"no, use {secret.text}"),
        *call("Bash", {"command": f"npm test {secret.text}"}, f"a\nb\nc\nerror: {secret.text}", "failed"),
        *call("Bash", {"command": secret.text}),
        *call("Edit", {"file_path": ".env", "old_string": secret.text, "new_string": secret.text}),
        *call("Bash", {"command": f"npm test {secret.text}"}),
    ]
    signals = []
    for event in events:
        signals += [signal.as_json() for signal in detector.feed(event)]
        kept = json.dumps([signals, detector.memory.as_json()])
        assert not leaks(kept) and secret.value.lower()[:20] not in kept.lower()
    assert signals


@pytest.mark.parametrize("secret", make_secrets(), ids=lambda secret: secret.kind)
def test_an_excerpt_never_cuts_a_secret_open(secret):
    filler = "word " * 2000
    for offset in range(0, 500, 25):
        for text in (
            f"{filler[:offset]} {secret.text} {filler}",
            f"{filler} {secret.text} {filler[:offset]}",
        ):
            shown = excerpt(text, 150)
            assert secret.value[:8] not in shown and secret.value[-8:] not in shown
