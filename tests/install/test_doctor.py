import json
import os
import sys

import pytest

from learning.hosts import plugin_copies
from learning.hosts.project import Project
from tests.support.plugin import publish, run_hook

LESSON = "---\nname: lesson-npm\ntype: lesson\nguard: {command: npm, action: explode}\n---\nUse pnpm.\n"


@pytest.fixture
def doctor(afterword, project, monkeypatch):
    """The details of a check's findings that have a status."""
    monkeypatch.setenv("AFTERWORD_PYTHON", sys.executable)

    def findings(check, status):
        done = afterword("doctor", "--json")
        assert done.code == (not done.json["ok"]) == any(c["status"] == "fail" for c in done.json["checks"])
        return " ".join(
            c["detail"] for c in done.json["checks"] if (c["check"], c["status"]) == (check, status)
        )

    return findings


@pytest.fixture
def installed(home, tmp_path):
    """A copy of the plugin that the client has installed and never run."""
    root = publish(tmp_path / "Ana María" / "afterword")
    (home / ".claude/plugins").mkdir()
    listed = {"plugins": {"afterword@afterword": [{"installPath": str(root)}]}}
    (home / ".claude/plugins/installed_plugins.json").write_text(json.dumps(listed))
    return root


def test_after_setup_everything_is_in_order(afterword, project):
    afterword("setup", "--select", "all")
    done = afterword("doctor")
    assert (done.code, {line[0] for line in done.out.splitlines()}) == (0, {"✓"}), done.out
    assert "7 hooks" in done.out


def test_it_leaves_no_trace(doctor, home):
    before = sorted(home.rglob("*"))
    assert doctor("hooks", "ok")
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("learning/hooks/run.py", "import no_such_module", "no_such_module"),
        ("learning/hooks/capturing.py", "def broken(:", "SyntaxError"),
        ("learning/recall/relevance.py", "import no_such_module", "relevance.py"),
        ("learning/hooks/pieces.py", "import no_such_module", "hooks.pieces"),
        ("hooks/entry.py", "", "entry.py"),
        ("hooks/entry.py", "pass", "did not record"),
        ("hooks/entry.py", "print('hello')", "not JSON"),
        ("hooks/launch", "#!/bin/sh\necho out of order >&2; exit 3", "out of order"),
        ("hooks/hooks.json", "{", "cannot be read"),
        ("hooks/hooks.json", '{"hooks": {}}', "no such hook"),
    ],
)
def test_a_broken_installed_copy_is_named(doctor, installed, name, text, cause):
    (installed / name).write_text(text)
    failure = doctor("hooks", "fail")
    assert cause in failure
    assert str(installed) in failure


def test_hooks_that_find_no_python_fail(doctor, monkeypatch):
    monkeypatch.setenv("AFTERWORD_PYTHON", "/gone/python")
    assert "no Python 3.9" in doctor("hooks", "fail")


def test_a_logged_fault_is_shown_and_still_told_at_the_next_start(doctor):
    run_hook("Stop", b"{cut off")
    assert "Stop (payload)" in doctor("faults", "warn")
    assert "a hook failed" in run_hook("SessionStart", {"source": "startup"}).out


@pytest.mark.parametrize(
    ("text", "check", "status", "said"),
    [
        ('{"disableAllHooks": true}', "hooks", "fail", "disableAllHooks"),
        ('{"enabledPlugins": {"afterword@x": false}}', "plugin", "warn", "turned off"),
        ('{"sandbox": {"enabled": true}}', "settings", "warn", "sandbox is on"),
        ('{"autoMemoryEnabled": false}', "memory", "warn", "turned off"),
        ("{ // mine\n}", "settings", "fail", "a comment"),
    ],
)
def test_settings_that_get_in_the_way(doctor, home, text, check, status, said):
    (home / ".claude/settings.json").write_text(text)
    assert said in doctor(check, status)


def test_an_older_installed_copy_is_pointed_out(doctor, home, installed):
    (home / ".claude/settings.json").write_text('{"enabledPlugins": {"afterword@afterword": true}}')
    (installed / ".claude-plugin/plugin.json").write_text('{"version": "0.0.1"}')
    assert plugin_copies.client_root() == installed
    assert "version 0.0.1" in doctor("plugin", "warn")


@pytest.mark.parametrize(("lines", "status"), [(100, "ok"), (200, "warn"), (201, "fail")])
def test_the_size_of_the_memory_index(doctor, lines, status):
    Project.here().memory.mkdir(parents=True)
    (Project.here().memory / "MEMORY.md").write_text("- [A](a.md)\n" * lines)
    assert "of the part that is loaded" in doctor("memory", status)


def test_a_malformed_guard_is_named(doctor):
    Project.here().memory.mkdir(parents=True)
    (Project.here().memory / "lesson-npm.md").write_text(LESSON)
    assert "lesson-npm.md" in doctor("guards", "fail")


def test_a_file_in_the_place_of_a_folder(doctor, home):
    (home / ".claude/projects").touch()
    assert "~/.claude/projects is not a folder" in doctor("folders", "fail")


def test_a_home_that_others_can_open(doctor, home):
    (home / ".afterword").mkdir()
    os.chmod(home / ".afterword", 0o755)
    assert "chmod 700" in doctor("folders", "warn")
