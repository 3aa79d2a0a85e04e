"""Capture a conversation's signals, and remember the one that is most worth keeping.

Each step turns its payload into events for the detector.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from learning.activity.conversation import AFTER_A_CALL, mark, saved_state
from learning.base.store import BRIEF_WAIT
from learning.base.strings import clip, one_line
from learning.hosts.events import Command, Event, HumanTurn, Interrupt, Place
from learning.hosts.folders import memory_folder
from learning.hosts.hook import HookCall
from learning.signals import signal_file
from learning.signals.detect import Detector
from learning.signals.refusals import refusals_since
from learning.signals.signals import Memory, Signal
from learning.text.inert import visible

REVIEW_SKILLS = ("aprende", "learn")
_REVIEW_COMMAND = "afterword digest"
_QUOTED = 60  # characters
_FRONTMATTER = 2000

# The ranks of a finding.
FIXED, CORRECTED, RULED, MEMORIZED, REPEATED = range(1, 6)


class Finding(NamedTuple):
    """Something worth keeping, in the words that a reminder has for it."""

    rank: int = 0
    seen: str = ""


class _Progress(NamedTuple):
    """How far capture has come in a conversation."""

    memory: dict[str, Any] | None = None  # the detector's
    cursor: int = 0  # how many bytes of the transcript have been searched for refusals
    finding: tuple[int, str] = Finding()  # the best so far


def prompt(call: HookCall) -> None:
    text = call.prompt
    if not text:
        return
    place = Place(call.prompt_id, "", call.session, call.cwd)
    command = slash_command(text)
    if command in REVIEW_SKILLS and not is_about_other_things(text):
        mark(call.session, "reviewed")
    _observe(call, [Command(place, command) if command else HumanTurn(place, text)])


def after_tool(call: HookCall) -> None:
    # The command records the review itself, except when the sandbox keeps it out of our home.
    if call.tool_use.script.startswith(_REVIEW_COMMAND):
        mark(call.session, "reviewed")
    _observe(call, [call.tool_call, call.tool_result], _memory_written(call))


def after_failure(call: HookCall) -> None:
    if call.was_interrupted:
        _observe(call, [Interrupt(call.tool_call.place)])
    else:
        _observe(call, [call.tool_call, call.tool_result])


def stop(call: HookCall) -> None:
    if not call.was_sent_back:
        _observe(call, [])


STEPS = {
    "UserPromptSubmit": prompt,
    "PostToolUse": after_tool,
    "PostToolUseFailure": after_failure,
    "Stop": stop,
}


def slash_command(text: str) -> str:
    """The name of the command that a prompt opens with, without its plugin's; or ""."""
    first_word = text.split(None, 1)[0]
    if first_word.startswith("/") and first_word.count("/") == 1:
        return first_word[1:].rpartition(":")[2]
    return ""


def is_about_other_things(arguments: str) -> bool:
    """Whether /aprende, given these, reads something other than this conversation."""
    return not {"--review", "--rules", "--history"}.isdisjoint(arguments.split())


def best_finding(session: str) -> Finding:
    with saved_state(session, "capture") as stored:
        return Finding(*stored.get("finding", ()))


def best_of(earlier: Finding, signals: Iterable[Signal]) -> Finding:
    """The finding that is most worth keeping. Of equals, the user remembers the latest best."""
    best = earlier
    for finding in map(_finding_in, signals):
        if finding.rank >= best.rank:
            best = finding
    return best


def _observe(call: HookCall, events: list[Event], found: Finding | None = None) -> None:
    """Resume the conversation's detector, feed it, and record what it finds, beside what was `found`."""
    is_between_turns = call.event in ("UserPromptSubmit", "Stop")
    with saved_state(call.session, "capture", BRIEF_WAIT if is_between_turns else AFTER_A_CALL) as stored:
        progress = _Progress(**{key: stored[key] for key in _Progress._fields if key in stored})
        cursor = progress.cursor
        if is_between_turns:
            refusals, cursor = refusals_since(call.transcript, cursor)
            events = [*refusals, *events]

        detector = Detector(Memory.from_json(progress.memory) if progress.memory else None)
        signals = list(detector.signals_in(events))
        if signals:
            signal_file.append(call.root, call.session, signals)
        finding = best_of(Finding(*progress.finding), signals)
        if found and found.rank >= finding.rank:
            finding = found
        stored.update(_Progress(detector.memory.as_json(), cursor, finding)._asdict())


def _finding_in(signal: Signal) -> Finding:
    """A failure is not worth keeping, and nor is a test that went green."""
    if signal.repeated:
        return Finding(REPEATED, f"you had to repeat a correction, “{_brief(signal.text)}”")
    if signal.kind == "rule":
        return Finding(RULED, f"you stated a rule, “{_brief(signal.text)}”")
    if signal.kind == "correction":
        return Finding(CORRECTED, f"you corrected the agent, “{_brief(signal.text)}”")
    if signal.teaches and signal.call:
        return Finding(FIXED, f"`{_brief(signal.call.subject)}` failed, and another way worked")
    return Finding()


def _memory_written(call: HookCall) -> Finding | None:
    """The finding if this call wrote an auto memory of the type that holds corrections."""
    if not call.tool_use.edits_files:
        return None
    path = call.tool_use.path
    if not path.endswith(".md") or not os.path.isfile(path):
        return None
    folder, name = os.path.split(os.path.realpath(path))
    if folder != os.path.realpath(memory_folder(call.root, call.launch)):
        return None
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        frontmatter = file.read(_FRONTMATTER).partition("\n---")[0]
    if not re.search(r"(?m)^\s*type:\W*feedback\b", frontmatter):
        return None
    return Finding(MEMORIZED, f"Claude noted a correction in {_brief(name)}, where it is only advice")


def _brief(text: str) -> str:
    return clip(one_line(visible(text)), _QUOTED)
