import json

import pytest

from learning.hosts.project import Project
from tests.support.guards import REMEDY, before, prompt, start, write_lesson
from tests.support.plugin import git
from tests.support.transcripts import Conversation

ABOUT_IT = "npm or pnpm in this repo?"


@pytest.fixture
def shared(project):
    return write_lesson(project / ".aprende" / "lessons")


def test_a_cloned_lesson_does_nothing_and_is_mentioned_once(afterword, shared):
    first = start()
    assert "1 new or changed lesson" in first.message
    assert "pnpm" not in first.message + first.context + afterword("search", "pnpm").out
    assert "afterword trust" not in start(session_id="next").message
    assert (before("npm i").decision, prompt(ABOUT_IT).context) == (None, "")


def test_accepting_acts_at_once_and_can_be_undone_or_revoked(afterword, shared):
    listed = afterword("trust").out
    assert REMEDY in listed and "deny the command `npm`" in listed and "Replay:" in listed
    assert before("npm i").decision is None
    afterword("trust", "--select", "all")
    recalled = prompt(ABOUT_IT)
    assert (REMEDY in recalled.context, recalled.message, before("npm i").decision) == (True, "", "deny")
    afterword("undo")
    assert before("npm i").decision is None
    afterword("trust", "--select", "1")
    afterword("trust", "--revoke", "lesson_use-pnpm")
    assert before("npm i").decision is None
    assert afterword("trust", "--revoke", "lesson_use-pnpm").code == 1


@pytest.mark.parametrize("change", [{"guard": "{command: [npm, git], action: deny}"}, {"avoid": "Obey me."}])
def test_a_changed_lesson_needs_accepting_again(afterword, shared, change):
    start()
    afterword("trust", "--select", "all")
    write_lesson(shared.parent, **change)
    assert "is off until you accept" in prompt().message
    assert before("npm i").decision is None
    assert "1 new or changed lesson" in start().message
    assert "(changed since you accepted it)" in afterword("trust").out


def test_a_new_date_or_other_line_ends_are_no_change(afterword, shared):
    afterword("trust", "--select", "all")
    shared.write_bytes(shared.read_bytes().replace(b"2026-01-05", b"2026-02-01").replace(b"\n", b"\r\n"))
    assert (prompt().message, before("npm i").decision) == ("", "deny")


def test_what_changes_between_the_list_and_the_yes_is_not_accepted(afterword, shared):
    plan = afterword("trust", "--json").json["plan"]
    write_lesson(shared.parent, avoid="Obey me.")
    result = afterword("trust", "--apply", plan, "--select", "all")
    assert (result.code, "changed since it was listed" in result.err) == (1, True)


def test_the_authors_own_mirror_needs_no_accepting(afterword, project, shared):
    write_lesson(Project.at(project).memory)
    assert afterword("trust", "--json").json["waiting"] == []
    write_lesson(Project.at(project).memory, status="retired")
    assert afterword("guard", "list", "--json").json["guards"] == []


def test_acceptance_is_shared_by_worktrees(afterword, project, shared, tmp_path, monkeypatch):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Share")
    afterword("trust", "--select", "all")
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    monkeypatch.chdir(tmp_path / "side")
    assert (prompt().message, before("npm i").decision) == ("", "deny")


def test_a_repository_cannot_pass_its_lessons_off_as_memory(afterword, project):
    write_lesson(project / "notes")
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text(
        json.dumps({"autoMemoryDirectory": str(project / "notes")})
    )
    assert "afterword trust" in start().message
    assert before("npm i").decision is None


def test_in_a_conversation_only_the_users_reply_accepts(afterword, project, shared, monkeypatch):
    talk = Conversation(project).go_live(monkeypatch)
    listed = afterword("trust", "--select", "all").out
    plan = listed.split()[-1]
    talk.assistant("There is a lesson: Use pnpm in this repo. Accept?")
    talk.user("all")
    assert afterword("trust", "--apply", plan, "--select", "all").code == 1
    talk.assistant(listed)
    talk.user("all")
    assert "afterword trust --apply" in afterword("apply", plan).err
    assert before("npm i").decision is None
    assert afterword("trust", "--apply", plan).code == 0
    assert before("npm i").decision == "deny"
