"""Lessons hold, or the user hears why not, wherever the project is and wherever the client was launched."""

import json
import os
import shutil
import sys
import unicodedata

import pytest

from learning.base.errors import AfterwordError
from learning.base.git import git as our_git
from learning.hosts.folders import memory_folders, place_troubles
from learning.hosts.layout import config_path, literal_slug, slug
from learning.hosts.project import Project
from learning.install import checkup
from tests.support.client import Session
from tests.support.fake_api import say
from tests.support.guards import before, start, write_lesson
from tests.support.plugin import git
from tests.support.transcripts import Conversation


def guarded(afterword):
    memory = Project.here().memory
    write_lesson(memory)
    (memory / "MEMORY.md").write_text("- [Use pnpm](lesson_use-pnpm.md)\n")
    afterword("guard", "list")
    start()
    assert before("npm i").decision == "deny"


def rename(old, new):
    old.rename(new)


def to_another_disk(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


def leaving_a_link(old, new):
    old.rename(new)
    old.symlink_to(new)


def clone_again(old, new):
    shutil.rmtree(old)
    new.mkdir()
    git(new, "init")
    git(new, "remote", "add", "origin", "https://example.invalid/shop.git")


@pytest.mark.parametrize("move", [rename, to_another_disk, leaving_a_link, clone_again])
def test_a_moved_project_is_told_once_and_one_command_brings_it_over(project, afterword, monkeypatch, move):
    git(project, "remote", "add", "origin", "https://example.invalid/shop.git")
    guarded(afterword)
    earlier = Conversation(project)
    earlier.user("hello")
    move(project, project.with_name("store"))
    monkeypatch.chdir(project.with_name("store"))
    assert f"was at {project}" in start().message
    assert "was at" not in start().message
    assert ("fail", place_troubles(".")[0]) in list(checkup.folders(Project.here()))
    assert afterword("moved").code == 0
    assert before("npm i").decision == "deny"
    assert Project.here().transcripts() == [earlier.path]
    assert place_troubles(".") == []


def test_a_plain_folder_is_recognised_after_a_move_or_a_git_init_above_it(tmp_path, afterword, monkeypatch):
    notes = tmp_path / "work" / "notes"
    notes.mkdir(parents=True)
    (notes / "todo.txt").write_text("x")
    monkeypatch.chdir(notes)
    guarded(afterword)
    monkeypatch.chdir(notes.rename(notes.with_name("essays")))
    assert "afterword moved" in start().message
    afterword("moved")
    git(notes.parent, "init")
    assert "afterword moved" in start().message
    afterword("moved")
    assert before("npm i").decision == "deny"


def test_a_new_project_is_not_taken_for_a_deleted_one(project, afterword, monkeypatch):
    guarded(afterword)
    clone_again(project, project.with_name("other"))
    monkeypatch.chdir(project.with_name("other"))
    assert "was at" not in start().message
    assert "Name the path" in afterword("moved").err


def test_moving_keeps_what_was_saved_since_and_can_be_undone(project, afterword, monkeypatch):
    guarded(afterword)
    afterword("hooks", "off", "reminders", "--project")
    old = Project.here().memory
    monkeypatch.chdir(project.rename(project.with_name("store")))
    new = Project.here().memory
    write_lesson(new, guard="{command: yarn, action: deny}")
    (new / "MEMORY.md").write_text("- [No yarn](lesson_use-pnpm.md)")
    assert "lesson_use-pnpm-2.md" in afterword("moved").out
    index = "- [No yarn](lesson_use-pnpm.md)\n- [Use pnpm](lesson_use-pnpm-2.md)\n"
    assert (new / "MEMORY.md").read_text() == index
    assert [before(command).decision for command in ("npm i", "yarn")] == ["deny", "deny"]
    assert not afterword("hooks", "--json").json["switches"]["reminders"]["on"]
    assert afterword("undo").err == ""
    assert sorted(os.listdir(old)) == sorted(os.listdir(new)) == ["MEMORY.md", "lesson_use-pnpm.md"]


def test_a_copy_leaves_the_original_its_lessons(project, afterword, monkeypatch):
    guarded(afterword)
    monkeypatch.chdir(shutil.copytree(project, project.with_name("copy")))
    assert "was at" not in start().message
    afterword("moved", project)
    assert before("npm i").decision == "deny"
    assert (Project.at(project).memory / "lesson_use-pnpm.md").exists()


def test_a_worktree_moved_without_git_is_named(project, monkeypatch):
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", "../branch")
    monkeypatch.chdir(project.with_name("branch").rename(project.with_name("twig")))
    git(project, *start().message.partition("run: git ")[2].split("\n")[0].split())
    assert Project.here().root == project


@pytest.mark.parametrize("other", ["vendor/lib", "../neighbour"])
def test_command_and_hook_agree_after_a_cd_into_another_repository(project, afterword, monkeypatch, other):
    (project / other).mkdir(parents=True)
    git(project / other, "init")
    Conversation(project).go_live(monkeypatch).user("hello")
    monkeypatch.chdir(project / other)
    write_lesson(Project.here().memory)
    afterword("guard", "list")
    monkeypatch.chdir(project)
    assert before("npm i", cwd=str(project / other)).decision == "deny"


def settings(folder, name, memory):
    (folder / ".claude").mkdir(parents=True, exist_ok=True)
    (folder / ".claude" / name).write_text(json.dumps({"autoMemoryDirectory": str(memory)}))


@pytest.mark.parametrize(
    ("at_root", "at_launch"), [("settings.json", None), ("settings.local.json", "settings.local.json")]
)
def test_the_client_reads_the_same_settings(host, project, home, monkeypatch, at_root, at_launch):
    host.project = project / "web"
    host.project.mkdir()
    settings(project, at_root, home / "root")
    if at_launch:
        settings(host.project, at_launch, home / "web")
    with Session(host) as session:
        session.turn("hello", say("Hello."))
    started = next(event for event in session.events if event.get("subtype") == "init")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", started["session_id"])
    assert started["memory_paths"]["auto"].rstrip("/") == str(Project.here().memory)


def test_a_lesson_in_a_subfolders_own_memory_holds_in_the_whole_project(
    project, home, afterword, monkeypatch
):
    settings(project / "web", "settings.json", home / "web-memory")
    monkeypatch.chdir(project / "web")
    Conversation(project / "web").go_live(monkeypatch).user("hello")
    assert Project.here().memory == home / "web-memory"
    start()
    guarded(afterword)
    monkeypatch.chdir(project)
    start()
    assert before("npm i").decision == "deny"


def test_on_macos_an_accent_is_one_character_however_the_disk_spells_it(tmp_path, monkeypatch):
    whole, split = (tmp_path / unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))
    split.mkdir()
    if not whole.exists():
        whole.symlink_to(split)  # both spellings name one folder there
    monkeypatch.setattr(sys, "platform", "darwin")
    conversation = Conversation(whole)
    assert slug(split).endswith("-caf-")
    assert Project.at(split) == Project.at(whole)
    assert Project.at(split).transcripts() == [conversation.path]
    assert config_path("projects", literal_slug(str(split)), "memory") in memory_folders(whole)


def test_a_tilde_in_the_config_folder_is_a_folders_name(project, monkeypatch):
    (project / "~" / "cfg").mkdir(parents=True)
    (project / "web").mkdir()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~/cfg")
    monkeypatch.chdir(project / "web")
    assert config_path() == str(project / "~" / "cfg")


@pytest.mark.parametrize(
    "arguments", [["rev-parse", "--end-of-options", "HEAD"], ["branch", "--show-current"]]
)
def test_an_old_git_is_named_with_the_least_version(project, home, monkeypatch, arguments):
    (home / "git").write_text(
        '#!/bin/sh\ncase $* in *version) echo "git version 2.27.0" ;; *) echo usage: >&2; exit 129 ;; esac\n'
    )
    (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(AfterwordError, match=r"needs git 2\.30 or later, and yours is 2\.27"):
        our_git(project, *arguments)
