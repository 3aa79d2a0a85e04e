"""What Windows and macOS do differently, simulated by their platform names and their errors."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest

from learning.base import store
from learning.changes.applying import apply_change
from learning.cli.main import _explain
from learning.guards.triggers import Surroundings
from learning.hosts import roots
from learning.hosts.claude import claude_setup, hook_trial
from learning.hosts.project import Project
from tests.support.plugin import git


@pytest.fixture
def pretend(monkeypatch):
    def on(platform, *modules):
        for module in modules:
            monkeypatch.setattr(module, "sys", SimpleNamespace(**{**vars(sys), "platform": platform}))

    return on


@pytest.fixture
def held_open(project, monkeypatch, pretend):
    """Saves to a MEMORY.md that another program holds. `meanwhile` says whether it still does."""
    index = project / "MEMORY.md"
    index.write_text("old\n")
    replace = os.replace

    def save(meanwhile):
        def refuse(source, target):
            if target == index and meanwhile():
                raise PermissionError(errno.EACCES, "Access is denied", str(source), 5, str(target))
            replace(source, target)

        def stage(files):
            pretend("win32", store)  # only now, since the lock has been taken in this system's way
            files.write(index, "new\n")

        monkeypatch.setattr(
            store, "msvcrt", SimpleNamespace(locking=lambda *_: 0, LK_UNLCK=0, LK_NBLCK=2), raising=False
        )
        monkeypatch.setattr(os, "replace", refuse)
        apply_change("save", Project.at(project), stage)

    return save


def test_a_file_that_is_held_for_a_moment_is_saved(project, held_open):
    held_open(iter([True, True, False]).__next__)
    assert (project / "MEMORY.md").read_text() == "new\n"


def test_a_file_that_stays_held_is_named_and_left_whole(project, held_open, monkeypatch, pretend):
    monkeypatch.setattr(store, "BRIEF_WAIT", 0.02)
    with pytest.raises(PermissionError) as refused:
        held_open(lambda: True)
    pretend("win32", sys.modules[_explain.__module__])
    assert "/MEMORY.md: Access is denied. Close any program that has it open" in _explain(refused.value)
    assert [path.read_text() for path in project.glob("*MEMORY*")] == ["old\n"]


@pytest.mark.parametrize("number", [errno.EROFS, errno.EPERM])
def test_a_refusal_by_either_sandbox_gets_its_advice(monkeypatch, number):
    error = OSError(number, os.strerror(number), "MEMORY.md")
    assert "sandbox" not in _explain(error)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "sandbox" in _explain(error)


def test_git_bash_is_found_beside_git_or_named_as_missing(project, tmp_path, monkeypatch, pretend):
    folder = tmp_path / "Git"
    for name in ("cmd", "bin"):
        (folder / name).mkdir(parents=True)
    (folder / "cmd" / "git").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(folder / "cmd"))
    pretend("win32", hook_trial)
    ((status, said),) = claude_setup._check_hooks(Project.at(project))
    assert status == "fail" and "Git Bash" in said and "Reinstall" not in said
    (folder / "bin" / "bash.exe").touch()
    assert hook_trial.hook_shell() == str(folder / "bin" / "bash.exe")


def test_setup_allows_powershell_only_on_windows(pretend):
    assert not any("PowerShell" in rule for rule in claude_setup.allow_rules())
    pretend("win32", claude_setup)
    assert {"Bash(afterword apply *)", "PowerShell(afterword apply *)"} <= set(claude_setup.allow_rules())


def test_a_checkout_is_one_in_any_letter_case(project, monkeypatch, pretend):
    git(project, "commit", "-q", "--allow-empty", "-m", "Start")
    linked = project.with_name("fix")
    git(project, "worktree", "add", "-q", str(linked))
    for folder in (project, linked):
        folder.with_name(folder.name.upper()).symlink_to(folder)
    monkeypatch.setattr(os.path, "realpath", os.path.abspath)  # macOS's keeps the case that it is given
    pretend("darwin", roots)
    for root in (project, project.with_name(project.name.upper())):
        where = Surroundings(str(root))
        assert where.checkout_of(str(project.with_name("FIX") / "a.py")) == str(linked)
        assert where.checkout_of(str(project / "a.py")) == ""
