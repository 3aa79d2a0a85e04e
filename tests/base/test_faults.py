import os

import pytest

from learning.base.faults import MAX_BYTES, log_fault, log_paths, read_faults, take_notice


@pytest.fixture
def ours(home, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(home))
    return str(home / ".afterword")


def test_a_message_that_may_quote_the_payload_is_left_out(ours):
    log_fault(ours, "Stop", "signals.stop", KeyError("what the user typed"))
    assert [str(fault) for fault in read_faults(ours)] == ["Stop (signals.stop): KeyError"]


def test_each_cause_is_told_once_and_the_log_is_bounded(ours):
    log_fault(ours, "Stop", "start", ImportError("first"))
    assert "first" in take_notice(ours)
    for _ in range(3000):
        log_fault(ours, "Stop", "start", ImportError("first"))
    assert take_notice(ours) == ""
    log_fault(ours, "Stop", "start", ImportError("second"))
    assert "second" in take_notice(ours)
    assert os.path.getsize(log_paths(ours)[0]) < MAX_BYTES + 500


def test_a_link_in_the_temp_folder_is_not_followed(ours, home):
    target = home / "notes.txt"
    target.write_text("mine")
    os.symlink(target, log_paths(ours)[1])
    log_fault(ours, "Stop", "start", ImportError("x"), use_home=False)
    assert target.read_text() == "mine"
