"""Plans as the first releases stored them. tests/stored has whole homes; this has each shape of item."""

import json

import pytest

from learning.base.home import ensure_home
from tests.support.markers import definition, put

TEXT = "# Pay\n\nUse floats.\n"
DOC = {"title": "Cents", "read_when": "pricing", "body": "Round.", "target": None, "replace": []}


def store(home, project, kind, data, shared):
    plan = {"id": "old", "kind": kind, "mode": "list", "label": "", "listing": "", "command": ""}
    plan |= {"items": [{"title": "Do it", "data": data}], "data": shared, "editable": False}
    plan |= {"root": str(project), "worktree": str(project), "created": "", "session": "", "offset": 0}
    ensure_home()
    put(home / ".afterword/plans/old.json", json.dumps(plan))


@pytest.mark.parametrize(
    ("data", "after"),
    [
        (
            {**DOC, "action": "write", "path": "new.md"},
            "---\ntitle: Cents\nread_when: pricing\n---\n\n# Cents\n\nRound.\n",
        ),
        ({**DOC, "action": "write", "path": "pay.md"}, TEXT + "\n## Cents\n\nRound.\n"),
        (
            {
                **DOC,
                "action": "update",
                "path": "pay.md",
                "body": "",
                "replace": [{"old": "floats", "new": "cents"}],
            },
            "# Pay\n\nUse cents.\n",
        ),
        (
            {"action": "rule", "path": ".claude/rules/c.md", "title": "Cents", "body": "Round."},
            "### Cents\n\n**Rule:** Round.\n",
        ),
        (
            {"action": "follow-ups", "path": "pay.md", "title": "Cents", "tasks": ["One", "Two"]},
            TEXT + "\n## Cents\n\n- [ ] One\n- [ ] Two\n",
        ),
        (
            {"action": "flag", "path": "pay.md", "why": "Gone."},
            "# Pay\n\n> **Stale:** Gone.\n\nUse floats.\n",
        ),
        ({"action": "remove", "path": "pay.md"}, None),
    ],
)
def test_an_item_of_learn_plan_still_applies(home, project, afterword, data, after):
    put(project / "pay.md", TEXT)
    store(home, project, "analyst", data, {"follow_ups": []})
    assert afterword("apply", "old", "--select", "1").code == 0
    path = project / data["path"]
    assert (path.read_text() if path.exists() else None) == after


@pytest.mark.parametrize("data", [{}, {"action": "remove", "path": 3}, None])
@pytest.mark.parametrize("kind", ["analyst", "knowledge"])
def test_a_damaged_item_is_refused(home, project, afterword, kind, data):
    store(home, project, kind, data, {"follow_ups": [], "agent": "main"})
    done = afterword("apply", "old", "--select", "1")
    assert (done.code, "Plan old is damaged" in done.err) == (1, True)


API = ".claude/agents/api.md"
RULE = {"change": "new-rule", "name": "cents", "rule": "Round.", "paths": []}
CORE = {"change": "agent-identity", "name": "api", "text": "cents", "why": "x"}
NEW = {"change": "new-skill", "name": "pay", "description": "Paying", "text": "Round.", "why": "x"}
LESSON = {"category": "lesson", "title": "Round", "rationale": "x", "confidence": "high", "mends": []}


@pytest.mark.parametrize(
    ("kind", "data", "path", "words"),
    [
        ("knowledge", RULE, ".claude/rules/cents.md", "**Rule:** Round."),
        ("guarded rule", {"rule": RULE, "lesson": LESSON}, ".claude/rules/cents.md", "**Rule:** Round."),
        ("knowledge", NEW, ".claude/skills/pay/SKILL.md", "description: Paying\n---\n\nRound.\n"),
        ("knowledge", {**CORE, "replace": "floats"}, API, "Use cents."),
        ("knowledge", {**CORE, "section": "Units"}, API, "Use floats.\n\n## Units\n\ncents\n"),
        ("knowledge", {**CORE, "description": "Pays"}, API, "description: Pays\n"),
    ],
)
def test_a_structural_change_still_applies(home, project, afterword, kind, data, path, words):
    put(project / API, definition("api", TEXT))
    store(home, project, kind, data, {"agent": "main"})
    assert afterword("apply", "old", "--select", "1").code == 0
    assert words in (project / path).read_text()


def test_a_change_to_an_agent_that_is_gone_can_still_be_declined(home, project, afterword):
    store(home, project, "knowledge", CORE, {"agent": "main"})
    assert "no longer exists" in afterword("apply", "old", "--select", "1").err
    assert "declined" in afterword("apply", "old", "--select", "none").out


def test_a_candidate_still_replaces_its_words(home, project, afterword):
    path = put(project / "CLAUDE.md", TEXT)
    words = {"category": "project-doc", "replaces": "floats", "replacement": "cents", "mends": [str(path)]}
    store(home, project, "lessons", {**LESSON, **words}, {})
    assert afterword("apply", "old", "--select", "1").code == 0
    assert path.read_text() == "# Pay\n\nUse cents.\n"
