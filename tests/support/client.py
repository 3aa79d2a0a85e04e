"""Drive the real Claude Code client against `FakeApi`, with nothing inherited."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from tests.support.fake_api import FakeApi, Json, Reply
from tests.support.needs import need_programs
from tests.support.plugin import GIT_IDENTITY, REPO, publish

CLIENT = REPO / ".dev" / "claude"
DUMMY_KEY = "dummy-key-for-the-loopback-stand-in"
Decide = Callable[[Json], Json]


def allow(request: Json) -> Json:
    return {"behavior": "allow", "updatedInput": request["input"]}


def deny(request: Json) -> Json:
    return {"behavior": "deny", "message": "The user said no."}


def read_jsonl(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


class Host:
    """One scratch user: a HOME, a config folder, a project and a stand-in API."""

    def __init__(self, home: Path, project: Path) -> None:
        if "TEST_NETWORK" not in os.environ:
            raise RuntimeError("start this through scripts/isolate.py, which cuts off the network")
        self.home, self.project = home, project
        self.config = home / ".claude"
        for folder in (self.config, home / "tmp", project):
            folder.mkdir(parents=True, exist_ok=True)
        self.api = FakeApi()
        self.env = {  # the client's whole environment, as with `env -i`
            "PATH": "/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "AFTERWORD_PYTHON": sys.executable,
            **GIT_IDENTITY,
        }

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self.api.close()

    def cli(self, *args: str) -> subprocess.CompletedProcess[str]:
        """Run `claude <args>` in the project."""
        return subprocess.run(
            [CLIENT, *args],
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )

    def ask(self, prompt: str, *script: Reply, args: tuple[str, ...] = ()) -> list[Json]:
        """One `claude -p` run; returns its stream-json events. Permission prompts are denied."""
        self.api.script[:] = script
        done = self.cli("-p", prompt, "--output-format", "stream-json", "--verbose", *args)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        assert not self.api.faults, self.api.faults
        return [json.loads(line) for line in done.stdout.split("\n") if line]

    def plugin(self, *args: str) -> str:
        """Run `claude plugin <args>`, which must succeed."""
        done = self.cli("plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self) -> Path:
        """Install the working tree's plugin from a local git URL; returns the client's copy of it."""
        source, market = self.home / "source", self.home / "market"
        publish(source)
        manifest = json.loads((REPO / ".claude-plugin" / "marketplace.json").read_text())
        manifest["plugins"][0]["source"] = {"source": "url", "url": source.as_uri()}
        (market / ".claude-plugin").mkdir(parents=True)
        (market / ".claude-plugin" / "marketplace.json").write_text(json.dumps(manifest))
        self.plugin("marketplace", "add", str(market))
        self.plugin("install", "afterword@afterword")
        return self.plugin_root()

    def update(self, version: str) -> Path:
        """Publish the plugin again as `version` and update to it; returns the new copy."""
        publish(self.home / "source", version)
        self.plugin("update", "afterword@afterword")
        return self.plugin_root()

    def plugin_root(self) -> Path:
        plugins = json.loads(self.plugin("list", "--json"))
        (installed,) = (plugin for plugin in plugins if plugin["id"] == "afterword@afterword")
        return Path(installed["installPath"])

    def configure(self, **settings: object) -> None:
        """Set top-level keys of the user's settings.json."""
        path = self.config / "settings.json"
        current = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps({**current, **settings}, indent=2) + "\n")

    def set_up(self, sandbox: bool = False) -> None:
        """After `install`: say yes to setup's permission rules and sandbox exclusion, in a terminal."""
        if sandbox:
            need_programs("bwrap", "socat")
            self.configure(sandbox={"enabled": True, "failIfUnavailable": True})
        command = [self.plugin_root() / "bin" / "afterword", "setup", "--select", "1,2"]
        subprocess.run(command, cwd=self.project, env=self.env, capture_output=True, check=True)

    def transcripts(self) -> list[Path]:
        return sorted((self.config / "projects").rglob("*.jsonl"))


class Session:
    """A many-turn headless session in which `decide` plays the user at permission prompts."""

    def __init__(self, host: Host, *args: str, decide: Decide = allow) -> None:
        self.host, self.decide = host, decide
        self.events: list[Json] = []
        self.prompts: list[Json] = []
        flags = "-p --verbose --input-format stream-json --output-format stream-json"
        self._process = subprocess.Popen(
            [CLIENT, *flags.split(), "--permission-prompt-tool", "stdio", *args],
            cwd=host.project,
            env=host.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._watchdog = threading.Timer(300, self._process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        rest, _stderr = self._process.communicate()
        self._watchdog.cancel()
        self.events += [json.loads(line) for line in rest.split("\n") if line.startswith("{")]

    def _write(self, message: Json) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message) + "\n")
        self._process.stdin.flush()

    def interrupt(self) -> None:
        """Press Escape; call it from a timer while `turn` is waiting."""
        self._write({"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}})

    def turn(self, prompt: str, *script: Reply) -> Json:
        """Send a prompt and return its `result` event."""
        self.host.api.script[:] = script
        self._write({"type": "user", "message": {"role": "user", "content": prompt}})
        assert self._process.stdout
        for line in self._process.stdout:
            event: Json = json.loads(line)
            self.events.append(event)
            if event["type"] == "result":
                assert not self.host.api.faults, self.host.api.faults
                return event
            if event["type"] == "control_request":
                self.prompts.append(event["request"])
                answer = {"subtype": "success", "request_id": event["request_id"]}
                self._write(
                    {
                        "type": "control_response",
                        "response": {**answer, "response": self.decide(event["request"])},
                    }
                )
        raise RuntimeError("the client exited before its result")
