"""A guard means what its author typed, or says why it cannot."""

import pytest

from learning.hosts.project import Project
from tests.support.guards import write_lesson


@pytest.fixture
def tried(project, afterword):
    def tried(guard, *arguments):
        write_lesson(Project.at(project).memory, guard=guard)
        return afterword("guard", *arguments).out

    return tried


def test_a_check_keeps_its_negation(tried):
    assert "`! git grep -n it.skip`" in tried("\n  at: finish\n  check: ! git grep -n it.skip", "list")
    assert "starts with `!` needs quotes" in tried("{at: finish, check: ! git grep -n it.skip}", "list")


@pytest.mark.parametrize("value", ["# noqa", "#region"])
def test_a_value_that_yaml_takes_for_a_comment_does_not_widen_the_guard(tried, value):
    assert "in quotes if that starts with `#`" in tried(f"\n  path: '*.py'\n  text: {value}", "list")


def test_a_comment_in_place_of_a_guard_is_no_guard(tried):
    assert tried("# none yet", "list") == tried(None, "list")


def test_an_action_that_lacks_its_indentation_still_counts(tried):
    assert "deny the command `npm`" in tried("\n  command: npm\naction: deny", "list")


@pytest.mark.parametrize(
    ("written", "command", "is_denied"),
    [
        ("Git push --force", "git push -f", True),
        ("Rscript", "Rscript a.R", True),
        ("Pip install", "python -m pip install x", True),
        ("cargo publish", "cargo +nightly publish", True),
        ("cargo +nightly", "cargo +nightly build", True),
        ("cargo +nightly", "cargo +stable build", False),
        ("cargo test", "cargo t", True),
        ("gh pr create", "gh pr create --help", False),
        ("rm -rf", "rm -rf build --help", True),
    ],
)
def test_a_command_is_known_however_either_side_spells_it(tried, written, command, is_denied):
    assert (": deny" in tried(f"{{command: {written}, action: deny}}", "test", command)) == is_denied


def test_building_the_tests_is_no_run_of_them(tried):
    guard = "{at: finish, changed: '*.rs', needs: {ran: cargo test}, action: deny}"
    supposing = ("test", "--finish", "--changed", "a.rs", "--ran")
    assert "It is silent" in tried(guard, *supposing, "cargo test")
    assert "It is silent" not in tried(guard, *supposing, "cargo test --no-run")
