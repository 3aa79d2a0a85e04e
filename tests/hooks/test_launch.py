"""Whatever goes wrong, a hook exits 0, prints nothing and leaves one line in the log."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from learning.base.faults import read_faults
from learning.base.home import ensure_home
from learning.hooks.features import STEPS
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from learning.signals.signal_file import signals_path
from tests.support.guards import write_lesson
from tests.support.plugin import REPO, Result, run_hook

SILENT = Result(0, "", "")
FAILURE = {"tool_name": "Bash", "tool_input": {"command": "npm test"}, "error": "Exit code 1\nno script"}
BAD_PAYLOADS = {
    "empty": b"",
    "cut off": b'{"session_id": "a", "prompt": "private wor',
    "not UTF-8": b'{"session_id": "a", "prompt": "private \xff"}',
    "a list": b'["private"]',
    "wrong type": b'{"session_id": "a", "tool_input": "private"}',
    "wrong id": b'{"session_id": 7}',
    "deep": b"[" * 100_000,
    "66 MB": b'{"session_id": "a", "prompt": "' + b"private " * 8_250_000 + b'"}',
}


@pytest.fixture(autouse=True)
def ours(home, project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(home))
    return home / ".afterword"


def install(folder):
    for part in ("hooks", "learning"):
        shutil.copytree(REPO / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_every_registered_event_has_steps():
    assert json.loads((REPO / "hooks" / "hooks.json").read_text())["hooks"].keys() == STEPS.keys()


@pytest.mark.parametrize("name", BAD_PAYLOADS)
@pytest.mark.parametrize("event", ["UserPromptSubmit", "PostToolUse", "SessionStart"])
def test_a_bad_payload(ours, event, name):
    assert run_hook(event, BAD_PAYLOADS[name]) == SILENT
    (line,) = (ours / "faults.log").read_text().splitlines()
    assert "payload" in line and "private" not in line


def test_an_unwritable_home_is_logged_in_the_temp_folder(ours):
    ours.write_text("a file, which not even root can write into as a folder")
    assert run_hook("PostToolUseFailure", FAILURE) == SILENT
    (fault,) = read_faults(str(ours))
    assert ".afterword" in fault.cause


def test_a_newer_home_is_left_untouched(ours):
    ours.mkdir()
    (ours / "format").write_text("2\n")
    assert run_hook("PostToolUseFailure", FAILURE, AFTERWORD_PYTHON="") == SILENT
    assert run_hook("Stop", b"") == SILENT
    assert "Update afterword" in run_hook("SessionStart", {}).json["systemMessage"]
    assert os.listdir(ours) == ["format"]


@pytest.mark.parametrize("module", ["hooks/run.py", "base/store.py", "hooks/capturing.py"])
def test_an_import_error_is_said_once(tmp_path, module):
    root = install(tmp_path / "plugin")
    (root / "learning" / module).write_text("import a_lost_module\n")
    assert run_hook("PostToolUseFailure", FAILURE, root) == SILENT
    assert "a_lost_module" in run_hook("SessionStart", {}, root).json["systemMessage"]
    assert run_hook("PostToolUseFailure", FAILURE, root) == SILENT
    assert run_hook("SessionStart", {}, root) == SILENT


def test_a_damaged_state_file_costs_one_fault_at_most(ours, project):
    (ours / "sessions").mkdir(parents=True)
    (ours / "sessions" / "test-session.capture.json").write_text('{"memory": {"turns": 3}}')
    assert [run_hook("PostToolUseFailure", FAILURE) for _ in range(2)] == [SILENT] * 2
    assert len(read_faults(str(ours))) == 1
    assert "npm test" in Path(signals_path(project)).read_text()


def test_an_odd_root_an_ascii_locale_and_an_emoji(tmp_path, project):
    root = install(tmp_path / "Ana María" / "my plugins" / "x")
    payload = json.dumps({"session_id": "a", "prompt": "no, usa pnpm 🙏"}, ensure_ascii=False).encode()
    assert run_hook("UserPromptSubmit", payload, root, LC_ALL="C") == SILENT
    assert "no, usa pnpm 🙏" in Path(signals_path(project)).read_text(encoding="utf-8")


def obey_permissions():
    """Root ignores a file's mode, unless the programs that it starts lack CAP_DAC_OVERRIDE."""
    if os.geteuid() == 0:
        drop_from_bounding_set, dac_override = 24, 1
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, dac_override, 0, 0, 0) == 0


@pytest.mark.skipif(os.geteuid() == 0 and sys.platform != "linux", reason="root may write anywhere")
@pytest.mark.parametrize(("mode", "keeper"), [(0o755, "plugin"), (0o555, "home")])
def test_byte_code_is_kept_even_if_the_plugin_cannot_be_written(ours, tmp_path, mode, keeper):
    root = install(tmp_path / "plugin")
    for folder, _, _ in os.walk(root):
        os.chmod(folder, mode)
    ensure_home()
    subprocess.run(
        ["/bin/sh", root / "hooks" / "launch", "Stop"],
        input=b'{"session_id": "a"}',
        env={**os.environ, "AFTERWORD_PYTHON": sys.executable},
        preexec_fn=obey_permissions,
        check=True,
    )
    places = {"plugin": root, "home": ours}
    assert [name for name, place in places.items() if list(place.rglob("capturing.*.pyc"))] == [keeper]


@pytest.mark.parametrize("working", ["python", "py"])
def test_a_working_python_is_found_once(ours, tmp_path, project, working):
    folder = tmp_path / "bin"
    for stub in ("python3", "python"):
        program(folder / stub, f"echo tried >>'{tmp_path}/tries'; echo 'Get it from the Store'; exit 49")
    program(folder / working, f'[ "$1" = -3 ] && shift; exec "{sys.executable}" "$@"')
    for tool in ("mkdir", "mv"):
        (folder / tool).symlink_to(shutil.which(tool))
    assert run_hook("PostToolUseFailure", FAILURE, PATH=str(folder), AFTERWORD_PYTHON="") == SILENT
    (tmp_path / "tries").unlink()
    assert run_hook("PostToolUseFailure", FAILURE, PATH=str(folder), AFTERWORD_PYTHON="") == SILENT
    assert not (tmp_path / "tries").exists()
    assert (ours / "python").read_text() == os.path.realpath(sys.executable) + "\n"
    assert Path(signals_path(project)).read_text().count("npm test") == 2


def test_a_remembered_python_that_is_gone_is_looked_for_again(ours, tmp_path):
    ours.mkdir()
    (ours / "python").write_text("/gone/python3\n")
    program(tmp_path / "bin" / "python3", f'exec "{sys.executable}" "$@"')
    assert run_hook("Stop", {}, PATH=f"{tmp_path}/bin:/usr/bin:/bin", AFTERWORD_PYTHON="") == SILENT
    assert (ours / "python").read_text() == os.path.realpath(sys.executable) + "\n"


def test_no_python_is_said_once():
    missing = {"AFTERWORD_PYTHON": "/gone/python3"}
    assert run_hook("Stop", {}, **missing) == SILENT
    assert "no Python" in run_hook("SessionStart", {}, **missing).json["systemMessage"]
    assert run_hook("SessionStart", {}, **missing) == SILENT


@pytest.mark.parametrize("name", ["entry.py", "find-python"])
def test_a_missing_file_blocks_nothing_and_is_said_once_each_time(project, tmp_path, name):
    root = install(tmp_path / "plugin")
    write_lesson(Project.at(project).memory)
    refresh_index(Project.at(project))
    for _ in range(2):
        (root / "hooks" / name).unlink()
        first = run_hook("PreToolUse", FAILURE, root)
        assert first.code == 0 and list(first.json) == ["systemMessage"] and "Reinstall" in first.out
        assert [run_hook(event, FAILURE, root) for event in STEPS] == [SILENT] * len(STEPS)
        shutil.copy(REPO / "hooks" / name, root / "hooks")
        assert "idle" not in run_hook("SessionStart", {}, root).out


def test_a_missing_launcher_blocks_nothing_and_is_named(tmp_path):
    root = install(tmp_path / "plugin")
    (root / "hooks" / "launch").unlink()
    assert {run_hook(event, FAILURE, root).code for event in STEPS} == {0}
    assert "hooks/launch" in run_hook("SessionStart", {}, root).json["systemMessage"]


@pytest.fixture
def stub(tmp_path):
    """A PATH whose only Python fails, and notes each try."""
    folder = tmp_path / "bin"
    program(folder / "python3", f"echo tried >>'{tmp_path}/tries'; exit 2")
    for tool in ("cat", "mkdir", "mv", "rm"):
        (folder / tool).symlink_to(shutil.which(tool))
    return {"PATH": str(folder), "AFTERWORD_PYTHON": ""}


@pytest.mark.parametrize("how", ["on PATH", "remembered", "named"])
def test_a_python_that_fails_is_tried_once_a_conversation(ours, tmp_path, stub, how):
    ours.mkdir()
    (ours / "any-guards").touch()
    if how == "remembered":
        (ours / "python").write_text(f"{tmp_path}/bin/python3\n")
    elif how == "named":
        stub["AFTERWORD_PYTHON"] = f"{tmp_path}/bin/python3"
    said = []
    for conversation in (1, 2, 3):
        start = run_hook("SessionStart", {"source": "startup"}, **stub)
        assert start.code == 0
        said += start.out.splitlines()
        for event in STEPS:
            assert run_hook(event, {**FAILURE, "source": "compact"}, **stub) == SILENT
        assert (tmp_path / "tries").read_text().count("tried") == conversation
    assert said and len(said) == len(set(said))


def test_a_python_installed_later_is_found_by_the_next_conversation(ours, tmp_path, project, stub):
    assert [run_hook("Stop", {}, **stub) for _ in range(2)] == [SILENT] * 2
    assert (tmp_path / "tries").read_text() == "tried\n"
    program(tmp_path / "bin" / "python3", f'exec "{sys.executable}" "$@"')
    assert "is installed" in run_hook("SessionStart", {"model": "$(x) \\ `y`"}, **stub).out
    assert run_hook("PostToolUseFailure", FAILURE, **stub) == SILENT
    assert "npm test" in Path(signals_path(project)).read_text() and not read_faults(str(ours))


@pytest.mark.parametrize(("setting", "name"), [("", ".afterword"), ("~/state", "state")])
@pytest.mark.parametrize("system", ["Windows_NT", ""])
def test_the_launchers_and_python_agree_on_the_home(home, tmp_path, monkeypatch, setting, name, system):
    profile = tmp_path / "profile"
    for variable, value in {"OS": system, "USERPROFILE": str(profile), "AFTERWORD_HOME": setting}.items():
        monkeypatch.setenv(variable, value)
    program(tmp_path / "bin" / "python3", f'exec "{sys.executable}" "$@"')
    run_hook("SessionStart", {}, PATH=f"{tmp_path}/bin:/usr/bin:/bin", AFTERWORD_PYTHON="")
    run_hook("Stop", b"")
    used, unused = (profile, home) if system else (home, profile)
    assert {"python", "format", "faults.log"} <= set(os.listdir(used / name))
    assert not (unused / name).exists()
    command = ["sh", REPO / "learning/install/launcher.sh", "--version"]
    assert subprocess.run(command, env={**os.environ, "AFTERWORD_PYTHON": sys.executable}).returncode == 0


def test_a_tilde_in_the_home_setting_is_the_users_home(home, project):
    assert run_hook("Stop", b"", AFTERWORD_HOME="~/state", AFTERWORD_PYTHON="") == SILENT
    assert (home / "state" / "faults.log").exists() and not (project / "~").exists()
