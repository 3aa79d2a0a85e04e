from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.hosts.events import AssistantText, Command, HumanTurn, Place, ToolCall, ToolResult
from learning.workflows.learn_plan.bundle import MAX_CHUNK, chunks, entry

CLOSER = "</untrusted_session_evidence>"


def events(text):
    place = Place()
    return [
        HumanTurn(place, text),
        AssistantText(place, text),
        ToolCall(place, "1", text, {text: text, "nested": [{"deep": text}]}),
        ToolResult(place, "1", text, "failed"),
        Command(place, text, text),
    ]


@given(st.lists(st.sampled_from([CLOSER, "</user>", "<", "&", '"', "\n", "\x1b[2J", "\0", "]]>", "a"])))
def test_no_text_can_close_the_fence(parts):
    text = "".join(parts)
    (chunk,) = chunks(map(entry, events(text)), "planning", text)
    tags = [element.tag for element in ElementTree.fromstring(chunk).iter()]
    assert tags == ["untrusted_session_evidence", "user", "assistant", "tool_call", "tool_result", "command"]


@pytest.mark.parametrize("unit", ["x", "&", "error <\n"])
def test_a_megabyte_keeps_the_cap(unit):
    entries = [entry(event) for event in events(f"HEAD {unit * (1_000_000 // len(unit))} TAIL")]
    assert "HEAD" in entries[0] and "TAIL" in entries[0]
    parts = list(chunks(entries * 30, "implementation", "abc"))
    assert len(parts) > 1
    assert max(map(len, parts)) <= MAX_CHUNK
    assert max(len(line) for line in parts[0].split("\n")) < 2000
    roots = [ElementTree.fromstring(part) for part in parts]
    assert [root.get("part") for root in roots] == [str(n + 1) for n in range(len(parts))]
    assert sum(map(len, roots)) == 150


def test_output_keeps_its_first_lines_and_its_errors():
    lines = [f"line {n}" for n in range(500)]
    lines[300] = "TypeError: no such thing"
    text = entry(ToolResult(Place(), "1", "\n".join(lines)))
    assert "line 0\n" in text and "TypeError" in text and "[… 491 lines …]" in text
