"""Follow docs/tutorial.md in the real client: run its commands, type its prompts, and find its output."""

import json
import re
import subprocess

from tests.support.client import Session
from tests.support.fake_api import bash, call, say, then, write
from tests.support.lessons import LESSON
from tests.support.plugin import REPO, publish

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
    "guard": {"at": "finish", "changed": "*.py", "needs": {"ran": "./check"}, "action": "deny"},
}


def blocks(language):
    return [text for kind, text in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.M | re.S) if kind == language]


def assert_shows(output, shown):
    """Each line of the page is a line of the output, whatever the day."""
    lines = [re.sub(r"\d{4}-\d\d-\d\d", "DAY", line) for line in (output, shown)]
    assert [line for line in lines[1].splitlines() if line not in lines[0].splitlines()] == [], output


def test_the_tutorial(host):
    host.env["PATH"] += f":{host.home}/.local/bin"

    def run(script, folder):
        done = subprocess.run(["sh", "-ec", script], cwd=folder, env=host.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def change_price(price):
        file = host.project / "shop.py"
        return call("Read", {"file_path": str(file)}), write(file, f"PRICE = {price}\n"), say("Done.")

    install, make_project = blocks("sh")
    run(install, publish(host.home / "clone"))
    run(make_project, host.home)
    host.project = host.home / "shop"
    request, correction, aprende, yes, later_request = re.findall(r"^> (.*)", PAGE, re.M)
    listing, message = (text for text in blocks("text") if not text.startswith(">"))
    found = {}

    def write_draft(digest):
        found["draft"] = re.search(r"\S+/drafts/\w+\.yaml", digest)[0]
        return write(found["draft"], json.dumps({"candidates": [DRAFTED]}))

    def show_list(output):
        found["list"], found["plan"] = re.search(r"(?s)(.*)\n\nPlan (\w+)", output).groups()
        return say(found["list"])

    with Session(host) as session:
        session.turn(request, *change_price(6))
        session.turn(correction, bash("./check"), say("It passes."))
        propose = then(lambda _: bash(f"afterword propose {found['draft']}"))
        session.turn(aprende, bash("afterword digest"), then(write_draft), propose, then(show_list))
        assert_shows(found["list"], listing)
        session.turn(yes, bash(f"afterword apply {found['plan']}"), then(say))

    with Session(host) as session:
        ended = session.turn(later_request, *change_price(7), bash("./check"), say("Done, and checked."))
    assert ended["result"] == "Done, and checked."
    told = [block["text"] for block in all_blocks(host.api.turns[-1]) if "Stop hook" in block.get("text", "")]
    assert_shows("\n".join(told), message)

    for console in blocks("console"):
        command, _, shown = console.partition("\n")
        assert_shows(run(command.removeprefix("$ "), host.project), shown)


def all_blocks(request):
    for message in request["messages"]:
        content = message["content"]
        yield from [{"text": content}] if isinstance(content, str) else content
