"""The real Codex, with afterword's hooks added by setup and trusted by the user."""

import json
import re
import sys

import pytest

from learning.hosts.events import ToolCall, ToolResult
from learning.hosts.project import Project
from learning.hosts.tools import ToolUse
from learning.hosts.transcript import Transcript
from learning.signals.signal_file import signals_path
from tests.support import fake_api as claude
from tests.support.client import Session
from tests.support.codex import DIRECT, choose_in_setup, patch, say, shell, tool
from tests.support.guards import REMEDY, write_lesson
from tests.support.lessons import LESSON

SERVER = """
import json, sys
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "db", "version": "1"}},
    "tools/list": {"tools": [{"name": "query", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]},
    "tools/call": {"content": [{"type": "text", "text": "3 rows"}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results.get(request["method"], {})}), flush=True)
"""  # noqa: E501


@pytest.fixture
def hooked(codex, afterword):
    choose_in_setup(afterword)
    codex.trust_hooks()
    return codex


def lesson(guard, name="lesson_use-pnpm", **fields):
    write_lesson(Project.here().memory, name, guard, **fields)


@pytest.mark.parametrize("direct", [False, True], ids=["code mode", "direct"])
def test_history_has_each_call_once_with_its_folder_files_and_exit_code(codex, project, direct):
    (project / "mi café").mkdir()
    (project / "a.py").write_text("y = 1\n")
    codex.ask(
        "go",
        shell("echo no; exit 3", direct, workdir="mi café"),
        patch(
            "*** Update File: a.py",
            "*** Move to: b.py",
            "-y = 1",
            "+y = 2",
            "*** Add File: c.py",
            "+z",
            direct=direct,
        ),
        say("Done."),
        args=DIRECT if direct else (),
    )
    (rollout,) = Project.here().transcripts()
    events = list(Transcript(rollout))
    command, edit = (ToolUse.of(event) for event in events if isinstance(event, ToolCall))
    results = [event for event in events if isinstance(event, ToolResult)]
    assert (command.script, command.cwd) == ("echo no; exit 3", str(project / "mi café"))
    assert {change.path for change in edit.changes} == {
        str(project / name) for name in ("a.py", "b.py", "c.py")
    }
    assert [result.status for result in results] == ["failed", "ok"]
    assert results[0].text == "Exit code 3\nno\n"


def test_a_question_is_a_denial_until_the_user_says_yes(hooked, project):
    lesson("{command: touch, action: ask}")
    hooked.ask("go", shell("touch made"), shell("touch made"), say("May I?"))
    assert hooked.heard("the user must allow this call") == 2
    hooked.ask("no, yes is not the answer", shell("touch made"), say("May I?"), resume=True)
    assert not (project / "made").exists()
    hooked.ask("yes please", shell("touch other"), shell("touch made"), say("Done."), resume=True)
    assert ((project / "made").exists(), (project / "other").exists()) == (True, False)


def test_a_fourth_try_does_not_get_past_a_denial(hooked, project):
    lesson("{command: touch, action: deny}")
    hooked.ask("go", *(shell("touch made") for _ in range(5)), say("I cannot."))
    assert not (project / "made").exists()
    assert hooked.heard("the user must allow this call") == 2


def test_a_guard_holds_in_a_nested_repository_and_on_a_patch_sent_through_the_shell(hooked, project):
    lesson("{command: touch, action: deny}")
    lesson("{path: 'gen/**', action: deny}", "lesson_generated")
    (project / "vendor" / ".git").mkdir(parents=True)
    piped = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: gen/a.py\n+x\n*** End Patch\nEND"
    hooked.ask("go", shell(f"touch {project}/made", workdir="vendor"), shell(piped), say("Done."))
    assert sorted(path.name for path in project.iterdir()) == [".git", "vendor"]


def test_a_failed_check_does_not_count_as_run(hooked, project):
    lesson("{command: touch, changed: '*.py', needs: {ran: sh check}, action: deny}")
    (project / "check").write_text("test -e fixed")
    hooked.ask(
        "go",
        patch("*** Add File: a.py", "+x"),
        shell("sh check"),
        shell("touch early"),
        shell(": > fixed; sh check"),
        shell("touch late"),
        say("Done."),
    )
    assert ((project / "early").exists(), (project / "late").exists()) == (False, True)


def test_a_guard_stops_an_mcp_tool(hooked, home):
    lesson("{tool: 'mcp__db__*', text: DROP, action: deny}")
    (home / "server.py").write_text(SERVER)
    hooked.configure(
        f'[mcp_servers.db]\ncommand = "{sys.executable}"\nargs = ["{home}/server.py"]\nrequired = true'
    )
    hooked.ask("go", *(tool("mcp__db__query", {"sql": sql}) for sql in ("DROP x", "SELECT 1")), say("Done."))
    ran = [
        (event.tool, event.input) for event in Transcript(hooked.rollouts()[0]) if isinstance(event, ToolCall)
    ]
    assert ran == [("mcp__db__query", {"sql": "SELECT 1"})]


def test_titles_come_first_and_a_lesson_comes_back_with_its_failure(hooked):
    lesson("{error: lockfile is out of date, action: remind}")
    hooked.ask("go", say("Hello."))
    assert (hooked.heard("Use pnpm in this repo"), hooked.heard(REMEDY)) == (1, 0)
    hooked.ask("go", shell("echo the lockfile is out of date; exit 1"), say("It failed."))
    assert hooked.heard(REMEDY) == 1
    hooked.ask("which pnpm package command do we use in this repo?", say("This one."))
    assert hooked.heard(REMEDY) == 1


def test_corrections_and_failures_are_captured_and_scanned(hooked, project, afterword):
    (project / "t.py").touch()
    hooked.ask("run the script", shell("pythonx t.py"), shell("python3 t.py"), say("I used npm."))
    hooked.ask("no, don't use npm, this repo uses pnpm", say("Sorry."), resume=True)
    with open(signals_path(project)) as file:
        signals = file.read()
    scanned = afterword("scan", "--json").out
    for words in ("pythonx", "this repo uses pnpm"):
        assert words in signals
        assert words in scanned


def test_a_lesson_saved_in_claude_code_holds_in_codex(host, codex, project, afterword):
    host.install()
    host.set_up()
    guards = [
        {"command": "npm", "action": "deny"},
        {"path": "package-lock.json", "action": "deny"},
        {"at": "finish", "changed": "package.json", "needs": {"changed": "pnpm-lock.yaml"}, "action": "deny"},
    ]
    draft, found = json.dumps({"candidates": [{**LESSON, "guard": guards}]}), {}

    def write_draft(digest):
        found["draft"] = re.search(r"\S+/drafts/\w+\.yaml", digest)[0]
        return claude.write(found["draft"], draft)

    def show_list(output):
        listing, found["plan"] = re.search(r"(?s)(.*)\n\nPlan (\w+)", output).groups()
        return claude.say(listing)

    with Session(host) as session:
        session.turn("no, this project uses pnpm", claude.say("Understood."))
        propose = claude.then(lambda _: claude.bash(f"afterword propose {found['draft']}"))
        session.turn(
            "/aprende",
            claude.bash("afterword digest"),
            claude.then(write_draft),
            propose,
            claude.then(show_list),
        )
        session.turn("1", claude.bash(f"afterword apply {found['plan']}"), claude.say("Saved."))
    choose_in_setup(afterword)
    codex.trust_hooks()

    answer = codex.ask(
        "add left-pad",
        shell("npm --version; touch ran"),
        patch("*** Add File: README.md", "+x", "*** Add File: package-lock.json", "+{}"),
        patch("*** Add File: package.json", "+{}"),
        say("Done."),
        patch("*** Add File: pnpm-lock.yaml", "+x"),
        say("Now it is done."),
    )
    assert answer == "Now it is done."
    assert not any((project / name).exists() for name in ("ran", "README.md", "package-lock.json"))
    (outcome,) = afterword("report", "--json").json["lessons"]
    assert [outcome[key] for key in ("blocked", "sent_back", "put_right", "after")] == [2, 1, 1, 0]


def test_without_a_rollout_no_check_has_passed_but_changes_still_count(hooked, project):
    lesson("{command: touch, changed: '*.py', needs: {ran: sh check}, action: deny}")
    (project / "check").write_text("false")
    script = (shell("echo x > a.py"), shell("sh check"), shell("touch made"), say("Done."))
    hooked.ask("go", *script, args=("--ephemeral",))
    assert (hooked.rollouts(), (project / "a.py").exists(), (project / "made").exists()) == ([], True, False)
