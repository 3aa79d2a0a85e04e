"""The libraries are missing when a hook needs them: after an update, or once afterword's folder is gone."""

import shutil
import sys

import pytest

from learning.hosts.project import Project
from learning.index.freshness import needs_compiling
from scripts.prepare import RELEASES
from tests.support.fake_api import bash, say
from tests.support.guards import REMEDY, before, prompt, start, write_lesson
from tests.support.machine import LAUNCHER, QUICK_UV, run, wait_until
from tests.support.plugin import REPO, run_hook

SLOW_UV = f'until [ -e "$HOME/go" ]; do /bin/sleep 0.1; done\n{QUICK_UV}'


def released(commit, folder):
    archive = folder.with_suffix(".tar")
    if run("git", "-c", "safe.directory=*", "-C", REPO, "archive", "-o", archive, commit).code:
        pytest.skip(f"this clone does not hold {commit}")
    shutil.unpack_archive(archive, folder)
    return folder


def wait_for_compiling(project):
    wait_until(lambda: not needs_compiling(str(project), str(project)))


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    write_lesson(folder)
    return folder


@pytest.fixture
def rebuilt(unaided, memory, home):
    """A container that kept the client's folder, and lost ours."""
    unaided.add("uv", QUICK_UV)
    assert unaided.run(LAUNCHER, "guard", "list").code == 0
    shutil.rmtree(home / ".afterword")
    return unaided


@pytest.fixture
def offline(rebuilt, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_FIND_LINKS")
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:9/simple")
    return rebuilt


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="those releases do not start on this Python")
@pytest.mark.parametrize("commit", RELEASES)
def test_guards_hold_through_an_update_and_edits_still_take_effect(
    unaided, home, project, memory, tmp_path, commit
):
    unwanted = write_lesson(memory, "lesson_no-yarn", "{command: yarn, action: deny}", title="Shun yarn")
    old = released(commit, tmp_path / "old")
    assert unaided.run(old / "bin" / "afterword", "guard", "list").code == 0
    run_hook("SessionStart", {"session_id": "earlier", "source": "startup"}, root=old)

    assert [before(f"{name} install").decision for name in ("npm", "yarn", "pnpm")] == ["deny", "deny", None]
    unwanted.unlink()
    start()
    assert before("npm install").decision == "deny"
    wait_for_compiling(project)

    assert len(list(home.glob(".afterword/envs/*/.complete"))) == 2
    assert [before(f"{name} install").decision for name in ("npm", "yarn")] == ["deny", None]
    assert "not in effect" not in start(session_id="later").message
    assert REMEDY in prompt("is it npm or pnpm in this repo?", session_id="later").context
    assert not (home / ".afterword" / "faults.log").exists()


def test_guards_come_back_by_themselves(rebuilt, project):
    start()
    wait_for_compiling(project)
    assert before("npm install").decision == "deny"


def test_an_install_that_outlasts_the_hook_goes_on(rebuilt, home, project):
    rebuilt.add("uv", SLOW_UV)
    try:
        assert "Until that ends, your lessons and guards are not in effect" in start().message
        assert prompt().message == ""
    finally:
        (home / "go").touch()
    wait_for_compiling(project)
    assert before("npm install").decision == "deny"


def test_offline_the_cause_is_said_once_and_its_remedy_works(offline):
    offline.add("uv", "exit 2")
    said = [start().message]

    def has_heard():
        said.append(prompt().message)
        return any("the package index cannot be reached. Run afterword again" in line for line in said)

    wait_until(has_heard)
    assert prompt().message == ""

    offline.add("uv", QUICK_UV)
    offline.run(LAUNCHER, "--version")
    prompt()
    assert before("npm install").decision == "deny"


def test_nothing_is_installed_for_someone_who_has_only_the_clients_memories(unaided, home, project):
    memory = Project.at(project).memory
    memory.mkdir(parents=True)
    (memory / "user_name.md").write_text("---\nmetadata: {type: user}\n---\nAna.\n")
    start()
    assert prompt().message == ""
    assert not (home / ".afterword" / "envs").exists()


def test_the_client_neither_waits_for_the_install_nor_ends_it(host, rebuilt, home, project):
    rebuilt.add("uv", SLOW_UV)
    host.install()
    host.env.update(AFTERWORD_PYTHON="", PATH=f"{rebuilt.bin}:/usr/bin:/bin")
    try:
        assert "installing its libraries" in str(host.ask("hello", say("Hello.")))
    finally:
        (home / "go").touch()
    wait_for_compiling(project)
    host.ask("install", bash("npm install"), say("Done."))
    assert REMEDY in host.api.results[-1]
