import subprocess

import pytest

from learning.base.git import ignored_among


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "repository"
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / ".gitignore").write_text("*.log\n!kept.log\nbuild/\n")
    return root


def test_any_name_comes_back_as_it_was_given(repository):
    ignored = ['a "b".log', "two\nlines.log", ":(top)é.log", "-v.log", "build/", repository / "whole.log"]
    assert ignored_among(repository, ["a.py", *ignored, "kept.log"]) == ignored
    assert ignored_among(repository, ["a.py"]) == []


def test_a_tracked_file_counts_only_on_request(repository):
    (repository / "a.log").touch()
    subprocess.run(["git", "add", "--force", "a.log"], cwd=repository, check=True)
    assert ignored_among(repository, ["a.log"]) == []
    assert ignored_among(repository, ["a.log"], even_if_tracked=True) == ["a.log"]


def test_a_path_that_git_refuses_does_not_hide_the_rest(repository, tmp_path):
    (repository / "link").symlink_to(tmp_path)
    assert ignored_among(repository, ["a.log", "link/b.log", "../c.log", "d.log"]) == ["a.log", "d.log"]


def test_outside_a_repository_nothing_is_ignored(tmp_path):
    assert ignored_among(tmp_path, ["a.log"]) == []


def test_a_damaged_repository_gives_no_answer(repository):
    (repository / ".git" / "config").write_text("[damaged")
    assert ignored_among(repository, ["a.log"]) is None


def test_without_git_there_is_no_answer(repository, monkeypatch):
    monkeypatch.setenv("PATH", str(repository))
    assert ignored_among(repository, ["a.log"]) is None
