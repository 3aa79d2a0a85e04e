"""Code outside `hosts` names no host, none of their tools and no key of their JSON.

Docstrings and comments may. So may a message that names Claude Code, whose plugin this is, and the names of
the files in which learnings are kept.
"""

import ast
import re

import pytest

from learning.hosts.conversations import HOSTS, MAIN_HOST
from learning.hosts.events import TOOL_KINDS
from tests.support.plugin import REPO

PACKAGE = REPO / "learning"
OTHER_HOSTS = re.compile("|".join(host.name for host in HOSTS if host is not MAIN_HOST), re.IGNORECASE)
WORDS = {
    *TOOL_KINDS,
    *(host.name for host in HOSTS),
    *("mcp__", "hookSpecificOutput", "hook_event_name", "session_id", "transcript_path", "stop_hook_active"),
    *("tool_name", "tool_input", "tool_response", "last_assistant_message", "is_interrupt", "toolUseResult"),
    *("file_path", "old_string", "new_string", "subagent_type", "originalFile", "dangerouslyDisableSandbox"),
}
FOLDERS = tuple(f"learning.hosts.{host.name}." for host in HOSTS)
VARIABLE = re.compile(r"CLAUDE(?:CODE|_[A-Z_]+)")
ALLOWED = {
    ("shell", "apply_patch"),  # a program that a model can run, which the parser knows as it knows `sed`
    ("guards", "claude"),  # the stem of CLAUDE.md
}


def mentions(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            if node.value in WORDS or OTHER_HOSTS.search(node.value) or VARIABLE.fullmatch(node.value):
                yield node.value
        elif isinstance(node, ast.ImportFrom) and f"{node.module}.".startswith(FOLDERS):
            yield node.module
        for attribute in ("id", "attr", "arg", "name"):
            name = getattr(node, attribute, None)
            if isinstance(name, str) and OTHER_HOSTS.search(name):
                yield name


def test_nothing_outside_hosts_names_one():
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE)
        if name.parts[0] != "hosts":
            words = mentions(path.read_text(encoding="utf-8"))
            found += [f"{name}: {word}" for word in words if (name.parts[0], word) not in ALLOWED]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "line",
    [
        'call.tool == "Bash"',
        'payload["tool_input"]',
        'os.environ["CLAUDE_PROJECT_DIR"]',
        'say(f"{size} is too long for Codex")',
        "def in_codex(): pass",
        "from learning.hosts.claude import settings",
    ],
)
def test_each_way_to_name_one_is_seen(line):
    assert list(mentions(line))
