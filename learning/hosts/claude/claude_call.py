"""A hook call from Claude Code itself: what it has beyond the JSON that other hosts copy."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import cached_property

from learning.base.store import parse_json
from learning.hosts.claude import TITLE
from learning.hosts.hook import HookCall
from learning.hosts.layout import slug
from learning.hosts.loose_json import Json, field, table

# The client writes its transcript a moment late, so a turn's first hook may come before that turn is in it.
_POLLS = (0.1, 0.2, 0.4, 0.8)
_INSTRUCTIONS = "sandbox_instructions"


class ClaudeCall(HookCall):
    host_title = TITLE

    @cached_property
    def launch(self) -> str:
        return folder_in_use(self.transcript, super().launch, self.cwd)

    @cached_property
    def is_sandboxed(self) -> bool:
        """No payload says. The settings miss a flag on the command line, so the transcript must agree."""
        from learning.hosts.claude.settings import settings_layers

        sandboxes = [table(layer.values, "sandbox") for layer in settings_layers(self.launch)]
        stated = [sandbox["enabled"] for sandbox in sandboxes if "enabled" in sandbox]
        if stated and stated[0]:
            return True
        for pause in _POLLS:
            with suppress(OSError, ValueError):
                is_on, is_current = _told_of_a_sandbox(self.transcript, self.prompt_id)
                if is_current:
                    return is_on
            time.sleep(pause)
        return True

    def reply_fields(self) -> Json:
        """A send-back goes as context. That too makes the model go on, and is not shown as a hook's fault."""
        fields = super().reply_fields()
        if self.event == "Stop" and fields.pop("decision", None):
            fields["hookSpecificOutput"] = {
                "hookEventName": "Stop",
                "additionalContext": fields.pop("reason"),
            }
        return fields


CALL = ClaudeCall


def _told_of_a_sandbox(transcript: str, prompt_id: str) -> tuple[bool, bool]:
    """Whether the model was last told of a sandbox, and whether it has answered that prompt since."""
    is_on = False
    has_prompt = False
    is_current = False
    with open(transcript, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if not line.endswith("\n"):
                break
            if _INSTRUCTIONS in line:
                attachment = field(parse_json(line), "attachment")
                if field(attachment, "type") == _INSTRUCTIONS:
                    is_on = bool(field(attachment, "content"))
            has_prompt = has_prompt or prompt_id in line
            is_current = is_current or (has_prompt and '"role":"assistant"' in line)
    return is_on, is_current


def folder_in_use(transcript: str, started_in: str, cwd: str) -> str:
    """The folder that a live conversation is about. `cwd` alone would follow the model's `cd`.

    `/cd` leaves CLAUDE_PROJECT_DIR as it was, but files the transcript under the new folder.
    """
    if not transcript or is_filed_under(transcript, started_in):
        return started_in
    folder = cwd
    while folder != os.path.dirname(folder):
        if is_filed_under(transcript, folder):
            return folder
        folder = os.path.dirname(folder)
    return started_in


def is_filed_under(transcript: str, folder: str) -> bool:
    return os.path.basename(os.path.dirname(transcript)) == slug(folder)
