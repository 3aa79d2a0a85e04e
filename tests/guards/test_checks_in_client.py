"""Checks in the real client, with a scripted model: what the user sees, and what the model is sent."""

import json
import re
import time

import pytest

from learning.activity.ledger import read_ledger
from learning.guards.checks import is_accepted
from learning.hosts.events import SentBack
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from tests.support.client import Session
from tests.support.fake_api import bash, say, then, write
from tests.support.guards import write_lesson
from tests.support.lessons import LESSON, draft, save
from tests.support.needs import need_programs
from tests.support.processes import is_gone, wait_for
from tests.support.terminal import Terminal

GUARD = {"at": "finish", "changed": "*.py", "check": "./lint", "action": "deny"}
LINT = {**LESSON, "title": "Leave the code linted", "avoid": "Run the linter.", "why": "CI rejects it."}
SPINNER = "afterword is running your guards and checks"
GOOD = "def total(prices):\n    return sum(prices)\n"
BAD = "def total(prices):\n    print(prices)\n    return sum(prices)\n"


@pytest.fixture
def runs(host, project):
    """Installs the plugin in a project with a linter, and returns the file in which that logs its runs."""
    need_programs("tmux")
    host.install()
    host.configure(permissions={"allow": ["Bash", "Write"]})
    script = (
        "echo ran >> runs.log\nsleep 1\n! grep -Hn 'print(' *.py | sed 's/: .*/: T201 print found/' | grep ."
    )
    (project / "lint").write_text(f"#!/bin/sh\n{script}\n")
    (project / "lint").chmod(0o755)
    (project / "runs.log").touch()
    return project / "runs.log"


def play(host, *script, meanwhile=""):
    """The screen at the end of one turn."""
    host.api.script[:] = script
    with Terminal(host, "--permission-mode", "default") as terminal:
        terminal.wait_for("❯")
        terminal.submit("Add a total to the cart.")
        terminal.wait_for(meanwhile)
        terminal.wait_for(script[-1].blocks[0]["text"])
        deadline = time.monotonic() + 60
        while SPINNER in (screen := terminal.screen()) or "esc to interrupt" in screen:
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)
        return screen


def test_a_check_that_passes_says_nothing(host, project, runs, afterword):
    save(afterword, {**LINT, "guard": GUARD})
    script = [write(project / "cart.py", GOOD), say("Added the total.")]
    screen = play(host, *script, meanwhile=SPINNER)
    assert (runs.read_text(), len(host.api.turns)) == ("ran\n", 2)
    assert not re.search("afterword|hook", screen.partition("Add a total")[2])


def test_a_failure_sends_the_agent_back_once_with_the_error(host, project, runs, afterword):
    save(afterword, {**LINT, "guard": GUARD})
    cart = project / "cart.py"
    mended = say("Added total() to cart.py, and the linter passes.")
    screen = play(host, write(cart, BAD), say("Added the total."), write(cart, GOOD), mended)
    assert screen.count("cart.py:2: T201 print found") == 1
    assert not re.search("problem|error|still fails", screen.partition("Add a total")[2])
    assert (runs.read_text(), len(host.api.turns)) == ("ran\nran\n", 4)
    assert host.api.turns_with("cart.py:2: T201 print found")[0] == 2
    assert [act.event for act in read_ledger(project)][-2:] == ["sent back", "put right"]
    assert sum(isinstance(event, SentBack) for event in Transcript(host.transcripts()[0])) == 1


def test_a_check_that_was_only_typed_into_a_file_does_not_run(host, project, runs):
    write_lesson(Project.at(project).memory, guard=json.dumps(GUARD))
    screen = play(host, write(project / "cart.py", GOOD), say("Added the total."), say("I will leave it."))
    assert "is not accepted in this project" in screen and "Still to do: run `./lint`" in screen
    assert runs.read_text() == ""


def test_in_a_sandbox_the_agent_is_asked_to_run_it(host, project, runs, afterword):
    save(afterword, {**LINT, "guard": GUARD})
    host.set_up(sandbox=True)
    script = [write(project / "cart.py", GOOD), say("Added the total."), bash("./lint"), say("It is clean.")]
    assert "Still to do: run `./lint`" in play(host, *script)
    assert (runs.read_text(), len(host.api.turns)) == ("ran\n", 4)


def test_escape_ends_a_check_and_its_children(host, project, runs, afterword):
    (project / "lint").write_text("#!/bin/sh\n(sleep 90 & echo $! > child)\nsleep 90\n")
    save(afterword, {**LINT, "guard": GUARD})
    host.api.script[:] = [write(project / "cart.py", GOOD), say("Added the total.")]
    with Terminal(host, "--permission-mode", "default") as terminal:
        terminal.wait_for("❯")
        terminal.submit("Add a total to the cart.")
        wait_for(project / "child")
        terminal.keys("Escape")
        assert is_gone(project / "child")


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_first_call_of_a_conversation_knows_of_a_sandbox_set_by_a_flag(host, runs, afterword, sandbox):
    need_programs("bwrap", "socat")
    save(afterword, {**LINT, "guard": {"command": "git push", "check": "./lint", "action": "deny"}})
    flag = ("--settings", json.dumps({"sandbox": {"enabled": sandbox}}))
    host.ask("Push.", bash("git push"), say("Ok."), args=flag)
    assert (runs.read_text() == "", "Still to do" in host.api.results[0]) == (sandbox, sandbox)


@pytest.mark.parametrize(("shown", "accepted"), [("echo; ./lint", True), ("echo ./lint", False)])
def test_a_yes_accepts_only_the_command_as_the_model_showed_it(host, project, runs, shown, accepted):
    path = draft({**LINT, "guard": {**GUARD, "check": "echo; ./lint"}})
    with Session(host) as session:
        relay = then(lambda listing: say(listing.replace("echo; ./lint", shown)))
        session.turn("Learn it.", bash(f"afterword propose {path}"), relay)
        plan = re.findall(r"afterword apply (\w+)", host.api.results[-1])[-1]
        saved = session.turn("1", bash(f"afterword apply {plan}"), then(say))["result"]
    assert ("✓" in saved, "afterword trust" not in saved) == (True, accepted)
    assert is_accepted(project, "echo; ./lint") == accepted
