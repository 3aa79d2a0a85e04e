"""Plans as the first releases stored them. tests/stored has whole homes; this has each shape of item."""

import json

import pytest

from learning.base.home import ensure_home
from tests.support.markers import put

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
