import pytest

from tests.support.markers import definition, draft, put
from tests.support.plugin import git

OURS = ["agents/api/agent.md", "agents/api/children/limits.md"]


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def team(project, home, remote, afterword):
    """A clone that holds the agent `api`, which the project links to."""
    clone = home / "team"
    git(home, "init", "-q", "-b", "main", "team")
    put(clone / OURS[0], definition("api"))
    git(clone, "add", ".")
    git(clone, "commit", "-qm", "First")
    git(clone, "remote", "add", "origin", str(remote))
    git(clone, "push", "-qu", "origin", "main")
    (project / ".claude/agents").mkdir(parents=True)
    (project / ".claude/agents/api.md").symlink_to(clone / OURS[0])
    assert afterword("config", "team-repo", clone).code == 0
    assert afterword("config", "team-push", "on").code == 0
    return clone


@pytest.fixture
def save(afterword):
    def run(body="Thirty seconds."):
        entry = {"topic": "limits", "kind": "discovery", "body": body, "agent": "api"}
        done = afterword("save", "--draft", draft(learnings=[entry]))
        assert done.code == 0, done.err
        return done.out

    return run


def head(repo):
    return git(repo, "rev-parse", "main")


def last_commit(repo):
    return git(repo, "show", "--name-only", "--format=", "main").split()


def test_only_our_files_are_committed_and_pushed(project, team, remote, save):
    put(team / "staged.md", "mine")
    git(team, "add", "staged.md")
    put(team / "agents/api/children/loose.md", "mine")
    assert "committed 2 files and pushed" in save()
    assert last_commit(remote) == OURS
    assert git(team, "status", "--porcelain") == "A  staged.md\n?? agents/api/children/loose.md\n"
    assert (project / ".claude/agents/api.md").is_symlink()
    assert "Team repo" not in save()


def test_an_approved_identity_change_is_shared_too(team, remote, afterword):
    proposal = {
        "change": "agent-identity",
        "name": "api",
        "text": "And the cache.",
        "why": "It keeps coming.",
    }
    plan = afterword("save", "--draft", draft(proposals=[proposal]), "--json").json["plan"]
    assert "committed 1 file and pushed" in afterword("apply", plan, "--select", "all").out
    assert "And the cache." in git(remote, "show", f"main:{OURS[0]}")


def test_an_undo_is_shared_too_and_sharing_goes_on(team, remote, afterword, save):
    save()
    assert "committed 2 files and pushed" in afterword("undo").out
    assert git(team, "status", "--porcelain") == ""
    assert git(remote, "diff", "main~2", "main") == ""
    assert "and pushed" in save("Sixty for reports.")


def test_an_undo_does_not_commit_somebodys_edit(team, afterword, save):
    save()
    put(team / OURS[0], (team / OURS[0]).read_text().replace("name: api", "name: api\ncolor: red"))
    assert afterword("undo").code == 0
    assert "color: red" not in git(team, "show", f"HEAD:{OURS[0]}")


def diverge(team, remote, afterword):
    git(team, "commit", "-qm", "Theirs", "--allow-empty")
    git(team, "push", "-q")
    git(team, "reset", "-q", "--hard", "HEAD~")


def forbid(team, remote, afterword):
    put(remote / "hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        (lambda team, remote, afterword: afterword("config", "team-push", "off"), "team-push is off"),
        (diverge, "diverged"),
        (forbid, "no permission"),
        (
            lambda team, remote, _: git(team, "remote", "set-url", "origin", f"{remote}-gone"),
            "cannot be reached",
        ),
        (lambda team, *_: git(team, "branch", "--unset-upstream"), "no upstream"),
        (lambda team, *_: git(team, "commit", "-qm", "Private", "--allow-empty"), "other commits"),
    ],
)
def test_what_cannot_be_pushed_stays_local_and_the_summary_says_why(
    team, remote, afterword, save, obstacle, cause
):
    obstacle(team, remote, afterword)
    before = head(remote)
    said = save()
    assert "stays local" in said
    assert cause in said
    assert last_commit(team) == OURS
    assert head(remote) == before


def test_somebodys_uncommitted_edit_is_never_committed(team, save):
    put(team / OURS[0], definition("api", "Half a thought.\n"))
    before = head(team)
    assert "other uncommitted edits in agent.md" in save()
    assert head(team) == before
    assert (team / OURS[1]).exists()


def test_a_commit_that_git_refuses_is_made_by_the_next_save(team, remote, save):
    hook = put(team / ".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert "stays local and uncommitted" in save()
    assert git(team, "diff", "--cached") == ""
    hook.unlink()
    assert "and pushed" in save("Sixty for reports.")
    assert last_commit(remote) == OURS


def test_a_repository_that_was_not_named_gets_no_commit(project, save):
    put(project / ".claude/agents/api.md", definition("api"))
    assert "Team repo" not in save()
    assert git(project, "rev-list", "--all") == ""
