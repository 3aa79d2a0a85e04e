import re
import textwrap

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from learning.workflows.prose.diff.prose_edits import find_edits

ONE = "The harbour froze in January and nobody sailed."
TWO = "My uncle mended nets by the stove all that month."
THREE = "By March the boats were out again, low in the water."
FOUR = "The price of herring fell by half within a week."


def changes(before, after):
    return [(edit.kind, edit.before, edit.after) for edit in find_edits(before, after)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("We utilise tools.", "We use tools.", [("replace", "utilise", "use")]),
        ("It is very good.", "It is good.", [("cut", "very", "")]),
        ("It is good.", "It is quite good.", [("add", "", "quite")]),
        ("She walked home.", "She walks home.", [("replace", "walked", "walks")]),
        ("A well-known fact.", "A little-known fact.", [("replace", "well-known", "little-known")]),
        ("It isn't so.", "It wasn't so.", [("replace", "isn't", "wasn't")]),
        ("Use v1.2 now.", "Use v1.3 now.", [("replace", "v1.2", "v1.3")]),
        ("It cost 1,000.50 then.", "It cost 1,200.50 then.", [("replace", "1,000.50", "1,200.50")]),
        ("Wait; it works.", "Wait, it works.", [("replace", ";", ",")]),
        ("It ran—slowly—home.", "It ran — slowly—home.", [("replace", "ran—slowly", "ran — slowly")]),
        ("A big and ugly dog.", "A tiny and neat dog.", [("replace", "big and ugly", "tiny and neat")]),
        (f"{ONE} {FOUR} The end came.", f"{ONE} The end came.", [("cut", FOUR, "")]),
        (f"{ONE} {TWO}", f"{ONE}\n\n{TWO}", [("replace", "sailed. My", "sailed.\n\nMy")]),
        ("I sat, sad. We left. So.", "I sat. So.", [("cut", ", sad", ""), ("cut", "We left.", "")]),
        ("It rained.\n\nWe left.", "It rained hard.", [("add", "", "hard"), ("cut", "We left.", "")]),
        ("It rained hard.", "It rained.\n\nWe left.", [("cut", "hard", ""), ("add", "", "We left.")]),
        ("# Rain\n\nSo it fell.", "# Rain today\n\nit fell.", [("add", "", "today"), ("cut", "So", "")]),
        ("今天天气很好。", "今天天气不好。", [("replace", "很", "不")]),
        ("यह किताब अच्छी है", "यह किताबें अच्छी है", [("replace", "किताब", "किताबें")]),
        ("", "Hello there.", [("add", "", "Hello there.")]),
        ("Hello there.", "", [("cut", "Hello there.", "")]),
        ("Plain words.", "> Plain words.", [("add", "", ">")]),
    ],
)  # fmt: skip
def test_edits_are_whole_words(before, after, expected):
    assert changes(before, after) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{ONE} {TWO}\n\n{THREE}\n", f"{ONE}\r\n{TWO}  \r\n\r\n\r\n{THREE}"),
        (f"{ONE} {TWO}", textwrap.fill(f"{ONE} {TWO}", 17)),
        ("A well-known fact—or so.", "A well-\nknown fact—\nor so."),
        (f"> {ONE} {TWO}", textwrap.fill(f"{ONE} {TWO}", 20, initial_indent="> ", subsequent_indent="> ")),
        (f"- {ONE}", textwrap.fill(ONE, 20, initial_indent="- ", subsequent_indent="  ")),
        ("Un caf\u00e9.", "Un cafe\u0301."),
    ],
)
def test_layout_is_not_an_edit(before, after):
    assert find_edits(before, after) == []
    assert find_edits(after, before) == []


@pytest.mark.parametrize("gap", [" ", "\n\n"])
@pytest.mark.parametrize("order", [(1, 2, 3, 0), (1, 2, 0, 3)])
def test_a_moved_sentence_is_one_move(gap, order):
    parts = [ONE, TWO, THREE, FOUR]
    assert changes(gap.join(parts), gap.join(parts[n] for n in order)) == [("move", ONE, ONE)]


def test_an_edit_inside_a_moved_sentence_is_reported_too():
    changed = ONE.replace("January", "December")
    assert changes(f"{ONE} {TWO} {THREE}", f"{TWO} {THREE} {changed}") == [
        ("move", ONE, changed),
        ("replace", "January", "December"),
    ]


def test_a_moved_phrase_is_a_move():
    before = "We met on the old bridge to talk about the coming harvest season."
    after = "We met to talk about the coming harvest season on the old bridge."
    assert changes(before, after) == [("move", "on the old bridge", "on the old bridge")]


def test_an_edit_has_its_sentence_and_its_lines():
    (edit,) = find_edits(f"{ONE}\n{TWO} {THREE}", f"{ONE}\n{TWO}\n{THREE}".replace("low", "deep"))
    assert (edit.context, edit.line_before, edit.line_after) == (THREE, 2, 3)


@pytest.mark.parametrize("paragraph", ["Part {n} tells of ship {n} and her crew of {n}.", "Again and again."])
def test_one_edit_in_a_long_piece_is_found(paragraph):
    parts = [paragraph.format(n=n) for n in range(2000)]
    edited = [*parts[:900], "Suddenly " + parts[900], *parts[901:]]
    assert changes("\n\n".join(parts), "\n\n".join(edited)) == [("add", "", "Suddenly")]


def words(*texts):
    return sorted(re.findall(r"\w+", " ".join(texts).lower()))


pieces = st.lists(
    st.sampled_from([ONE, TWO, THREE, FOUR, "the", "a", "x-ray", "-", ".", "\n\n", "so,"]), max_size=25
)


@example(
    'The cat sat down. x y z w. ""-bc-d x y z w.\n\n-\n\nThe cat sat down.',
    'The cat sat down. c-d .a The cat sat down. x y z w. Dogs run far away now. x y z w. a " .',
)
@given(pieces.map(" ".join), pieces.map(" ".join))
def test_edits_quote_their_texts_and_account_for_every_word(before, after):
    edits = find_edits(before, after)
    assert all(e.before in e.context and e.context in before and e.after in after for e in edits)
    assert all(e.before or e.after for e in edits)
    assert edits or before.split() == after.split()
    changed = [edit for edit in edits if edit.kind != "move"]
    assert words(before, *(e.after for e in changed)) == words(after, *(e.before for e in changed))
