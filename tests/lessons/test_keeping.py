"""No lesson, rule or teammate's edit is lost or turned off on the way."""

import re

import pytest

from learning.consent import in_conversation as conversation
from learning.documents.memory_index import index_of
from learning.hosts.project import Project
from learning.index import last_good
from tests.support.guards import prompt
from tests.support.lessons import LESSON, MEMORY, propose, save
from tests.support.markers import put
from tests.support.transcripts import Conversation

ANGRY = "for the last time, stop it with the damn npm"
GUARDED = {**LESSON, "guard": {"command": "npm", "action": "deny"}, "source_excerpt": ANGRY}
BUN = {**LESSON, "title": "Use bun", "supersedes": "pnpm"}
GUARD = "guard:\n  command: npm\n  action: deny\n"
PURGE = ("setup", "--purge", "--select", "all")


@pytest.fixture
def page(project, afterword):
    save(afterword, GUARDED)
    return Project.here().memory / "lesson_use-pnpm-in-this-repo.md"


@pytest.fixture
def copy(page, project, afterword):
    afterword("lessons", "share", "pnpm")
    return project / ".aprende/lessons" / page.name


@pytest.fixture
def talk(project, monkeypatch):
    monkeypatch.setattr(conversation, "_POLLS", ())
    return lambda: Conversation(project).go_live(monkeypatch)


@pytest.fixture
def edit(page, home, afterword, monkeypatch):
    def saving(data):
        (home / "saved").write_bytes(data)
        editor = put(home / "editor", f'#!/bin/sh\ncp "{home}/saved" "$1"\n')
        editor.chmod(0o755)
        monkeypatch.setenv("VISUAL", str(editor))
        return afterword("lessons", "edit", "pnpm")

    return saving


def on_npm(afterword):
    return [guard["action"] for guard in afterword("guard", "test", "npm i", "--json").json["guards"]]


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (GUARD, ""),
        ("guard:", "gaurd:"),
        ("action: deny", "action: shout"),
        ("action: deny", "action: remind"),
        ("type: lesson", "type: feedback"),
        ("status: active", "status: actve"),
        ("metadata:", "metadata: ["),
    ],
)
def test_a_rewritten_lesson_is_restored(page, afterword, old, new):
    good = page.read_bytes()
    change(page, old, new)
    assert f"afterword lessons restore {page.stem}" in prompt().message
    change(page, "every package", "each package")
    assert afterword("lessons", "restore", "pnpm").code == 0
    assert (page.read_bytes(), on_npm(afterword)) == (good, ["deny"])


@pytest.mark.parametrize("scope", ["project", "global"])
@pytest.mark.parametrize("guard", [GUARDED["guard"], None])
def test_a_deleted_lesson_is_restored_with_its_index_line(project, home, afterword, scope, guard):
    save(afterword, {**LESSON, "scope": scope, "guard": guard})
    (page,) = (home / ".claude").rglob("lesson_*.md")
    index = index_of(page.parent)
    change(page, "every package", "each package")
    afterword("lessons", "list")
    good = page.read_bytes()
    page.unlink()
    index.write_text("# Memory\n")
    assert afterword("lessons", "list", "--json").json["lost"] == [page.stem]
    assert "Restored" in afterword("lessons", "restore", "pnpm").out
    assert (page.read_bytes(), "[Use pnpm in this repo]" in index.read_text()) == (good, True)
    assert afterword("lessons", "list", "--json").json["lost"] == []


@pytest.mark.parametrize(
    "command", [["undo"], ["lessons", "guard", "pnpm", "none"], ["lessons", "scope", "pnpm", "global"]]
)
def test_what_the_user_asked_for_is_no_loss(page, afterword, command):
    afterword(*command)
    assert afterword("lessons", "list", "--json").json["lost"] == []


def test_a_later_change_does_not_cost_the_last_good_version(page, afterword):
    change(page, GUARD, "")
    afterword("lessons", "list")
    afterword("lessons", "edit", "pnpm", "--when", "add a package")
    afterword("lessons", "restore", "pnpm")
    assert on_npm(afterword) == ["deny"]


def test_a_secret_typed_into_a_lesson_is_neither_kept_nor_shared(page, project, afterword):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    change(page, "every package command", f"the token {token}")
    afterword("lessons", "share", "pnpm")
    page.unlink()
    afterword("lessons", "restore", "pnpm")
    assert on_npm(afterword) == ["deny"]
    for path in (page, project / ".aprende/lessons" / page.name, project / ".aprende/index.md"):
        assert "the token" in path.read_text() and token not in path.read_text()


def test_a_renamed_lesson_is_no_loss(page, afterword):
    page.rename(page.with_name("lesson_packages.md"))
    assert afterword("lessons", "list", "--json").json["lost"] == []


def test_a_deleted_lesson_is_not_kept_for_ever(page, afterword, monkeypatch):
    page.unlink()
    afterword("lessons", "list")
    monkeypatch.setattr(last_good, "_KEEP_DAYS", 0)
    save(afterword, MEMORY)
    assert "No lesson fits" in afterword("lessons", "restore", "pnpm").err


def test_restoring_in_a_conversation_takes_a_yes(page, afterword, talk):
    page.unlink()
    chat = talk()
    asked = afterword("lessons", "restore", "pnpm", "--json").json
    assert not page.exists()
    chat.assistant(asked["question"])
    chat.user("yes")
    afterword("apply", asked["plan"])
    assert on_npm(afterword) == ["deny"]


def test_a_shared_copy_leaves_out_the_message(page, copy, afterword):
    afterword("lessons", "edit", "pnpm", "--avoid", "Run pnpm.")
    assert "Run pnpm." in copy.read_text()
    assert (ANGRY in page.read_text(), ANGRY in copy.read_text()) == (True, False)
    assert afterword("trust", "--json").json["waiting"] == []


def test_sharing_again_takes_the_message_out_of_an_old_copy(page, project, afterword):
    copy = put(project / ".aprende/lessons" / page.name, page.read_text())
    afterword("lessons", "share", "pnpm")
    assert ANGRY not in copy.read_text()


def test_a_portable_copy_leaves_out_the_message(project, afterword):
    save(afterword, GUARDED, {**MEMORY, "source_excerpt": ANGRY}, flags=["--portable"])
    assert [ANGRY in path.read_text() for path in (project / ".aprende").rglob("*.md")] == [False] * 3


def test_the_question_shows_any_other_quotation(project, afterword, talk):
    save(afterword, {**LESSON, "what": f'The user said "{ANGRY}".', "applies_when": ["ugh, npm again"]})
    talk()
    question = afterword("lessons", "share", "pnpm", "--json").json["question"]
    assert ANGRY in question and "ugh, npm again" in question


@pytest.mark.parametrize(
    ("old", "new"),
    [("every package", "all but docs"), ("status: active", "status: retired"), ("createdAt", "made")],
)
def test_a_teammates_edit_is_not_written_over(page, copy, afterword, old, new):
    change(copy, old, new)
    theirs = copy.read_bytes()
    assert "stays as it is" in afterword("lessons", "guard", "pnpm", "ask").out
    assert "--replace" in afterword("lessons", "share", "pnpm").err
    assert (copy.read_bytes(), list(copy.parent.iterdir())) == (theirs, [copy])
    assert afterword("lessons", "share", "pnpm", "--replace").code == 0
    assert "action: ask" in copy.read_text()


def test_nor_one_that_arrives_after_the_question(page, copy, afterword, talk):
    change(page, "every package", "each package")
    chat = talk()
    asked = afterword("lessons", "share", "pnpm", "--json").json
    change(copy, "every package", "all but docs")
    chat.assistant(asked["question"])
    chat.user("yes")
    assert (afterword("apply", asked["plan"]).code, "all but docs" in copy.read_text()) == (1, True)


def test_other_line_ends_are_no_edit(page, copy, afterword):
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    change(page, "every package", "each package")
    afterword("lessons", "share", "pnpm")
    assert "each package" in copy.read_text()


def test_retiring_leaves_the_teams_copy_unless_asked(copy, afterword):
    shared = copy.read_bytes()
    assert "--team" in afterword("lessons", "retire", "pnpm").out
    assert (copy.read_bytes(), on_npm(afterword)) == (shared, [])
    assert afterword("trust", "--json").json["waiting"] == []
    afterword("lessons", "retire", "pnpm", "--team")
    assert "status: retired" in copy.read_text()
    afterword("lessons", "restore", "pnpm")
    assert ("status: active" in copy.read_text(), on_npm(afterword)) == (True, ["deny"])


def test_so_does_superseding_and_it_says_so(copy, afterword):
    shared = copy.read_bytes()
    stays = f"The team's copy, ./.aprende/lessons/{copy.name}, stays."
    assert stays in propose(afterword, BUN)["listing"]
    said = save(afterword, BUN).out
    assert stays in said and copy.read_bytes() == shared
    for command in re.findall(r": afterword (lessons .*)", said):
        assert afterword(*command.split()).code == 0
    assert "status: retired" in copy.read_text() and copy.with_name("lesson_use-bun.md").exists()


def test_a_portable_lesson_supersedes_the_teams_copy_too(copy, afterword):
    assert "stays" not in propose(afterword, BUN, flags=["--portable"])["listing"]
    assert "stays" not in save(afterword, BUN, flags=["--portable"]).out
    assert "status: superseded-by-lesson_use-bun" in copy.read_text()


def test_a_purge_keeps_what_is_nowhere_else(page, project, home, afterword):
    rule = put(project / ".claude/rules/tabs.md", "Indent with tabs.\n")
    save(afterword, MEMORY)
    (memory,) = page.parent.glob("feedback_*.md")
    wanted = {path.name: path.read_bytes() for path in (rule, memory, page)}
    afterword("lessons", "retire", "tabs")
    afterword("lessons", "retire", "subjects")
    page.unlink()
    assert "~/afterword-retired" in afterword(*PURGE).out
    assert {path.name: path.read_bytes() for path in home.glob("afterword-retired/*/*")} == wanted
    assert not (home / ".afterword").exists()


@pytest.mark.parametrize(
    ("named", "other"),
    [("C#", "C++"), ("C", "C++"), ("rm -r", "rm -R"), ("==", "==="), ("*.js", ".js"), ("`!`", "`?`")],
)
@pytest.mark.parametrize("is_lesson", [True, False])
def test_only_what_was_named_is_retired(project, afterword, named, other, is_lesson):
    lesson, rule = (f"Do not use {word}" for word in ((named, other) if is_lesson else (other, named)))
    save(afterword, {**LESSON, "title": lesson, "avoid": lesson})
    path = put(project / ".claude/rules/style.md", f"## style\n\n**Rule:** {rule}.\n")
    assert afterword("lessons", "retire", f"Do not use {named}").code == 0
    (listed,) = afterword("lessons", "list", "--json").json["lessons"]
    assert (listed["status"] == "retired", path.exists()) == (is_lesson, is_lesson)


@pytest.mark.parametrize("words", ["Do not use C#", "C#", "the C rule"])
def test_signs_tell_words_apart(project, afterword, words):
    save(afterword, {**LESSON, "title": "Do not use C++"})
    assert "No lesson fits" in afterword("lessons", "retire", words).err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("guard:", "gaurd:", "gaurd"),
        ("guard:", "block:", "block"),
        ("status: active", "status: actve", "actve"),
        ("status: active", "staus: retired", "staus"),
        ("guard:", "aplies_when: [add a package]\nguard:", "applies_when"),
        (GUARD + "---\n", "---\n" + GUARD, "below the frontmatter"),
        ("Ran npm", "Ran \0 npm", "binary"),
    ],
)
def test_a_slip_in_the_editor_is_refused(page, edit, home, old, new, cause):
    good = page.read_bytes()
    typed = good.replace(old.encode(), new.encode())
    done = edit(typed)
    assert (done.code, cause in done.err, page.read_bytes()) == (1, True, good)
    assert (home / re.search(r"text is in ~/(\S+)\.$", done.err)[1]).read_bytes() == typed


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_editor_may_save_in_its_own_encoding(page, edit, encoding):
    text = page.read_text().replace("every package", "the café's")
    assert edit(text.replace("\n", "\r\n").encode(encoding)).code == 0
    assert page.read_bytes() == text.encode()


def test_a_guard_taken_out_in_the_editor_is_named(page, edit):
    assert "no guard now" in edit(page.read_bytes().replace(GUARD.encode(), b"")).out


def test_a_rules_lesson_made_global_watches_its_own_project(project, afterword, tmp_path, monkeypatch):
    rules = put(project / "CLAUDE.md", "- Never use npm.\n")
    save(afterword, {"rule": "never use npm", "title": "Use pnpm", "guard": GUARDED["guard"]})
    page = Project.here().memory / "lesson_use-pnpm.md"
    before = page.read_bytes()
    afterword("lessons", "scope", "pnpm", "global")
    afterword("lessons", "scope", "pnpm", "project")
    assert page.read_bytes() == before
    afterword("lessons", "scope", "pnpm", "global")
    monkeypatch.chdir(put(tmp_path / "other/CLAUDE.md", "- Be brief.\n").parent)
    assert "no longer says" not in afterword("review").out
    rules.write_text("- Be brief.\n")
    assert "no longer says" in afterword("review").out


def test_the_list_shows_a_guard_that_is_off(page, afterword):
    afterword("guard", "off", "pnpm")
    assert "paused" in afterword("lessons", "list").out
    assert afterword("lessons", "show", "pnpm", "--json").json["paused"]
    afterword("guard", "on", "pnpm")
    afterword("guard", "off")
    listed = afterword("lessons", "list").out
    assert "paused" not in listed and "All guards are off" in listed
