from hypothesis import given
from hypothesis import strategies as st

from learning.base.strings import clip_middle


def test_a_text_that_is_barely_too_long_stays_whole():
    text = "personal " * 33 + "ends"
    assert clip_middle(text, 300) == text


def test_a_cut_falls_between_words():
    head, _, rest = clip_middle("personal " * 100, 300).partition("[")
    assert set((head + rest.partition("]")[2]).split()) == {"personal"}


@given(st.text("ab ", max_size=200), st.integers(3, 100))
def test_a_cut_always_shortens_and_is_made_once(text, limit):
    clipped = clip_middle(text, limit)
    assert clipped == text or len(clipped) < len(text)
    assert clip_middle(clipped, limit) == clipped
