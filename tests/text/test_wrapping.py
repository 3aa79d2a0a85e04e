import pytest

from learning.text.wrapping import wrapped


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("It  fits.", ["It  fits."]),
        (" 1. one two three four five six", [" 1. one two three four", "    five six"]),
        ("  one two three four five six", ["  one two three four", "    five six"]),
        ("  said:   one two three four", ["  said:   one two three", "          four"]),
        ("2026-03-16  one two three four", ["2026-03-16  one two", "            three four"]),
        ("Then run this: `make lint -j 2`.", ["Then run this:", "`make lint -j 2`."]),
        ("~/a-path/that-is/longer-than-the-screen", ["~/a-path/that-is/longer-than-the-screen"]),
    ],
)
def test_a_long_line_goes_on_under_its_own_text(line, rows):
    assert wrapped(line, 23).split("\n") == rows
