"""Guards and recall in the real client, with a scripted model."""

import json

import pytest

from learning.activity.ledger import read_ledger
from learning.hosts.project import Project
from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, tool_results
from tests.support.guards import REMEDY, write_lesson
from tests.support.lessons import LESSON, save
from tests.support.terminal import Terminal


@pytest.fixture
def ran(host, home, project):
    """Installs the plugin, and stand-ins for npm and pnpm. Gives the calls that reached them."""
    host.install()
    host.configure(permissions={"allow": ["Bash"]})
    (project / "web").mkdir()
    (project / "README.md").write_text("Do not use npm.\n")
    (home / "bin").mkdir()
    log = home / "ran"
    log.touch()
    for name in ("npm", "pnpm"):
        (home / "bin" / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{log}"\n')
        (home / "bin" / name).chmod(0o755)
    host.env["PATH"] = f"{home / 'bin'}:{host.env['PATH']}"
    return lambda: log.read_text().splitlines()


@pytest.fixture
def saved(afterword, project):
    save(afterword, {**LESSON, "avoid": REMEDY, "guard": {"command": "npm", "action": "deny"}})


def test_a_saved_guard_stops_the_mistake_and_nothing_else(host, afterword, ran, saved):
    tries = ("cd web && npm install", "pnpm install", "grep npm README.md")
    host.ask("Set the project up.", *map(bash, tries), say("Done."))
    (blocked,) = tool_results(host.api.turns[1])
    assert REMEDY in blocked
    assert ran() == ["pnpm install"]
    assert tool_results(host.api.turns[-1])[-1] == "Do not use npm."
    assert "(a guard blocked it)" in afterword("guard", "test").out
    assert [lesson["blocked"] for lesson in afterword("report", "--json").json["lessons"]] == [1]


def test_the_same_holds_in_a_subagent(host, project, ran, saved):
    task = {"description": "Set up", "prompt": "Prepare the web folder.", "run_in_background": False}
    agent = call("Agent", {**task, "subagent_type": "general-purpose"})
    host.ask(
        "Delegate it.", agent, bash("cd web && npm install"), bash("pnpm install"), say("Ok."), say("Done.")
    )
    in_subagent = host.api.turns[2]
    assert "Delegate it." not in json.dumps(in_subagent)
    assert REMEDY in tool_results(in_subagent)[0]
    assert (ran(), [entry.event for entry in read_ledger(project)]) == (["pnpm install"], ["blocked"])


def test_after_three_denials_the_user_decides_and_undo_ends_it(host, afterword, ran, saved):
    with Session(host, decide=deny) as session:
        session.turn("Set it up.", *(bash(f"npm run try{n}") for n in range(4)), say("Stuck."))
        (question,) = session.prompts
        assert question["input"]["command"] == "npm run try3"
        assert "now you decide" in json.dumps(question)
        afterword("undo")
        session.turn("Again.", bash("npm run last"), say("Done."))
    assert ran() == ["npm run last"]


def test_a_lesson_comes_back_on_a_prompt_and_on_a_failure(host, project, ran):
    memory = Project.at(project).memory
    write_lesson(memory, guard=None)
    write_lesson(memory, "lesson_disk", "{error: no space left}", title="Prune images", avoid="Run prune.")
    host.ask("Is it npm or pnpm in this repo?", bash("echo No space left; exit 1"), say("Done."))
    assert (host.api.turns_with(REMEDY), host.api.turns_with("Run prune.")) == ([0, 1], [1])


def test_a_teammates_guard_acts_once_the_user_has_accepted_it(host, project, ran):
    write_lesson(project / ".aprende" / "lessons")
    with Session(host) as session:
        session.turn("Look around.", bash("npm run before"), bash("afterword trust"), then(say))
        accept = tool_results(host.api.turns[-1])[-1].rpartition("run: ")[2]
        session.turn("all", bash(accept), bash("npm run after"), say("Done."))
    assert ran() == ["npm run before"]
    assert REMEDY in tool_results(host.api.turns[-1])[-1]


def test_the_user_sees_what_an_outside_edit_did_and_the_model_does_not(host, project, ran):
    with Terminal(host, "--permission-mode", "manual") as terminal:
        terminal.wait_for("afterword is installed")
        write_lesson(Project.at(project).memory)
        terminal.submit("go on")
        assert "now says: deny the command" in terminal.wait_for("(unscripted)")
    assert not host.api.turns_with("now says")
