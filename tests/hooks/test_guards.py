import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learning.activity import ledger
from learning.base.faults import read_faults
from learning.base.home import home_path
from learning.documents.places import global_folder
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import REMEDY, Answer, before, prompt, write_lesson
from tests.support.plugin import git


@pytest.fixture
def save(project):
    """Write a lesson and compile it, as a change made through afterword does."""

    def write(*args, folder=None, **fields):
        path = write_lesson(folder or Project.at(project).memory, *args, **fields)
        refresh_index(Project.at(project), [path])
        return path

    return write


def events(project):
    return [entry.event for entry in ledger.read_ledger(project)]


def test_a_denial_holds_the_remedy_and_is_recorded(project, save):
    save()
    answer = before("cd web && npm install")
    assert (answer.decision, REMEDY in answer.reason) == ("deny", True)
    (entry,) = ledger.read_ledger(project)
    assert (entry.lesson, entry.event) == ("lesson_use-pnpm", "blocked")
    assert (entry.conversation, entry.tool_use_id) == ("test-session", "t1")
    for command in ("pnpm install", "grep npm README.md", "ls"):
        assert not any(vars(before(command)).values())
    assert not read_faults(home_path())


@pytest.mark.parametrize("in_git", [True, False])
def test_a_guard_still_fires_after_cd(project, save, in_git):
    if not in_git:
        (project / ".git").rename(project / "no-git")
    (project / "sub").mkdir()
    save()
    assert REMEDY in before("npm test", cwd=str(project / "sub")).reason


def test_a_guard_holds_in_a_worktree_and_not_in_another_project(project, save, tmp_path, monkeypatch):
    save()
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "-q", str(tmp_path / "side"))
    monkeypatch.chdir(tmp_path / "side")
    assert before("npm test").decision == "deny"
    monkeypatch.chdir(tmp_path)
    assert before("npm test").decision is None


def test_a_global_lesson_holds_in_a_project_never_seen(save, tmp_path, monkeypatch):
    save(folder=global_folder())
    monkeypatch.chdir(tmp_path)
    assert before("npm test").decision == "deny"
    assert REMEDY in prompt("is it npm or pnpm in this repo?", session_id="other").context


def test_ask_tells_both_and_remind_tells_the_model_once(project, save):
    save("lesson_ask", "{command: git push, action: ask}", avoid="Push on Fridays only.")
    save("lesson_remind", "{path: '*.sql'}", avoid="Add a down migration.")
    asked = before("git push")
    assert (asked.decision, "Fridays" in asked.reason, "Fridays" in asked.context) == ("ask", True, True)
    edit = {"tool_name": "Write", "tool_input": {"file_path": "db/1.sql", "content": ""}}
    first, second = Answer("PreToolUse", **edit), Answer("PreToolUse", **edit)
    assert (first.decision, "down migration" in first.context, second.context) == (None, True, "")
    assert "down migration" in Answer("PreToolUse", agent_id="helper", **edit).context
    assert events(project) == ["asked", "reminded", "reminded"]


def test_the_strictest_guard_decides(project, save):
    save("lesson_a", "{command: npm, action: ask}")
    save("lesson_b", "{command: npm install, action: deny}")
    assert (before("npm install").decision, events(project)) == ("deny", ["blocked"])


def test_a_guard_that_keeps_denying_asks_even_among_parallel_calls(project, save):
    save()
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(before, ["npm install"] * 8))
    assert sorted(answer.decision for answer in answers) == ["ask"] * 5 + ["deny"] * 3
    assert "afterword guard off lesson_use-pnpm" in before("npm install").reason
    assert before("npm install", session_id="next").decision == "deny"


def test_a_malformed_guard_is_named_and_the_others_work(afterword, save):
    save()
    save("lesson_odd", "{command: yarn, action: forbid}")
    save("lesson_torn", "{command: [bun")
    doctor = afterword("doctor")
    odd, torn = (line for line in doctor.out.split("\n") if "lesson_" in line)
    assert doctor.code == 1
    assert "lesson_odd.md" in odd and "`forbid`" in odd and "lesson_torn.md" in torn
    assert (before("npm i").decision, before("yarn").decision) == ("deny", None)


def test_retiring_the_last_guard_lets_the_launcher_skip_python(save):
    save()
    assert os.path.exists(home_path("any-guards"))
    save(status="retired")
    assert not os.path.exists(home_path("any-guards"))
    assert prompt().message == ""


def test_an_outside_edit_acts_from_the_next_prompt_and_is_told_once(project, save):
    path = save()
    assert prompt().message == ""
    write_lesson(path.parent, guard="{command: yarn, action: deny}")
    assert before("yarn").decision is None
    assert "lesson_use-pnpm.md now says: deny the command `yarn`" in prompt().message
    assert (before("yarn").decision, before("npm i").decision, prompt().message) == ("deny", None, "")
    write_lesson(path.parent, guard="{command: yarn, action: never}")
    assert "is off. The guard's action is `never`" in prompt().message
    path.unlink()
    assert "is gone" in prompt().message


def test_an_outside_edit_is_told_even_if_a_command_compiled_it_first(project, save):
    write_lesson(save().parent, guard="{command: npm, action: remind}")
    save("lesson_other", None)
    assert "remind on the command `npm`" in prompt().message


def test_a_lesson_written_by_hand_needs_no_command(project):
    (project / "yaml.py").write_text("raise SystemExit('the project was imported')")
    write_lesson(Project.at(project).memory)
    assert "deny the command `npm`" in prompt().message
    assert before("npm i").decision == "deny"


def test_a_guard_acts_when_nothing_can_be_recorded(save):
    save()
    Path(home_path("sessions")).write_text("in the way")
    assert before("npm i").decision == "deny"


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("guard:", "Guard:").replace("deny", "DENY").encode(),
    ],
)
def test_a_lesson_acts_however_it_was_saved(project, resave):
    path = write_lesson(Project.at(project).memory)
    path.write_bytes(resave(path.read_text(encoding="utf-8")))
    prompt()
    assert REMEDY in before("npm i").reason


def test_no_secret_in_a_lesson_reaches_our_files_or_the_model(save):
    token = "ghp_" + "aB3" * 12
    save(title=f"Log in with {token}", avoid=f"Use {token}.", detect=f"`bad token {token}`")
    assert token not in before(f"npm login {token}").reason
    stored = b"".join(path.read_bytes() for path in Path(home_path()).rglob("*") if path.is_file())
    assert token[4:].lower().encode() not in stored.lower()


def test_the_ledger_is_bounded(project, monkeypatch):
    monkeypatch.setattr(ledger, "MAX_BYTES", 1000)
    for number in range(100):
        ledger.record(project, f"lesson_{number}", "recalled", "conversation")
    kept = [entry.lesson for entry in ledger.read_ledger(project)]
    assert 8 < len(kept) < 25
    assert kept == [f"lesson_{number}" for number in range(100 - len(kept), 100)]
