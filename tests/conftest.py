"""Every test gets a scratch user, and nothing of the real one."""

import inspect
import os
import sys

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from learning.hosts.conversations import AGENT_MARKS
from tests.support.client import CLIENT, Host
from tests.support.codex import CODEX, Codex
from tests.support.copilot import COPILOT, Copilot
from tests.support.github import serving
from tests.support.needs import need
from tests.support.plugin import GIT_IDENTITY, Result, git

INHERITED = (
    "CLAUDE",
    "ANTHROPIC",
    "CODEX",
    "COPILOT",
    "AGENT",
    *AGENT_MARKS,
    "OPENAI",
    "GH",
    "GITHUB_",
    "AFTERWORD",
    "GIT_",
    "XDG_",
    "PIP_",
    "UV_",
)

# These start many processes, build environments or git histories, or drive a browser.
SLOW = (
    "tests/faults/",
    "tests/install/",
    "tests/stored/",
    "tests/hooks/",
    "tests/hosts/codex/test_in_codex.py",
    "tests/outcomes/test_page.py",
    "tests/recall/test_stores.py",
    "tests/test_evals.py",
    "tests/workflows/history/model/",
    "tests/workflows/learn_plan/test_work.py",
    "tests/workflows/save_learnings/test_team.py",
    "tests/workflows/save_learnings/test_save.py::test_a_save_killed",
    "tests/workflows/save_learnings/test_save.py::test_no_body_changes",
)
CLIENTS = {"host", "codex", "copilot"}
SLOW_FIXTURES = {*CLIENTS, "github", "merged"}

# Speed is measured in benchmarks/, and the scratch user can be shared by a property's examples.
settings.register_profile(
    "afterword",
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("afterword")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the real clients and the slow tests")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if CLIENTS.intersection(item.fixturenames):
            item.add_marker(pytest.mark.client)
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    return bool(SLOW_FIXTURES.intersection(item.fixturenames)) or item.nodeid.startswith(SLOW)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The scratch HOME. The client's config is in `.claude` and ours in `.afterword`."""
    folder = tmp_path_factory.mktemp("home").resolve()
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    scratch = {"HOME": str(folder), "USERPROFILE": str(folder), "CLAUDE_CONFIG_DIR": str(folder / ".claude")}
    scratch["AFTERWORD_MANAGED_SETTINGS"] = str(folder / "managed")
    for name, value in {**scratch, **GIT_IDENTITY}.items():
        monkeypatch.setenv(name, value)
    (folder / ".claude").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(home, tmp_path, monkeypatch):
    """A new git repository with no commit, which is also the current folder."""
    folder = tmp_path.resolve() / "shop"
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def afterword():
    """Run the command in this process. An unexpected exception is raised, not turned into an exit code."""
    from learning.cli.main import cli

    # Before click 8.2, which needs Python 3.10, the two streams are mixed unless asked otherwise.
    options = {"mix_stderr": False} if "mix_stderr" in inspect.signature(CliRunner).parameters else {}

    def run(*args, input=None):  # noqa: A002
        arguments = [str(argument) for argument in args]
        done = CliRunner(**options).invoke(
            cli, arguments, input, catch_exceptions=False, prog_name="afterword"
        )
        return Result(done.exit_code, done.stdout, done.stderr)

    return run


@pytest.fixture
def failing_command(tmp_path, monkeypatch):
    """Hooks work, but the command fails when they start it. Each try adds a line to the file returned."""
    python, tries = tmp_path / "python", tmp_path / "tries"
    refusal = f'case $* in *bootstrap*) echo >>"{tries}"; exit 1 ;; esac'
    python.write_text(f'#!/bin/sh\n{refusal}\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("AFTERWORD_PYTHON", str(python))
    return tries


@pytest.fixture
def github(home, monkeypatch):
    """The real `gh`, alone with git on the PATH, and the server of ours that it talks to."""
    with serving(home) as server:
        monkeypatch.setenv("PATH", str(server.programs))
        yield server


@pytest.fixture
def host(home, project):
    """The real client, for the same user and project. `host.install()` adds the plugin."""
    need("TEST_NETWORK" in os.environ and CLIENT.exists(), "the client's tests run through ./scripts/test")
    with Host(home, project) as started:
        yield started


@pytest.fixture
def codex(home, project):
    """The real Codex, for the same user and project."""
    need("TEST_NETWORK" in os.environ and CODEX.exists(), "Codex's tests run through ./scripts/test")
    with Codex(home, project) as started:
        yield started


@pytest.fixture
def copilot(home, project):
    """The real Copilot CLI, for the same user and project. `copilot.install()` adds the plugin."""
    need("TEST_NETWORK" in os.environ and COPILOT.exists(), "Copilot's tests run through ./scripts/test")
    with Copilot(home, project) as started:
        yield started
