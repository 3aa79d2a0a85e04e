"""Each guard on the page of ready guards speaks when its rule is broken, and not when it is kept."""

import re
import shlex

import pytest
import yaml

from learning.guards.language import parse_guard
from learning.hosts.project import Project
from tests.support.guards import write_lesson
from tests.support.plugin import REPO

PAGE = (REPO / "docs" / "ready-guards.md").read_text(encoding="utf-8")
GUARDS = dict(re.findall(r"^### (.+)\n[^#]*?^guard: (.+)$", PAGE, re.MULTILINE))
# The arguments of `afterword guard test`: first breaking the rule, then each way of keeping it.
TRIES = {
    "Run the linter": ("--finish --changed a.py", "--finish --changed a.py --ran 'uv run ruff check .'"),
    "Run the tests": ("--finish --changed a.py --ran 'make lint'", "--finish --changed a.py --ran pytest"),
    "Add a test with each change": (
        "--finish --changed src/a --lines 20",
        "--finish --changed src/a --lines 19",
        "--finish --changed src/a --changed tests/a",
    ),
    "Keep the docs up to date": (
        "--finish --changed src/api/a.py --lines 50",
        "--finish --changed src/api/a.py --lines 49",
        "--finish --changed src/api/a.py --changed README.md",
    ),
    "Review a pull request once it is open": (
        "--finish --ran 'gh pr create --fill'",
        "--finish --ran 'gh pr view'",
        "--finish --ran 'gh pr create --fill' --ran 'Skill(review)'",
    ),
    "Reuse the helpers that exist": ("--path src/a.py", "--path README.md", "--finish --changed src/a.py"),
    "Add my usual words to a request": ("--prompt 'Draft the release notes'", "--prompt 'Release the lock'"),
    "Check before you push": ("'git push' --changed a.py", "'make check && git push' --changed a.py"),
    "Do not commit on main": (
        "'git commit -m x'",
        "'git switch -c topic && git commit -m x'",
        "'git commit -m x' --prompt 'Commit it straight to main'",
    ),
    "Open pull requests as drafts": ("'gh pr create --fill'", "'gh pr create --fill -d'"),
    "Do not skip the commit hooks": ("'git commit -nm x'", "'git commit -m x'"),
    "Ask before rewriting history": ("'git push origin +main'", "'git push origin main'"),
    "Use the project's package manager": ("'cd web && npm i'", "'cd web && pnpm i'"),
    "Do not edit generated files": ("--path src/gen/api.py", "--read src/gen/api.py"),
}


def test_every_guard_on_the_page_is_tried():
    assert list(GUARDS) == list(TRIES)


@pytest.mark.parametrize("rule", TRIES)
def test_a_ready_guard(rule, project, afterword):
    write_lesson(Project.at(project).memory, "lesson_ready", GUARDS[rule])
    broken, *kept = (afterword("guard", "test", "--json", *shlex.split(each)).json for each in TRIES[rule])
    assert f"action: {broken['action']}" in GUARDS[rule]
    assert [each["action"] for each in kept] == [None] * len(kept)


def test_the_guards_that_the_skill_shows_are_sound_and_quiet():
    page = (REPO / "skills" / "aprende" / "references" / "guards.md").read_text(encoding="utf-8")
    guards = [parse_guard(yaml.safe_load(each)) for each in re.findall(r"\| `(\{.+?\})`", page)]
    assert any(guard.check for guard in guards)
    for guard in guards:
        assert not (guard.check and "min_lines" in guard.precedents)
        assert not (guard.at_finish and guard.action == "tell")
