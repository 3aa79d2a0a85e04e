import hashlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.markers import marker_index as marker_lines
from learning.markers.comments import DOC_IMPACTS, KINDS, Malformed, Marker, parse_markers
from tests.support.markers import marker

GOOD = marker("cache", "pattern", "Warm it first.")
PARSED = Marker("cache", "pattern", "Warm it first.")


def parse(text):
    return list(parse_markers(text))


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"Done. {GOOD} Next.",
        GOOD.replace("\n", "\r\n"),
        "<!--learning\nTopic: cache\nKIND: Pattern\nBody: Warm it first.-->",
        "<!--\nLearning\n  topic: cache\n  kind: pattern\n  body: Warm it first.\n-->",
        "<!-- learning topic: cache kind: pattern body: Warm it first. -->",
        "<!-- learning: topic: cache, kind: pattern, body: Warm it first. -->",
        '<!-- learning\nbody: Warm it first.\nkind: "pattern"\ntopic: `cache`\n-->',
        "<!-- learning\ntopic: cache\nowner: me\nkind: pattern\nbody: |\n  Warm it first.\n-->",
        f"```\ncode\n```\n{GOOD}",
        f"- ```sh\n  ls\n  ```\n{GOOD}",
        f"A stray ` tick.\n{GOOD}\nAnd `another`.",
        f"Write `<!-- learning` to start one.\n\n{GOOD}",
    ],
)
def test_spellings(text):
    assert parse(text) == [PARSED]


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{GOOD}\n```",
        f"~~~html\n{GOOD}\n~~~",
        f"````md\n```\n{GOOD}\n```\n````",
        f"1. Like so:\n   ```\n{GOOD}\n   ```",
        f"```\n{GOOD}",
        "> " + GOOD.replace("\n", "\n> "),
        "Use `<!-- learning: text -->` for that.",
        "The <!-- learning --> comments.",
        "<!-- learning rate is fixed -->",
        "<!-- learning-capture: on -->",
    ],
)
def test_examples_and_other_comments_are_not_markers(text):
    assert parse(text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!-- learning\ntopic: a\nkind: pattern\nbody: cut off", "never closed"),
        ("<!-- learning\ntopic: a\nkind: pattern\nbody: cut <!-- note -->", "never closed"),
        ("<!-- learning\nkind: pattern\nbody: x\n-->", "no topic"),
        ("<!-- learning: -->", "no body"),
        (marker(body=""), "no body"),
        (marker(body="x" * 10_001), "over 10,000"),
        (marker(kind="hunch"), "kind is not one of"),
        (marker(impact="huge"), "doc-impact is not one of"),
        *(
            (marker(topic), "kebab-case")
            for topic in ("../x", "a/b", "/etc", "a\\b", "..", ".a", "A b", "a" * 81)
        ),
    ],
)
def test_a_malformed_marker_blocks_no_other(text, cause):
    bad, good = parse(f"{text}\n{GOOD}")
    assert cause in bad.cause
    assert good == PARSED


@pytest.mark.parametrize(
    "body",
    [
        "It goes a --> b.",
        "Close it with `-->` always.",
        "Open with `<!--`.",
        "One.\nbody: two",
        "A:\n```\nb\n```",
    ],
)
def test_a_body_keeps_what_looks_like_syntax(body):
    assert [found.body for found in parse(f"{marker(body=body)}\n{GOOD}")] == [body, PARSED.body]


def test_free_text_and_the_other_spelling_of_doc_impact():
    assert parse("<!-- learning: Ports clash. -->") == [Marker("note", "note", "Ports clash.")]
    assert parse(marker(impact="docs").replace("doc-", "doc_"))[0].doc_impact == "docs"


def test_hashes():
    one, two = (Marker("a", "pattern", f"First.\n{more}") for more in ("Second.", "Other."))
    atl = hashlib.sha256(b"a|pattern|First.").hexdigest()[:16]
    assert one.first_line_hash == two.first_line_hash == Marker("a", "pattern", "First.").hash == atl
    assert one.hash != two.hash


words = st.text(st.characters(categories=("L", "N")), min_size=1, max_size=8)
lines = st.lists(words, min_size=1, max_size=5).map(" ".join)
markers = st.builds(
    Marker,
    st.from_regex(r"[a-z0-9]{1,8}([-.][a-z0-9]{1,8}){0,3}", fullmatch=True),
    st.sampled_from(KINDS),
    st.lists(lines, min_size=1, max_size=3).map("\n".join),
    st.sampled_from(DOC_IMPACTS),
    st.just(""),
)
noise = lines | st.sampled_from([f"```\n{GOOD}\n```", "<!-- note -->", "`x`", "<!-- learning\ntopic: cut"])


@given(st.lists(st.tuples(noise, markers), max_size=5))
def test_every_marker_is_read_back_whatever_lies_between(parts):
    text = "\n".join(f"{between}\n{marker(*written[:4])}" for between, written in parts)
    assert [found for found in parse(text) if not isinstance(found, Malformed)] == [part[1] for part in parts]


PIECES = [
    "<!--",
    " learning",
    "-->",
    "\n",
    ":",
    "`",
    "```",
    "topic: a",
    "kind: pattern",
    "body: ",
    "x",
    ">",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_valid_markers_or_causes(text):
    for found in parse(text):
        assert found.cause if isinstance(found, Malformed) else found.body and len(found.hash) == 16


@given(st.lists(st.sampled_from([b"<!-- learning", b"<!--", b"!", b"\n", b"x" * 7, b"y" * 90]), max_size=60))
def test_the_byte_search_finds_each_line_across_chunks(monkeypatch, pieces):
    monkeypatch.setattr(marker_lines, "_CHUNK", 64)
    monkeypatch.setattr(marker_lines, "_MANY_BANGS", 2)
    data = b"".join(pieces)
    search = marker_lines.MarkerLines(io.BytesIO(data), 0)
    found = list(search)
    assert [line for _, line in found] == [line for line in io.BytesIO(data) if b"<!-- learning" in line]
    assert all(data.startswith(line, offset) for offset, line in found)
    assert search.end == data.rfind(b"\n") + 1
