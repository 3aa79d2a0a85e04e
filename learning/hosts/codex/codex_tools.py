"""Codex's tool calls and their results, under the names and in the shapes that its hooks give them."""

import re
from typing import NamedTuple, Optional
from urllib.parse import unquote

from learning.base.store import parse_json
from learning.hosts.loose_json import Json, field, string, text_of
from learning.hosts.tools import PATCH, mcp_name

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_EXITED = ("Process exited with code ", "Exit code: ")
_RUNNING = "Process running with session ID "
_REFUSED = ("exec command rejected by user", "patch rejected by user", "aborted by user", "aborted")
_FAILED = (
    "apply_patch verification failed", "exec_command failed", "execution error", "failed ", "error",
    "Command blocked by", "Tool call blocked by",
)  # fmt: skip
_ERROR = "Script error:\n"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Request(NamedTuple):
    tool: str
    arguments: Json
    folder: str = ""  # where it runs, if the call says


class Outcome(NamedTuple):
    status: str  # as of a `ToolResult`
    text: str
    process: str = ""  # the number that Codex gives a command which has not ended


def requested(payload: Json) -> Request:
    """A call that the model made directly."""
    name = string(payload.get("name")) or "shell"
    arguments = _object(payload.get("arguments") or payload.get("action"))
    if (namespace := string(payload.get("namespace"))).startswith("mcp__"):
        return Request(f"{namespace.removesuffix('__')}__{name}", arguments)
    if name == PATCH:
        return Request(PATCH, {"command": string(payload.get("input") or arguments.get("input"))})
    if name not in _SHELLS:
        return Request(name, arguments)
    script = _script(arguments.get("cmd") or arguments.get("command"))
    folder = string(arguments.get("workdir"))
    if script.startswith(PATCH) and (start := script.find("*** Begin Patch")) >= 0:
        return Request(PATCH, {"command": script[start:]}, folder)
    call: Json = {"command": script}
    if "require_escalated" in arguments.values() or arguments.get("with_escalated_permissions"):
        call["dangerouslyDisableSandbox"] = True
    return Request("Bash", call, folder)


def answered(output: str) -> Outcome:
    """How a direct call went."""
    if output.startswith('{"output"') and (wrapped := _object(output)):
        return _exited(field(wrapped.get("metadata"), "exit_code") or 0, string(wrapped.get("output")))
    header, found, text = output.partition("\nOutput:\n")
    if found:
        for line in header.split("\n", 5)[:5]:
            if line.startswith(_RUNNING):
                return Outcome("ok", text, line.removeprefix(_RUNNING))
            if line.startswith(_EXITED):
                return _exited(line.rpartition(" ")[2], text)
    if output.startswith(_REFUSED):
        return Outcome("rejected", output)
    if output.startswith(_FAILED):
        return Outcome("failed", output)
    return Outcome("ok", output)


def carried_out(item: Json) -> Optional[Request]:
    """The call of a completed item. In code mode that is the only record of one."""
    kind = item.get("type")
    if kind == "FileChange":
        return Request(PATCH, {"command": _patch(_object(item.get("changes")))})
    if kind == "McpToolCall":
        tool = mcp_name(string(item.get("server")), string(item.get("tool")))
        return Request(tool, _object(item.get("arguments")))
    # The other sources are the user's own `!` command, and a poll of a command that is still running.
    if kind == "CommandExecution" and item.get("source") not in ("user_shell", "unified_exec_interaction"):
        return Request("Bash", {"command": _script(item.get("command"))}, _folder(string(item.get("cwd"))))
    return None


def ended(item: Json) -> Outcome:
    """How a completed item went."""
    status = item.get("status")
    if status == "declined":
        return Outcome("rejected", "")
    if isinstance(code := item.get("exit_code"), int):
        return _exited(code, string(item.get("aggregated_output")))
    texts = (
        string(item.get("aggregated_output") or item.get("stdout")),
        string(item.get("stderr") or field(item.get("error"), "message")),
        text_of(field(item.get("result"), "content")),
    )
    return Outcome("ok" if status == "completed" else "failed", "\n".join(filter(None, texts)))


def _exited(code: object, output: str) -> Outcome:
    if str(code) == "0":
        return Outcome("ok", output)
    return Outcome("failed", f"Exit code {code}\n{output}")


def _script(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    options = words[1:-1]
    if options and options[-1] in ("-lc", "-c", "-Command") and all(word[:1] == "-" for word in options):
        return words[-1]
    return " ".join(words)


def _patch(changes: Json) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        if field(change, "type") == "add":
            added = string(field(change, "content")).removesuffix("\n").split("\n")
            lines += [f"*** Add File: {path}", *(f"+{line}" for line in added)]
        elif field(change, "type") == "delete":
            lines.append(f"*** Delete File: {path}")
        else:
            lines.append(f"*** Update File: {path}")
            if moved := string(field(change, "move_path")):
                lines.append(f"*** Move to: {moved}")
            lines.append(string(field(change, "unified_diff")).removesuffix("\n"))
    return "\n".join([*lines, "*** End Patch"])


def _folder(address: str) -> str:
    if not address.startswith("file://"):
        return address
    path = unquote(address.removeprefix("file://"))
    return path[1:] if path[2:3] == ":" else path  # /C:/work


def _object(value: object) -> Json:
    if isinstance(value, str):
        try:
            value = parse_json(value)
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


class Script:
    """A script of code mode, in which to find the call at which it stopped.

    A call that was denied, or a patch that did not apply, has no record of its own. It is found in the
    script's text, which works if the script spells out each of its calls.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.finished = 0  # its commands and patches that do have a record

    def stopped_request(self) -> Optional[Json]:
        """Its next command or patch, as a direct call would be recorded."""
        found = re.finditer(rf"{_STRING}|\btools\.(exec_command|apply_patch)\(\s*", self.source, re.DOTALL)
        calls = [call for call in found if call[1]]
        if self.finished >= len(calls):
            return None
        call = calls[self.finished]
        starts = [each.start() for each in calls] + [len(self.source)]
        arguments = self.source[call.end() : starts[self.finished + 1]]
        if call[1] == PATCH:
            patch = _text_after("^", arguments) or self._constant(arguments)
            return {"name": call[1], "input": patch} if patch else None
        values = {key: _text_after(rf"""\b{key}["']?\s*:\s*""", arguments) for key in ("cmd", "workdir")}
        return {"name": call[1], "arguments": values} if values["cmd"] else None

    def _constant(self, arguments: str) -> str:
        name = re.match(r"\w+", arguments)
        return _text_after(rf"\b{name[0]}\s*=\s*", self.source) if name else ""


def script_error(output: str) -> str:
    """The error at which a script stopped, or ""."""
    if output.startswith("Script failed") and _ERROR in output:
        return output.rpartition(_ERROR)[2]
    return ""


def _text_after(pattern: str, source: str) -> str:
    """The value of the JavaScript string there, or "" if it is only known once the script runs."""
    found = re.search(rf"{pattern}({_STRING})(?!\s*\+)", source, re.DOTALL)
    if not found or (found[1][0] == "`" and "${" in found[1]):
        return ""
    text = re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescaped, found[1][1:-1], flags=re.DOTALL)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an emoji is two escapes


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPES.get(code, code)
