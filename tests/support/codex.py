"""Drive the real Codex CLI against a scripted Responses API, with nothing inherited."""

import itertools
import json
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

from tests.support.needs import need_programs
from tests.support.plugin import GIT_IDENTITY, REPO
from tests.support.scripted_client import ScriptedClient

CODEX = REPO / ".dev" / "codex" / "bin" / "codex"
DIRECT = ("-m", "gpt-5.5")  # the one bundled model that calls tools itself, and not from a script
_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"  # the only commands are the test's own
analytics = {{ enabled = false }}
features = {{ apps = false, plugins = false, remote_plugin = false }}

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
_ids = itertools.count(1)


def say(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "id": f"msg_{next(_ids)}", "content": content}


def tool(name, arguments, direct=False):
    """A call as the default models make it, from a script, or else a direct one."""
    call = {"type": "custom_tool_call", "call_id": f"call_{next(_ids)}", "name": name}
    if not direct:
        return {**call, "name": "exec", "input": f"text(await tools.{name}({json.dumps(arguments)}));"}
    if isinstance(arguments, str):
        return {**call, "input": arguments}
    return {**call, "type": "function_call", "arguments": json.dumps(arguments)}


def shell(command, direct=False, **options):
    return tool("exec_command", {"cmd": command, **options}, direct)


def patch(*lines, direct=False):
    return tool("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]), direct)


def _printed(item):
    """What a command that a script ran has printed, if this is its result."""
    try:
        return json.loads(item["output"][-1]["text"])["output"]
    except (KeyError, ValueError):
        return ""


class _Responses(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        codex = self.server.client
        codex.requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        item = codex.script.pop(0) if codex.script else say("(unscripted)")
        if callable(item):
            item = item(_printed(codex.requests[-1]["input"][-1]))
        response = {"id": f"resp_{next(_ids)}"}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in (
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())


class Codex(ScriptedClient):
    """One scratch user: a HOME, a Codex folder, a project and a stand-in API."""

    def __init__(self, home, project):
        super().__init__(_Responses)
        self.project, self.config = project, home / ".codex"
        self.temp = home / "tmp"
        self.config.mkdir(exist_ok=True)
        self.temp.mkdir(exist_ok=True)
        self.configure(_CONFIG.format(port=self._server.server_port))
        self.env = {  # Codex's whole environment, as with `env -i`
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "TMPDIR": str(self.temp),
            "CODEX_HOME": str(self.config),
            "SCRIPTED_KEY": "dummy-key-for-the-loopback-stand-in",
            "AFTERWORD_PYTHON": sys.executable,
            **GIT_IDENTITY,
        }

    def configure(self, toml):
        with (self.config / "config.toml").open("a") as config:
            config.write(f"{toml}\n")

    def ask(self, prompt, *script, args=(), resume=False):
        """One `codex exec` run, which must use up the script. `resume` goes on with the last conversation."""
        self.script[:] = script
        command = [CODEX, "exec", "--skip-git-repo-check", *args, *(("resume", "--last") if resume else ())]
        done = subprocess.run(
            [*command, prompt],
            cwd=self.project,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert (done.returncode, self.script) == (0, []), done.stderr
        return done.stdout.strip()

    @property
    def sandbox(self):
        """Arguments for its usual sandbox. That would open all of /tmp, where the scratch home is."""
        need_programs("bwrap")
        return ("-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true")

    @property
    def afterword(self):
        """The command, as the skill that setup wrote gives it."""
        stub = (self.config / "skills" / "aprende" / "SKILL.md").read_text()
        return re.search(r"Run `(.*) skill aprende`", stub)[1]

    def save_lesson(self, correction, candidate):
        """Be corrected, and save that with $aprende and the reply "1", all in the sandbox."""
        found = {}

        def write_draft(digest):
            assert correction in digest
            found["draft"] = re.search(r"\S+\.yaml", digest)[0].replace("~", self.env["HOME"])
            return patch(f"*** Add File: {found['draft']}", "+" + json.dumps({"candidates": [candidate]}))

        def show_list(output):
            listing, found["plan"] = re.search(r"(?s)(.*)\n\nPlan (\w+)", output).groups()
            return say(listing)

        self.ask(correction, say("Understood."), args=self.sandbox)
        self.ask(
            "$aprende",
            shell(f"{self.afterword} skill aprende"),
            shell(f"{self.afterword} digest"),
            write_draft,
            lambda _: shell(f"{self.afterword} propose {found['draft']}"),
            show_list,
            args=self.sandbox,
            resume=True,
        )
        assert self.heard("follow the page that it prints")
        apply = shell(f"{self.afterword} apply {found['plan']}")
        self.ask("1", apply, say("Saved."), args=self.sandbox, resume=True)

    def heard(self, text):
        """How many items of the model's last request hold `text`."""
        quoted = json.dumps(text)[1:-1]
        return sum(quoted in json.dumps(item) for item in self.requests[-1]["input"])

    def trust_hooks(self):
        """Store what this scratch user's review in /hooks would: the key and hash that Codex gives each."""
        messages = (
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "0"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [CODEX, "app-server"], cwd=self.project, env=self.env, text=True, **pipes
        ) as server:
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages))
            server.stdin.flush()
            answer = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.terminate()
        for hook in answer["result"]["data"][0]["hooks"]:
            self.configure(f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"')

    def rollouts(self):
        return sorted((self.config / "sessions").rglob("*.jsonl"))


def choose_in_setup(afterword, *flags, offer="codex"):
    """Say yes to one offer about Codex, and to no other."""
    listed = afterword("setup", *flags, "--json").json
    (number,) = (item["number"] for item in listed["offers"] if item["name"] == offer)
    done = afterword("setup", "--apply", listed["plan"], "--select", number)
    assert done.code == 0, done.err
    return done.out
