import os
import time

import pytest

from learning.base.clock import DAY
from learning.base.switches import set_switch
from tests.support.markers import journal, leave, marker
from tests.support.plugin import run_hook

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def start():
    return run_hook("SessionStart", {"source": "startup"}).out


def stop(talk, reply):
    run_hook("Stop", {"transcript_path": str(talk.path), "last_assistant_message": reply})


def topics(afterword):
    return [found["topic"] for found in afterword("markers", "--json").json["markers"]]


def copies(home):
    return list(home.glob(".afterword/projects/*/markers/*.json"))


@pytest.mark.parametrize("seen_at", ["start", "stop"])
def test_a_marker_outlives_its_transcript_without_its_secret(project, home, afterword, seen_at):
    text = marker("deploys", body=f"Deploys take {TOKEN} from the vault.")
    talk = leave(project, text)
    if seen_at == "start":
        start()
    else:
        stop(talk, text)
    (copy,) = copies(home)
    assert TOKEN not in copy.read_text()
    talk.path.unlink()
    os.utime(copy, (time.time() - 90 * DAY,) * 2)
    assert "--from-markers --all" in start()
    assert "Saved 1 learning" in afterword("save", "--from-markers").out
    assert "from the vault" in journal(project)
    assert "marker" not in start()
    afterword("undo")
    assert topics(afterword) == ["deploys"]


def test_a_saved_marker_does_not_come_back_and_its_copy_expires(project, home, afterword):
    talk = leave(project, marker(body=f"It takes {TOKEN}."))
    start()
    afterword("save", "--from-markers")
    talk.path.unlink()
    assert topics(afterword) == []
    os.utime(copies(home)[0], (time.time() - 31 * DAY,) * 2)
    start()
    assert copies(home) == []


def test_no_copy_is_kept_with_capture_off(project, home):
    set_switch("capture", False, project)
    stop(leave(project, marker()), marker())
    assert "1 unprocessed marker" in start()
    assert copies(home) == []


@pytest.mark.parametrize("command", [("save", "--from-markers"), ("markers", "--dismiss")])
def test_undo_brings_markers_back_after_another_project_has_saved(project, afterword, monkeypatch, command):
    other = project.with_name("other")
    other.mkdir()
    leave(project, marker("ours"))
    leave(other, marker("theirs"))
    afterword(*command)
    monkeypatch.chdir(other)
    afterword("save", "--from-markers")
    monkeypatch.chdir(project)
    assert afterword("undo").code == 0
    assert topics(afterword) == ["ours"]
    monkeypatch.chdir(other)
    assert topics(afterword) == []
