"""Open a complete home of each released format, with the commands, and find everything whole.

If this fails after a change to what is stored, add a migration. Never write a released copy again.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from learning.base.home import FORMAT
from tests.faults.user import timeless
from tests.stored.archive import unpack
from tests.stored.write_home import Settled, write_archive
from tests.support.plugin import REPO, git
from tests.workflows.prose import story

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.json"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def waiting(user, request):
    """Unpacks the home. Its value is the command for each kind of plan that was left waiting."""
    notes = unpack(user, request.param.read_text("utf-8"))
    assert "rolled back" in user.do("log").err
    yield notes["waiting"]
    assert not (user.ours / "last-error.log").exists()
    assert len((user.ours / "faults.log").read_text().splitlines()) <= 2  # the stored one, and its being told


def test_settings_hold_and_the_interrupted_change_is_gone(user, waiting):
    settings = user.do("config", "--json").json
    assert (settings["model"], settings["team-repo"]) == ("another-model", [str(user.config / "agents")])
    assert re.findall(r"(\w+) +off", user.do("hooks").out) == ["recall"]


def test_guards_fire_or_stay_paused_or_unaccepted(user, waiting):
    decisions = [user.decision_on(f"{program} install") for program in ("npm", "sudo", "bower", "yarn")]
    assert decisions == ["deny", "ask", "deny", None]
    team = user.do("trust", "--json").json
    assert (team["waiting"], team["accepted"]) == (["lesson_no-yarn"], ["lesson_theirs", "lesson_use-pnpm"])
    assert re.search(r"lesson_theirs.*paused", user.do("guard", "list").out)


def test_outcomes_outlive_the_transcripts(user, waiting):
    for transcript in user.config.glob("projects/*/*.jsonl"):
        transcript.unlink()
    lessons = {lesson["name"]: lesson for lesson in user.do("report", "--json").json["lessons"]}
    saved = lessons["lesson_use-pnpm-in-this-repo"]
    assert saved["before"] >= 2
    assert sum(lesson["blocked"] for lesson in lessons.values()) >= 1


def test_saved_markers_stay_saved(user, waiting):
    assert [marker["topic"] for marker in user.do("markers", "--json").json["markers"]] == ["unsaved"]
    assert "1 " in user.run(user.hook("SessionStart", source="startup", session_id="later")).out


def test_prose_data_is_whole(user, waiting):
    rules = user.do("prose", "rules", "--register=personal").out
    assert story.FLAT in rules and story.PLAIN in rules
    assert "Café" in user.do("prose", "rules", "--register=essay").out
    edits = user.do("prose", "diff", "second.md", "--json").json["edits"]
    assert any("utilise" in edit["before"] for edit in edits)
    evidence = user.do("prose", "prepare", "second.md", "--json").json["bundle"]
    assert story.ASIDE["pattern"] in "".join(Path(part).read_text("utf-8") for part in evidence)
    assert user.do("prose", "import", "--json").json["change"] is None


def test_verdicts_and_the_filed_issue_are_remembered(user, waiting):
    assert user.do("verdicts", "--json").json["sample"].items() >= {("valid", 3), ("rejected", 0)}
    (bundle,) = user.ours.glob("bundles/*discounts*")
    (programs := user.home / "only-git").mkdir()  # so that no gh can be reached
    (programs / "git").symlink_to(shutil.which("git"))
    path = {"PATH": str(programs)}
    done = user.run(("issue", bundle.name), before=lambda: os.environ.update(path))
    assert "issues/1" in done.out, done.err


def test_a_commit_that_was_still_to_make_is_made(user, waiting):
    team = user.config / "agents"
    git(team, "init", "-q")
    user.do("save", "--from-markers")
    assert git(team, "ls-files").split() == ["ops.md", "ops/children/paging.md"]


@pytest.mark.parametrize(
    ("kind", "file", "words"),
    [
        ("lessons", "{memory}/MEMORY.md", "Keep commit subjects short"),
        ("review", "{memory}", "status: retired"),
        ("knowledge", "{project}/.claude/skills/ship/SKILL.md", "Wait for CI."),
        ("prose", "{ours}/prose/overrides.yaml", story.NO_ENDING),
        ("analyst", "{project}/docs/payments.md", "Per line."),
        ("trust", "{ours}/projects", "lesson_no-yarn"),
    ],
)
def test_a_waiting_plan_applies(user, waiting, kind, file, words):
    def holds_them():
        prefix = file.format(**vars(user))
        return any(words in text for path, text in user.kept().items() if path.startswith(timeless(prefix)))

    assert not holds_them()
    user.do(*waiting[kind])
    assert holds_them()


def test_setup_takes_back_just_what_it_added(user, waiting):
    user.do(*waiting["install"])
    assert json.loads((user.config / "settings.json").read_text()) == {"env": {"NOTE": "Café"}}
    assert not (user.home / ".local" / "bin" / "afterword").exists()
    assert "afterword" not in (user.project / ".git" / "info" / "exclude").read_text()


def test_every_change_can_be_undone(user, waiting):
    changes = re.findall(r"\b\d{8}-\d{6}-\d{6}\b", user.do("log").out)
    assert len(changes) > 10
    for change in changes:
        user.do("undo", change)
    assert (user.project / "CLAUDE.md").read_text(
        "utf-8"
    ) == "# Café\n\nA shop.\n\n## Commands\n\n- Build with make.\n"
    assert not [*user.ours.glob("prose/registers/*"), *user.config.glob("skills/*")]


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_purge_leaves_nothing_of_ours(user, archive):
    unpack(user, archive.read_text("utf-8"))
    user.do("setup", "--apply", user.plan("setup", "--purge"), "--select=all", "--yes")
    assert not user.ours.exists()
    assert [path for path in user.home.glob(".codex/**/*") if path.is_file()] == []


def test_this_version_stores_no_kind_of_file_that_is_missing_from_the_copy_or_the_docs(user):
    def kinds(archive):
        ours = (name.removeprefix("@HOME@/.afterword/") for name in json.loads(archive)["files"])
        names = {re.sub(r"^projects/[^/]+/", "", name).split("/")[0] for name in ours if name[0] != "@"}
        return {name for name in names if not name.endswith(("lock", "locks"))}

    now = kinds(write_archive(Settled(user.home, user.project)))
    copies = [path for path in ARCHIVES if path.stem.split("-")[1] == str(FORMAT)]
    assert now <= {kind for path in copies for kind in kinds(path.read_text("utf-8"))}
    page = (REPO / "docs" / "files.md").read_text("utf-8")
    assert [name for name in now if f"`{name}" not in page] == []
