import pytest

from learning.github.gh import default_repository, remotes
from tests.support.github import HOST
from tests.support.markers import put
from tests.support.plugin import git


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/ana/shop", "github.com/ana/shop"),
        ("https://ana:hunter2@GitHub.com/ana/shop.js.git/", "github.com/ana/shop.js"),
        ("git@github.com:ana/shop.git", "github.com/ana/shop"),
        ("ssh://git@ssh.github.com:443/ana/shop.git", "github.com/ana/shop"),
        ("git@work:ana/shop.git", "github.com/ana/shop"),
        (f"https://{HOST}/ana/shop.git", f"{HOST}/ana/shop"),
        ("https://gitlab.example/ana/shop.git", None),
        ("/srv/git/shop.git", None),
    ],
)
def test_a_remote_counts_only_on_a_host_that_gh_knows(github, project, url, expected):
    ssh = '#!/bin/sh\nif [ "$2" = work ]; then echo hostname github.com; else echo hostname "$2"; fi\n'
    put(github.programs / "ssh", ssh).chmod(0o755)
    git(project, "remote", "add", "origin", url)
    assert [str(found) for found in remotes(project).values()] == ([expected] if expected else [])
    assert github.requests == []


def test_the_default_set_in_gh_wins_over_our_preference(github, project):
    github.remote(project, "origin", "ana/shop")
    github.remote(project, "upstream", "acme/shop")
    assert default_repository(project, "upstream").owner == "acme"
    assert default_repository(project, "origin").owner == "ana"
    git(project, "config", "remote.origin.gh-resolved", "parent/shop")
    assert str(default_repository(project, "upstream")) == f"{HOST}/parent/shop"
