import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learning.base.clock import DAY
from learning.base.faults import read_faults
from learning.base.home import home_path, project_state
from learning.base.switches import set_switch
from learning.signals.signal_file import signals_path
from tests.support.plugin import Result, run_hook
from tests.support.secrets import leaks, make_secrets
from tests.support.transcripts import Conversation

SILENT = Result(0, "", "")


class Hooked(Conversation):
    """A conversation that also sends the client's hook calls."""

    def hook(self, event, **fields):
        return run_hook(event, {"session_id": self.session, "transcript_path": str(self.path), **fields})

    def says(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def runs(self, command, error=None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"}
        if error is None:
            return self.hook("PostToolUse", **call, tool_response={"stdout": "ok", "stderr": ""})
        return self.hook("PostToolUseFailure", **call, error=f"Exit code 1\n{error}")

    def edits(self, path):
        return self.hook("PostToolUse", tool_name="Edit", tool_input={"file_path": path, "old_string": "a"})

    def finds_a_fix(self):
        assert [self.runs("npm test", "Missing script"), self.runs("pnpm test")] == [SILENT] * 2


@pytest.fixture
def talk(project):
    yield Hooked(project)
    assert read_faults(home_path()) == []


def noted(project):
    """The lines of the signals file, without their time and owner."""
    path = Path(signals_path(project))
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [
        re.fullmatch(r"- \d{4}-\d\d-\d\dT[\d:]{8}Z  (.*)  \(conversation .*\)", line)[1] for line in lines
    ]


def test_a_failure_a_correction_and_a_fix(talk, project):
    talk.runs("npm test", "Missing script: test")
    talk.says("no, this project uses pnpm")
    talk.runs("pnpm test")
    assert noted(project) == [
        "error-from-Bash  `npm test` failed: Missing script: test",
        "correction  no, this project uses pnpm",
        "error-fix  `npm test` failed: Missing script: test → `pnpm test` worked",
    ]


def test_a_file_is_not_confused_with_a_longer_name(talk, project):
    for path in ("a.tsx", "a.ts", "a.ts", "a.ts"):
        talk.edits(path)
    assert noted(project) == ["repeated-edit a.ts (3x today)"]


def test_an_edit_taken_back_after_a_prompt_makes_that_prompt_a_correction(talk, project):
    def edits(old, new):
        change = {"file_path": "a.ts", "old_string": old, "new_string": new}
        assert talk.hook("PostToolUse", tool_name="Edit", tool_input=change) == SILENT

    talk.says("Tidy the header")
    edits("blue", "green")
    talk.says("the colour was chosen by the designer")
    assert noted(project) == []
    edits("green", "blue")
    assert noted(project) == ["correction  the colour was chosen by the designer"]


@pytest.mark.parametrize(
    "prompt",
    ["<task-notification>no, don't use npm</task-notification>", "/review never use npm", "no problem", ""],
)
def test_a_prompt_that_is_no_signal(talk, project, prompt):
    assert talk.says(prompt) == SILENT
    assert noted(project) == []


def test_a_refusal_is_read_from_the_transcript_once(talk, project):
    talk.bash("grep -r user-rejected .", "user-rejected")
    talk.hook("Stop")
    talk.reject("Bash", {"command": "pip install rich"}, "use uv, not pip")
    talk.hook("Stop")
    talk.says("thanks")
    talk.hook("Stop")
    assert noted(project) == ["correction  use uv, not pip"]


def test_escape_raises_the_next_prompt_only(talk, project):
    talk.interrupt()
    talk.says("make the button green instead")
    talk.says("put the helper in utils instead")
    assert noted(project) == ["correction  make the button green instead"]


def test_ten_turns_get_one_reminder_and_no_model_turn(talk):
    talk.finds_a_fix()
    assert talk.hook("Stop", stop_hook_active=True) == SILENT
    first, *rest = (talk.hook("Stop") for _ in range(10))
    assert list(first.json) == ["systemMessage"] and "/aprende" in first.out
    assert rest == [SILENT] * 9


def test_a_project_gets_one_reminder_a_day(talk, project):
    second = Hooked(project)
    talk.finds_a_fix()
    second.finds_a_fix()
    assert talk.hook("Stop").out and second.hook("Stop") == SILENT
    os.utime(project_state(project, "reminded"), (time.time() - DAY - 1,) * 2)
    assert talk.hook("Stop") == SILENT and second.hook("Stop").out


def test_a_failing_test_and_its_repair_are_not_worth_a_reminder(talk):
    talk.runs("pytest", "1 failed")
    assert talk.hook("Stop") == SILENT
    talk.edits("cart.py")
    talk.runs("pytest")
    assert talk.hook("Stop") == SILENT


def test_a_repeated_correction_has_the_model_suggest_saving_it_once(talk):
    assert talk.says("no, use spaces for indenting") == SILENT
    assert (
        "/aprende" in talk.says("I said spaces for indenting").json["hookSpecificOutput"]["additionalContext"]
    )
    assert talk.says("I told you, spaces for indenting") == SILENT
    assert "repeat a correction" in talk.hook("Stop").out


def test_there_is_no_reminder_when_the_model_has_just_given_one(talk):
    talk.finds_a_fix()
    assert talk.hook("Stop", last_assistant_message="/aprende can save this.") == talk.hook("Stop") == SILENT


@pytest.mark.parametrize("prompt", ["/aprende", "/learn --dry-run", "/afterword:aprende"])
def test_there_is_no_reminder_after_a_review(talk, prompt):
    talk.finds_a_fix()
    talk.says(prompt)
    assert talk.hook("Stop") == SILENT


def test_there_is_no_reminder_after_the_model_ran_the_digest(talk):
    talk.finds_a_fix()
    talk.runs("afterword digest")
    assert talk.hook("Stop") == SILENT


@pytest.mark.parametrize(("switch", "lines"), [("capture", 0), ("reminders", 2)])
def test_switches(talk, project, switch, lines):
    set_switch(switch, False, project)
    talk.finds_a_fix()
    assert (talk.hook("Stop"), len(noted(project))) == (SILENT, lines)


def test_afterwords_own_failures_are_not_noted(talk, project):
    talk.runs("afterword apply 12", "The user has not replied")
    talk.says("none")
    talk.runs("cd afterword && make", "no makefile")
    assert noted(project) == ["error-from-Bash  `cd afterword && make` failed: no makefile"]


def test_no_secret_is_written_and_a_hash_is_kept(talk, project, home):
    commit = "3f2a9c1e7b4d8a6f0c5e2b9d1a7f4c8e6b3d0a59"
    talk.runs(f"git show {commit}", "bad object")
    for secret in make_secrets()[::3]:
        talk.says(f"no, use {secret.text}")
        talk.runs(f"deploy {secret.text}", f"error: {secret.text}")
    assert commit in noted(project)[0]
    assert not leaks("".join(path.read_text() for path in home.rglob("*") if path.is_file()))


def test_sixteen_hooks_at_once_lose_nothing(talk, project):
    talks = [talk, Hooked(project)]
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda n: talks[n % 2].runs(f"job{n}", "broke"), range(320)))
    assert results == [SILENT] * 320
    assert sorted(noted(project)) == sorted(f"error-from-Bash  `job{n}` failed: broke" for n in range(320))
