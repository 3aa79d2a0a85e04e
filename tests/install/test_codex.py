import json
import shutil
import subprocess
import sys

import pytest

from learning.hosts.codex.codex_setup import check
from learning.hosts.project import Project
from tests.support.codex import choose_in_setup
from tests.support.plugin import REPO

THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify-send café"}]}]}}


@pytest.fixture
def hooks(home, project):
    (home / ".codex").mkdir(exist_ok=True)
    return home / ".codex" / "hooks.json"


def findings():
    return list(check(Project.here()))


def offered(afterword, *flags):
    return [offer["name"] for offer in afterword("setup", *flags, "--json").json["offers"]]


def test_codex_is_offered_only_where_it_is_installed(project, home, afterword, monkeypatch):
    (home / "bin").mkdir()
    (home / "bin" / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert "codex" not in offered(afterword)
    assert findings() == []
    (home / "bin" / "codex").touch(0o755)
    assert "codex" in offered(afterword)
    assert not (home / ".codex").exists()


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b"{\n}",
        b'{"hooks": {\n}}\n',
        json.dumps(THEIRS).encode(),
        json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode(),
    ],
)
def test_removing_restores_every_byte(hooks, afterword, original):
    if original is not None:
        hooks.write_bytes(original)
    assert "/hooks" in choose_in_setup(afterword)
    assert "codex" not in offered(afterword)
    assert not hooks.with_name("config.toml").exists()
    if original and b"notify" in original:
        assert json.loads(hooks.read_text())["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    choose_in_setup(afterword, "--remove")
    assert (hooks.read_bytes() if hooks.exists() else None) == original
    assert "codex" not in offered(afterword, "--remove")


def test_a_hook_that_was_added_later_stays_and_the_user_hears_that_it_moved(hooks, afterword):
    choose_in_setup(afterword)
    stored = json.loads(hooks.read_text())
    stored["hooks"]["Stop"] += THEIRS["hooks"]["Stop"]
    hooks.write_text(json.dumps(stored))
    assert "trust them again" in afterword("setup", "--remove", "--json").out
    choose_in_setup(afterword, "--remove")
    assert json.loads(hooks.read_text()) == THEIRS


def test_the_hooks_can_be_removed_after_our_home_was_deleted(hooks, home, afterword):
    hooks.write_text(json.dumps(THEIRS))
    choose_in_setup(afterword)
    shutil.rmtree(home / ".afterword")
    assert run_hook(hooks, "PreToolUse").returncode == 0
    assert findings()[0][0] == "fail"
    choose_in_setup(afterword, "--remove")
    assert "afterword" not in hooks.read_text()


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": {"Stop": {}}}'])
def test_a_broken_file_is_left_alone_and_named(hooks, afterword, text):
    hooks.write_text(text)
    assert "codex" not in offered(afterword)
    assert "Codex is left out. ~/.codex/hooks.json" in afterword("setup", "--json").err
    assert "~/.codex/hooks.json" in afterword("doctor").out
    assert hooks.read_text() == text


def run_hook(hooks, event):
    command = json.loads(hooks.read_text())["hooks"][event][-1]["hooks"][0]["command"]
    env = {"PATH": "/usr/bin:/bin", "HOME": str(hooks.parents[1]), "AFTERWORD_PYTHON": sys.executable}
    return subprocess.run(["/bin/sh", "-c", command], input="{}", env=env, capture_output=True, text=True)


def test_the_same_hooks_follow_the_plugin_to_where_an_update_puts_it(hooks, home, afterword):
    choose_in_setup(afterword)
    note = home / ".afterword" / "plugin-root"
    assert note.read_text() == f"{REPO}\n"
    note.write_text(f"{home}/new version\n")
    assert "cannot find its plugin" in run_hook(hooks, "SessionStart").stdout
    (home / "new version" / "hooks").mkdir(parents=True)
    (home / "new version" / "hooks" / "launch").write_text('echo "new $1"')
    assert run_hook(hooks, "Stop").stdout == "new Stop\n"


def test_setup_mends_hooks_that_have_lost_the_plugin(hooks, home, afterword):
    choose_in_setup(afterword)
    note = home / ".afterword" / "plugin-root"
    note.write_text(f"{home}/moved away\n")
    assert findings()[0][1].endswith("Run: afterword setup")
    choose_in_setup(afterword)
    assert note.read_text() == f"{REPO}\n"


def test_doctor_knows_what_the_real_codex_trusts(codex, hooks, afterword):
    hooks.write_text(json.dumps(THEIRS))
    choose_in_setup(afterword)
    ((status, detail),) = findings()
    assert (status, "/hooks" in detail) == ("fail", True)
    codex.trust_hooks()
    assert [status for status, _ in findings()] == ["ok"]
    codex.configure("enabled = false")
    assert "turned off in Codex" in findings()[0][1]
    config = codex.config / "config.toml"
    config.write_text(config.read_text().replace("sha256:", "sha256:0"))
    assert "until they are trusted" in findings()[0][1]
