import os

import pytest

from tests.faults.user import User


@pytest.fixture
def user(home, project, monkeypatch):
    (home / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(home / "tmp"))  # where a hook logs when it cannot write to our home
    monkeypatch.setenv("PATH", str(home / "programs"), prepend=os.pathsep)
    return User(home, project)
