"""Capture in the real client."""

import json
from pathlib import Path

from learning.base.faults import read_faults
from learning.base.home import home_path
from learning.signals.signal_file import signals_path
from tests.support.client import Session
from tests.support.fake_api import bash, say
from tests.support.plugin import REPO
from tests.support.terminal import Terminal

PLUGIN = ("--plugin-dir", str(REPO))


def labels(project):
    return [line.split()[2] for line in Path(signals_path(project)).read_text().splitlines()]


def test_a_fix_brings_one_reminder_that_the_model_never_sees(host, project):
    (project / "check.sh").write_text("echo passed\n")
    with Session(host, *PLUGIN) as session:
        session.turn("Run the checks", bash("./check.sh"), say("That failed."))
        session.turn("no, this project uses sh for that", bash("sh check.sh"), say("Passed."))
        session.turn("Thanks", say("Welcome."))
    assert labels(project) == ["error-from-Bash", "correction", "error-fix"]
    assert sum("Run /aprende" in json.dumps(event) for event in session.events) == 1
    assert len(host.api.turns_with("Run the checks")) == 5 and not host.api.turns_with("Run /aprende")
    assert read_faults(home_path()) == []


def test_a_repeated_correction_reaches_the_model_as_a_suggestion(host):
    with Session(host, *PLUGIN) as session:
        session.turn("no, indent with spaces", say("Done."))
        assert not host.api.turns_with("given this correction before")
        session.turn("I said indent with spaces", say("Done."))
    assert host.api.turns_with("given this correction before")


def test_the_digest_of_the_live_conversation_outlasts_compaction(host):
    with Session(host, *PLUGIN) as session:
        session.turn("no, this project uses pnpm", say("Noted."))
        session.turn("/compact", say("A summary that forgets it."))
        session.turn("What did I tell you?", bash("afterword digest"), say("Here."))
    assert "[correction, medium] no, this project uses pnpm" in host.api.results[-1]


def test_the_skills_turn_capture_off_and_on(host, project):
    with Session(host, *PLUGIN) as session:
        session.turn("/aprende-disable-hooks", bash("afterword hooks off"), say("Off."))
        session.turn("no, use tabs", say("Done."))
        session.turn("/aprende-enable-hooks", bash("afterword hooks on"), say("On."))
        session.turn("Always sign the commits", say("Done."))
    assert labels(project) == ["rule"]


def test_feedback_typed_at_a_permission_prompt_is_a_correction(host, project):
    with Terminal(host, *PLUGIN, "--permission-mode", "manual") as terminal:
        host.api.script[:] = [bash("pip install rich"), say("I will use uv.")]
        terminal.wait_for("manual mode on")
        terminal.submit("Add rich")
        terminal.wait_for("Do you want to proceed")
        terminal.keys("Up", "Tab")
        terminal.submit("use uv, not pip")
        terminal.wait_for("I will use uv.")
        host.api.script[:] = [say("Goodbye.")]
        terminal.submit("Thanks")
        terminal.wait_for("Goodbye.")
    assert "correction  use uv, not pip" in Path(signals_path(project)).read_text()
