"""What a tool call was about, in the terms that the detector compares."""

from __future__ import annotations

from learning.hosts.tools import SHELL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.tools import ToolUse

UNSANDBOXED = "  # outside the sandbox"
_MAX_COMMAND = 4000
_OWN_PATHS = (".afterword/", ".afterword\\", ".aprende-signals")


def subject_of(use: ToolUse) -> str:
    """Leaving the sandbox can be all that tells a fix from the failure before it."""
    return use.subject + UNSANDBOXED if use.arguments.get("dangerouslyDisableSandbox") else use.subject


def is_own(tool: str, subject: str) -> bool:
    """Whether the call runs afterword, or touches its files."""
    if "afterword" not in subject and ".aprende" not in subject:
        return False
    if tool == "Skill" or any(path in subject for path in _OWN_PATHS):
        return True
    if tool not in SHELL_TOOLS:
        return False
    from learning.shell.programs import programs

    return "afterword" in programs(subject[:_MAX_COMMAND])
