"""afterword runs a check itself: only one that the user accepted, from a hook, when it is due."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learning.activity.conversation import session_file
from learning.base.store import locked
from learning.guards.checks import is_accepted
from learning.hooks import checking, run
from learning.hooks.checking import NoResult, run_check
from learning.hosts.project import Project
from learning.hosts.registry import read_call
from learning.index.compile import refresh_index
from tests.support.guards import Answer, before, prompt, write_lesson
from tests.support.lessons import LESSON, draft, propose, save
from tests.support.picking import pick
from tests.support.plugin import REPO, git
from tests.support.processes import is_gone, wait_for
from tests.support.stories import call_of
from tests.support.transcripts import Conversation

CHECK = "./lint"
AT_FINISH = {"at": "finish", "changed": "*.go", "check": CHECK, "action": "deny"}
BEFORE_A_PUSH = {"command": "git push", "changed": "*.go", "check": CHECK, "action": "deny"}
ASKS_THE_AGENT = "Still to do: run `./lint`"
ANSWERED = {"type": "assistant", "message": {"role": "assistant"}}


def sandbox_record(text):
    return {"type": "attachment", "attachment": {"type": "sandbox_instructions", "content": text}}


class Work:
    """A conversation in a project whose linter logs its runs, and fails on any Go file that says BAD."""

    def __init__(self, project, home):
        self.project = project
        self.log = home / "runs"
        self.transcript = home / "transcript.jsonl"
        self.record(ANSWERED)
        self.linter("! grep -Hn BAD *.go")

    def linter(self, script):
        (self.project / "lint").write_text(f"#!/bin/sh\npwd >> {self.log}\n{script}\n")
        (self.project / "lint").chmod(0o755)

    def record(self, *records):
        self.transcript.write_text(
            "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records)
        )

    @property
    def runs(self):
        return self.log.read_text().splitlines() if self.log.exists() else []

    def edit(self, text="fine", folder=None):
        folder = folder or self.project
        (folder / "a.go").write_text(text)
        self.did("edit", "a.go", folder)

    def did(self, kind, words, folder=None):
        tool, arguments = call_of(kind, words, str(folder or self.project))
        Answer("PostToolUse", tool_name=tool, tool_input=arguments, tool_use_id="t0")

    def stop(self, **payload):
        return Answer("Stop", **{"transcript_path": str(self.transcript), **payload})

    def turn(self, text):
        prompt()
        self.edit(text)
        return self.stop()

    def push(self):
        return before("git push", transcript_path=str(self.transcript))

    def call(self, event="Stop", **fields):
        payload = {"session_id": "test-session", "transcript_path": str(self.transcript), **fields}
        return read_call(event, json.dumps(payload).encode())


@pytest.fixture
def work(project, home):
    return Work(project, home)


@pytest.fixture
def accept(afterword):
    return lambda guard, **fields: save(afterword, {**LESSON, "guard": guard, **fields})


def type_in(project, guard):
    path = write_lesson(Project.at(project).memory, guard=json.dumps(guard))
    refresh_index(Project.at(project), [path])


# Only what the user has accepted


def test_a_pass_is_silent_and_a_failure_comes_back_redacted(work, accept):
    assert "afterword will run `./lint` itself" in accept(AT_FINISH).out
    passed = work.turn("fine")
    assert (passed.context, passed.message, work.runs) == ("", "", [str(work.project)])
    failed = work.turn("BAD password=hunter2hunter2")
    assert "a.go:1:BAD" in failed.context and "hunter2" not in failed.context
    assert "whole final answer" in failed.context


def test_a_check_typed_into_a_file_waits_for_trust_and_the_user_is_told_once(work, project, afterword):
    type_in(project, AT_FINISH)
    first = work.turn("one")
    assert ASKS_THE_AGENT in first.context and "afterword trust" in first.message
    second = work.turn("two")
    assert (ASKS_THE_AGENT in second.context, second.message, work.runs) == (True, "", [])
    assert "afterword trust" in afterword("guard", "list").out
    listed = afterword("trust")
    assert "afterword will run `./lint` itself" in listed.out
    afterword("trust", "--apply", afterword("trust", "--json").json["plan"], "--select", "all")
    assert (work.turn("three").context, len(work.runs)) == ("", 1)
    assert afterword("trust", "--revoke", "lesson_use-pnpm").code == 0
    assert not is_accepted(project, CHECK)


def test_an_edited_check_is_another_command(work, project, accept):
    accept(AT_FINISH)
    (page,) = Project.at(project).memory.glob("lesson_*.md")
    page.write_text(page.read_text().replace(CHECK, f"{CHECK} --fix"))
    assert "run `./lint --fix`" in work.turn("fine").context
    assert work.runs == []


def test_a_global_check_is_accepted_only_where_it_was_saved(project, accept, tmp_path, home, monkeypatch):
    accept(AT_FINISH, scope="global")
    other = tmp_path / "other"
    other.mkdir()
    git(other, "init", "-q")
    monkeypatch.chdir(other)
    work = Work(other, home)
    assert ASKS_THE_AGENT in work.turn("fine").context
    assert (work.runs, is_accepted(project, CHECK)) == ([], True)


def test_a_teammates_check_is_accepted_only_from_a_list_that_was_shown(project, afterword):
    write_lesson(project / ".aprende" / "lessons", guard=json.dumps(AT_FINISH))
    assert "afterword trust" in afterword("trust", "--select", "all").out
    assert not is_accepted(project, CHECK)
    write_lesson(project / ".aprende" / "lessons", guard=json.dumps(AT_FINISH), avoid="Lint.")
    afterword("trust", "--apply", afterword("trust", "--json").json["plan"], "--select", "all")
    assert is_accepted(project, CHECK)


@pytest.mark.parametrize(("typed", "accepted"), [("y\n", True), ("n\n", False), ("", False)])
def test_lessons_guard_asks_in_a_terminal(project, afterword, typed, accepted):
    write_lesson(Project.at(project).memory, guard=None)
    done = afterword("lessons", "guard", "pnpm", json.dumps(AT_FINISH), input=typed)
    assert (done.code, "afterword will run `./lint` itself" in done.err) == (0, True)
    assert is_accepted(project, CHECK) == accepted


def test_a_rule_can_bring_a_check(project, afterword):
    path = draft()
    path.write_text(json.dumps({"name": "lint", "rule": "Leave the code linted.", "guard": AT_FINISH}))
    afterword("apply", afterword("rule", path, "--json").json["plan"], "--select", "yes")
    assert is_accepted(project, CHECK)


@pytest.mark.parametrize("way", ["list", "guard", "rule", "trust"])
def test_each_question_in_the_picker_accepts_it(project, afterword, monkeypatch, way):
    type_in(project, AT_FINISH)
    talk = Conversation(project).go_live(monkeypatch)
    talk.user("Lint before you finish.")
    rule = draft()
    rule.write_text(json.dumps({"name": "lint", "rule": "Leave the code linted.", "guard": AT_FINISH}))
    commands = {
        "list": ("propose", draft({**LESSON, "title": "Lint", "guard": AT_FINISH})),
        "guard": ("lessons", "guard", "pnpm", json.dumps(BEFORE_A_PUSH)),
        "rule": ("rule", rule),
        "trust": ("trust",),
    }
    asked = afterword(*commands[way]).out
    pick(talk, asked, "Yes")
    done = afterword(*asked.rpartition("Then run: afterword ")[2].split())
    assert is_accepted(project, CHECK), done


def test_a_list_that_only_the_model_saw_is_not_accepted_blind_in_a_terminal(project, afterword, monkeypatch):
    with monkeypatch.context() as live:
        Conversation(project).go_live(live)
        plan = propose(afterword, {**LESSON, "guard": AT_FINISH})["plan"]
    assert "afterword trust" in afterword("apply", plan, "--select", "all").out
    assert not is_accepted(project, CHECK)


def test_the_notice_of_one_check_does_not_accept_another(project, afterword, monkeypatch):
    type_in(project, [AT_FINISH, {**BEFORE_A_PUSH, "check": "make test"}])
    talk = Conversation(project).go_live(monkeypatch)
    asked = afterword("trust").out
    talk.assistant(asked.replace("afterword will run `make test` itself", ""))
    talk.user("all")
    assert afterword(*asked.rpartition("Then run: afterword ")[2].split()).code == 0
    assert (is_accepted(project, CHECK), is_accepted(project, "make test")) == (True, False)


def test_undo_takes_back_that_acceptance_alone(project, accept, afterword):
    change = accept(AT_FINISH).out.split()[-1]
    accept({**AT_FINISH, "check": "make test"}, title="Run the suite", avoid="Test it.", rationale="Red CI.")
    assert afterword("undo", change).code == 0
    assert (is_accepted(project, CHECK), is_accepted(project, "make test")) == (False, True)


@pytest.mark.parametrize("reply", ["none", "1; make 1 unguarded"])
def test_a_check_that_was_not_chosen_is_not_accepted(project, afterword, reply):
    save(afterword, {**LESSON, "guard": AT_FINISH}, reply=reply)
    assert not is_accepted(project, CHECK)


def test_the_model_cannot_answer_for_the_user(project, afterword, monkeypatch):
    type_in(project, AT_FINISH)
    monkeypatch.setenv("CLAUDECODE", "1")
    plans = [
        propose(afterword, {**LESSON, "title": "Lint", "guard": AT_FINISH})["plan"],
        afterword("lessons", "guard", "pnpm", json.dumps(BEFORE_A_PUSH), "--json", input="y\n").json["plan"],
        afterword("trust", "--select", "all", "--json").json["plan"],
    ]
    for plan in plans:
        assert afterword("apply", plan, "--select", "all", "--yes").code != 0
    assert not is_accepted(project, CHECK)


def test_a_check_is_one_line(afterword):
    refused = afterword("propose", draft({**LESSON, "guard": {**AT_FINISH, "check": "echo a\nrm b"}}))
    assert "several lines" in refused.out + refused.err


# Only a hook, and not where the agent is sandboxed


def test_no_command_runs_a_check(work, accept, afterword):
    accept([AT_FINISH, BEFORE_A_PUSH])
    work.edit()
    propose(afterword, {**LESSON, "title": "Lint", "guard": AT_FINISH})
    for command in ("guard test", "guard test --finish --changed a.go", "guard list", "report", "trust"):
        assert afterword(*command.split()).code == 0
    assert work.runs == []


@pytest.mark.parametrize(
    ("records", "is_sandboxed"),
    [
        ([sandbox_record("## Sandbox"), ANSWERED], True),
        ([sandbox_record("## Sandbox"), ANSWERED, sandbox_record(""), ANSWERED], False),
        ([sandbox_record("## Sandbox"), {**ANSWERED, "input": sandbox_record("")}], True),
        ([], True),
    ],
)
def test_the_transcript_says_whether_there_is_a_sandbox(work, records, is_sandboxed):
    work.record(*records)
    assert work.call().is_sandboxed == is_sandboxed


def test_an_earlier_turn_does_not_show_that_this_one_has_no_sandbox(work):
    def is_sandboxed(*records):
        work.record(*records)
        return work.call(prompt_id="second").is_sandboxed

    prompted = {"type": "user", "promptId": "second"}
    assert is_sandboxed(ANSWERED, prompted)
    assert not is_sandboxed(ANSWERED, prompted, ANSWERED)


def test_the_agent_is_asked_in_a_sandbox_and_wherever_that_is_not_known(work, accept, project, monkeypatch):
    accept(AT_FINISH)
    prompt()
    work.edit()
    assert ASKS_THE_AGENT in work.stop(transcript_path="").context
    (project / ".claude").mkdir(exist_ok=True)
    (project / ".claude" / "settings.local.json").write_text('{"sandbox": {"enabled": true}}')
    asked = work.turn("more")
    assert (ASKS_THE_AGENT in asked.context, asked.message, work.runs) == (True, "", [])
    (project / ".claude" / "settings.local.json").unlink()
    monkeypatch.setenv("AFTERWORD_HOST", "codex")
    assert work.call().is_sandboxed


# Only when it is due


def test_it_does_not_run_again_until_something_that_it_covers_changes(work, accept):
    accept([AT_FINISH, BEFORE_A_PUSH])
    work.turn("one")
    work.did("edit", "README.md")
    assert (work.push().decision, len(work.runs)) == (None, 1)
    prompt()
    work.edit("two")
    work.did("run", CHECK)
    assert (work.stop().context, work.push().decision, len(work.runs)) == ("", None, 1)


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        ("timeout 60 ./lint -q", 0),
        ("./lint b.go", 1),
        ("./lint >/dev/null; echo $?", 1),
        ("cd web && ../lint", 1),
        ("cd web && ./lint", 1),
    ],
)
def test_the_agents_run_spares_ours_only_if_it_proves_as_much(work, accept, command, runs):
    accept([AT_FINISH, BEFORE_A_PUSH])
    prompt()
    work.edit()
    work.did("run", command)
    assert (work.stop().context, work.push().decision, len(work.runs)) == ("", None, runs)


def test_a_partial_run_hides_no_failure_and_stands_where_we_cannot_check(work, accept):
    accept(BEFORE_A_PUSH)
    prompt()
    work.edit("BAD")
    work.did("run", "./lint b.go")
    work.record(sandbox_record("Commands run in a sandbox."), ANSWERED)
    assert work.push().decision is None
    work.record(ANSWERED)
    assert "a.go:1:BAD" in work.push().reason


def test_a_merge_makes_a_check_of_the_whole_project_due(work, accept, project):
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")
    git(project, "switch", "-qc", "theirs")
    (project / "a.go").write_text("BAD")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Break it")
    git(project, "switch", "-q", "-")
    accept({"command": "git push", "check": CHECK, "action": "deny"})
    assert (work.push().decision, work.push().decision, len(work.runs)) == (None, None, 1)
    git(project, "merge", "-q", "theirs")
    assert "a.go:1:BAD" in work.push().reason


def test_it_runs_at_the_root_of_the_checkout_that_changed(work, accept, project):
    accept(AT_FINISH)
    git(project, "add", "lint")
    git(project, "commit", "-qm", "Start")
    git(project, "worktree", "add", "-q", str(project.parent / "tax"))
    work.edit("BAD", project.parent / "tax")
    assert "a.go:1:BAD" in work.stop().context
    assert work.runs == [str(project.parent / "tax")]


# Its deadline, and its children


def test_a_check_may_outlast_the_hooks_own_deadline(work, accept, monkeypatch):
    accept(AT_FINISH)
    work.linter("sleep 3; echo slow and red; false")
    work.edit()
    monkeypatch.setattr(run, "SECONDS_TO_JUDGE", 2)
    call = work.call()
    run.run_in_time(call, run.features.STEPS["Stop"][:1])
    assert (call.faults, "slow and red" in call.reply()) == ([], True)


def test_only_the_hooks_that_may_run_a_check_get_long_and_say_so():
    events = json.loads((REPO / "hooks" / "hooks.json").read_text())["hooks"]
    hooks = [hook for groups in events.values() for group in groups for hook in group["hooks"]]
    for hook in hooks:
        if any(
            kind in hook["command"] for kind in ("-- Stop", "before-shell", "before-search", "before-other")
        ):
            assert hook["timeout"] > checking.SECONDS_TO_CHECK + run.SECONDS_TO_JUDGE
            assert "check" in hook["statusMessage"]
        else:
            assert hook["timeout"] == 10


def test_a_check_that_is_too_slow_is_left_to_the_agent(work, accept, monkeypatch, home):
    accept(AT_FINISH)
    work.linter(f"sleep 60 & echo $! > {home}/child; wait")
    work.edit()
    monkeypatch.setattr(checking, "SECONDS_TO_CHECK", 1)
    call = work.call()
    assert run.run_steps(call, run.features.STEPS["Stop"][:1]) == []
    assert ASKS_THE_AGENT in call.reply() and "took longer" in call.reply()
    assert is_gone(home / "child")
    again = work.turn("more")
    assert (ASKS_THE_AGENT in again.context, again.message, len(work.runs)) == (True, "", 1)


def test_a_check_that_cannot_start_is_no_failure_of_the_code(work, accept):
    accept(AT_FINISH)
    work.linter("no-such-linter .")
    first = work.turn("one")
    assert ASKS_THE_AGENT in first.context and "could not start" in first.message
    assert work.turn("two").message == ""
    with pytest.raises(NoResult):
        run_check("no-such-linter . || exit 2", ".", 30)


def test_children_end_with_a_check_that_passes(home):
    assert run_check("(sleep 60 & echo $! > child)", home, 30).passed
    assert is_gone(home / "child")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_children_end_with_the_hook(home, ending):
    check = "(sleep 60 & echo $! > child); sleep 60"
    script = f"from learning.hooks.checking import run_check; run_check({check!r}, '.', 60)"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=home, env={**os.environ, "PYTHONPATH": str(REPO)}
    ) as hook:
        wait_for(home / "child")
        hook.send_signal(ending)
    assert is_gone(home / "child")


def test_no_lock_is_held_meanwhile_and_a_pass_does_not_cover_an_edit_made_then(work, accept, home):
    accept(AT_FINISH)
    work.linter(f"until [ -e {home}/go ]; do sleep 0.05; done")
    work.edit()
    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(work.stop)
        try:
            wait_for(work.log)
            for part in ("guards", "checks", "lessons"):
                with locked(session_file("test-session", f"{part}.lock"), 0):
                    pass
            work.edit("more")
        finally:
            Path(home / "go").touch()
    assert ASKS_THE_AGENT in stopped.result().context


def test_it_gets_the_users_locale_and_only_the_end_of_its_output_is_kept(work, accept, monkeypatch):
    accept(AT_FINISH)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    work.linter('seq 500000; echo "in $LC_ALL"; false')
    sent = work.turn("one").context
    assert "500000\n" in sent and "in C.UTF-8" in sent and len(sent) < 3000


# A check that stays red


def test_a_check_that_stays_red_is_left_to_the_user_until_it_has_passed(work, accept):
    accept([AT_FINISH, BEFORE_A_PUSH])
    assert "a.go:1:BAD" in work.turn("BAD").context
    again = work.stop(stop_hook_active=True)
    assert (again.context, "`./lint` still fails" in again.message) == ("", True)
    later = work.turn("BAD again")
    assert (later.context, later.message) == ("", "")
    denied = work.push()
    assert (denied.decision, "a.go:1:BAD again" in denied.reason) == ("deny", True)
    assert work.turn("fine").context == ""
    assert "a.go:1:BAD" in work.turn("BAD").context
