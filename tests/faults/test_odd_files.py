"""Each job again, with something odd in the place of each file that it reads or writes."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.faults.jobs import COMMANDS, EVERYTHING, HOOKS, WRITERS
from tests.faults.process import obey_permissions
from tests.faults.scope import READ_THE_REPOSITORY, WRITE_TO_THE_REPOSITORY
from tests.faults.user import assert_explained
from tests.support.markers import put, snapshot


def rehearse(user, job):
    """Run the job and take it back. Returns the run, and the files that it made, changed or deleted."""
    start = user.files()
    done = user.run(job)
    assert done.code == 0, done.err
    end = user.files()
    user.restore(start)
    return done, [Path(path) for path in sorted({*start, *end}) if start.get(path, 0) != end.get(path, 0)]


def in_repository(user, paths):
    """Those that a clone can bring, with the folders above them."""
    found = {part for path in map(Path, paths) for part in (path, *path.parents)}
    return sorted(path for path in found if user.project in path.parents and ".git" not in path.parts)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@pytest.mark.parametrize("name", WRITE_TO_THE_REPOSITORY)
def test_a_link_in_the_repository_leads_no_write_out_of_it(user, name, tmp_path):
    job = WRITERS[name](user)
    start = user.files()
    done, changed = rehearse(user, job)
    written = in_repository(user, [*changed, *(path for _, path in done.steps)])
    assert written
    for number, path in enumerate(written):
        outside = tmp_path / f"outside-{number}"
        outside.mkdir()
        if path.exists():
            path.rename(outside / path.name)
        elif not path.suffix:
            (outside / path.name).mkdir()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(outside / path.name)
        before, old = snapshot(outside), user.kept()

        done = user.run(job)
        assert_explained(done)
        assert snapshot(outside) == before, path
        if done.code:
            assert re.search("link|has changed|outside|not a report of ours", done.err), (path, done.err)
            assert user.kept() == old
        remove(path)
        user.restore(start)


@pytest.mark.parametrize("name", READ_THE_REPOSITORY)
def test_no_file_in_the_repository_can_hang_or_crash_a_job(user, name, tmp_path):
    job = EVERYTHING[name](user)
    start = user.files()
    os.mkfifo(tmp_path / "pipe")
    plants = {
        "pipe": lambda path: path.symlink_to(tmp_path / "pipe"),
        "loop": lambda path: path.symlink_to(path.name),
        "folder": Path.mkdir,
        "binary": lambda path: path.write_bytes(bytes(range(256))),
    }
    read = [path for path in in_repository(user, rehearse(user, job)[0].reads) if not path.is_dir()]
    assert read
    for path in read:
        for kind, plant in plants.items():
            print(kind, "at", path)
            remove(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            plant(path)
            assert_explained(user.run(job))
            assert not list(user.home.rglob("*faults.log")), (user.ours / "faults.log").read_text()
            remove(path)
            user.restore(start)


@pytest.mark.parametrize("name", [name for name in READ_THE_REPOSITORY if name in COMMANDS])
def test_a_link_copies_no_private_file_into_the_repository(user, name, tmp_path):
    job = COMMANDS[name](user)
    start = user.files()
    private = put(tmp_path / "diary.md", "# Unmentionable\n\nUnmentionable things.\n")
    read = [path for path in in_repository(user, rehearse(user, job)[0].reads) if path.is_file()]
    assert read
    for path in read:
        path.unlink()
        path.symlink_to(private)
        assert_explained(user.run(job))
        path.unlink()
        assert not [copy for copy, data in snapshot(user.project).items() if b"Unmentionable" in data], path
        user.restore(start)


@pytest.mark.skipif(os.geteuid() == 0 and sys.platform != "linux", reason="root may write anywhere")
@pytest.mark.parametrize("name", EVERYTHING)
def test_a_read_only_folder_gives_one_line_and_no_half_change(user, name):
    job = EVERYTHING[name](user)
    start, old = user.files(), user.kept()
    written = [Path(path) for _, path in rehearse(user, job)[0].steps]
    tops = (user.project, user.config, user.ours)
    written_to = [top for top in tops if any(top in path.parents for path in written)]
    for top in written_to or tops:
        folders = [folder for folder, _, _ in os.walk(top)]
        for folder in folders:
            os.chmod(folder, 0o500)
        done = user.run(job, before=obey_permissions)
        for folder in folders:
            os.chmod(folder, 0o700)
        assert_explained(done)
        if name in HOOKS:
            assert (done.code, done.err) == (0, "")
        elif not written_to:
            assert done.code == 0, done.err
        elif done.code:
            assert "ermission" in done.err
            assert user.kept() == old
        user.restore(start)
