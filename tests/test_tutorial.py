"""Follow docs/tutorial.md in the real client: run its commands, type its prompts, and find its output."""

import json
import re
import subprocess

from tests.support.fake_api import bash, call, say, then, write
from tests.support.lessons import LESSON
from tests.support.needs import need_programs
from tests.support.picking import stand_in_from
from tests.support.plugin import REPO, publish
from tests.support.terminal import Terminal

PAGE = (REPO / "docs" / "tutorial.md").read_text(encoding="utf-8")
DRAFTED = {
    **LESSON,
    "title": "Run ./check before finishing",
    "rationale": "The user had to ask for it.",
    "cites": [2],
    "what": "Changed shop.py and finished without the check.",
    "why": "Did not know of the check.",
    "avoid": "Run ./check after changing Python code.",
    "detect": "A finish after an edit, with no check.",
    "guard": {"at": "finish", "changed": "*.py", "check": "./check", "action": "deny"},
}


def blocks(language):
    return [text for kind, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.M | re.S) if kind == language]


def lines_of(text):
    return [line.strip() for line in re.sub(r"\d{4}-\d\d-\d\d", "DAY", text).splitlines()]


def assert_shows(output, shown):
    """Each line of the page is a line of the output, whatever the day and the margin."""
    assert [line for line in lines_of(shown) if line not in lines_of(output)] == [], output


def run(host, script, folder):
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=host.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def turn(terminal, prompt, *script, until):
    terminal.host.api.script[:] = script
    terminal.submit(prompt)
    return terminal.wait_for(until)


def test_the_tutorial(host):
    need_programs("tmux")
    host.env["PATH"] += f":{host.home}/.local/bin"
    install, make_project = blocks("sh")
    request, correction, aprende, later_request = re.findall(r"^> (.*)", PAGE, re.M)
    installed, picker, sent_back = (text for text in blocks("text") if not text.startswith(">"))

    assert_shows(run(host, install, publish(host.home / "clone")), installed)
    assert not (host.config / "rules").exists(), "the rule for markers leads to saves without a question"
    run(host, make_project, host.home)
    host.project = host.home / "shop"
    found = {}

    def put(name, text):
        return call("Read", {"file_path": str(host.project / name)}), write(host.project / name, text)

    def write_draft(digest):
        found["draft"] = re.search(r"\S+/drafts/\w+\.yaml", digest)[0]
        return write(found["draft"], json.dumps({"candidates": [DRAFTED]}))

    def ask(output):
        found["plan"] = re.search(r"afterword:(\w{8})", output)[1]
        return call("AskUserQuestion", stand_in_from(output))

    def start():
        terminal = Terminal(host, "--permission-mode", "acceptEdits", size=(100, 70))
        terminal.wait_for("❯")
        return terminal

    with start() as terminal:
        turn(terminal, request, *put("shop.py", "PRICE = 6\n"), say("It is six."), until="· done")
        turn(
            terminal, correction, *put("menu.txt", "Tea costs 6.\n"), say("Mended."), until="make that stick"
        )
        propose = then(lambda _: bash(f"afterword propose {found['draft']}"))
        apply = then(lambda _: bash(f"afterword apply {found['plan']}"))
        script = [bash("afterword digest"), then(write_draft), propose, then(ask), apply, say("It is kept.")]
        assert_shows(turn(terminal, aprende, *script, until="Save this?"), picker)
        terminal.keys("Enter")
        terminal.wait_for("It is kept.")

    with start() as terminal:
        slip = [*put("shop.py", "PRICE = 7\n"), say("It is seven.")]
        mend = [*put("menu.txt", "Tea costs 7.\n"), say("Both say seven.")]
        assert_shows(turn(terminal, later_request, *slip, *mend, until="· done"), sent_back)

    for console in blocks("console"):
        command, _, shown = console.partition("\n")
        assert_shows(run(host, command.removeprefix("$ "), host.project), shown)
