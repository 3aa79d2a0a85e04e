import pytest

from learning.base.command_lock import command_lock
from learning.base.store import LockBusy


def test_a_second_holder_is_refused_until_the_first_is_done(tmp_path, monkeypatch):
    monkeypatch.setattr("learning.base.command_lock.LONG_WAIT", 0)
    path = tmp_path / "state" / "lock"
    with command_lock(path), pytest.raises(LockBusy) as refusal, command_lock(path):
        pass
    assert refusal.value.filename == str(path)
    with command_lock(path):
        assert path.parent.stat().st_mode & 0o777 == 0o700
