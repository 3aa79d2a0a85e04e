"""Each command again, with the files that people edit saved as their editors save them."""

import re
from pathlib import Path

import pytest

from tests.faults.jobs import COMMANDS
from tests.faults.scope import READ_WHAT_PEOPLE_EDIT
from tests.faults.user import assert_explained, timeless

LABELS = re.compile(
    r"^(## .*|> Last updated|\*\*.*:\*\*| *(metadata|type|status|guard|lastValidated):)", re.M
)
SPELLED = "Jan 5, 2026"
FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252") if max(text) <= "ÿ" else text.encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "capitals": lambda text: LABELS.sub(lambda label: label[0].upper(), text).encode(),
    "another date": lambda text: text.replace(": 2026-01-05", f": {SPELLED}").encode(),
}
EDITED_BY_HAND = re.compile(r"(?<!review-findings)\.md$|/settings\.json$|/drafts/|/info/exclude$")
SIZES = re.compile(r"\d+ (bytes|KB)|\b[0-9a-f]{12,}\b")


def plain(data):
    """The text of a file in any of the forms."""
    try:
        text = data.decode("utf-16" if data[:2] == b"\xff\xfe" else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252")
    return text.replace("\r\n", "\n").rstrip("\n")


def gist(text):
    return timeless(SIZES.sub("", text.replace(SPELLED, "2026-01-05"))).casefold()


def result(user, done):
    edited = {path: data for path, data in user.files().items() if EDITED_BY_HAND.search(path)}
    return gist(done.out), {
        timeless(path): gist(plain(data or b"")) for path, data in edited.items() if "/bundles/" not in path
    }


@pytest.mark.parametrize("name", READ_WHAT_PEOPLE_EDIT)
def test_the_result_is_the_same_or_the_cause_is_named(user, name):
    job = COMMANDS[name](user)
    start = user.files()
    clean = user.run(job)
    expected = result(user, clean)
    edited = [path for path in clean.reads if start.get(path) and EDITED_BY_HAND.search(path)]
    assert edited
    for form, save in FORMS.items():
        user.restore(start)
        for path in edited:
            Path(path).write_bytes(save(start[path].decode()))
        done = user.run(job)
        assert_explained(done)
        if done.code:
            assert re.search(r"cp1252|UTF-8|changed since", done.err), (form, done.err)
        else:
            out, texts = result(user, done)
            assert texts == expected[1], form
            assert out == expected[0], form
