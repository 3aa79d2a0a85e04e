import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from learning.text.inert import as_written, inert_block, inert_line

PIECES = [
    *"`\\!@<>#-=$1 \n*[]()x",
    "```",
    "~~~",
    "<!--",
    "-->",
    "<b>",
    "~/a",
    "\r",
    "\u2028",
    "    ",
    "$ARGUMENTS",
]
hostile = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "Use `Vec<T>` and `@types/node`, not a < b",
        "Mail a@example.com about $5 or `println!`",
        "- one\n- two\n\n```sh\n# a comment\ncat <file\n```",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert inert_block(text) == text


def test_an_import_and_a_command_are_defused():
    assert inert_line("see @~/.ssh/config and !`id`") == "see \\@~/.ssh/config and ! `id`"


def test_a_secret_split_by_an_invisible_character_is_still_redacted():
    assert "abcdefghij" not in inert_line("ghp\x00_" + "abcdefghij0123456789ABCDEFGHIJ012345")


@given(hostile)
def test_no_text_escapes_its_place(text):
    inert = inert_block(text, skill=True)
    tokens = MarkdownIt().parse(f"{inert}\n\n# After\n")
    inline = [child for token in tokens for child in token.children or ()]
    assert [token.type for token in tokens].count("heading_open") == 1
    assert tokens[-2].content == "After"
    assert not {"html_block", "html_inline", "image"} & {token.type for token in tokens + inline}
    assert not re.search(r"<!--|-->|(?<!\w)!`|\$ARGUMENTS|\$\d|(?<!\S)@\S", inert)


@given(hostile, st.booleans())
def test_saving_what_was_shown_changes_nothing(text, skill):
    shown = as_written(text, skill=skill)
    assert inert_block(shown, skill=skill) == shown
