"""Copilot's tool calls and their results, under the names and in the shapes that afterword goes by."""

import json
import re
from typing import NamedTuple, Optional
from zlib import crc32

from learning.hosts.loose_json import Json, field, string
from learning.hosts.tools import PATCH

POLLS = ("read_bash", "read_powershell")  # these wait for a command that is still running

# Transcripts have the names on the left. Hooks are given most of those on the right.
_NAMES = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "skill": "Skill",
    "task": "Agent",
}
_FILE_TOOLS = ("Read", "Write", "Edit")
_FILE_KEYS = {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"}
_LAST_LINE = re.compile(r"<[^<>]*shellId: ([^\s<>]+)(?: completed with exit code (-?\d+))?[^<>]*>")


class ShellOutput(NamedTuple):
    """What a command has printed. Copilot calls it a success even if it failed, or has not ended."""

    text: str
    shell: str  # the id by which the model can poll it
    code: Optional[int]

    @property
    def error(self) -> str:
        return f"Exit code {self.code}\n{self.text}"


def translated(name: str, arguments: object) -> tuple[str, Json]:
    """The tool and its input, from a hook's payload or from a transcript."""
    tool = _NAMES.get(name, name)
    if tool in ("Edit", PATCH):
        patch = string(arguments) or string(field(arguments, "input") or field(arguments, "patch"))
        if patch:
            return PATCH, {"command": patch}
    if not isinstance(arguments, dict):
        return tool, {}
    if tool in _FILE_TOOLS:
        return tool, {_FILE_KEYS.get(key) or key: value for key, value in arguments.items()}
    if tool == "Agent":
        return tool, {**arguments, "subagent_type": arguments.get("agent_type")}
    return tool, arguments


def fingerprint(arguments: Json) -> str:
    """What stands for a call's id, which hooks are not given. The same call made again has the same one."""
    text = json.dumps(arguments, sort_keys=True)
    return f"{crc32(text.encode()):08x}"


def shell_output(result: str) -> ShellOutput:
    """Only the last line is Copilot's own: a command could print one like it."""
    text, _, last_line = result.rstrip().rpartition("\n")
    found = _LAST_LINE.fullmatch(last_line)
    if not found:
        return ShellOutput(result, "", None)
    return ShellOutput(text, found[1], int(found[2]) if found[2] else None)
