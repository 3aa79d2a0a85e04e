"""A later /aprende --history reads only what is new."""

import re

import pytest

from learning.activity.backlog import open_backlog
from tests.support.lessons import LESSON, propose
from tests.workflows.history.talks import asked_for, mended, said


@pytest.fixture
def run(afterword, monkeypatch):
    """`afterword history`, as the conversation with this name runs it."""

    def as_conversation(name, *flags):
        monkeypatch.setenv("CLAUDECODE", "1")
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", name)
        return afterword("history", *flags).out

    return as_conversation


@pytest.fixture
def read_once(project, run):
    said(project, "is there a changelog entry for the export?", days_ago=5)
    said(project, "the backend lives one folder up", days_ago=4)
    for days in (4, 5):
        mended(project, "npm test", "Missing script", "pnpm test", days_ago=days)
    first = run("first")
    assert "backend" in first and "Missing script" in first


def test_a_new_prompt_stands_above_earlier_ones_like_it_and_both_can_be_cited(
    afterword, project, run, read_once
):
    said(project, "you left out the changelog entry")
    page = run("second")
    new, earlier = re.search(r"^(\d+)\. you left out.*\n  (\d+)\. is there a changelog", page, re.M).groups()
    assert "backend" not in page and "Missing script" not in page
    assert "--turn" in page and "is there a changelog" in run("second", "--turn", earlier)
    (candidate,) = propose(afterword, {**LESSON, "cites": [new, earlier]})["candidates"]
    assert candidate["conversations"] == 2


def test_routine_is_counted_and_a_rider_is_not(project, run, read_once):
    for text in ("commit and push", "Commit and push.", "ja, mach weiter", "commit, and sign it with gpg"):
        asked_for(project, text, "git commit -S -m x && git push")
    page = run("second")
    assert "acknowledgements: 3\ncommit and push (2); ja, mach weiter (1)\n" in page
    assert re.search(r"^\d+\. commit, and sign it with gpg", page, re.M)


def test_with_nothing_new_it_names_the_flag_that_reads_everything(run, read_once):
    page = run("second")
    assert "nothing new" in page and "afterword history --full" in page
    assert "backend" in run("second", "--full")


def test_the_conversation_that_read_it_gets_it_again(run, read_once):
    assert "backend" in run("first")


def test_a_terminal_shows_everything_and_reads_nothing(afterword, project, run, monkeypatch):
    said(project, "the backend lives one folder up")
    afterword("history")
    assert "backend" in run("first")
    monkeypatch.delenv("CLAUDECODE")
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert "backend" in afterword("history").out


def test_a_reading_clears_the_backlog(project, run):
    with open_backlog(project) as backlog:
        backlog.add_prompt("other", 0)
    run("first")
    with open_backlog(project) as backlog:
        assert backlog.prompts == 0


def test_the_pages_name_what_a_guard_would_have_to(afterword, project):
    talk = said(project, "tidy up")
    talk.call("Agent", {"subagent_type": "code-reviewer", "prompt": "Review it"})
    talk.call("Skill", {"skill": "simplify"})
    talk.call("WebFetch", {"url": "https://example.com"})
    talk.edit(project / "services" / "cart" / "total.py", "a", "b")
    talk.edit(project.parent / "elsewhere" / "notes.py", "a", "b")
    lines = afterword("history").out.splitlines()
    assert {
        "Subagents: code-reviewer (1)",
        "Skills: simplify (1)",
        "Tools: WebFetch (1)",
        "Folders edited in: services/cart/ (1)",
    } <= set(lines)
