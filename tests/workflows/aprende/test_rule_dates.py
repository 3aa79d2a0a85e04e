"""A rule was not broken before it was written."""

import pytest

from tests.support.lessons import propose
from tests.support.plugin import git
from tests.workflows.aprende.test_rules import LINT, NPM, RULES, work


@pytest.mark.parametrize(("date", "first"), [("2099-01-01", LINT), ("2001-01-01", NPM), (None, NPM)])
def test_a_rule_ranks_by_the_times_since_git_first_had_it(project, afterword, date, first):
    path = project / "CLAUDE.md"
    path.write_text("# Shop\n\n- Run `make lint` before you commit.\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    path.write_text(RULES)
    if date:
        git(project, "commit", "-am", "More rules", f"--date={date}T12:00:00Z")
    work(project, "npm ci", "git commit -m a")
    work(project, "npm ci")
    afterword("instructions")
    listing = propose(afterword, LINT, NPM)["listing"]
    assert f"1. [lesson]      {first['title']}" in listing
    assert ("Written on 2099-01-01. Times broken since: 0." in listing) == (first is LINT)
