"""Build transcripts in the client's format, a line at a time."""

import json
import uuid
from datetime import datetime, timedelta, timezone
from pathlib import Path
from time import sleep

from learning.hosts.layout import config_path, slug

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Conversation:
    """Each method appends to the file and returns the record's uuid, or the call's id."""

    def __init__(self, cwd, *, path=None, session=None, days_ago=0, branch=""):
        self.cwd = str(cwd)
        self.session = session or str(uuid.uuid4())
        self.path = Path(path or config_path("projects", slug(self.cwd), f"{self.session}.jsonl"))
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self._age = timedelta(days=days_ago)
        self._branch = {"gitBranch": branch} if branch else {}
        self._last = None
        sleep(0.001)  # times are in milliseconds, and a later conversation must not tie with an earlier one

    def go_live(self, monkeypatch):
        """Make commands behave as if this conversation's model ran them."""
        monkeypatch.setenv("CLAUDECODE", "1")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", self.session)
        return self

    def record(self, kind, **fields):
        time = (datetime.now(timezone.utc) - self._age).isoformat(timespec="milliseconds")
        record = {
            "parentUuid": self._last,
            "isSidechain": False,
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "timestamp": time.replace("+00:00", "Z"),
            "cwd": self.cwd,
            "sessionId": self.session,
            "version": "2.1.358",
            **self._branch,
            **fields,
        }
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")
        self._last = record["uuid"]
        return self._last

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.record("assistant", message={"role": "assistant", "content": blocks}, **fields)

    def call(self, tool, arguments, output="", *, failed=False, **fields):
        call_id = f"toolu_{uuid.uuid4().hex[:20]}"
        self.assistant([{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        self.user([result], **fields)
        return call_id

    def bash(self, command, output="", *, failed=False):
        return self.call(
            "Bash", {"command": command}, f"Exit code 1\n{output}" if failed else output, failed=failed
        )

    def edit(self, path, old, new):
        return self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, "Updated.")

    def reject(self, tool, arguments, feedback=""):
        text = f"{REJECTED} To tell you how to proceed, the user said:\n{feedback}" if feedback else REJECTED
        fields = {"userFeedback": feedback} if feedback else {}
        return self.call(tool, arguments, text, failed=True, toolDenialKind="user-rejected", **fields)

    def queued(self, text):
        attachment = {"type": "queued_command", "prompt": text, "origin": {"kind": "human"}}
        return self.record("attachment", attachment=attachment)

    def ask(self, questions, answers):
        """An AskUserQuestion call; `answers` maps each question's text to the answer."""
        details = {"questions": questions, "answers": answers}
        return self.call("AskUserQuestion", {"questions": questions}, "Answered.", toolUseResult=details)

    def command(self, name, arguments=""):
        return self.user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def interrupt(self):
        return self.user([{"type": "text", "text": "[Request interrupted by user]"}])

    def compact(self, summary="What came before."):
        self.record("system", subtype="compact_boundary")
        return self.user(summary, isCompactSummary=True)
