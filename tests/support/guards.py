"""Lesson files as a person would write them, and hook calls that try them."""

import json
from pathlib import Path

from tests.support.plugin import run_hook

REMEDY = "Use pnpm for every package command."
DENY_NPM = "{command: npm, action: deny}"


def write_lesson(folder, name="lesson_use-pnpm", guard=DENY_NPM, **fields):
    text = {"title": "Use pnpm in this repo", "avoid": REMEDY, "detect": "-", "status": "active", **fields}
    path = Path(folder) / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"---\nname: {name}\ndescription: {text['title']}\n"
        f"metadata:\n  type: lesson\n  status: {text['status']}\n  lastValidated: 2026-01-05\n"
        + (f"guard: {guard}\n" if guard else "")
        + f"---\n\n**How to avoid / Cómo evitar:** {text['avoid']}\n\n"
        f"**Detection signal / Señal de detección:** {text['detect']}\n",
        encoding="utf-8",
    )
    return path


class Answer:
    """What a hook said: `decision` and `reason`, `context` for the model, `message` for the user."""

    def __init__(self, event, **payload):
        result = run_hook(event, payload)
        assert (result.code, result.err) == (0, "")
        reply = json.loads(result.out or "{}")
        specific = reply.get("hookSpecificOutput", {})
        self.decision = specific.get("permissionDecision")
        self.reason = specific.get("permissionDecisionReason", "")
        self.context = specific.get("additionalContext", "")
        self.message = reply.get("systemMessage", "")


def before(command, **payload):
    return Answer(
        "PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t1", **payload
    )


def prompt(text="go on", **payload):
    return Answer("UserPromptSubmit", prompt=text, **payload)


def failure(command, output, **payload):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t2"}
    return Answer("PostToolUseFailure", **call, error=f"Exit code 1\n{output}", **payload)


def start(source="startup", **payload):
    return Answer("SessionStart", source=source, **payload)
