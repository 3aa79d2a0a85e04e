"""Drive the real GitHub Copilot CLI against a scripted Chat Completions API, with nothing inherited."""

import itertools
import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

from tests.support.plugin import GIT_IDENTITY, REPO, publish
from tests.support.scripted_client import ScriptedClient

COPILOT = REPO / ".dev" / "copilot" / "bin" / "copilot"
_UNPACKED = COPILOT.parents[1] / "cache"  # it unpacks itself on its first run, so all tests share this
_ids = itertools.count(1)


def say(text):
    return {"role": "assistant", "content": text}


def tool(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{next(_ids)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def shell(command, **options):
    return tool("bash", command=command, description="A step", **options)


def create(path, text):
    return tool("create", path=str(path), file_text=text)


class _Completions(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = self.server.client.answer(request)
        reason = "tool_calls" if "tool_calls" in message else "stop"
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        head = {"id": f"chat_{next(_ids)}", "created": 0, "model": request["model"], "usage": usage}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        if request.get("stream"):
            choice = {"index": 0, "delta": message, "finish_reason": reason}
            chunk = json.dumps({**head, "object": "chat.completion.chunk", "choices": [choice]})
            self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())
        else:
            choice = {"index": 0, "message": message, "finish_reason": reason}
            self.wfile.write(json.dumps({**head, "object": "chat.completion", "choices": [choice]}).encode())


class Copilot(ScriptedClient):
    """One scratch user: a HOME, a project and a stand-in API."""

    def __init__(self, home, project):
        super().__init__(_Completions)
        self.home = home
        self.project = project
        self.config = home / ".copilot"
        for folder in (self.config, home / "tmp"):
            folder.mkdir(exist_ok=True)
        self.env = {  # Copilot's whole environment, as with `env -i`
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "XDG_CACHE_HOME": str(_UNPACKED),
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{self._server.server_port}/v1",
            "COPILOT_MODEL": "scripted",
            "AFTERWORD_PYTHON": sys.executable,
            **GIT_IDENTITY,
        }

    def answer(self, request):
        """The next item of the script. One that is a function is given the last message's text."""
        if not request.get("tools"):
            return say("(side request)")
        self.requests.append(request)
        item = self.script.pop(0) if self.script else say("(unscripted)")
        return item(request["messages"][-1]["content"]) if callable(item) else item

    def cli(self, *args):
        """Run `copilot <args>` in the project, which must succeed."""
        done = subprocess.run(
            [COPILOT, *args],
            cwd=self.project,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def install(self):
        """Install the working tree's plugin as a user would."""
        self.cli("plugin", "marketplace", "add", publish(self.home / "for copilot"))
        self.cli("plugin", "install", "afterword@afterword")

    def ask(self, prompt, *script, args=(), resume=False):
        """One `copilot -p` run, which must use up the script. The only commands are the test's own."""
        self.script[:] = script
        flags = ("--allow-all-tools", "--allow-all-paths", "--silent", *args)
        answer = self.cli("-p", prompt, *flags, *(("--continue",) if resume else ()))
        assert not self.script, answer
        return answer

    def heard(self, text):
        """How many messages of the model's last request hold `text`."""
        quoted = json.dumps(text)[1:-1]
        return sum(quoted in json.dumps(message) for message in self.requests[-1]["messages"])

    def transcripts(self):
        return sorted((self.config / "session-state").glob("*/events.jsonl"))
