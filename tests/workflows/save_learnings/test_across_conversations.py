"""What several conversations, branches and people write in one journal."""

import pytest

from tests.support.markers import draft
from tests.support.plugin import git
from tests.support.transcripts import Conversation

RELEASE = {
    "change": "new-skill",
    "name": "release",
    "description": "Use when cutting a release of the shop.",
    "text": "1. Test.\n2. Tag.",
    "why": "The same steps.",
    "instances": ["Released today"],
}


def save_and_commit(afterword, project, topic):
    entry = {"topic": topic, "kind": "bug-fix", "body": f"Mended {topic}."}
    assert afterword("save", "--draft", draft(learnings=[entry])).code == 0
    git(project, "add", ".")
    git(project, "commit", "-qm", topic)


def journals(project):
    return "".join(path.read_text() for path in (project / ".claude/journal").glob("*.md"))


@pytest.fixture
def trunk(project):
    git(project, "checkout", "-qb", "main")
    git(project, "commit", "--allow-empty", "-qm", "Start")


def test_two_branches_merge_with_no_driver(project, afterword, trunk):
    for branch in ("fix/cart", "fix-login", "main"):
        git(project, "checkout", "-qB", branch, "main")
        save_and_commit(afterword, project, branch.replace("/", "-"))
    for branch in ("fix/cart", "fix-login"):
        git(project, "merge", "--no-edit", branch)
    assert journals(project).count("Mended") == 3
    assert len(list((project / ".claude/journal").glob("*_main.md"))) == 1


def test_two_people_on_one_branch_merge_too(project, afterword, trunk):
    git(project, "remote", "add", "origin", str(project / "nowhere"))
    save_and_commit(afterword, project, "theirs")
    git(project, "tag", "theirs")
    git(project, "reset", "-q", "--hard", "HEAD~")
    save_and_commit(afterword, project, "mine")
    git(project, "merge", "--no-edit", "theirs")
    assert journals(project).count("Mended") == 2
    save_and_commit(afterword, project, "later")
    assert journals(project).count("Mended") == 3


@pytest.mark.parametrize("name", ["release", "cut-a-release"])
def test_a_workflow_noted_in_two_conversations_is_proposed(project, afterword, monkeypatch, name):
    def note(**changed):
        return afterword("save", "--draft", draft(proposals=[{**RELEASE, **changed}]), "--json").json

    Conversation(project).go_live(monkeypatch)
    assert "it has 1" in "".join(note()["summary"])
    assert note(instances=["Cut the release this morning"])["plan"] is None
    Conversation(project).go_live(monkeypatch)
    assert "Workflow seen before: release." in afterword("save", "--dry-run").out
    assert note(name="deploy", description="Use when putting the docs site live.")["plan"] is None
    assert note(name=name)["plan"]


def test_in_a_terminal_the_same_draft_twice_is_one_occasion(project, afterword):
    plans = [
        afterword("save", "--draft", draft(proposals=[{**RELEASE, "instances": [instance]}]), "--json").json[
            "plan"
        ]
        for instance in ("Released 1.2", "Released 1.2", "Released 1.3")
    ]
    assert list(map(bool, plans)) == [False, False, True]
