import codecs
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.base.encoding import decode, encode_like, read_text
from learning.base.errors import AfterwordError

TEXT = "# Año\n\n“one”\n"
SAVED = {
    "utf-8": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_and_keeps_its_habits(saved):
    assert decode(saved(TEXT), "x") == TEXT
    assert encode_like(TEXT + "two — é\n", saved(TEXT), "x") == saved(TEXT + "two — é\n")


@pytest.mark.parametrize(
    "text", ["é\n", "£5\n", "¿Qué?\n", "Ã© ©\n", "# coding: latin-1\né", "a\n" * 99 + "é", "| — | — |\n"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_short_note_is_not_misread(text, encoding):
    assert decode(text.encode(encoding), "x") == text
    assert encode_like(text + "ñ", text.encode(encoding), "x") == (text + "ñ").encode(encoding)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode(), "x") == text


@given(st.text("añé€ —“\n"))
def test_windows_1252_is_not_taken_for_utf16(text):
    assert decode(f"é {text}".encode("cp1252"), "x") == f"é {text}"


def test_mixed_line_ends_stay_on_their_lines():
    assert encode_like("a\nb\nnew\nc\nd\n", b"a\r\nb\nc\r\nd\r\n", "x") == b"a\r\nb\nnew\r\nc\r\nd\r\n"


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(AfterwordError, match="Save the file as UTF-8"):
        encode_like("a → b", "é".encode("cp1252"), "x")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81"), "is binary"),
        (lambda path: path.write_bytes("日本語、です。\n\n".encode("shift-jis")), "cannot read"),
        (lambda path: path.write_bytes("no mark\n".encode("utf-16-le")), "save it as UTF-8"),
        (lambda path: path.write_bytes(b"x" * 2049), "larger than 2 KB"),
        (lambda path: path.mkdir(), "not a regular file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: None, "does not exist"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, make, cause):
    make(tmp_path / "x")
    with pytest.raises(AfterwordError, match=cause):
        read_text(tmp_path / "x", limit=2048)
