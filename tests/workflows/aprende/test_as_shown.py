"""What is saved is what the user was shown."""

from pathlib import Path

import pytest

from learning.consent import in_conversation as consent
from learning.documents.lesson_pages import read_lessons
from learning.hosts.project import Project
from tests.support.lessons import DOC, LESSON, MEMORY, SKILL, propose, save, snapshot
from tests.support.transcripts import Conversation

GUARDED = {**LESSON, "guard": {"command": "yarn", "action": "deny"}}
MEND = {"title": "Stop asking for yarn", "rationale": "It is gone.", "confidence": "high"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("yarn test <file>", "pnpm test <file>"),
        ("@docs/old.md", "@docs/style.md"),
        ("yarn install\nyarn build", "pnpm install\npnpm build"),
    ],
)
def test_a_mend(project, afterword, old, new):
    text = "@docs/old.md\n\nRun `yarn test <file>`.\n\n```sh\nyarn install\nyarn build\n```\n"
    (project / "CLAUDE.md").write_text(text)
    mend = {**MEND, "replaces": old, "replacement": new}
    assert "\n        + ".join(["", *new.split("\n")]) in propose(afterword, mend)["listing"]
    save(afterword, mend)
    assert (project / "CLAUDE.md").read_text() == text.replace(old, new)


@pytest.mark.parametrize("candidate", [DOC, LESSON, MEMORY, SKILL])
@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("Run pnpm test <file> with @types/node", "Run pnpm test `<file>` with `@types/node`"),
        ("Leave <!-- keep --> alone", "Leave &lt;!-- keep --&gt; alone"),
    ],
)
def test_a_new_entry(project, home, afterword, candidate, title, shown):
    candidate = {**candidate, "title": title}
    assert shown in propose(afterword, candidate)["listing"]
    save(afterword, candidate)
    files = [path for path in snapshot(project, home) if Path(path).suffix == ".md"]
    lines = [line for path in files for line in path.read_text().split("\n") if title[:6] in line]
    assert lines and all(shown in line for line in lines)


def test_new_wording_that_cannot_be_saved_as_typed_is_read_back(project, afterword):
    plan = propose(afterword, DOC)["plan"]
    done = afterword("apply", plan, "--select", "edit 1: Run pnpm test <file>")
    assert done.code == 1 and 'reworded to "Run pnpm test `<file>`"' in done.err
    afterword("apply", plan, "--select", "edit 1: Run pnpm test <file>", "--yes")
    assert "- Run pnpm test `<file>`." in (project / "CLAUDE.md").read_text()


@pytest.mark.parametrize(
    ("candidate", "reply"),
    [
        (GUARDED, "edit 1: use yarn instead"),
        ({**MEND, "replaces": "Use yarn.", "replacement": "Use pnpm."}, "edit 1: also mention the lockfile"),
        ({**MEND, "replaces": "Use yarn.", "replacement": ""}, 'edit 1: "Keep it"'),
        ({"improves": "Pin versions", "avoid": "Pin them all."}, "edit 1: use yarn instead"),
    ],
)
def test_an_edit_to_a_guard_or_a_mend_is_redrafted(project, home, afterword, monkeypatch, candidate, reply):
    monkeypatch.setattr(consent, "_POLLS", ())
    (project / "CLAUDE.md").write_text("Use yarn.\n")
    save(afterword, {**GUARDED, "title": "Pin versions"})
    talk = Conversation(project).go_live(monkeypatch)
    proposed = propose(afterword, candidate)
    talk.assistant(proposed["listing"])
    talk.user(reply)
    before = snapshot(project, home)
    done = afterword("apply", proposed["plan"])
    assert done.code == 1 and reply[8:] in done.err and "Draft it again" in done.err
    assert snapshot(project, home) == before


def test_the_other_items_are_saved_meanwhile(project, afterword):
    done = save(afterword, GUARDED, DOC, reply="2, edit 1: use yarn instead")
    assert "✓ project" in done.out and 'Not saved yet: the edit "use yarn instead"' in done.out
    assert not read_lessons(Project.here())


def test_without_its_guard_it_can_be_reworded(project, afterword):
    save(afterword, GUARDED, reply="edit 1: Use yarn here; make 1 unguarded")
    (lesson,) = read_lessons(Project.here())
    assert (lesson.title, lesson.guard) == ("Use yarn here", None)


def test_a_review_shows_the_guard_that_new_advice_would_keep(project, afterword):
    save(afterword, GUARDED)
    plan = afterword("review", "--json").json["plan"]
    done = afterword("apply", plan, "--select", "edit: Use yarn instead.")
    assert done.code == 1 and "this stays as it is: Guard: deny the command `yarn`" in done.err
    assert read_lessons(Project.here())[0].avoid == GUARDED["avoid"]


def test_a_change_to_a_saved_lesson(project, afterword, monkeypatch):
    monkeypatch.setattr(consent, "_POLLS", ())
    save(afterword, LESSON)
    talk = Conversation(project).go_live(monkeypatch)
    asked = afterword("lessons", "edit", "pnpm", "--avoid", "Run pnpm test <file>.", "--json").json
    assert "New advice: Run pnpm test `<file>`." in asked["question"]
    talk.assistant(asked["question"])
    talk.user("yes")
    afterword("apply", asked["plan"])
    assert "Run pnpm test `<file>`." in read_lessons(Project.here())[0].path.read_text()
