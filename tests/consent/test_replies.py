import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.consent.choices import Unclear, is_amended
from learning.consent.menu import Menu
from learning.consent.plans import Item
from learning.consent.replies import parse_verdict

ITEMS = [
    Item(f"Item {n}", None, confidence=c) for n, c in enumerate(["high", "medium", "low", "high", "low"], 1)
]


def parse_selection(reply, items):
    choice = Menu(items).read(reply)
    assert not is_amended(choice)
    return choice


def chosen(reply, items=ITEMS):
    return "".join(str(n) for n, decision in enumerate(parse_selection(reply, items), 1) if decision.accepted)


@pytest.mark.parametrize(
    ("expected", "replies"),
    [
        ("13", ["1,3", "1, 3", "1 3", " 3,1,1 ", "1 and 3", "1 y 3"]),
        ("13", ["#1, #3.", "1 & 3 please", "only 1 and 3", "solo 1,3", "１，３", "1、3"]),
        ("1235", ["1-3,5", "1 - 3, 5", "1–3 5", "skip 4", "all but 4", "todos menos 4", "1-5 except 4"]),
        ("12345", ["all", "ALL", "All.", "todos", "Todas", '"all"', "all, thanks"]),
        ("", ["none", "NONE", "ninguno", "no", "no thanks"]),
        ("134", ["skip 2,5", "skip 2 and 5", "drop 2, 5", "all, skip 2, skip 5"]),
        ("124", ["drop low", "Drop Low"]),
        ("14", ["drop medium", "drop low, skip 2"]),
        ("12", ["1-3, drop low", "1-3 and skip 3"]),
    ],
)  # fmt: skip
def test_clear_replies(expected, replies):
    assert {reply: chosen(reply) for reply in replies} == dict.fromkeys(replies, expected)


@pytest.mark.parametrize(
    "reply",
    [
        "", "yes", "maybe 1", "1?", "6", "0", "3-1", "1-", "-1", "1.5", "no 2", "not 2",
        "don't save 1", "all none", "skip", "drop high", "low", "drop low, 2",
        "edit 2:", "edit 9: x", "edit 2", "99999", "skip 2\nedit 2: x",
        "1 or 2", "fix the 2 failing tests", "2 all", "both", "2 of them", "save these 2",
        "skip 2, 1 yes", "skip 2, 1 keep", "edit 2: New, 1, 3", "skip the rest",
        "all 3", "do 2 first", "first, skip 2", "second to last", "skip 1-3 except 2", "skip 1-3, keep 2",
        "1, skip 2, 3", "skip 2, 1 and 3", "skip 2. 3", "1, 2 no, 3 yes", "2 no", "all, but only 1",
        "1 but 3", "skip 2, not 3", "2, skip 2", "1 and", "los 2", "just one", "all but",
        "1, keep the rest, just 2",
        "edit 2: New words. Keep the rest", "edit 2: make it shorter", "edit 2: New words and skip 3",
        "edit 2: New. Also I don't want 3", "edit 2: hazlo más corto", "yes, but edit 2: New",
        "edit 2: New. 1 and 3 as they are", "edit 2: New, others unchanged", "edit 2: New, and save 1 as is",
        "the first two", "1 yes 2 no", "edit 2: global", "edit 2: New please",
        "not all", "don't save all", "don't skip 2",
    ],
)  # fmt: skip
def test_unclear_replies(reply):
    with pytest.raises(Unclear):
        parse_selection(reply, ITEMS)


@pytest.mark.parametrize(
    ("reply", "expected", "edits"),
    [
        ("edit 2: Use 4 spaces, all of them", "2", {2: "Use 4 spaces, all of them"}),
        ("1, 3, EDIT 2: New", "123", {2: "New"}),
        ("all; editar 5: Nuevo; skip 1", "2345", {5: "Nuevo"}),
        ('edit 2: "Make it small. Keep the rest"; 4', "24", {2: "Make it small. Keep the rest"}),
        ("edit 2: New words, thanks!", "2", {2: "New words"}),
        ("edit 2: Use tabs, not 4 spaces", "2", {2: "Use tabs, not 4 spaces"}),
        ("edit 2: Use Node 20 and 22", "2", {2: "Use Node 20 and 22"}),
        ("edit 2: New, drop low", "124", {2: "New"}),
        ("edit 2: Test first; do it", "2", {2: "Test first; do it"}),
        ("edit 2: Retry after 1, 2, 4", "2", {2: "Retry after 1, 2, 4"}),
        ("edit 1: A; b\nedit 2: C\n4", "124", {1: "A; b", 2: "C"}),
    ],
)
def test_edits(reply, expected, edits):
    assert chosen(reply) == expected
    assert {n: d.text for n, d in enumerate(parse_selection(reply, ITEMS), 1) if d.text} == edits


def test_yes_is_clear_when_there_is_one_item():
    assert [chosen(reply, ITEMS[:1]) for reply in ("yes", "Sí", "no", "1")] == ["1", "1", "", "1"]


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Yes, go ahead!", ("accept", "")),
        ("go ahead", ("accept", "")),
        ("n", ("reject", "")),
        ("no, go ahead", None),
        ("yes but shorter", None),
        ("skip", ("skip", "")),
        ("Modify: Say less.", ("edit", "Say less.")),
        ("editorial", None),
        ("yes, save it", ("accept", "")),
        ("Sí, guárdalo", ("accept", "")),
        ("looks good", ("accept", "")),
        ("still valid", ("accept", "")),
        ("no longer valid", ("reject", "")),
        ("No, don’t", ("reject", "")),
        ("don't save it", ("reject", "")),
        ("not now", ("skip", "")),
        ("no, save it", None),
        ("don't keep it", None),
        ("don't retire it", None),
        ("no, do it", None),
    ],
)
def test_verdicts(reply, verdict):
    assert parse_verdict(reply) == verdict


@given(st.lists(st.integers(1, 5), min_size=1), st.sampled_from([",", ", ", " ", " and ", " y "]))
def test_skipping_is_the_opposite_of_choosing(numbers, separator):
    listed = separator.join(map(str, numbers))
    assert set(chosen(listed)) == set(map(str, numbers)) == set("12345") - set(chosen(f"skip {listed}"))


@given(st.text() | st.text("0123456789-,; \nedit:skpaldrow"))
def test_any_text_is_a_choice_or_unclear(reply):
    try:
        choice = parse_selection(reply, ITEMS)
    except Unclear as why:
        assert str(why)
    else:
        assert [decision.item for decision in choice] == ITEMS


def test_a_list_without_confidence_cannot_be_chosen_from_by_it():
    with pytest.raises(Unclear):
        parse_selection("drop low", [Item("Allow it", None), Item("Trust it", None)])


@pytest.mark.parametrize("reply", ["keep it", "retire it"])
def test_keep_and_retire_are_unclear_of_an_item_that_removes(reply):
    with pytest.raises(Unclear, match="both ways"):
        parse_selection(reply, [Item("Delete ~/.afterword for good", None)])


def test_items_that_cannot_be_reworded():
    with pytest.raises(Unclear, match="cannot be reworded"):
        Menu(ITEMS, editable=False).read("edit 2: New")
