"""The real Copilot CLI, with the plugin installed by its own commands."""

import json
import re
import sys

import pytest

from learning.hosts.events import HumanTurn, SentBack
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from learning.signals.signal_file import signals_path
from tests.hosts.codex.test_in_codex import SERVER, lesson
from tests.support.copilot import create, say, shell, tool
from tests.support.guards import REMEDY
from tests.support.lessons import LESSON

DENIED = "Denied by preToolUse hook"


@pytest.fixture
def installed(copilot, home):
    copilot.install()
    yield copilot
    assert not (home / ".afterword" / "faults.log").exists()


def test_guards_on_commands_paths_text_reads_and_mcp_tools_deny(installed, project, home, afterword):
    lesson("{command: touch, action: deny}")
    lesson("{path: 'gen/**', action: deny}", "lesson_generated")
    lesson("{path: '*.py', text: 'print(', action: deny}", "lesson_no-prints")
    lesson("{read: big.log, action: deny}", "lesson_no-logs")
    lesson("{tool: 'mcp__my-db__*', text: DROP, action: deny}", "lesson_no-drops")
    (home / "server.py").write_text(SERVER)
    server = {"type": "local", "command": sys.executable, "args": [str(home / "server.py")], "tools": ["*"]}
    (installed.config / "mcp-config.json").write_text(json.dumps({"mcpServers": {"my-db": server}}))
    (project / "gen").mkdir()
    (project / "a.py").write_text("x = 1\n")
    (project / "big.log").write_text("x\n")
    installed.ask(
        "go",
        shell("touch made"),
        create(project / "gen" / "b.py", "x\n"),
        tool("edit", path=str(project / "a.py"), old_str="x = 1", new_str="print(1)"),
        tool("edit", path=str(project / "a.py"), old_str="x = 1", new_str="x = 2"),
        tool("view", path=str(project / "big.log")),
        tool("my-db-query", sql="DROP x"),
        tool("my-db-query", sql="SELECT 1"),
        say("Done."),
    )
    assert (installed.heard(DENIED), installed.heard("3 rows")) == (5, 1)
    assert (project / "a.py").read_text() == "x = 2\n"
    assert not (project / "made").exists()
    outcomes = afterword("report", "--json").json["lessons"]
    assert [(outcome["blocked"], outcome["after"]) for outcome in outcomes] == [(1, 0)] * 5


def test_a_guard_on_the_reply_sends_the_agent_back_and_that_is_no_prompt(installed, project):
    lesson("{at: finish, reply: should work, action: deny}")
    assert "It does work." in installed.ask("go", shell("true"), say("It should work."), say("It does work."))
    events = list(Transcript(installed.transcripts()[0]))
    assert [event.text for event in events if isinstance(event, HumanTurn)] == ["go"]
    assert sum(isinstance(event, SentBack) for event in events) == 1


def test_a_command_counts_as_run_only_once_it_has_ended_well(installed, project):
    lesson("{command: touch, changed: '*.py', needs: {ran: sh check}, action: deny}")
    (project / "check").write_text("sleep 0.5; test -e fixed")
    installed.ask(
        "go",
        create(project / "a.py", "x\n"),
        shell("sh check"),
        shell("touch failed"),
        shell(": > fixed"),
        shell("sh check", mode="async", shellId="slow"),
        shell("touch running"),
        tool("read_bash", shellId="slow", delay=20),
        shell("touch passed"),
        say("Done."),
    )
    assert [(project / name).exists() for name in ("failed", "running", "passed")] == [False, False, True]


def test_a_subagent_gets_the_titles_and_its_changes_count_for_its_parent(installed, project):
    lesson("{at: finish, changed: '*.py', needs: {ran: sh check}, action: deny}")
    task = tool("task", agent_type="general-purpose", name="a", description="Add it", prompt="no, add a.py")
    installed.ask("go", task, create(project / "a.py", "x\n"), say("Added."), say("Done."), say("No check."))
    assert "Use pnpm in this repo" in json.dumps(installed.requests[1]["messages"])
    assert installed.heard("sh check")
    turns = [event.text for event in Transcript(installed.transcripts()[0]) if isinstance(event, HumanTurn)]
    assert turns == ["go"]


def test_titles_recall_capture_and_history(installed, project, afterword):
    lesson("{error: lockfile is out of date, action: remind}")
    (project / "t.py").touch()
    installed.ask("run the script", shell("pythonx t.py"), shell("python3 t.py"), say("I used npm."))
    assert (installed.heard("Use pnpm in this repo"), installed.heard(REMEDY)) == (1, 0)
    installed.ask("no, never use tabs, this repo uses spaces", say("Sorry."), resume=True)
    installed.ask("go", shell("echo the lockfile is out of date; exit 1"), say("It failed."))
    assert installed.heard(REMEDY) == 1
    installed.ask("which pnpm package command do we use in this repo?", say("This one."))
    assert installed.heard(REMEDY) == 1
    with open(signals_path(project)) as file:
        signals = file.read()
    scanned = afterword("scan", "--json").out
    for words in ("pythonx", "this repo uses spaces"):
        assert words in signals
        assert words in scanned
    assert "this repo uses spaces" in afterword("history").out


def test_a_lesson_is_saved_only_on_the_users_reply(installed, project):
    found = {}

    def run(arguments):
        def step(_):
            heard = json.dumps(installed.requests[-1]["messages"])
            command = re.search(r"`afterword`, run (.*?) instead", heard)[1]
            return shell(f"{command} {arguments.format(**found)}")

        return step

    def write_draft(digest):
        assert "this project uses pnpm" in digest
        found["draft"] = re.search(r"\S+/drafts/\w+\.yaml", digest)[0]
        return create(found["draft"].replace("~", str(installed.home)), json.dumps({"candidates": [LESSON]}))

    def too_soon(output):
        found["list"], found["plan"] = re.search(r"(?s)(.*)\n\nPlan (\w+)", output).groups()
        return run("apply {plan} --select all")(output)

    installed.ask("no, this project uses pnpm", say("Understood."))
    script = (run("digest"), write_draft, run("propose {draft}"), too_soon, lambda _: say(found["list"]))
    installed.ask("remember this", tool("skill", skill="aprende"), *script, resume=True)
    assert not list(Project.here().memory.glob("lesson_*.md"))
    installed.ask("1", run("apply {plan}"), say("Saved."), resume=True)
    assert len(list(Project.here().memory.glob("lesson_*.md"))) == 1
