"""Saving and managing lessons from inside the real Codex, in its sandbox."""

import re

import pytest

from learning.hosts.project import Project
from tests.support.codex import choose_in_setup, say, shell
from tests.support.lessons import LESSON
from tests.support.needs import need_programs

_PROFILE = """default_permissions = "mine"
permissions.mine = { extends = ":workspace", filesystem = { ":workspace_roots" = { "closed.md" = "deny" } } }
"""


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_lesson_is_saved_and_then_retired_on_a_yes(codex, afterword, project):
    choose_in_setup(afterword, offer="codex-skills")
    codex.save_lesson("no, this project uses pnpm", LESSON)
    (path,) = Project.here().memory.glob("lesson_*.md")
    assert [path.name for path in project.iterdir()] == [".git"]
    assert not list(codex.temp.glob("afterword-drafts-*/*"))
    found = {}

    def too_soon(output):
        found["question"] = output
        found["plan"] = re.search(r"afterword apply (\w+)", output)[1]
        return shell(f"{codex.afterword} apply {found['plan']} --yes")

    retire = shell(f"{codex.afterword} lessons retire pnpm")
    script = (shell(f"{codex.afterword} skill lessons"), retire, too_soon, lambda _: say(found["question"]))
    codex.ask("$lessons forget the pnpm one", *script, args=codex.sandbox)
    assert codex.heard("skills/aprende/references/guards.md")
    assert not codex.heard("CLAUDE_PLUGIN_ROOT")
    assert "status: active" in path.read_text()
    apply = shell(f"{codex.afterword} apply {found['plan']}")
    codex.ask("yes", apply, say("Retired."), args=codex.sandbox, resume=True)
    assert "status: retired" in path.read_text()


def test_other_subcommands_stay_in_the_sandbox(codex, afterword, home):
    choose_in_setup(afterword, offer="codex-skills")
    codex.ask("go", shell(f"{codex.afterword} hooks off"), say("I cannot."), args=codex.sandbox)
    assert codex.heard("Read-only file system")


@pytest.mark.parametrize("own_files", [[], ["rules/default.rules", "skills/mine/SKILL.md"]])
def test_remove_leaves_its_folder_as_it_was(afterword, project, home, own_files):
    folder = home / ".codex"
    folder.mkdir()
    for name in own_files:
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text("mine\n")
    before = tree(folder)
    choose_in_setup(afterword, offer="codex-skills")
    assert (folder / "skills" / "aprende" / "SKILL.md").exists()
    assert "codex-skills" not in afterword("setup", "--json").out
    choose_in_setup(afterword, "--remove", offer="codex-skills")
    assert tree(folder) == before


def test_a_skill_of_the_users_own_is_never_replaced(afterword, project, home):
    theirs = home / ".codex" / "skills" / "aprende" / "SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine\n")
    listed = afterword("setup", "--json")
    assert "skills/aprende/SKILL.md, which is taken" in listed.err
    assert "codex-skills" not in listed.out + afterword("setup", "--remove", "--json").out


def test_a_file_that_its_profile_denies_is_not_quoted(codex, afterword, project):
    need_programs("bwrap")
    choose_in_setup(afterword, offer="codex-skills")
    (project / "CLAUDE.md").write_text("@open.md @closed.md\n")
    (project / "open.md").write_text("- Feed the otter.\n")
    (project / "closed.md").write_text("- Feed the walrus.\n")
    config = codex.config / "config.toml"
    config.write_text(config.read_text().replace('sandbox_mode = "danger-full-access"', _PROFILE))
    codex.ask("go", shell(f"{codex.afterword} instructions"), say("Read."))
    assert codex.heard("otter")
    assert not codex.heard("walrus")
