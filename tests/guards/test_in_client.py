"""Guards that know what has happened, in the real client with a scripted model."""

import json

import pytest

from learning.activity.ledger import read_ledger
from learning.hosts.project import Project
from tests.support.client import Session, allow, deny
from tests.support.fake_api import bash, call, say, tool_results, write
from tests.support.guards import write_lesson
from tests.support.plugin import git

LINT = "changed: '*.py', needs: {ran: ./lint}, action: deny"


@pytest.fixture
def memory(host, project):
    """Installs the plugin in a project that has a linter and a remote."""
    host.install()
    host.configure(permissions={"allow": ["Bash", "Write"]})
    (project / "lint").write_text("#!/bin/sh\necho clean\n")
    (project / "lint").chmod(0o755)
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    git(host.home, "init", "-q", "--bare", "remote.git")
    git(project, "remote", "add", "origin", str(host.home / "remote.git"))
    return Project.at(project).memory


def test_a_finish_is_sent_back_once_and_a_push_waits_for_the_lint(host, project, memory, afterword):
    write_lesson(memory, "lesson_finish", f"{{at: finish, {LINT}}}", avoid="Leave it linted.")
    write_lesson(memory, "lesson_push", f"{{command: git push, {LINT}}}", avoid="Lint, then push.")
    push = "git push origin main"
    with Session(host) as session:
        ended = session.turn(
            "Add a.", write(project / "a.py", "a\n"), say("Added."), bash("./lint"), say("Clean.")
        )
        assert (ended["result"], len(host.api.turns)) == ("Clean.", 4)
        assert host.api.turns_with("Leave it linted.")[0] == 2
        session.turn(
            "Ship b.", write(project / "b.py", "b\n"), bash(push), bash("./lint"), bash(push), say("Ok.")
        )
    denied, _, pushed = tool_results(host.api.turns[-1])[-3:]
    assert "Still to do: run `./lint`" in denied and "main -> main" in pushed
    assert len(host.api.turns) == 9
    assert [act.event for act in read_ledger(project)] == ["sent back", "put right", "blocked", "put right"]
    keys = ("status", "after", "sent_back", "blocked", "put_right")
    report = {
        row["name"]: [row[key] for key in keys] for row in afterword("report", "--json").json["lessons"]
    }
    assert report == {"lesson_finish": ["guarded", 0, 1, 0, 1], "lesson_push": ["guarded", 0, 0, 1, 1]}


def test_an_agent_that_ignores_the_send_back_costs_one_turn(host, project, memory):
    write_lesson(memory, guard=f"{{at: finish, {LINT}}}")
    with Session(host) as session:
        again = [write(project / "b.py", "b\n"), say("Still no.")]
        assert (
            session.turn("Go.", write(project / "a.py", "a\n"), say("Done."), *again)["result"] == "Still no."
        )
        session.turn("Thanks.", say("Welcome."))
    assert len(host.api.turns) == 5


@pytest.mark.parametrize("user", [allow, deny])
def test_a_command_is_allowed_once_with_one_prompt(host, project, memory, user):
    write_lesson(memory, guard="{command: touch, action: deny}")
    with Session(host, decide=user) as session:
        session.turn("Go.", bash("touch a"), bash("# afterword: ask\ntouch a"), bash("touch b"), say("Done."))
    (prompt,) = session.prompts
    assert "allow it this once" in json.dumps(prompt)
    assert ((project / "a").exists(), (project / "b").exists()) == (user is allow, False)


@pytest.mark.parametrize("user", [allow, deny])
def test_an_edit_is_allowed_once_with_one_prompt(host, project, memory, user):
    write_lesson(memory, guard="{path: '*.lock', action: deny}")
    first, second = project / "a.lock", project / "b.lock"
    with Session(host, decide=user) as session:
        steps = [write(first, "x"), bash("afterword guard allow"), write(first, "x"), write(second, "x")]
        session.turn("Go.", *steps, say("Done."))
    denial, answer, *_ = tool_results(host.api.turns[-1])
    assert "`afterword guard allow`" in denial and ("Repeat the call" in answer) == (user is allow)
    assert (len(session.prompts), first.exists(), second.exists()) == (1, user is allow, False)


def test_a_read_brings_its_lesson_and_meets_a_need(host, project, memory):
    guards = "[{read: lint, action: tell}, {path: '*.py', needs: {read: lint}, action: deny}]"
    write_lesson(memory, guard=guards, avoid="Know the linter.")
    read = call("Read", {"file_path": str(project / "lint")})
    host.ask("Go.", read, write(project / "a.py", "a\n"), say("Done."))
    assert (host.api.turns_with("Know the linter.")[0], (project / "a.py").exists()) == (1, True)


def test_a_finish_waits_for_a_background_lint_and_not_for_a_server(host, project, memory):
    write_lesson(memory, guard=f"{{at: finish, {LINT}}}")
    (project / "lint").write_text("#!/bin/sh\nwhile [ ! -e go ]; do sleep 0.1; done\n")
    server = call("Bash", {"command": "sleep 60", "run_in_background": True})
    lint = call("Bash", {"command": "./lint", "run_in_background": True})
    with Session(host) as session:
        session.turn("Go.", bash("echo a.py | xargs touch"), server, say("Done."), say("No."))
        assert [act.event for act in read_ledger(project)] == ["sent back"]
        session.turn("Lint it.", write(project / "b.py", "b\n"), lint, say("Waiting."))
        session.turn("And?", bash("touch go; sleep 1"), say("Clean."), say("Clean."))
    assert [act.event for act in read_ledger(project)] == ["sent back"]


def test_a_push_is_still_denied_after_clear(host, project, memory):
    write_lesson(memory, guard=f"{{command: git push, {LINT}}}")
    with Session(host) as session:
        session.turn("Add a.", write(project / "a.py", "a\n"), say("Added."))
        session.turn("/clear")
        session.turn("Push.", bash("git push origin main"), say("Denied."))
    assert "Changed: `a.py`" in tool_results(host.api.turns[-1])[-1]


def test_a_rider_comes_with_a_slash_command_and_a_typed_skill_meets_a_need(host, project, memory):
    skill = project / ".claude" / "skills" / "tidy" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\ndescription: Tidy up\n---\nTidy up.\n")
    guards = "[{prompt: /tidy, action: tell}, {command: git push, needs: {tool: Skill(tidy)}, action: deny}]"
    write_lesson(memory, guard=guards, avoid="Keep the comments.")
    with Session(host) as session:
        session.turn("/tidy the cart", bash("git push origin main"), say("Pushed."))
    assert "main -> main" in tool_results(host.api.turns[-1])[-1]
    assert [act.event for act in read_ledger(project)] == ["told"]
    assert host.api.turns_with("Keep the comments.")[0] == 0
