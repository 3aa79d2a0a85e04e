import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.changes.applying import apply_change
from learning.changes.reverting import LinesOverlap, revert
from learning.changes.transactions import all_records
from learning.hosts.project import Project
from tests.support.lessons import DOC, LESSON, MEMORY, save, snapshot

THEIRS = "- [Deploys](deploys.md) — on Fridays\n"


def add(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        ("a\n", "a\nours\n", "a\nours\nlater\n", "a\nlater\n"),
        ("a\n", "a\nours\n", "a\nlater\nours\n", "a\nlater\n"),
        ("a", "a\nours\n", "A\nours\nlater\n", "A\nlater\n"),
        ("b\nc\n", "b\nc\na\n", "a\nb\nc\nd\n", "b\nc\nd\n"),
        ("a\nb\n", "a\nours\nb\n", "a\nb\nlater\n", "a\nb\nlater\n"),
        ("a\nold\nb\n", "a\nb\n", "later\na\nb\n", "later\na\nold\nb\n"),
        ("a\nold\nb\n", "a\nb\n", "a\nb\nold\n", "a\nb\nold\n"),
        ("a\nold\n", "a\nnew\n", "a\nnew\nlater\n", "a\nold\nlater\n"),
        ("a\n", "a\n\n## H\n\n- ours\n", "a\n\n## H\n\n- ours\n- later\n", "a\n\n## H\n\n- later\n"),
        ("a\n", "a\n\n## H\n\n- ours\n", "a\n\n## H\n\n- ours\n\n## I\n\nb\n", "a\n\n## I\n\nb\n"),
    ],
)
def test_only_the_change_is_taken_out(before, after, now, expected):
    assert revert(before, after, now) == expected


@pytest.mark.parametrize(
    ("before", "after", "now"),
    [
        ("a\n", "a\nours\n", "a\nours, reworded\n"),
        ("a\nold\n", "a\nnew\n", "a\nnewer\n"),
        ("a\nold\nb\n", "a\nnew\nb\n", "a\nb\n"),
    ],
)
def test_an_edit_to_the_same_lines_is_never_discarded(before, after, now):
    with pytest.raises(LinesOverlap):
        revert(before, after, now)


@given(st.lists(st.sampled_from(["kept", "we add", "we delete", "they add"]), max_size=12))
def test_any_mix_of_our_lines_and_theirs_comes_apart(fates):
    def text(*present):
        return "".join(f"{fate} {n}\n" for n, fate in enumerate(["kept", *fates]) if fate in present)

    result = revert(text("kept", "we delete"), text("kept", "we add"), text("kept", "we add", "they add"))
    lines = result.splitlines(keepends=True)
    assert "".join(line for line in lines if "they add" not in line) == text("kept", "we delete")
    assert "".join(line for line in lines if "we delete" not in line) == text("kept", "they add")


@pytest.mark.parametrize("earlier", ["", "- [Style](style.md) — tabs\r\n"])
def test_a_line_that_auto_memory_added_stays_and_the_guard_goes(project, afterword, earlier):
    index = Project.here().memory / "MEMORY.md"
    theirs = THEIRS.replace("\n", "\r\n") if earlier else THEIRS
    if earlier:
        index.parent.mkdir(parents=True)
        index.write_bytes(earlier.encode())
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})
    add(index, theirs)
    saved = snapshot(index.parent)

    reversal = afterword("undo", "--json").json["change"]
    assert list(snapshot(index.parent)) == [index]
    lines = index.read_bytes().decode().splitlines(keepends=True)
    assert "".join(line for line in lines if line.startswith("-")) == earlier + theirs
    assert afterword("guard", "list", "--json").json["guards"] == []
    afterword("undo", reversal)
    assert snapshot(index.parent) == saved


def test_an_older_change_is_undone_beneath_a_newer_one(project, afterword):
    save(afterword, LESSON)
    first = all_records()[0]
    save(afterword, MEMORY)
    for file in first.files:  # as an earlier version recorded it
        (first.folder / str(file.after)).unlink(missing_ok=True)
    assert afterword("undo", first.id).code == 0
    index = (Project.here().memory / "MEMORY.md").read_text()
    assert (LESSON["title"] in index, MEMORY["title"] in index) == (False, True)


def test_a_page_that_was_added_to_is_not_cut_down_to_the_addition(project, afterword):
    save(afterword, LESSON)
    memory = Project.here().memory
    add(next(memory.glob("lesson_*")), "\nAlso in CI.\n")
    before, done = snapshot(memory), afterword("undo")
    assert (done.code, snapshot(memory)) == (1, before)
    assert "would discard that edit" in done.err


def test_a_file_that_was_deleted_since_stays_deleted(project, afterword):
    (project / "CLAUDE.md").write_text("# Shop\n")
    save(afterword, DOC, LESSON)
    (project / "CLAUDE.md").unlink()
    shutil.rmtree(Project.here().memory)
    assert (afterword("undo").code, snapshot(project)) == (0, {})


def test_json_is_never_left_invalid(project, afterword):
    path = project / "settings.json"
    path.write_text(json.dumps({"a": 1}, indent=1))
    apply_change("Test", Project.here(), lambda f: f.write(path, json.dumps({"a": 1, "b": [2]}, indent=1)))
    path.write_text(json.dumps({"a": 1, "b": [2], "c": 3}, indent=1))
    assert afterword("undo").code == 1
    assert json.loads(path.read_text()) == {"a": 1, "b": [2], "c": 3}
