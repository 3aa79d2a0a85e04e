"""The launcher starts no Python for a tool call that nothing looks at."""

import json
import re
import shutil
import subprocess

import pytest

from learning.hosts.events import TOOL_KINDS, Kind, kind_of
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import before, prompt, start, write_lesson
from tests.support.plugin import REPO, run_hook


@pytest.fixture
def starts_python(tmp_path):
    stub = tmp_path / "python"
    stub.write_text("#!/bin/sh\necho started\n")
    stub.chmod(0o755)
    return lambda event, tool, **env: (
        "started" in run_hook(event, {"tool_name": tool}, AFTERWORD_PYTHON=str(stub), **env).out
    )


def save(folder, guard="{command: npm, action: deny}", name="lesson_one"):
    project = Project.at(folder)
    write_lesson(project.memory, name, guard)
    refresh_index(project)


def repository(folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def test_only_the_calls_that_a_guard_or_capture_looks_at(project, starts_python):
    save(project)
    start()
    assert starts_python("PreToolUse", "Bash") and starts_python("PostToolUse", "Edit")
    for tool in ("Read", "Grep", "mcp__tracker__create"):
        assert not starts_python("PreToolUse", tool) and not starts_python("PostToolUse", tool)
    assert not starts_python("PreToolUse", "Edit")


@pytest.mark.parametrize(
    ("guard", "event", "tool"),
    [
        ("{path: '*.go', action: deny}", "PreToolUse", "Write"),
        ("{tool: '*Edit', action: deny}", "PreToolUse", "NotebookEdit"),
        ("{command: git push, needs: {tool: 'Rea*'}, action: deny}", "PostToolUse", "Read"),
        ("{tool: Read, text: .env, action: deny}", "PreToolUse", "Read"),
        ("{tool: 'mcp__tracker__*', action: deny}", "PreToolUse", "mcp__tracker__create"),
        ("{path: '*.sql', needs: {read: docs/db.md}, action: deny}", "PostToolUse", "Read"),
        ("{tool: grep, text: secret, action: deny}", "PreToolUse", "Grep"),
        ("{command: git push, needs: {tool: 'G*'}, action: deny}", "PostToolUse", "Glob"),
        ("{command: git push, needs: {tool: LSP}, action: deny}", "PostToolUse", "LSP"),
    ],
)
def test_a_guard_saved_in_mid_turn_is_served_at_once_and_afterwards(
    project, starts_python, guard, event, tool
):
    save(project)
    prompt()
    assert not starts_python(event, tool)
    save(project, guard, "lesson_two")
    assert starts_python(event, tool)
    prompt()
    assert starts_python(event, tool)


def test_a_guard_on_other_tools_costs_a_read_or_a_search_nothing(project, starts_python):
    save(project, "{tool: 'mcp__db__*', text: DROP, needs: {tool: LSP}, action: deny}")
    start()
    assert starts_python("PreToolUse", "mcp__db__run") and starts_python("PostToolUse", "LSP")
    for tool in ("Read", "Grep", "Glob"):
        assert not starts_python("PreToolUse", tool) and not starts_python("PostToolUse", tool)


def test_a_project_with_no_guard_does_not_speak_for_another_of_its_name(
    project, tmp_path, monkeypatch, starts_python
):
    save(project)
    monkeypatch.chdir(repository(tmp_path / "elsewhere" / project.name))
    start()
    assert not starts_python("PreToolUse", "Bash")
    monkeypatch.chdir(project)
    assert before("npm install").decision == "deny"


def test_a_folder_that_joins_another_project_gets_a_new_note_at_the_next_prompt(
    project, monkeypatch, starts_python
):
    save(project, "{tool: Read, action: deny}")
    inner = repository(project / "inner")
    monkeypatch.chdir(inner)
    prompt()
    assert not starts_python("PreToolUse", "Read")
    shutil.rmtree(inner / ".git")
    prompt()
    assert starts_python("PreToolUse", "Read")


def test_the_note_serves_a_hook_that_starts_in_the_plugin_but_not_one_in_another_repository(
    project, tmp_path, monkeypatch, starts_python
):
    save(project)
    start()
    monkeypatch.chdir(REPO)
    assert not starts_python("PreToolUse", "Read", CLAUDE_PROJECT_DIR=str(project))
    monkeypatch.chdir(repository(tmp_path / "other"))
    assert starts_python("PreToolUse", "Read", CLAUDE_PROJECT_DIR=str(project))


@pytest.mark.parametrize("tool", [*TOOL_KINDS, "mcp__files__Read", "ReadMore"])
def test_each_tool_is_registered_once_and_under_its_own_kind(tool):
    names = {Kind.SHELL: "shell", Kind.EDIT: "edit", Kind.WRITE: "edit", Kind.READ: "read"}
    names[Kind.SEARCH] = "search"
    kind = names.get(kind_of(tool), "other")
    registered = json.loads((REPO / "hooks" / "hooks.json").read_text())["hooks"]

    def kinds(event):
        commands = [g["hooks"][0]["command"] for g in registered[event] if re.fullmatch(g["matcher"], tool)]
        return re.findall(rf'{event} \S+" ?([\w-]*);', " ".join(commands))

    assert kinds("PreToolUse") == [f"before-{kind}"]
    assert kinds("PostToolUse") == ["" if kind in ("shell", "edit") else f"after-{kind}"]
