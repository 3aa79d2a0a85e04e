"""Conversations whose project is not the folder that they began in."""

import os

import pytest

from learning.hosts.layout import config_path, slug
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.fake_api import bash, say, tool_results
from tests.support.guards import Answer, before, prompt, start, write_lesson
from tests.support.needs import need_programs
from tests.support.plugin import git, run_hook
from tests.support.terminal import Terminal


def guarded(folder, *, repository=True):
    (folder / "src").mkdir(parents=True)
    if repository:
        git(folder, "init", "-q")
    write_lesson(Project.at(folder).memory, guard="{command: touch, action: deny}")
    refresh_index(Project.at(folder))
    return folder


def filed_under(folder):
    return config_path("projects", slug(folder), "test-session.jsonl")


def test_after_cd_hooks_and_commands_are_in_the_new_project_also_after_clear(host, project):
    need_programs("tmux")
    host.install()
    host.configure(permissions={"allow": ["Bash"]})
    other = guarded(project.with_name("api"))
    with Terminal(host, "--permission-mode", "manual") as terminal:
        terminal.wait_for("❯")
        host.api.script[:] = [bash("touch a"), say("STARTED")]
        terminal.submit("Go.")
        terminal.wait_for("STARTED")
        terminal.submit("/cd ../api")
        terminal.wait_for("Yes, move here")
        terminal.keys("Down")
        terminal.keys("Enter")
        for end in ("MOVED", "CLEARED"):
            host.api.script[:] = [bash("cd src"), bash("touch b"), bash("afterword lessons list"), say(end)]
            terminal.submit("Go on.")
            terminal.wait_for(end)
            denied, listed = tool_results(host.api.turns[-1])[-2:]
            assert "Use pnpm" in denied and "Use pnpm" in listed
            terminal.submit("/clear")
    assert (project / "a").exists() and not list(other.rglob("b"))


@pytest.mark.parametrize(("name", "repository"), [("../api", True), ("api", True), ("api", False)])
def test_the_launch_folders_note_does_not_speak_for_a_moved_conversation(
    tmp_path, monkeypatch, name, repository
):
    (began := tmp_path / "work").mkdir()
    other = guarded((began / name).resolve(), repository=repository)
    monkeypatch.chdir(began)
    start()
    monkeypatch.chdir(other)
    moved = {"transcript_path": filed_under(other)}
    run_hook("UserPromptSubmit", {"prompt": "Go.", **moved}, CLAUDE_PROJECT_DIR=str(began))
    call = {"tool_name": "Bash", "tool_input": {"command": "touch a"}, **moved}
    assert '"deny"' in run_hook("PreToolUse", call, CLAUDE_PROJECT_DIR=str(began)).out


def test_the_models_own_cd_moves_nothing(project):
    other = guarded(project.with_name("api"))
    prompt()
    assert before("touch a", cwd=str(other), transcript_path=filed_under(os.getcwd())).decision is None


def ran(command, session):
    return Answer(
        "PostToolUse", tool_name="Bash", tool_input={"command": command}, session_id=session
    ).message


def test_above_a_guarded_repository_the_user_is_told_once(tmp_path, monkeypatch):
    guarded(tmp_path / "work" / "api")
    guarded(tmp_path / "work" / "team" / "web")
    monkeypatch.chdir(tmp_path / "work")
    assert "work/api are off here" in start(session_id="one").message
    assert ran("cd api && ls", "one") == ""

    assert "are off" not in start(session_id="two").message
    assert ran("ls", "two") == ""
    assert "work/api are off here" in ran("cd api/src && ls", "two")
    assert "team/web are off here" in ran("echo a > team/web/src/a.py", "two")
    assert ran("cd api && ls", "two") == ""
