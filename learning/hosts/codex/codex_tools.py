"""Codex's tool calls and their results, under the names and in the shapes that its hooks give them."""

from __future__ import annotations

import re
from urllib.parse import unquote

from learning.base.store import parse_json
from learning.hosts.loose_json import Json, field, string, text_of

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


def requested(payload: Json) -> tuple[str, Json, str]:
    """The tool, its input and its folder, for a call that the model made directly."""
    name = string(payload.get("name")) or "shell"
    arguments = _object(payload.get("arguments") or payload.get("action"))
    if (namespace := string(payload.get("namespace"))).startswith("mcp__"):
        return f"{namespace.removesuffix('__')}__{name}", arguments, ""
    if name == "apply_patch":
        return name, {"command": string(payload.get("input") or arguments.get("input"))}, ""
    if name not in _SHELLS:
        return name, arguments, ""
    script = _script(arguments.get("cmd") or arguments.get("command"))
    folder = string(arguments.get("workdir"))
    if script.startswith("apply_patch") and (start := script.find("*** Begin Patch")) >= 0:
        return "apply_patch", {"command": script[start:]}, folder
    call: Json = {"command": script}
    if "require_escalated" in arguments.values() or arguments.get("with_escalated_permissions"):
        call["dangerouslyDisableSandbox"] = True
    return "Bash", call, folder


def answered(output: str) -> tuple[str, str, str]:
    """The status and text of a direct call, and the number of its process if that has not ended."""
    wrapped = _object(output) if output.startswith('{"output"') else {}
    if wrapped:
        return *_exited(field(wrapped.get("metadata"), "exit_code") or 0, string(wrapped.get("output"))), ""
    header, found, text = output.partition("\nOutput:\n")
    if found:
        for line in header.split("\n", 5)[:5]:
            if line.startswith(_RUNNING):
                return "ok", text, line.removeprefix(_RUNNING)
            if line.startswith(_EXITED):
                return *_exited(line.rpartition(" ")[2], text), ""
    if output.startswith(_REFUSED):
        return "rejected", output, ""
    if output.startswith(_FAILED):
        return "failed", output, ""
    return "ok", output, ""


def carried_out(item: Json) -> tuple[str, Json, str] | None:
    """As `requested`, for a completed item. In code mode that is the only record of a call."""
    kind = item.get("type")
    if kind == "FileChange":
        return "apply_patch", {"command": _patch(_object(item.get("changes")))}, ""
    if kind == "McpToolCall":
        return f"mcp__{item.get('server')}__{item.get('tool')}", _object(item.get("arguments")), ""
    # The other sources are the user's own `!` command, and a poll of a command that is still running.
    if kind == "CommandExecution" and item.get("source") not in ("user_shell", "unified_exec_interaction"):
        return "Bash", {"command": _script(item.get("command"))}, _folder(string(item.get("cwd")))
    return None


def ended(item: Json) -> tuple[str, str]:
    """The status and text of a completed item."""
    status = item.get("status")
    if status == "declined":
        return "rejected", ""
    if isinstance(code := item.get("exit_code"), int):
        return _exited(code, string(item.get("aggregated_output")))
    texts = (
        string(item.get("aggregated_output") or item.get("stdout")),
        string(item.get("stderr") or field(item.get("error"), "message")),
        text_of(field(item.get("result"), "content")),
    )
    return "ok" if status == "completed" else "failed", "\n".join(filter(None, texts))


def _exited(code: object, output: str) -> tuple[str, str]:
    if str(code) == "0":
        return "ok", output
    return "failed", f"Exit code {code}\n{output}"


def _script(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) >= 3 and words[-2] in ("-lc", "-c", "-Command") and all(w[:1] == "-" for w in words[1:-1]):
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

    def stopped_request(self) -> Json | None:
        """Its next command or patch, as a direct call would be recorded."""
        found = re.finditer(rf"{_STRING}|\btools\.(exec_command|apply_patch)\(\s*", self.source, re.DOTALL)
        calls = [call for call in found if call[1]]
        if self.finished >= len(calls):
            return None
        call = calls[self.finished]
        following = calls[self.finished + 1 : self.finished + 2]
        arguments = self.source[call.end() : following[0].start() if following else None]
        if call[1] == "apply_patch":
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
