"""The real gh, against a server on loopback."""

import pytest

from learning.consent import in_conversation as conversation
from tests.support.github import HOST, Answer
from tests.support.markers import put
from tests.support.plugin import git
from tests.support.transcripts import Conversation
from tests.workflows.save_learnings.test_team import OURS, head, remote, save, team  # noqa: F401

# ruff: noqa: F811
REPOSITORY = "/repos/acme/agents"


@pytest.fixture
def pulls(github, team, remote, tmp_path):
    """The pull requests of a team repository whose main branch refuses every push."""
    opened = []
    put(remote / "hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/main ]\n').chmod(0o755)
    git(team, "remote", "set-url", "origin", f"http://{HOST}/acme/agents.git")
    git(team, "remote", "set-url", "--push", "origin", str(remote))

    def fork(body):
        if not (tmp_path / "fork.git").exists():
            git(tmp_path, "clone", "-q", "--bare", str(remote), "fork.git")
        return Answer({"owner": {"login": "ana"}, "clone_url": str(tmp_path / "fork.git")}, 202)

    def create(body):
        opened.append({**body, "html_url": f"http://{HOST}/acme/agents/pull/1"})
        return Answer(opened[-1], 201)

    github.rest[f"GET {REPOSITORY}"] = lambda body: Answer({"permissions": {"push": False, "pull": True}})
    github.rest[f"POST {REPOSITORY}/forks"] = fork
    github.rest[f"GET {REPOSITORY}/pulls"] = lambda body: Answer(opened)
    github.rest[f"POST {REPOSITORY}/pulls"] = create
    return opened


def test_from_a_refused_push_to_one_pull_request(pulls, team, save, afterword, tmp_path, github):
    assert "No learning is waiting" in afterword("contribute").out
    assert "`afterword contribute` offers it" in save()
    listed = afterword("contribute").out
    assert f"Open a pull request on {HOST}/acme/agents" in listed
    assert all(name in listed for name in [*OURS, "your fork"])
    afterword("contribute", "--select", "no")
    assert not [request for request in github.requests if request.startswith("POST")]

    assert "Opened the pull request" in afterword("contribute", "--select", "yes").out
    save("Sixty for reports.")
    assert "Updated the pull request" in afterword("contribute", "--select", "yes").out
    (pull,) = pulls
    owner, branch = pull["head"].split(":")
    assert (owner, pull["base"]) == ("ana", "main")
    assert git(tmp_path / "fork.git", "rev-parse", branch) == head(team)


def test_a_protected_branch_needs_no_fork(pulls, team, remote, save, afterword, github):
    github.rest[f"GET {REPOSITORY}"] = lambda body: Answer({"permissions": {"push": True}})
    save()
    assert afterword("contribute", "--select", "yes").code == 0
    assert git(remote, "rev-parse", pulls[0]["head"].removeprefix("acme:")) == head(team)


def test_other_commits_are_never_published(pulls, team, save, afterword):
    git(team, "commit", "-qm", "Private", "--allow-empty")
    save()
    assert "did not make" in afterword("contribute", "--select", "yes").err
    assert pulls == []


def test_a_refusal_from_github_fails_the_command(pulls, save, afterword, github):
    github.rest[f"POST {REPOSITORY}/forks"] = lambda body: Answer({"message": "Forking is disabled"}, 403)
    save()
    done = afterword("contribute", "--select", "yes")
    assert (done.code, "Forking is disabled" in done.err) == (1, True)


def test_in_a_conversation_it_takes_the_users_yes(pulls, project, save, afterword, monkeypatch):
    save()
    monkeypatch.setattr(conversation, "_POLLS", ())
    talk = Conversation(project).go_live(monkeypatch)
    listed = afterword("contribute", "--select", "yes").out
    plan = listed.split()[-1]
    assert afterword("contribute", "--apply", plan).code == 1
    talk.assistant(listed)
    talk.user("yes")
    assert afterword("apply", plan).code == 1
    assert pulls == []
    assert "Opened" in afterword("contribute", "--apply", plan).out
