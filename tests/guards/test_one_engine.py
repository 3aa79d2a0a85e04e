"""The same conversations go through the hooks and, from their transcripts, through the replay."""

import json
import os

import pytest

from learning.guards.engine import SPOKEN
from learning.hooks.features import STEPS
from learning.hooks.run import run_steps
from learning.hosts.hook import HookCall
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import write_lesson
from tests.support.stories import STORIES, call_of, events_of
from tests.support.transcripts import Conversation


class Client(Conversation):
    """Calls the hooks and writes the transcript as the client would. A record's minute is its step."""

    step = 0

    def record(self, kind, **fields):
        return super().record(kind, **fields, gitBranch="main", timestamp=f"2026-03-02T10:{self.step:02}:00Z")

    def hook(self, event, **payload):
        call = HookCall(event, {"session_id": self.session, "cwd": self.cwd, **payload})
        assert run_steps(call, STEPS[event]) == []
        return json.loads(call.reply() or "{}")

    def speaks_at(self, kind, words):
        self.step += 1
        if kind == "prompt":
            self.user(words or "Go on.")
            return "systemMessage" in self.hook("UserPromptSubmit", prompt=words or "Go on.")
        if kind == "compact":
            self.compact()
            self.hook("SessionStart", source="compact")
        elif kind in ("finish", "continued"):
            return self._finish(words or "Done.", kind == "continued")
        else:
            return self._call(kind, *call_of(kind, words, self.cwd))
        return False

    def _finish(self, text, continued):
        self.assistant(text)
        reason = self.hook("Stop", last_assistant_message=text, stop_hook_active=continued).get("reason")
        if reason:
            self.user(f"Stop hook feedback:\n{reason}", isMeta=True)
        return bool(reason)

    def _call(self, kind, tool, arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call{self.step}"}
        answer = self.hook("PreToolUse", **call).get("hookSpecificOutput", {})
        if answer.get("permissionDecision") == "deny":
            self.call(tool, arguments, answer["permissionDecisionReason"], failed=True)
        elif kind == "refused":
            self.reject(tool, arguments)
        else:
            self.call(tool, arguments, "Exit code 1" if kind == "fails" else "", failed=kind == "fails")
            self.hook("PostToolUseFailure" if kind == "fails" else "PostToolUse", **call)
        return bool(answer)


@pytest.mark.parametrize("name", [name for name, (_, story) in STORIES.items() if "waiting" not in story])
def test_hooks_and_replay_agree(afterword, project, name):
    written, story = STORIES[name]
    refresh_index(Project.at(project), [write_lesson(Project.at(project).memory, guard=written)])
    client, events = Client(os.fspath(project)), list(events_of(story))
    live = [step for step, (kind, words, _) in enumerate(events, 1) if client.speaks_at(kind, words)]
    expected = {step: said for step, (*_, said) in enumerate(events, 1) if said.startswith(SPOKEN)}
    assert live == list(expected)

    guards = afterword("guard", "test", "--json").json["guards"]
    replayed = sorted(int(firing["time"][14:16]) for guard in guards for firing in guard["firings"])
    assert replayed == [step for step in live if not expected[step].endswith("again")]
