import json
from pathlib import Path

import pytest

from learning.base.errors import AfterwordError
from learning.changes.edits import (
    AddEntry,
    AddNotice,
    Effect,
    RemovePage,
    ReplacePassage,
    SetField,
    WritePage,
    WriteRule,
)
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from tests.support.markers import put
from tests.support.transcripts import Conversation

NOTES = Path("notes.md")
TEXT = "# Notes\n\n## Build\n\n* Use npm.\n\n## Ship\n\nOn Fridays.\n"


@pytest.fixture
def files(project):
    put(project / NOTES, TEXT)
    return Workspace(Project.here())


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (AddEntry(NOTES, "- Lint.", "build"), TEXT.replace("npm.\n", "npm.\n* Lint.\n")),
        (AddEntry(NOTES, "- Lint.", "Check"), TEXT + "\n## Check\n\n- Lint.\n"),
        (AddEntry(Path("new.md"), "Lint.", new_file="# New\n"), "# New\n\nLint.\n"),
        (AddNotice(NOTES, "Stale", "Gone."), TEXT.replace("Notes\n", "Notes\n\n> **Stale:** Gone.\n")),
        (ReplacePassage(NOTES, "npm", "pnpm"), TEXT.replace("npm", "pnpm")),
        (
            WriteRule(Path(".claude/rules/a.md"), "a", "Lint.", "CI."),
            "### a\n\n**Rule:** Lint.\n\n**Why:** CI.\n",
        ),
        (WritePage(Path("new.md"), "# New\n"), "# New\n"),
        (WritePage(NOTES, "# New\n", otherwise=AddEntry(NOTES, "More.")), TEXT + "\nMore.\n"),
        (RemovePage(NOTES), None),
        (SetField(NOTES, "about", "Builds"), "---\nabout: Builds\n---\n" + TEXT),
        (AddEntry(NOTES, "On Friday"), TEXT + "\nOn Friday\n"),
        (AddEntry(NOTES, "On Fridays.", outside="Ship"), TEXT.replace("## Ship", "On Fridays.\n\n## Ship")),
    ],
)
def test_an_edit_is_made_once(files, project, edit, after):
    assert [edit.stage(files), edit.stage(files)] == [Effect.MADE, Effect.NONE]
    assert files.read(project / edit.path) == after


def test_a_rule_takes_the_place_of_its_namesake_only_if_it_rewords(files, project):
    path = put(project / ".claude/rules/a.md", "### a\n\n**Rule:** Old.\n\n**Why:** CI.\n")
    WriteRule(path, "a", "New.", rewords=True).stage(files)
    assert files.read(path) == "### a\n\n**Rule:** New.\n\n**Why:** CI.\n"
    WriteRule(path, "a", "Other.").stage(files)
    assert files.read(path).endswith("New.\n\n**Why:** CI.\n\n### a\n\n**Rule:** Other.\n")


@pytest.mark.parametrize(
    ("name", "effect"), [("AGENTS.md", Effect.MADE_AT_THE_TOP), ("other.md", Effect.MADE)]
)
def test_an_entry_goes_where_codex_reads_it(files, project, name, effect):
    path = put(project / name, "# Shop\n\n" + "A note.\n" * 5000)
    assert AddEntry(path, "- Lint.", "Checks").stage(files) is effect
    assert files.read(path).startswith("# Shop\n\n- Lint.\n") == (effect is Effect.MADE_AT_THE_TOP)


def test_a_withheld_file_answers_every_guess_alike(files, project, monkeypatch):
    put(project / ".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(./notes.md)"]}}))
    assert (
        ReplacePassage(NOTES, "npm", "pnpm").stage(Workspace(Project.here())) is Effect.MADE
    )  # in a terminal
    Conversation(project).go_live(monkeypatch)
    refusals = set()
    for guess in ("Fridays", "Frida", "Mondays", "##"):
        with pytest.raises(AfterwordError, match="kept from the model") as refusal:
            ReplacePassage(NOTES, guess, "<b>").stage(files)
        refusals.add(str(refusal.value))
    assert len(refusals) == 1


def test_a_rebuilt_section_is_neither_searched_nor_changed(files, project):
    path = put(project / "agent.md", "Use npm.\n\n## Pages\n\n### Tools\n\nAbout npm.\n\n## End\n")
    ReplacePassage(path, "npm", "bun", outside="Pages").stage(files)
    AddEntry(path, "Lint.", "Tools", outside="Pages").stage(files)
    assert (
        files.read(path) == "Use bun.\n\n## Tools\n\nLint.\n\n## Pages\n\n### Tools\n\nAbout npm.\n\n## End\n"
    )
    with pytest.raises(AfterwordError, match="rebuilt on every save"):
        ReplacePassage(path, "Pages", "Notes", outside="Pages").stage(files)


def test_a_rule_never_loses_its_paths_to_a_file_that_has_come_since(files, project):
    path = put(project / ".claude/rules/a.md", "Mine.\n")
    with pytest.raises(AfterwordError, match="keeps its `paths`"):
        WriteRule(path, "a", "Lint.", paths=("src/**",)).stage(files)
