import json

import pytest

from learning.hosts.layout import slug
from learning.hosts.project import Project
from tests.support.client import Session
from tests.support.fake_api import say
from tests.support.plugin import git
from tests.support.transcripts import Conversation


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/src/my.app_v2", "-src-my-app-v2"), ("C:\\Users\\a\\x", "C--Users-a-x"), ("/é/😀", "-----")],
)
def test_slug(path, expected):
    assert slug(path) == expected


def test_subfolders_and_worktrees_share_a_project(project):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../branch")
    (project / "web").mkdir()
    assert Project.at(project / "web") == Project(project, project)
    assert Project.at(project.parent / "branch") == Project(project, project.parent / "branch")


def test_a_folder_cannot_claim_to_be_another_projects_worktree(project):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../branch")
    stranger = project.parent / "download"
    stranger.mkdir()
    (stranger / ".git").write_text((project.parent / "branch" / ".git").read_text())
    assert Project.at(stranger).root == stranger


def test_a_projects_transcripts_are_not_its_neighbours(project):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../branch")
    (project / "vendor").mkdir()
    git(project / "vendor", "init")
    ours = [project, project / "web", project.parent / "branch"]
    conversations = [Conversation(cwd) for cwd in (*ours, project.parent / "shop-v2", project / "vendor")]
    for conversation in conversations:
        conversation.user("hello")
    assert set(Project.at(project).transcripts()) == {conversation.path for conversation in conversations[:3]}


def test_outside_git_the_launch_folder_is_the_project(tmp_path, monkeypatch):
    (tmp_path / "notes").mkdir()
    Conversation(tmp_path).go_live(monkeypatch).user("hello")
    monkeypatch.chdir(tmp_path / "notes")
    assert Project.here().root == tmp_path.resolve()


def test_memory_can_be_moved(project, home):
    (home / ".claude" / "settings.json").write_text(json.dumps({"autoMemoryDirectory": "~/notes"}))
    assert Project.at(project).memory == home / "notes"


@pytest.mark.parametrize("name", ["my.app_v2 ñ😀", "long" * 55], ids=["odd", "long"])
def test_memory_is_where_the_client_looks(host, project, name):
    root = project.parent / name
    host.project = root / "web"
    host.project.mkdir(parents=True)
    git(root, "init")
    with Session(host) as session:
        session.turn("hello", say("Hello."))
    start = next(event for event in session.events if event.get("subtype") == "init")
    assert start["memory_paths"]["auto"].rstrip("/") == str(Project.at(host.project).memory)
