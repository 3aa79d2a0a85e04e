"""What a tool call was about, in the terms that the detector compares."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.events import ToolCall

SHELL_TOOLS = ("Bash", "PowerShell")
UNSANDBOXED = "  # outside the sandbox"
_MAX_COMMAND = 4000
_SUBJECT_KEYS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "path", "skill")
_OWN_PATHS = (".afterword/", ".afterword\\", ".aprende-signals")


def argument(call: ToolCall, key: str) -> str:
    value = call.input.get(key)
    return value if isinstance(value, str) else ""


def subject_of(call: ToolCall) -> str:
    """The call's command, path or address; for a tool that we do not know, its short arguments."""
    for key in _SUBJECT_KEYS:
        if key in call.input and (subject := argument(call, key)):
            return subject + UNSANDBOXED if call.input.get("dangerouslyDisableSandbox") else subject
    plain = (item for item in call.input.items() if isinstance(item[1], (str, int, float)))
    return " ".join(f"{key}={value}" for key, value in plain if len(str(value)) <= 200)


def is_own(tool: str, subject: str) -> bool:
    """Whether the call runs afterword, or touches its files."""
    if "afterword" not in subject and ".aprende" not in subject:
        return False
    if tool == "Skill" or any(path in subject for path in _OWN_PATHS):
        return True
    from learning.shell.programs import programs

    return tool in SHELL_TOOLS and "afterword" in programs(subject[:_MAX_COMMAND])
