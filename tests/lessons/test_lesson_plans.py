"""What a plan about lessons may hold, and that those of an earlier release's kinds still apply."""

import json
from pathlib import Path

import pytest

from learning.base.home import home_path
from learning.hosts.project import Project
from tests.support.lessons import LESSON, MEMORY, draft, propose, save

DENY = {"command": "npm", "action": "deny"}


@pytest.fixture
def page(project, afterword):
    save(afterword, {**LESSON, "guard": DENY})
    return Project.here().memory / "lesson_use-pnpm-in-this-repo.md"


@pytest.fixture
def apply_earlier(page, afterword):
    """Store a plan of one item as 0.2.0 did, and answer it."""

    def apply(kind, data, reply="yes", shared=None):
        plan = propose(afterword, MEMORY)["plan"]
        path = Path(home_path("plans", f"{plan}.json"))
        stored = json.loads(path.read_text())
        del stored["version"]
        stored.update(kind=kind, data=shared or {}, items=[{"title": "Go on", "data": data}])
        path.write_text(json.dumps(stored))
        done = afterword("apply", plan, "--select", reply, "--yes")
        assert done.code == 0, done.err
        return done.out

    return apply


def managed(verb, page, **changes):
    revision = {"path": str(page), "status": "", "guard": None, "scope": "", **changes}
    return {"verb": verb, "title": "pnpm", "guard": revision["guard"], "revision": revision}


def test_an_earlier_change_applies_and_can_be_amended(page, apply_earlier):
    apply_earlier("manage", managed("edit", page, guard={**DENY, "action": "ask"}), reply="make 1 remind")
    assert "action: remind" in page.read_text()


def test_an_earlier_sharing_or_change_of_scope_applies(page, project, apply_earlier):
    apply_earlier("manage", managed("share", page))
    assert (project / ".aprende/lessons" / page.name).exists()
    assert "every project" in apply_earlier("manage", managed("global", page, scope="global"))
    assert not page.exists()


def test_an_earlier_retiring_or_restoring_applies(page, apply_earlier):
    for verb, status in [("retire", "retired"), ("restore", "active")]:
        apply_earlier("retiring", {"verb": verb, "title": "pnpm", "lessons": [str(page)], "parts": []})
        assert f"status: {status}" in page.read_text()


def test_an_earlier_offer_of_room_applies(apply_earlier):
    assert "Made room" in apply_earlier("review", {})


def test_an_earlier_guarded_rule_applies(page, project, apply_earlier):
    guard = {"command": "yarn", "action": "deny"}
    rule = {"name": "no-yarn", "rule": "Never run yarn.", "paths": [], "change": "new-rule"}
    data = {"rule": rule, "lesson": {**LESSON, "title": "No yarn", "guard": guard}, "guard": guard}
    apply_earlier("guarded rule", data, shared={"agent": "main", "portable": False, "signals": []})
    assert "Never run yarn." in (project / ".claude/rules/no-yarn.md").read_text()
    assert "command: yarn" in page.with_name("lesson_no-yarn.md").read_text()


@pytest.mark.parametrize("key", ["revises", "mends", "mentions", "conversations", "rule_place", "change"])
def test_a_draft_cannot_set_what_code_looks_up(project, afterword, key):
    done = afterword("propose", draft({**LESSON, key: "x"}))
    assert done.code == 1 and f"{key} is not a known key" in done.err


def test_a_title_that_grows_when_it_is_escaped_is_still_saved(project, afterword):
    assert "✓ lesson" in save(afterword, {**LESSON, "title": "Use List<T> " + "a" * 188}).out
