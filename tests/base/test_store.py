import json
import stat
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.base.dates import parse_day, parse_time
from learning.base.home import project_key
from learning.base.store import LockBusy, append_record, dump_json, locked, parse_json, read_records
from learning.base.switches import is_on, set_switch
from tests.support.plugin import REPO

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(values)
def test_json_agrees_with_the_standard_library(value):
    assert json.loads(dump_json(value)) == parse_json(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a":}', '"x', "{} x", "[" * 100_000, b"\xff"], ids=range(7))
def test_bad_json_is_a_value_error(text):
    with pytest.raises(ValueError):
        parse_json(text)


def test_a_log_is_private_and_survives_a_damaged_line(tmp_path):
    log = tmp_path / "a" / "b" / "log"
    append_record(log, {"n": 1})
    log.write_bytes(log.read_bytes() + b'{"n"\n')
    append_record(log, {"n": 2})
    assert read_records(log) == [{"n": 1}, {"n": 2}]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log, tmp_path / "a")] == [0o600, 0o700]


def test_on_windows_a_lock_is_waited_for(tmp_path, monkeypatch):
    busy = [True] * 30

    def locking(descriptor, mode, size):
        if busy and busy.pop():
            raise PermissionError

    with monkeypatch.context() as windows:
        windows.setattr(
            "learning.base.store.msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2), raising=False
        )
        windows.setattr(sys, "platform", "win32")
        with locked(tmp_path / "lock"):
            assert not busy


def test_a_lock_keeps_another_process_waiting(tmp_path):
    code = f"""from learning.base.store import locked
print(flush=True)
with locked({str(tmp_path / "lock")!r}): pass"""
    with locked(tmp_path / "lock"):
        other = subprocess.Popen([sys.executable, "-c", code], cwd=REPO, stdout=subprocess.PIPE)
        other.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            other.wait(0.5)
    other.communicate()
    assert other.returncode == 0


def test_namesakes_have_their_own_state():
    assert project_key("/a/api") != project_key("/b/api")


def test_a_projects_switch_wins():
    set_switch("recall", False)
    set_switch("recall", True, "/a")
    assert [is_on("recall", "/a"), is_on("recall", "/b"), is_on("guards", "/b")] == [True, False, True]


@pytest.mark.parametrize(
    "text", ["2026-05-11", "2026/5/11", "2026-05-11T09:00:00Z", "11 May 2026", "May 11, 2026"]
)
def test_date_spellings(text):
    assert str(parse_day(text)) == "2026-05-11"


def test_a_date_with_two_readings_is_not_guessed():
    assert parse_day("05/11/2026") is None


def test_times_with_and_without_a_zone():
    assert parse_time("1970-01-01T00:01:00.5Z") - 0.5 == parse_time("1970-01-01T01:01:00+01:00") == 60


def test_a_lock_is_waited_for_only_as_long_as_the_caller_says(tmp_path, monkeypatch):
    naps = []
    clock = SimpleNamespace(monotonic=lambda: sum(naps), sleep=naps.append)
    monkeypatch.setattr("learning.base.store.time", clock)
    with locked(tmp_path / "lock"):
        with pytest.raises(LockBusy), locked(tmp_path / "lock", seconds=0):
            pass
        assert not naps
        with pytest.raises(LockBusy), locked(tmp_path / "lock"):
            pass
    assert 0 < sum(naps) < 2  # the default is what a guard's verdict waits
