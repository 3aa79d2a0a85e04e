"""A model in an agent whose conversation cannot be read has no way to answer for the user."""

import pytest

from tests.support.lessons import DOC, propose, snapshot


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("COPILOT_CLI", "1"),
        ("COPILOT_AGENT_SESSION_ID", "3f0c"),
        ("CODEX_THREAD_ID", "3f0c"),
        ("CURSOR_AGENT", "1"),
        ("GEMINI_CLI", "1"),
        ("OPENCODE", "1"),
        ("AI_AGENT", "a-new-one"),
        ("AGENT", "amp"),
    ],
)
def test_select_saves_nothing_and_is_not_suggested(project, home, afterword, monkeypatch, name, value):
    plan = propose(afterword, DOC)["plan"]
    before = snapshot(project, home)
    monkeypatch.setenv(name, value)
    for flags in ([], ["--select", "all", "--yes"]):
        done = afterword("apply", plan, *flags)
        assert done.code == 1
        assert f"run this in a terminal: afterword apply {plan}" in done.err and "--select" not in done.err
    afterword("setup", "--select", "all", "--yes")
    assert snapshot(project, home) == before


def test_a_script_can_still_choose(project, afterword, monkeypatch):
    monkeypatch.setenv("AGENT", "linux-builder")
    assert afterword("apply", propose(afterword, DOC)["plan"], "--select", "all").code == 0


def test_with_nobody_to_answer_no_flag_is_suggested(project, afterword):
    done = afterword("apply", propose(afterword, DOC)["plan"])
    assert done.code == 1 and "in a terminal" in done.err and "--select" not in done.err
