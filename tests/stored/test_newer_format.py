"""A home that a later version wrote is refused, and nothing anywhere is touched."""

import pytest

from learning.cli.main import cli
from tests.faults.jobs import EVERYTHING, HOOKS, lived_in
from tests.faults.user import assert_explained
from tests.support.markers import put


def run_on_a_newer_home(user, job):
    put(user.ours / "format", "999\n")
    before = user.files()
    done = user.run(job)
    assert done.steps == []
    assert user.files() == before
    return done


def test_every_command_refuses_it(user):
    lived_in(user)
    for name in cli.list_commands(None):
        done = run_on_a_newer_home(user, [name])
        assert_explained(done)
        assert (done.code, done.out) == (1, ""), name
        assert "format 999" in done.err and "Update afterword" in done.err


@pytest.mark.parametrize("name", HOOKS)
def test_every_hook_idles_and_only_the_first_says_so(user, name):
    done = run_on_a_newer_home(user, EVERYTHING[name](user))
    assert (done.code, done.err) == (0, "")
    assert "format 999" in done.out if name == "session_start" else done.out == ""
