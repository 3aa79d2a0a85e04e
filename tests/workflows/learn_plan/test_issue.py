import pytest

from learning.hosts.project import Project
from tests.support.github import HOST, Answer
from tests.support.plugin import REPO, git
from tests.workflows.learn_plan.landed import candidate, report


@pytest.fixture
def fork(github, merged):
    github.remote(merged, "origin", "ana/shop")
    github.remote(merged, "upstream", "acme/shop")
    github.read_only.add("acme/shop")
    return github


def test_a_plan_gets_one_labelled_issue_in_the_fork(decide, afterword, bundle, fork, merged):
    decide()
    assert afterword("issue", bundle).out == f"Filed http://{HOST}/ana/shop/issues/1\n"
    assert afterword("issue", bundle).out.startswith("Already filed")
    Project.at(merged).state("issues.json").unlink()  # as in a teammate's clone
    assert afterword("issue", bundle, "--label", "other", "--json").json["created"] is False
    (issue,) = fork.issues["ana/shop"]
    assert (issue["title"], issue["labelIds"]) == ("Learnings: Take a percentage off", ["afterword:learn"])
    assert "- [ ] `SHOULD_BE_CODE` Reject a percent over 100" in issue["body"]
    assert "Skipped angles: validation-risk" in issue["body"]
    assert fork.issues["acme/shop"] == []
    assert "IssueSearch" not in fork.requests


def test_a_label_that_exists_is_used(decide, afterword, bundle, fork):
    decide()
    fork.labels["ana/shop"].add("afterword:learn")
    afterword("issue", bundle)
    assert fork.issues["ana/shop"][0]["labelIds"] == ["afterword:learn"]


def test_upstream_gets_it_by_choice_once_and_without_a_label(decide, afterword, bundle, fork, merged):
    decide()
    assert afterword("issue", bundle, "--repo", "acme/shop", "--json").json["created"] is True
    fork.issues["acme/shop"] += [{"url": "", "body": "Another."}] * 150
    Project.at(merged).state("issues.json").unlink()
    git(merged, "config", "remote.upstream.gh-resolved", "base")  # as `gh repo set-default` does
    assert afterword("issue", bundle).out == f"Already filed: http://{HOST}/acme/shop/issues/1\n"


def test_a_dry_run_names_the_repository_and_sends_nothing(decide, afterword, bundle, fork, merged):
    decide(reports={"a": report("existing-docs", candidate("NEW_DOC", f"Ask @ana on {merged}/src/cart.py"))})
    shown = afterword("issue", bundle, "--dry-run").out
    assert shown.startswith(
        f"Repository: {HOST}/ana/shop\nFor the remote upstream instead, add --repo {HOST}/acme"
    )
    assert "Ask @\u200bana on src/cart.py" in shown
    assert fork.requests == []


def test_a_failure_can_be_tried_again(decide, afterword, bundle, fork):
    decide()
    fork.instead[0] = Answer({"message": "Bad credentials"}, 401)
    assert "gh auth login" in afterword("issue", bundle).err
    assert afterword("issue", bundle, "--json").json["created"] is True


def test_what_is_missing_is_named(decide, afterword, bundle, github):
    assert "Run `afterword decide` first" in afterword("issue", bundle).err
    decide(decision="SKIP", docs=[])
    assert "nothing to file" in afterword("issue", bundle).err
    decide()
    assert "cannot be a label" in afterword("issue", bundle, "--label=--web").err
    assert "Name one with --repo" in afterword("issue", bundle).err
    assert "does not name a repository" in afterword("issue", bundle, "--repo=--web").err
    (github.programs / "gh").unlink()
    assert "is not installed" in afterword("issue", bundle, f"--repo={HOST}/ana/shop").err


def test_filing_is_never_pre_approved():
    heads = [path.read_text().split("\n---\n")[0] for path in REPO.glob("skills/*/SKILL.md")]
    assert any("afterword evidence" in head for head in heads)
    assert not any("afterword issue" in head for head in heads)
