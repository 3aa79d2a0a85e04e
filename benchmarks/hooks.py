"""What each hook costs, as a whole process started the way the client starts it."""

from __future__ import annotations

import itertools
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import REPO, Figure, Process, bare_python, new_project, ratios
from tests.support.transcripts import Conversation

ORDINARY, IDLE, WORKING = 1.25, 2.2, 3.5
SESSION = "bench"


def run(corpus: Path | None) -> Iterator[Figure]:
    hooks = Hooks()
    hooks.warm_up()
    cases = {
        "before a tool call": (ORDINARY, hooks.process("PreToolUse", bash("git status"))),
        "after a command": (ORDINARY, hooks.process("PostToolUse", bash("git status"))),
        "after an edit": (ORDINARY, hooks.process("PostToolUse", edit("new.py"))),
        "conversation starts": (IDLE, hooks.process("SessionStart", {"source": "startup"})),
        "ordinary prompt": (
            IDLE,
            hooks.process("UserPromptSubmit", {"prompt": "Add a search box to the header"}),
        ),
        "turn ends": (IDLE, hooks.process("Stop", {})),
        "correction": (WORKING, hooks.process("UserPromptSubmit", {"prompt": "no, this project uses pnpm"})),
        "failure": (WORKING, hooks.process("PostToolUseFailure", _failure("npm test"))),
        "failure with a secret": (
            WORKING,
            hooks.process("PostToolUseFailure", _failure("PASSWORD=a1b2c3 make")),
        ),
        "unrelated command after a failure": (WORKING, hooks.process("PostToolUse", bash("ls"), "failed")),
        "fix": (WORKING, hooks.process("PostToolUse", bash("pnpm test"), "failed")),
        "turn ends with a reminder": (WORKING, hooks.process("Stop", {}, "fixed")),
    }
    measured = ratios({name: process for name, (_, process) in cases.items()}, rounds=60)
    for name, (target, _) in cases.items():
        yield Figure(f"hook: {name}", measured[name], at_most=target, unit="x")
    if (hooks.home / "faults.log").exists():
        raise RuntimeError(
            f"a hook failed, so its time means nothing: {(hooks.home / 'faults.log').read_text()}"
        )


class Hooks:
    """A conversation well under way, which each timed run resumes from a saved moment."""

    def __init__(self) -> None:
        self.project, self.home = new_project(), Path.home() / ".afterword"
        self.conversation = Conversation(self.project, session=SESSION)
        self.commands = json.loads((REPO / "hooks" / "hooks.json").read_text())["hooks"]
        self.env = {
            "CLAUDE_PLUGIN_ROOT": str(REPO),
            "CLAUDE_PROJECT_DIR": str(self.project),
            "AFTERWORD_PYTHON": str(bare_python().resolve()),
        }

    def warm_up(self) -> None:
        self.process("SessionStart", {"source": "startup"}, None).run()
        for number, verb in zip(range(30), itertools.cycle(("Rename", "Document", "Speed up"))):
            prompt = f"{verb} part{number} and check step{number} of the checkout page in file{number}"
            self.conversation.user(prompt)
            self.conversation.bash("ls", "x" * 5000)
            self.process("UserPromptSubmit", {"prompt": prompt}, None).run()
            self.process("PostToolUse", edit(f"file{number}.py"), None).run()
        self.save("calm")
        self.process("PostToolUseFailure", _failure("npm test"), None).run()
        self.save("failed")
        self.process("PostToolUse", bash("pnpm test"), None).run()
        self.save("fixed")

    def process(self, event: str, fields: dict[str, object], moment: str | None = "calm") -> Process:
        common = {
            "session_id": SESSION,
            "transcript_path": str(self.conversation.path),
            "cwd": str(self.project),
        }
        payload = json.dumps({**common, "hook_event_name": event, **fields}).encode()
        argv = ["/bin/sh", "-c", self.commands[event][0]["hooks"][0]["command"]]
        return Process(
            argv, payload, self.env, self.project, (lambda: self._restore(moment)) if moment else None
        )

    def save(self, moment: str) -> None:
        shutil.copytree(self.home / "sessions", Path.home() / moment)

    def _restore(self, moment: str) -> None:
        shutil.rmtree(self.home / "sessions")
        shutil.copytree(Path.home() / moment, self.home / "sessions")
        for stamp in self.home.glob("projects/*/reminded"):
            stamp.unlink()


def bash(command: str) -> dict[str, object]:
    response = {"stdout": "ok\n" * 40, "stderr": ""}
    return {
        "tool_name": "Bash",
        "tool_use_id": "b",
        "tool_input": {"command": command},
        "tool_response": response,
    }


def _failure(command: str) -> dict[str, object]:
    error = 'Exit code 1\nnpm error Missing script: "test"'
    return {"tool_name": "Bash", "tool_use_id": "a", "tool_input": {"command": command}, "error": error}


def edit(path: str) -> dict[str, object]:
    change = {"file_path": path, "old_string": "a = 1\n" * 20, "new_string": "a = 2\n" * 20}
    response = {"originalFile": "line\n" * 2000}
    return {"tool_name": "Edit", "tool_use_id": "c", "tool_input": change, "tool_response": response}
