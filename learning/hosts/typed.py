"""Which part of a prompt a person typed. Hooks and transcripts of every host decide it here.

Clients, editors and wrappers send their own text in the user's name. Nearly all of it has a form that
shows this: an element around it, a heading after it, or JSON.
"""

from __future__ import annotations

import json
import re
from typing import Any

from learning.hosts.events import Place, TaskEnded

PLAN_OPENING = "Implement the following plan:\n"
ABOUT_THE_PLAN = "\n\nUser feedback on this plan:"
SENT_BACK = "Stop hook feedback:"

# The patterns stay strings until they are used, since every hook loads this and few have a prompt.
_TASK_NOTICE = "<task-notification>"
_OPENING_TAG = r"<([A-Za-z][\w-]*)(?:\s[^<>]*)?>"
# An event or another agent's message. What follows such an element is the client's advice about it.
_REPORT = r"""(?x)
    <(?: (?:local-)?command-[\w-]+ | bash-(?:input|stdout|stderr) | [\w-]+[-_](?:notification|hook)
        | (?:teammate|agent|cross-session)-message | scheduled-task | fork-boilerplate | mcp-resource-update
        | tick | heartbeat | channel(?=\ source=) )[\s>]"""
_CLIENT_CONTEXT = ("system-", "system_", "ide_")  # these elements may also follow the words, or share a line
# A program names an element for where its text is from, or for the kind of report that it is.
_PROGRAMS_WORDS = {
    "agent", "app", "browser", "client", "developer", "editor", "environment", "hook", "session", "system",
    "turn", "user", "workspace",
    "active", "attached", "attachments", "context", "current", "event", "info", "metadata", "open",
    "reminder", "state",
}  # fmt: skip
_HOLDS_THEIR_WORDS = ("user-memory-input", "pasted_content")
# The Codex app and editor extensions list attachments and open files under headings, and this one is last.
_REQUEST_HEADING = r"(?m)^## My request(?: for \w+)?:"
_INNER_TAGS = rf"</?(?:{'|'.join(_HOLDS_THEIR_WORDS)})\b[^<>]*>|<image name=[^<>]*>\s*</image>"
# Only their words tell these from a prompt: in a hook's payload always, and in some versions' records.
_NOTICE = r"Tool loaded\.|Unknown (?:skill|command|slash command): \S+(?: Did you mean \S+)?"
_NOTICE_OPENINGS = (
    "[Request interrupted",
    "[Image: ",
    "Args from unknown skill:",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Base directory for this skill:",
    SENT_BACK,
    "Operation stopped by hook",
    "Another Claude session sent a message",
    "The user wants to clarify these questions",
    "PLEASE IMPLEMENT THIS PLAN:",
)


def typed_words(prompt: str) -> str:
    """What a person typed in a prompt, or "" if a program wrote all of it."""
    text = _before_context(_after_context(prompt.strip()))
    if text.startswith("#") and (heading := re.search(_REQUEST_HEADING, text)):
        text = text[heading.end() :]
    elif text.startswith(PLAN_OPENING):  # the model's plan, handed to a fresh conversation
        text = text.partition(ABOUT_THE_PLAN)[2]
    elif is_notice(text):
        return ""
    return re.sub(_INNER_TAGS, "", text).strip()


def is_notice(text: str) -> bool:
    """Whether all of this is the client telling the model that something happened."""
    if re.match(_REPORT, text) or re.fullmatch(_NOTICE, text) or text.startswith(_NOTICE_OPENINGS):
        return True
    return "task_id" in json_object(text)


def ended_tasks(text: str, place: Place) -> list[TaskEnded]:
    """The background tasks that a notice says are over. A monitor's notices of progress have no status."""
    if not text.lstrip().startswith((_TASK_NOTICE, "<system-reminder>")):
        return []
    ended = []
    for notice in text.split(_TASK_NOTICE)[1:]:
        parts = dict(re.findall(r"<(task-id|status|summary|output-file)>([^<]*)<", notice))
        if "task-id" in parts and "status" in parts:
            has_failed = re.search(r"exit code [1-9]", parts.get("summary", ""))
            ok = parts["status"] == "completed" and not has_failed
            ended.append(TaskEnded(place, parts["task-id"], ok, parts.get("output-file", "")))
    return ended


def json_object(text: str) -> dict[str, Any]:
    """The object that is the whole of this text, or an empty one."""
    if not (text.startswith("{") and text.endswith("}")):
        return {}
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _after_context(text: str) -> str:
    """The text without the elements that a program put first."""
    while (tag := re.match(_OPENING_TAG, text)) and not re.match(_REPORT, text):
        _, closed, rest = text.partition(f"</{tag[1]}>")
        if not (closed and _is_context(tag, rest)):
            break
        text = rest.lstrip()
    return text


def _is_context(tag: re.Match[str], rest: str) -> bool:
    """Whether a program wrote this element. It sets one apart, with attributes or a name of its own kind.

    A person names theirs for its subject, as `<task>` or `<code_style>`, or makes it part of a sentence.
    """
    name = tag[1]
    if name.startswith(_CLIENT_CONTEXT):
        return True
    words = re.split("[-_]", name.lower())
    if name in _HOLDS_THEIR_WORDS or len(words) == 1 or rest.startswith((" ", ",", ":")):
        return False
    return "=" in tag[0] or not _PROGRAMS_WORDS.isdisjoint(words)


def _before_context(text: str) -> str:
    """The text without the elements that the client put last. Any other is likelier to be a paste."""
    while text.endswith(">"):
        name = text[text.rfind("</") + 2 : -1]
        start = text.rfind(f"\n<{name}>")
        if start < 0 or not name.startswith(_CLIENT_CONTEXT):
            break
        text = text[:start].rstrip()
    return text
