"""Build rollouts in Codex's format, a line at a time."""

import json
import uuid
from datetime import datetime, timezone
from pathlib import Path

from learning.hosts.codex.rollout_files import codex_home


def exited(code, output=""):
    return f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


class CodexSession:
    def __init__(self, cwd, **meta):
        self.session = str(uuid.uuid4())
        self.path = Path(codex_home("sessions"), "2026", "03", "02", f"rollout-{self.session}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.record("session_meta", id=self.session, cwd=str(cwd), **meta)

    def record(self, kind, **payload):
        time = datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"timestamp": time, "type": kind, "payload": payload}) + "\n")

    def user(self, text):
        self.record("event_msg", type="task_started", turn_id=str(uuid.uuid4()))
        self.record("response_item", type="message", role="user", content=[{"text": text}])
        self.record("event_msg", type="user_message", message=text)

    def assistant(self, text):
        self.record("event_msg", type="agent_message", message=text)

    def call(self, name, arguments, output):
        call_id = f"call_{uuid.uuid4().hex[:20]}"
        self.record(
            "response_item", type="function_call", name=name, arguments=json.dumps(arguments), call_id=call_id
        )
        self.record("response_item", type="function_call_output", call_id=call_id, output=output)
        return call_id

    def shell(self, command, output="", code=0):
        return self.call("exec_command", {"cmd": command}, exited(code, output))

    def completed(self, kind, **item):
        """All that code mode records of a call."""
        call_id = f"exec-{uuid.uuid4()}"
        self.record(
            "event_msg",
            type="item_completed",
            item={"type": kind, "id": call_id, "status": "completed", **item},
        )
        return call_id

    def ran(self, command, output="", code=0):
        argv = ["/bin/bash", "-lc", command]
        return self.completed("CommandExecution", command=argv, aggregated_output=output, exit_code=code)
