"""Code outside `hosts` names no host, and none of their tools, files, variables or keys of JSON.

Docstrings and comments may, to say why.
"""

import ast
import re

import pytest

from learning.base.preferences import Config
from learning.hosts.events import TOOL_KINDS
from learning.hosts.registry import HOST_NAMES
from learning.text.inert import PLACEHOLDER
from tests.support.plugin import REPO

PACKAGE = REPO / "learning"
A_HOST = re.compile("|".join(HOST_NAMES), re.IGNORECASE)
WORDS = {
    *TOOL_KINDS,
    *("mcp__", "hookSpecificOutput", "hook_event_name", "session_id", "transcript_path", "stop_hook_active"),
    *("tool_name", "tool_input", "tool_response", "last_assistant_message", "is_interrupt", "toolUseResult"),
    *("file_path", "old_string", "new_string", "subagent_type", "originalFile", "dangerouslyDisableSandbox"),
}
# These are not about a host: the name of a model, and the syntax of a skill's page. Each may stand once.
DOCUMENTED = [Config().model, PLACEHOLDER]


def mentions(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
        if is_text and (node.value in WORDS or A_HOST.search(node.value)):
            yield node.value
        for attribute in ("id", "attr", "arg", "name", "module"):
            name = getattr(node, attribute, None)
            if isinstance(name, str) and A_HOST.search(name):
                yield name


def test_nothing_outside_hosts_names_one():
    documented = list(DOCUMENTED)
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE)
        if name.parts[0] == "hosts":
            continue
        for word in mentions(path.read_text(encoding="utf-8")):
            if word in documented:
                documented.remove(word)
            else:
                found.append(f"{name}: {word}")
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "line",
    [
        'call.tool == "Bash"',
        'step.program == "apply_patch"',
        'payload["tool_input"]',
        'os.environ["CLAUDE_PROJECT_DIR"]',
        'root / ".claude" / "rules"',
        'say(f"{size} is too long for Claude Code")',
        "def in_codex(): pass",
        "from learning.hosts.claude import settings",
    ],
)
def test_each_way_to_name_one_is_seen(line):
    assert list(mentions(line))
