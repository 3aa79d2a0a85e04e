"""One request through the user's own `claude` command, which is signed in already and needs no API key."""

from __future__ import annotations

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.store import dump_json, parse_json
from learning.base.strings import short_path
from learning.workflows.history.model.api import RESUME, TIMEOUT, brief
from learning.workflows.history.model.budget import Budget
from learning.workflows.history.model.question import SCHEMA, BadAnswer, CutShort, Judgement, judgement_in

# --safe-mode leaves out hooks, CLAUDE.md and memory. So does --bare, but that ignores a subscription too.
_FLAGS = ("-p", "--safe-mode", "--tools", "", "--no-session-persistence", "--output-format", "json")
_COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class ClaudeCommand:
    def __init__(self, program: str, model: str, budget: Budget) -> None:
        self._program, self._model, self._budget = os.path.abspath(program), model, budget

    @property
    def destination(self) -> str:
        return f"{self._model} through {short_path(self._program)}, on the account that it is signed in to"

    def ask(self, instructions: str, content: str, longest_reply: int) -> Judgement:
        result = self._run(instructions, content, longest_reply)
        usage = result.get("usage") or {}
        self._budget.spent += sum(usage.get(key) or 0 for key in _COUNTED)
        if result.get("structured_output") is not None:
            return judgement_in(result["structured_output"])
        said = brief(result.get("result") or result.get("errors") or result.get("subtype"))
        if result.get("stop_reason") == "max_tokens" or "output token maximum" in said:
            raise CutShort("the reply was cut at max_tokens")
        if result.get("stop_reason") == "refusal":
            raise BadAnswer("the model refused it")
        # A model that only talks ends in "success", and so does a client that is not signed in.
        if not result.get("is_error") or result.get("subtype") == "error_max_structured_output_retries":
            raise BadAnswer("the reply did not fit the schema")
        if result.get("api_error_status") in (400, 413, 422):
            raise BadAnswer(f"the API rejected the request ({said})")
        raise AfterwordError(f"claude could not answer: {said}", f"Check that `claude` works. {RESUME}")

    def _run(self, instructions: str, content: str, longest_reply: int) -> dict[str, Any]:
        settings = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(longest_reply),
        }
        # In an empty folder, so that no project's settings apply and no project's path is sent.
        with tempfile.TemporaryDirectory(prefix="afterword-") as folder:
            Path(folder, "instructions.md").write_text(instructions, encoding="utf-8")
            command = [self._program, *_FLAGS, f"--model={self._model}"]
            command += [
                "--system-prompt-file",
                "instructions.md",
                "--json-schema",
                dump_json(SCHEMA),
            ]
            try:
                done = subprocess.run(
                    command,
                    input=content.encode(),
                    capture_output=True,
                    cwd=folder,
                    env={**os.environ, **settings},
                    timeout=TIMEOUT,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise AfterwordError(f"claude gave no answer in {TIMEOUT / 60:.0f} minutes", RESUME) from None
        return _result_of(done)


def _result_of(done: subprocess.CompletedProcess[bytes]) -> dict[str, Any]:
    try:
        result = parse_json(done.stdout)
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # with `verbose` in the user's settings, every message comes
        result = result[-1]
    if not isinstance(result, dict):
        said = brief((done.stderr or done.stdout).decode(errors="replace")) or f"exit code {done.returncode}"
        raise AfterwordError(
            f"claude gave no result: {said}", "Run `claude update`, or use /aprende --history."
        )
    return result
