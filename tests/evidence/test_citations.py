import pytest

from learning.evidence.citations import BadCitation, check_citations, quoted_from

EDITS = {"very": ["first edit", "second edit"], "quite": ["first edit"], "rather": []}


def look_up(word):
    if word not in EDITS:
        raise BadCitation(f"nobody wrote {word}")
    return EDITS[word]


def test_every_fault_is_named_and_the_rest_is_kept():
    checked = check_citations(["most", "quite", "rather"], look_up)
    assert checked.resolved == [("quite", "first edit")]
    assert checked.refused == [("most", "nobody wrote most"), ("rather", "it is not in the evidence")]


def test_an_item_counts_once_and_a_citation_takes_one_of_its_own_if_it_can():
    checked = check_citations(["quite", "very", "very"], look_up)
    assert checked.items == ["first edit", "second edit"]
    assert [item for _, item in checked.resolved] == ["first edit", "second edit", "first edit"]


def test_a_quote_may_differ_in_case_wrapping_and_markup():
    assert quoted_from(["Fine.", "Please add a **test**\nfor this."], "add a test for this") == 1
    assert quoted_from(["Typo"], "typo") == 0


@pytest.mark.parametrize(("quote", "why"), [("add a benchmark", "does not hold"), ("add", "too short")])
def test_a_quote_that_shows_nothing_is_refused(quote, why):
    with pytest.raises(BadCitation, match=why):
        quoted_from(["Please add a test for this."], quote)
