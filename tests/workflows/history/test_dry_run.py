"""Nothing can be saved from a dry run, so what it reads is still to be read."""

import json

import pytest

from learning.activity.backlog import open_backlog
from tests.support.lessons import LESSON
from tests.workflows.history.talks import said


@pytest.fixture(autouse=True)
def one_unread_prompt(project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "mine")
    with open_backlog(project) as backlog:
        backlog.add_prompt("mine", 0)


def unread(project):
    with open_backlog(project) as backlog:
        return backlog.prompts


def test_a_history_stays_new(afterword, project, monkeypatch):
    said(project, "the backend lives one folder up")
    assert "backend" in afterword("history", "--dry-run").out
    assert unread(project) == 1
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "later")
    assert "backend" in afterword("history").out


@pytest.mark.parametrize(("flags", "left"), [(["--dry-run"], 1), ([], 0)])
def test_a_conversation_is_read_once_its_list_is_offered(afterword, project, tmp_path, flags, left):
    draft = tmp_path / "draft.yaml"
    draft.write_text(json.dumps({"candidates": [LESSON]}))
    assert afterword("propose", draft, *flags).code == 0
    assert unread(project) == left
