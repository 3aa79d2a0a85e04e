"""A made-up host, which differs in every part of the protocol, is added to a copy of the package."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.plugin import REPO

CALL = """
from learning.hosts.hook import HookCall

class Call(HookCall):
    def __init__(self, event, payload):
        super().__init__(event, {**payload, "tool_name": "Bash", "tool_input": {"command": payload["run"]}})

    def reply_fields(self):
        return {"verdict": self.decision}

CALL = Call
"""
HOST = """
import os
from learning.hosts.events import HumanTurn, Place
from learning.hosts.loose_json import jsonl_files
from learning.hosts.protocol import Host, RecordReader

HOME = os.path.expanduser("~/.acme")

class Reader(RecordReader):
    def read(self, record):
        return [HumanTurn(Place(record["n"], session="one"), record["acme"])]

class Acme(Host):
    name = "acme"
    title = transcript_title = "Acme"
    record_keys = (b'"acme"',)
    def wrote(self, transcript): return transcript.startswith(HOME)
    def recorded(self, record): return "acme" in record
    def reader(self): return Reader()
    def transcripts(self, root, subagents): return self.all_transcripts()
    def all_transcripts(self): return jsonl_files(HOME)
    def conversation_id(self, transcript): return "one"
    def is_running(self): return bool(self.session_id())
    def session_id(self): return os.environ.get("ACME_SESSION", "")
    def live_transcript(self): return os.path.join(HOME, "one.jsonl")

HOST = Acme()
"""
SETUP = """
from pathlib import Path
from learning.hosts.installation import AgentsFiles, Installation, Offer
from learning.hosts.settings_file import Setting, SettingsFile

ENTRIES = [Setting(("hooks",), "afterword", listed=True)]

class AcmeInstallation(Installation):
    offer_names = ("acme",)
    def settings_file(self): return SettingsFile(Path.home() / ".acme" / "settings.json", "Acme")
    def offers(self, project): return [Offer("acme", "Act in Acme", "", entries=ENTRIES)]
    def finish(self, chosen, project): return []
    def usual_entries(self): return {"acme": ENTRIES}
    def removals(self, added): return [Offer(name, "Leave Acme", "") for name in added]
    def checks(self): return {"acme": lambda project: iter([("ok", "Acme is well")])}
    def global_agents_files(self): return AgentsFiles(Path.home() / ".acme" / "RULES.md")

INSTALLATION = AcmeInstallation()
"""


@pytest.fixture
def python(tmp_path, home, project):
    """Runs Python on the copy, and returns what it printed."""
    root = tmp_path / "copy"
    for name in ("learning", "hooks", "skills", ".claude-plugin"):
        shutil.copytree(REPO / name, root / name)
    folder = root / "learning" / "hosts" / "acme"
    folder.mkdir()
    (folder / "__init__.py").write_text('def sent(payload): return "run" in payload')
    (folder / "acme_call.py").write_text(CALL)
    (folder / "acme_host.py").write_text(HOST)
    (folder / "acme_setup.py").write_text(SETUP)
    registry = folder.parent / "registry.py"
    registry.write_text(registry.read_text().replace("HOST_NAMES = (", 'HOST_NAMES = ("acme", '))
    (home / ".acme").mkdir()

    def run(code):
        start = f"import sys; sys.path.insert(0, {str(root)!r})\n"
        done = subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True)
        assert not done.stderr
        return done.stdout

    return run


def test_its_hooks_and_conversations_are_read(python, home, monkeypatch):
    (home / ".acme" / "one.jsonl").write_text('{"n": "1", "acme": "no, use pnpm"}\n')
    monkeypatch.setenv("ACME_SESSION", "one")
    printed = python("""
from learning.hosts import conversations, registry, transcript
call = registry.read_call("PreToolUse", b'{"session_id": "one", "run": "cd web && npm ci"}')
call.decide("deny", "Use pnpm")
print(call.tool_use.kind.value, call.tool_use.steps[-1].program, call.reply())
print(conversations.inside_client(), conversations.transcripts_of(".") == [conversations.live_transcript()])
print(*[event.text for event in transcript.Transcript(conversations.live_transcript())])
print(conversations.host_titles("or"))
""")
    assert printed.splitlines() == [
        'shell npm {"verdict":"deny"}',
        "True True",
        "no, use pnpm",
        "Claude Code, Codex, Copilot CLI or Acme",
    ]


def test_it_is_set_up_checked_and_taken_out(python, home):
    def afterword(*words):
        return python(f"import runpy; sys.argv[1:] = {words}; runpy.run_module('learning', None, '__main__')")

    settings = home / ".acme" / "settings.json"
    settings.write_text('{ "theme": 1 }')
    last = json.loads(afterword("setup", "--json"))["offers"][-1]
    afterword("setup", "--select", str(last["number"]), "--yes")
    assert json.loads(settings.read_text()) == {"theme": 1, "hooks": ["afterword"]}
    afterword("setup", "--remove", "--select", "all", "--yes")
    assert settings.read_text() == '{ "theme": 1 }'
    printed = python("""
from learning.hosts.installation import global_agents_files
from learning.hosts.project import Project
from learning.install.checkup import examine
print(global_agents_files().paths[0].name, examine(Project.here())[-1].detail)
""")
    assert printed == "RULES.md Acme is well\n"
