import hashlib
import json

import pytest

from tests.support.markers import journal, leave, marker, put, snapshot
from tests.support.plugin import run_hook


@pytest.fixture
def state(home):
    return home / ".claude/state/learning-capture-state.json"


def atl_hash(topic, body):
    return hashlib.sha256(f"{topic}|decision|{body}".encode()).hexdigest()[:16]


def atl_state(project, hashes, **more):
    return json.dumps({"projects": {str(project).replace("/", "-"): {"processedMarkers": hashes}, **more}})


def waiting(afterword):
    return [found["body"] for found in afterword("markers", "--json").json["markers"]]


def test_it_is_written_in_atls_shape_and_keeps_what_it_does_not_know(project, state, afterword):
    other = {"lastProcessedAt": "2026-01-01T00:00:00Z", "processedMarkers": None, "extra": 1}
    put(state, json.dumps({"version": 7, "projects": {"-other": other}}))
    leave(project, marker("a", body="One."))
    afterword("save", "--from-markers")
    stored = json.loads(state.read_text())
    ours = stored["projects"].pop(str(project).replace("/", "-"))
    assert ours["processedMarkers"] == [atl_hash("a", "One.")]
    assert ours["lastProcessedAt"].endswith("Z")
    assert stored == {"version": 7, "projects": {"-other": other}}


@pytest.mark.parametrize("folder", [".claude", ".atl"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_atls_first_line_hashes_are_honoured(project, home, afterword, folder, encoding):
    path = home / folder / "state/learning-capture-state.json"
    put(path, atl_state(project, [atl_hash("a", "One.")]).encode(encoding))
    leave(project, marker("a", body="One.\nMore."), marker("a", body="Two."))
    assert waiting(afterword) == ["Two."]


def test_markers_that_differ_in_a_later_line_are_two(project, afterword):
    for body in ("One.", "One.\nMore.", "One.\nOther."):
        leave(project, marker(body=body))
        assert waiting(afterword) == [body]
        afterword("save", "--from-markers")
    assert journal(project).count("**auth-refresh**") == 3


def test_a_marker_that_falls_off_the_cap_stays_done(project, state, afterword):
    put(state, atl_state(project, [atl_hash("old", "One.")]))
    leave(project, marker("old", body="One.\nMore."))
    leave(project, "\n".join(marker("t", "bug-fix", f"Number {n}.") for n in range(5001)))
    assert "Saved 5,001 learnings" in afterword("save", "--from-markers").out
    (entry,) = json.loads(state.read_text())["projects"].values()
    assert len(entry["processedMarkers"]) == 5000
    assert waiting(afterword) == []
    assert "marker" not in run_hook("SessionStart", {"source": "startup"}).out


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"projects": {"a"',
        b"[]",
        b'{"projects": [1]}',
        b'{"projects": {"a": {"processedMarkers": [{}]}}}',
        b"\0\1\2",
    ],
)
@pytest.mark.parametrize("reader", ["hook", "markers", "save"])
def test_a_damaged_file_is_set_aside_and_named(project, state, afterword, damage, reader):
    leave(project, marker())
    put(state, damage)
    if reader == "hook":
        said = run_hook("SessionStart", {"source": "startup"}).json["systemMessage"]
    else:
        done = afterword(*(["save", "--from-markers"] if reader == "save" else ["markers"]))
        said = done.out + done.err
    (aside,) = state.parent.glob("*.damaged-*")
    assert aside.read_bytes() == damage
    assert aside.name in said


def test_with_all_state_lost_nothing_is_saved_twice_or_rolled_back(project, home, state, afterword):
    leave(project, marker(body="Old."), marker(body="New."))
    afterword("save", "--from-markers")
    page = project / ".claude/wiki/auth-refresh.md"
    page.write_text(page.read_text().replace("New.", "By hand."))
    before = snapshot(project)
    for path in (state, *home.glob(".afterword/projects/*/marker-ledger.json")):
        path.unlink()
    assert "2 were already in the journal" in afterword("save", "--from-markers").out
    assert snapshot(project) == before
    assert waiting(afterword) == []
