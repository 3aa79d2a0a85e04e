"""The call at which a script of Codex's code mode stopped.

A call that was denied, or a patch that did not apply, has no record of its own. It is found in the
script's text, which works if the script spells out each of its calls.
"""

from __future__ import annotations

import re
from typing import Any

_ERROR = "Script error:\n"
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Script:
    def __init__(self, source: str) -> None:
        self.source = source
        self.finished = 0  # its commands and patches that do have a record

    def stopped_request(self) -> dict[str, Any] | None:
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
    return output.rpartition(_ERROR)[2] if output.startswith("Script failed") and _ERROR in output else ""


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
