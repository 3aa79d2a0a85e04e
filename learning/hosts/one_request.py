"""One request to a model through the user's own Claude Code, which is signed in and needs no API key.

The launcher looks for that command before any library is installed, so this needs none.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from learning.base.store import dump_json, parse_json
from learning.hosts.loose_json import Json, table

COMMAND = "claude"
# --safe-mode leaves out hooks, CLAUDE.md and memory. So does --bare, but that ignores a subscription too.
_FLAGS = ("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json")
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
# Bedrock and Vertex have their own names for a model, and the client translates only an alias.
_ALIASES = {"claude-haiku-4-5": "haiku"}

Ending = Literal["answered", "cut short", "refused", "off schema", "rejected", "failed", "no result"]


class Request(NamedTuple):
    model: str
    instructions: str
    content: str
    schema: Json  # which the answer must fit
    longest_reply: int  # in tokens


class Reply(NamedTuple):
    ending: Ending
    answer: object  # if it ended as "answered"
    said: str  # otherwise, what the command said; not redacted
    tokens: int


def find_command() -> str | None:
    return shutil.which(COMMAND)


def name_for(model: str) -> str:
    """What to ask the client for: the default model by its alias, and any other as the user wrote it."""
    return _ALIASES.get(model, model)


def ask(program: str, request: Request, timeout: float) -> Reply:
    """Send the request, and wait for its reply. Raises subprocess.TimeoutExpired."""
    done = _run(program, request, timeout)
    try:
        result = parse_json(done.stdout)
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # with `verbose` in the user's settings, every message comes
        result = result[-1]
    if not isinstance(result, dict):
        printed = (done.stderr or done.stdout).decode(errors="replace").strip()
        return Reply("no result", None, printed or f"exit code {done.returncode}", 0)
    said = str(result.get("result") or result.get("errors") or result.get("subtype"))
    tokens = sum(table(result, "usage").get(key) or 0 for key in _COUNTED)
    return Reply(_ending(result, said), result.get("structured_output"), said, tokens)


def _run(program: str, request: Request, timeout: float) -> subprocess.CompletedProcess[bytes]:
    command = [program, *_FLAGS, f"--model={request.model}"]
    command += ["--system-prompt-file", "instructions.md", "--json-schema", dump_json(request.schema)]
    env = {
        **os.environ,
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.longest_reply),
    }
    # In an empty folder, so that no project's settings apply and no project's path is sent.
    with tempfile.TemporaryDirectory(prefix="afterword-") as folder:
        Path(folder, "instructions.md").write_text(request.instructions, encoding="utf-8")
        content = request.content.encode()
        return subprocess.run(
            command, input=content, capture_output=True, cwd=folder, env=env, timeout=timeout
        )


def _ending(result: Json, said: str) -> Ending:
    if result.get("structured_output") is not None:
        return "answered"
    if result.get("stop_reason") == "max_tokens" or "output token maximum" in said:
        return "cut short"
    if result.get("stop_reason") == "refusal":
        return "refused"
    # A model that only talks ends in "success", and so does a client that is not signed in.
    if not result.get("is_error") or result.get("subtype") == "error_max_structured_output_retries":
        return "off schema"
    if result.get("api_error_status") in (400, 413, 422):
        return "rejected"
    return "failed"
