"""An organisation's settings outrank the user's, however they are delivered."""

import json
import plistlib
import sys

import pytest

from learning.hosts.claude import settings as claude_settings
from learning.hosts.claude.settings import client_setting, hooks_obstacle
from learning.hosts.conversations import memory_is_off
from learning.hosts.project import Project

MAIN, DROP_IN = "managed/managed-settings.json", "managed/managed-settings.d/10-hooks.json"
REMOTE, OWN = ".claude/remote-settings.json", ".claude/settings.json"
IMPOSED = {"afterword@afterword": True}


@pytest.fixture
def put(home):
    def write(name, **values):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(values))

    return write


@pytest.mark.parametrize("name", [MAIN, DROP_IN, REMOTE])
@pytest.mark.parametrize("key", ["allowManagedHooksOnly", "disableAllHooks"])
def test_doctor_names_the_policy_that_stops_hooks(afterword, project, put, name, key):
    put(name, **{key: True})
    put(OWN, **{key: False}, enabledPlugins=IMPOSED)
    findings = afterword("doctor")
    said = " ".join(findings.out.split())
    assert findings.code == 1
    assert f"{name} has {key}" in said and "administrator" in said and "✓ hooks" not in said


@pytest.mark.parametrize(
    ("policy", "own", "cause"),
    [
        ({"allowManagedHooksOnly": True, "enabledPlugins": IMPOSED}, {}, ""),
        ({"enabledPlugins": IMPOSED}, {"disableAllHooks": True}, ""),
        ({"disableAllHooks": False}, {"disableAllHooks": True}, ""),
        ({}, {"allowManagedHooksOnly": True}, ""),
        ({"disableAllHooks": True, "enabledPlugins": IMPOSED}, {}, "has disableAllHooks"),
        (
            {"enabledPlugins": {"afterword@afterword": False}},
            {"enabledPlugins": IMPOSED},
            "turns afterword off",
        ),
    ],
)
def test_whose_word_counts_on_hooks(project, put, policy, own, cause):
    put(MAIN, **policy)
    put(OWN, **own)
    obstacle = hooks_obstacle(project)
    assert cause in obstacle and bool(obstacle) == bool(cause)


def test_memory_is_where_the_policy_puts_it(home, project, put):
    put(OWN, autoMemoryDirectory="~/mine", autoMemoryEnabled=True)
    put(MAIN, autoMemoryDirectory="~/first", autoMemoryEnabled=False)
    put(DROP_IN, autoMemoryDirectory="~/theirs")
    assert (Project.at(project).memory, memory_is_off(project)) == (home / "theirs", True)


def test_only_the_first_delivery_counts_unless_it_merges(project, put):
    put(MAIN, model="opus")
    put(REMOTE, language="es")
    assert client_setting("model", project) is None
    put(REMOTE, managedSourcesBehavior="merge")
    assert client_setting("model", project) == "opus"


def test_a_profile_on_a_mac(home, project, put, monkeypatch):
    put(MAIN, model="opus")
    profile = home / "com.anthropic.claudecode.plist"
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(claude_settings, "_PROFILES", str(home))
    profile.write_bytes(plistlib.dumps({"model": "sonnet"}))
    assert client_setting("model", project) == "sonnet"
    profile.write_text("<plist><dict>")
    assert client_setting("model", project) == "opus"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_count_however_they_were_saved(home, project, encoding):
    (home / OWN).write_text('{"env": {"WHO": "María"}, "disableAllHooks": true}', encoding=encoding)
    assert "disableAllHooks" in hooks_obstacle(project)
