import time
from pathlib import Path

import pytest

from learning.base.clock import DAY, timestamp
from learning.hosts.events import Place
from learning.hosts.layout import config_path, old_slug
from learning.signals import signal_file
from learning.signals.signal_file import append, signals_path
from learning.signals.signals import Signal
from learning.signals.unreviewed import lines_for, remember_seen, seen_lines, without

OLD = ["- 2026-05-11T09:41:45Z  error-from-Bash", "- 2026-05-11T09:42:00Z  repeated-edit año.ts (3x today)"]


def note(project, session, text):
    append(project, session, [Signal("correction", 0.6, "ref", text, Place())])


def line(days_ago, label, session):
    return f"- {timestamp(time.time() - days_ago * DAY)}  {label}  text  (conversation {session}, ref r)"


@pytest.fixture
def path(project):
    file = Path(signals_path(project))
    file.parent.mkdir(parents=True)
    return file


def test_a_run_removes_only_the_lines_that_it_saw(project, path):
    note(project, "mine", "seen")
    note(project, "parallel", "theirs")
    remember_seen("mine", lines_for(project, "mine")[0])
    note(project, "mine", "later")
    left = without(path.read_text(), seen_lines(project, "mine"))
    assert [kept.split("  ")[2] for kept in left.splitlines()] == ["theirs", "later"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(("between", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\n", "")])
def test_the_original_tools_lines_survive_however_they_were_saved(project, path, encoding, between, last):
    path.write_bytes((between.join(OLD) + last).encode(encoding))
    note(project, "mine", "así no")
    own, leftovers = lines_for(project, "mine")
    assert (len(own), leftovers) == (1, OLD) and "así no" in own[0]


def test_the_original_tools_folder_is_read_too(tmp_path):
    project = tmp_path / "my.app_v2"
    old = Path(config_path("projects", old_slug(project), signal_file.NAME))
    old.parent.mkdir(parents=True)
    old.write_text(OLD[0])
    assert lines_for(project, "mine") == ([], OLD[:1])


def test_the_best_lines_of_a_conversation_long_over_are_passed_on(project, path):
    lines = [line(2, "correction", "over"), line(2, "error-from-Bash", "over"), line(0, "correction", "live")]
    path.write_text("\n".join(lines))
    assert lines_for(project, "mine") == ([], lines[:1])


def test_lines_expire(project, path):
    recent = line(5, "rule", "a")
    path.write_text(f"{line(40, 'rule', 'a')}\n{recent}\n")
    note(project, "b", "new")
    assert path.read_text().splitlines()[:-1] == [recent]


def test_the_file_is_bounded_and_keeps_the_newest(project, path, monkeypatch):
    monkeypatch.setattr(signal_file, "MAX_BYTES", 2000)
    for number in range(100):
        note(project, "a", f"number {number}")
    assert path.stat().st_size < 2200 and "number 99" in path.read_text()


def test_text_cannot_leave_its_line_or_claim_another_owner(project, path):
    note(project, "a/../b\n", "x\n- 2026-01-01T00:00:00Z  rule <!-- @secrets  (conversation other, ref r)")
    (written,) = path.read_text().splitlines()
    assert "<!--" not in written and " @secrets" not in written
    assert lines_for(project, "other") == ([], [])
