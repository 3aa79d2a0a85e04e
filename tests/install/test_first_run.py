"""bin/afterword on a machine that has none of its libraries."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from learning import __version__
from learning.base.errors import AfterwordError
from learning.base.libraries import COMPLETE, environment_for
from learning.install import first_run
from tests.support.machine import LAUNCHER, QUICK_UV, REAL_PYTHON, WHEELS
from tests.support.plugin import publish

PROGRESS = "installing its libraries"


def environments(home):
    return sorted(path for path in (home / ".afterword" / "envs").iterdir() if path.is_dir())


@pytest.fixture
def one_pin(tmp_path, machine, monkeypatch):
    """Arguments for `build` that install one small package, on a machine without uv."""
    for name, value in machine.env.items():
        monkeypatch.setenv(name, value)
    pins = tmp_path / "pins.txt"
    pins.write_text("mdurl\n")
    return environment_for(str(pins)), str(pins), ["afterword", "scan"]


def test_two_first_runs_at_once_build_one_environment(machine, home, project):
    machine.add_python()
    (project / "pip.py").write_text("raise SystemExit('the project has no say in the install')")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: machine.run(LAUNCHER, "scan"), range(2)))
    assert [run.code for run in runs] == [0, 0], runs
    assert "sample" in runs[0].out
    assert sum(PROGRESS in run.err for run in runs) == 1
    (built,) = environments(home)
    assert list(built.glob("click/__pycache__/core.*.pyc"))
    assert (home / ".afterword").stat().st_mode & 0o777 == 0o700

    warm = machine.run(LAUNCHER, "--help-all", PIP_FIND_LINKS="")  # which imports every command
    assert (warm.code, warm.err) == (0, "")


def test_only_a_model_run_installs_the_model_library(quick, home):
    quick.run(LAUNCHER, "scan")
    quick.run(LAUNCHER, "scan", "--model", "--help")
    quick.run(LAUNCHER, "scan", "--model")
    installed = [Path(line.split()[-1]).name for line in (home / "uv.log").read_text().splitlines()]
    assert installed == ["command.txt", "model.txt"]


def test_the_users_own_claude_command_needs_no_model_library(quick, home):
    quick.add("claude", "exit 1")
    quick.run(LAUNCHER, "scan", "--model")
    assert "model.txt" not in (home / "uv.log").read_text()
    quick.run(LAUNCHER, "scan", "--model", ANTHROPIC_API_KEY="dummy")
    assert "model.txt" in (home / "uv.log").read_text()


def test_an_unfinished_environment_is_built_again(quick, home):
    quick.run(LAUNCHER, "--version")
    (built,) = environments(home)
    (built / COMPLETE).unlink()
    (built / "click").unlink()
    (built.parent / "partial-killed").mkdir()
    again = quick.run(LAUNCHER, "--version")
    assert __version__ in again.out
    assert environments(home) == [built]


def test_new_pins_get_a_new_environment_and_unused_ones_go(quick, home, tmp_path):
    root = publish(tmp_path / "Ana María" / "my plugins")
    seen = []
    for _ in range(3):
        with (root / "requirements" / "command.txt").open("a") as pins:
            pins.write("# changed\n")
        assert quick.run(root / "bin" / "afterword", "--version", LC_ALL="C").code == 0
        seen += [folder for folder in environments(home) if folder not in seen]
        if len(seen) == 2:
            os.utime(seen[0] / COMPLETE, (0, time.time() - (first_run.KEEP_DAYS + 1) * 86400))
    assert environments(home) == sorted(seen[1:])


@pytest.mark.parametrize("working", ["python", "py"])
def test_a_stub_named_python3_is_passed_over(machine, working):
    machine.add("uv", QUICK_UV)
    machine.add("python3", "echo 'Python was not found; install it from the Store' >&2; exit 9009")
    machine.add(working, f'[ "$1" = -3 ] && shift\nexec "{REAL_PYTHON}" "$@"')
    done = machine.run(LAUNCHER, "--version")
    assert __version__ in done.out
    assert "Store" not in done.err


def test_a_remembered_interpreter_that_is_gone_is_looked_for_again(quick, home):
    (home / ".afterword").mkdir()
    (home / ".afterword" / "python").write_text("/gone/python3\n")
    assert __version__ in quick.run(LAUNCHER, "--version").out


def test_the_launcher_follows_links_to_itself(quick, home):
    (home / "absolute").symlink_to(LAUNCHER)
    (quick.bin / "afterword").symlink_to("../absolute")
    assert __version__ in quick.run("afterword", "--version").out


def test_the_launcher_takes_a_path_with_backslashes(quick):
    windows_path = str(LAUNCHER).replace("/", "\\")
    assert __version__ in quick.run("sh", "-c", LAUNCHER.read_text(), windows_path, "--version").out


def test_a_named_interpreter_is_used_as_it_is(machine, home):
    done = machine.run(LAUNCHER, "--version", AFTERWORD_PYTHON=sys.executable)
    assert (done.code, done.err) == (0, "")
    assert not (home / ".afterword" / "envs").exists()


@pytest.mark.parametrize(
    ("python", "cause"),
    [("", "no Python 3.9"), ("/gone/python", "cannot be run"), ("bare", "No module named 'click'")],
)
def test_an_unusable_interpreter_gets_one_line(machine, python, cause):
    if python == "bare":
        machine.run(REAL_PYTHON, "-m", "venv", "--without-pip", "bare")
        python = Path.home() / "bare" / "bin" / "python"
    done = machine.run(LAUNCHER, "scan", AFTERWORD_PYTHON=str(python))
    assert done.code == 1
    assert cause in done.err
    assert done.err.count("\n") == 1


def test_pip_gets_its_turn_when_uv_fails(one_pin, machine):
    machine.add("uv", "exit 2")
    first_run.build(*one_pin)
    assert Path(one_pin[0], "mdurl").is_dir()


def test_without_pip_the_one_that_python_bundles_is_used(one_pin, machine, monkeypatch):
    machine.run(REAL_PYTHON, "-m", "venv", "--without-pip", "bare")
    monkeypatch.setattr(sys, "executable", str(Path("bare/bin/python").absolute()))
    first_run.build(*one_pin)
    assert Path(one_pin[0], "mdurl").is_dir()


def test_with_no_installer_it_says_which_to_get(one_pin, machine, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(machine.add("debian-python", "exit 1")))
    with pytest.raises(AfterwordError, match="apt install python3-pip"):
        first_run.build(*one_pin)


def test_offline_it_says_what_to_run_and_that_works(one_pin, home, monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_FIND_LINKS")
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:9/simple")
    with pytest.raises(AfterwordError, match=r"cannot be reached.*PIP_NO_INDEX=1 PIP_FIND_LINKS=DIR"):
        first_run.build(*one_pin)
    assert environments(home) == []

    Path("DIR").symlink_to(WHEELS)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "DIR")
    first_run.build(*one_pin)
    assert Path(one_pin[0], COMPLETE).exists()


def test_a_library_with_no_wheel_is_not_blamed_on_the_network(one_pin, tmp_path, monkeypatch):
    source = tmp_path / "compiled-1.0"
    source.mkdir()
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    (source / "backend.py").write_text("raise SystemExit('Rust not found')")
    shutil.make_archive(str(source), "gztar", tmp_path, source.name)
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    Path(one_pin[1]).write_text("compiled==1.0\n")
    with pytest.raises(AfterwordError, match=r"no wheel for \w+ 3\.\d+.* in ~/\.afterword/python\.$"):
        first_run.build(*one_pin)


def test_a_library_that_is_gone_names_the_folder_to_delete(quick, home):
    quick.run(LAUNCHER, "--version")
    (built,) = environments(home)
    (built / "click").unlink()
    assert f"Delete {built}," in quick.run(LAUNCHER, "--version").err
    shutil.rmtree(built)
    assert __version__ in quick.run(LAUNCHER, "--version").out


def test_a_home_that_cannot_be_made_gets_one_line(quick, home):
    (home / "file").touch()
    done = quick.run(LAUNCHER, "scan", AFTERWORD_HOME=str(home / "file" / "home"))
    assert done.code == 1
    assert done.err.count("\n") == 1
    assert "AFTERWORD_HOME" in done.err
