import errno
import re
import shutil

import pytest

from tests.support.lessons import LESSON, save
from tests.support.markers import put
from tests.support.plugin import REPO

PURGE = ("setup", "--purge", "--select", "all")


@pytest.mark.parametrize(
    "name",
    ["overrides.yaml", "registers/Work.MD", "registers/snapshots/a.md", "learning/accumulator.md", "a.txt"],
)
def test_all_prose_data_is_kept(afterword, home, project, name):
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})
    put(home / ".afterword/prose" / name, "mine")
    assert "now in ~/afterword-prose" in afterword(*PURGE).out
    assert (home / "afterword-prose" / name).read_text() == "mine"
    assert not (home / ".afterword").exists()


def test_registers_behind_a_link_are_kept_in_both_places(afterword, home, project):
    put(home / "dotfiles/work.md", "mine")
    (home / ".afterword/prose").mkdir(parents=True)
    (home / ".afterword/prose/registers").symlink_to("../../dotfiles")
    afterword(*PURGE)
    assert (home / "afterword-prose/registers/work.md").read_text() == "mine"
    assert (home / "dotfiles/work.md").read_text() == "mine"


def test_what_the_user_put_in_our_home_stays_and_is_named(afterword, home, project):
    save(afterword, LESSON)
    put(home / ".afterword/notes/todo.md", "mine")
    assert "did not put there: notes." in afterword(*PURGE).out
    assert [path.name for path in (home / ".afterword").rglob("*")] == ["notes", "todo.md"]


def test_nothing_is_deleted_unless_the_copy_is_whole(afterword, home, project, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    rules = put(home / ".afterword/prose/overrides.yaml", "mine")
    monkeypatch.setattr(shutil, "copyfile", full)
    done = afterword(*PURGE)
    assert (done.code, rules.read_text(), (home / "afterword-prose").exists()) == (1, "mine", False)
    assert "could not be copied" in done.err


def test_every_name_that_the_code_uses_in_our_home_is_purged(afterword, home, project):
    source = "".join(path.read_text() for path in (REPO / "learning").rglob("*.py"))
    names = set(re.findall(r'home_path\("([^"]+)"', source))
    assert "plans" in names
    save(afterword, LESSON)
    for path in (home / ".afterword" / name for name in names):
        if not path.exists():
            path.mkdir()
    (home / ".afterword/pending-change").rmdir()
    for name in ("settings.json", "setup.json", "faults.log"):
        shutil.rmtree(home / ".afterword" / name, ignore_errors=True)
    afterword(*PURGE)
    assert list((home / ".afterword").glob("*")) == []
