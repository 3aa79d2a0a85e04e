"""A guard knows the true state of the work: results, checkouts, the disk, and what came before it."""

import json
import os
import subprocess
import time

import pytest

from learning.guards.engine import MAX_TRACED
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import write_lesson
from tests.support.plugin import git
from tests.support.transcripts import Conversation

FINISH = "{at: finish, changed: '*.py', needs: {ran: pytest}, action: deny}"
PUSH = "{command: git push, changed: '*.py', needs: {ran: pytest}, action: deny}"


class Agent(Conversation):
    """Really changes files, and calls the hooks and writes the transcript as the client would."""

    def hook(self, event, **payload):
        call = HookCall(
            event, {"session_id": self.session, "cwd": self.cwd, "transcript_path": str(self.path), **payload}
        )
        assert (run_steps(call, STEPS[event]), call.faults) == ([], [])
        time.sleep(0.01)  # a file's date is coarser than the clock
        return json.loads(call.reply() or "{}")

    def hears(self, text="Go on."):
        reply = self.hook("UserPromptSubmit", prompt=text)
        self.user(text)
        return reply

    def edits(self, name, text="x = 2\n"):
        path = os.path.join(self.cwd, name)
        with open(path, "a") as file:
            file.write(text)
        self.did("Edit", {"file_path": path, "old_string": "", "new_string": text})

    def ran(self, command, output="", *, really=False, **payload):
        if really:
            subprocess.run(["sh", "-c", command], cwd=self.cwd, check=True, capture_output=True)
        self.did("Bash", {"command": command}, output, **payload)

    def did(self, tool, arguments, output="", response=None, **payload):
        response = {"stdout": output, **(response or {})}
        self.hook("PostToolUse", tool_name=tool, tool_input=arguments, tool_response=response, **payload)
        self.call(tool, arguments, output)

    def decision(self, command="git push", **payload):
        reply = self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, **payload)
        return reply.get("hookSpecificOutput", {}).get("permissionDecision")

    def is_sent_back(self, **payload):
        return "before you finish" in json.dumps(self.hook("Stop", last_assistant_message="Done.", **payload))


@pytest.fixture
def save(project):
    def save(guard):
        refresh_index(Project.at(project), [write_lesson(Project.at(project).memory, guard=guard)])

    return save


@pytest.fixture
def agent(project):
    for name in ("a.py", "b.py"):
        (project / name).write_text("old = 1\n")
    (project / ".gitignore").write_text("scratch/\n")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")
    return Agent(str(project))


def notice(task, status="completed", output_file=""):
    return (
        f"<task-notification>\n<task-id>{task}</task-id>\n<output-file>{output_file}</output-file>\n"
        f"<status>{status}</status>\n<summary>Background command is over</summary>\n</task-notification>"
    )


@pytest.mark.parametrize("line", ["pytest -q | tail -5", "pytest; echo done", "pytest || true"])
@pytest.mark.parametrize(
    ("output", "decision"),
    [
        ("2 failed, 7 passed in 0.3s", "deny"),
        ("\x1b[31m1 error\x1b[0m in 0.1s", "deny"),
        ("make: *** [test] Error 2", "deny"),
        ("  3 failing", "deny"),
        ("9 passed, 1 xfailed in 0.3s", None),
        ("test result: ok. 9 passed; 0 failed; 0 errors", None),
        ("✓ rejects a failed login", None),
    ],
)
def test_a_hidden_exit_code_is_read_from_the_output(save, agent, line, output, decision):
    save(PUSH)
    agent.edits("a.py")
    agent.ran(line, output)
    assert agent.decision() == decision


@pytest.mark.parametrize(
    ("status", "decision"), [("completed", None), ("failed", "deny"), ("killed", "deny")]
)
@pytest.mark.parametrize("in_mid_turn", [False, True])
def test_a_background_run_counts_when_it_has_passed(save, agent, status, decision, in_mid_turn):
    save(f"[{PUSH}, {FINISH}]")
    agent.edits("a.py")
    agent.ran("pytest", response={"backgroundTaskId": "b1"})
    assert agent.decision() == "deny"
    assert not agent.is_sent_back(background_tasks=[{"id": "b1", "type": "shell"}])
    if in_mid_turn:
        agent.record("attachment", attachment={"type": "queued_command", "prompt": notice("b1", status)})
    else:
        agent.hook("UserPromptSubmit", prompt=notice("b1", status))
    assert agent.decision() == decision
    assert agent.is_sent_back() == bool(decision)


def test_a_piped_background_run_is_read_from_its_output_file(save, agent, tmp_path):
    save(PUSH)
    agent.edits("a.py")
    agent.ran("pytest | tail", response={"backgroundTaskId": "b1"})
    (tmp_path / "b1.output").write_text("2 failed\n")
    agent.hears(notice("b1", output_file=tmp_path / "b1.output"))
    assert agent.decision() == "deny"


def test_an_edit_during_a_run_is_not_covered_by_it(save, agent):
    save(PUSH)
    agent.ran("pytest", response={"backgroundTaskId": "b1"})
    agent.edits("a.py")
    agent.hears(notice("b1"))
    assert agent.decision() == "deny"
    agent.ran("pytest", duration_ms=60_000)
    assert agent.decision() == "deny"
    agent.ran("pytest", duration_ms=1)
    assert agent.decision() is None


def test_each_checkout_has_its_own_edits_and_runs(save, agent, project):
    git(project, "worktree", "add", "-qb", "tax", str(project / "scratch" / "tax"))
    save(f"[{PUSH}, {FINISH}]")
    agent.edits("scratch/tax/a.py")
    assert agent.decision() is None
    agent.ran("pytest")
    assert agent.decision("cd scratch/tax && git push") == "deny"
    assert agent.is_sent_back()
    agent.ran("cd scratch/tax && pytest")
    assert agent.decision("git -C scratch/tax push") is None


@pytest.mark.parametrize(("kind", "is_sent_back"), [("shell", True), ("subagent", False)])
def test_a_finish_waits_for_a_subagent_and_not_for_a_server(save, agent, kind, is_sent_back):
    save(FINISH)
    agent.edits("a.py")
    assert agent.is_sent_back(background_tasks=[{"id": "t1", "type": kind}]) == is_sent_back


def test_only_our_own_send_back_spends_the_turn(save, agent):
    save(FINISH)
    agent.hears()
    assert not agent.is_sent_back()
    agent.ran("echo a.py | xargs sed -i.bak s/old/new/", really=True)
    assert agent.is_sent_back(stop_hook_active=True)
    for _ in range(2):
        agent.edits("a.py")
        assert not agent.is_sent_back(stop_hook_active=True)


UNSEEN = [
    "grep -l old *.py | xargs sed -i.bak s/old/new/",
    "echo new.py | xargs touch",
    "echo a.py | xargs rm",
    "echo a.py | xargs sed -i.bak s/old/new/ && git commit -qam x",
]


@pytest.mark.parametrize("command", UNSEEN)
@pytest.mark.parametrize("is_tested", [False, True])
def test_a_change_that_only_git_sees_falls_in_its_place(save, agent, command, is_tested):
    save(f"[{PUSH}, {FINISH}]")
    agent.hears()
    agent.ran("pytest")
    agent.ran(command, really=True)
    if is_tested:
        agent.ran("pytest")
    assert agent.is_sent_back() != is_tested
    agent.hears()
    agent.ran("touch notes.txt", really=True)
    assert not agent.is_sent_back()
    assert agent.decision() == (None if is_tested else "deny")


def test_the_users_edits_and_a_switch_of_branch_arm_nothing(save, agent, project):
    save(FINISH)
    agent.hears()
    agent.ran("ls")  # and the user interrupts, so there is no finish
    (project / "b.py").write_text("theirs = 1\n")
    time.sleep(0.01)
    agent.hears()
    assert not agent.is_sent_back()
    agent.hears()
    agent.ran("git switch -qc topic", really=True)
    agent.edits("a.py")
    agent.ran("pytest")
    agent.ran("git commit -qm x a.py && git switch -q -", really=True)
    assert not agent.is_sent_back()


def test_lines_that_only_git_sees_are_counted_once(save, agent):
    save("{at: finish, changed: '*.py', min_lines: 20, action: deny}")
    agent.hears()
    agent.edits("a.py", "x = 1\n" * 12)
    assert not agent.is_sent_back()
    agent.hears()
    agent.ran("seq 8 | xargs -n1 echo | dd of=c.py", really=True)
    assert agent.is_sent_back()


def test_a_whole_write_counts_the_lines_that_it_adds(save, agent, project):
    save("{at: finish, changed: '*.py', min_lines: 3, action: deny}")
    write = {"file_path": str(project / "a.py"), "content": "a\nb\nc\nd\n"}
    agent.did("Write", write, response={"originalFile": "a\nb\n"})
    assert not agent.is_sent_back()
    agent.did("Write", write, response={"originalFile": "a\nb\nc\n"})
    assert agent.is_sent_back()


def test_an_ignored_file_arms_nothing(save, agent, project):
    save(FINISH)
    (project / "scratch").mkdir()
    agent.hears()
    agent.edits("scratch/probe.py")
    assert not agent.is_sent_back()


def test_a_tracked_file_that_was_overwritten_and_removed_is_no_scratch_file(save, agent):
    save(FINISH)
    agent.hears()
    agent.ran("echo x > try_it.py && rm try_it.py", really=True)
    assert not agent.is_sent_back()
    agent.hears()
    agent.ran("echo x > a.py && rm a.py", really=True)
    assert agent.is_sent_back()


def test_anyones_change_outdates_a_check_of_the_whole_project(save, agent, project):
    save("{command: git push, check: make lint, action: deny}")
    agent.hears()
    agent.ran("make lint")
    agent.ran("git commit -q --allow-empty -m x", really=True)
    assert agent.decision() is None
    agent.is_sent_back()
    (project / "b.py").write_text("theirs = 1\n")
    git(project, "commit", "-qam", "Theirs")
    agent.hears()
    assert agent.decision() == "deny"


@pytest.mark.parametrize("is_tested", [False, True])
def test_a_new_guard_knows_what_came_before_it(save, agent, is_tested):
    agent.hears()
    agent.edits("a.py")
    if is_tested:
        agent.ran("pytest")
    agent.hears("Save that as a guard.")
    save(f"[{PUSH}, {FINISH}]")
    assert agent.decision() == (None if is_tested else "deny")
    assert not agent.is_sent_back()  # for an earlier turn's edit


@pytest.mark.parametrize(
    ("need", "is_tested", "decision"),
    [("[pytest, tox]", False, "deny"), ("[pytest, tox]", True, None), ("tox", True, "deny")],
)
def test_a_reworded_guard_keeps_what_is_still_true(save, agent, need, is_tested, decision):
    save(PUSH)
    agent.edits("a.py")
    if is_tested:
        agent.ran("pytest")
    save(PUSH.replace("pytest", need))
    assert agent.decision(transcript_path="") == decision


def test_state_survives_clear_in_the_same_client_only(save, agent, project, monkeypatch):
    save(PUSH)
    monkeypatch.setenv("CLAUDE_PID", "100")
    agent.edits("a.py")
    for session, process, decision in [("cleared", "100", "deny"), ("another", "200", None)]:
        monkeypatch.setenv("CLAUDE_PID", process)
        fresh = Agent(str(project), session=session)
        fresh.hook("SessionStart", source="clear")
        assert fresh.decision() == decision


def test_a_fork_learns_from_the_transcript_that_it_copied(save, agent, monkeypatch):
    save(f"[{PUSH}, {FINISH}]")
    agent.hears()
    agent.edits("a.py")
    monkeypatch.setenv("CLAUDE_PID", "200")
    agent.session = "forked"
    agent.hook("SessionStart", source="fork")
    agent.hears()
    assert agent.decision() == "deny"
    assert not agent.is_sent_back()


def test_each_subagent_is_denied_before_the_user_is_asked(save, agent):
    save("{command: npm, action: deny}")
    assert [agent.decision("npm ci", agent_id=f"agent{n}") for n in range(6)] == ["deny"] * 6
    assert [agent.decision("npm ci", agent_id="agent0") for _ in range(3)] == ["deny", "deny", "ask"]


def test_no_number_of_steps_hides_one_from_a_guard(save, agent):
    save(PUSH)
    assert agent.decision("git push; " * MAX_TRACED + "touch a.py; git push") == "deny"
    assert agent.decision("git push; " * 2 * MAX_TRACED) is None


def test_a_rider_reaches_the_model_and_is_named_to_the_user(save, agent):
    save("{prompt: open a PR, action: tell}")
    reply = agent.hears("Please open a PR.")
    assert reply["hookSpecificOutput"]["additionalContext"].count("Use pnpm for every package command") == 1
    assert "lesson_use-pnpm" in reply["systemMessage"]
    assert agent.hears(notice("open a PR")) == {}


def test_another_conversations_edit_is_its_own_to_answer_for(save, agent, project):
    save(FINISH)
    other = Agent(str(project), session="another")
    agent.hears("What does this do?")
    other.hears()
    other.edits("a.py")
    assert (agent.is_sent_back(), other.is_sent_back()) == (False, True)


def test_a_change_that_another_conversation_only_found_is_still_ours(save, agent, project):
    save(FINISH)
    other = Agent(str(project), session="another")
    agent.hears()
    other.hears()
    agent.ran("echo new | sh -c 'cat >> $0' a.py", really=True)
    other.is_sent_back()
    assert agent.is_sent_back()


def test_a_scratch_file_may_go_by_a_wildcard(save, agent):
    save(FINISH)
    agent.hears()
    agent.ran("echo x > try_1.py", really=True)
    agent.ran("rm try_*.py", really=True)
    assert not agent.is_sent_back()
