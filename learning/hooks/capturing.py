"""Capture a conversation's signals, and remember the one that is most worth keeping.

Each step turns its payload into events for the detector.
"""

from typing import Any, NamedTuple, Optional

from learning.activity.conversation import AFTER_A_CALL, mark, saved_state
from learning.base.store import BRIEF_WAIT
from learning.hosts.events import Command, Event, HumanTurn, Interrupt, Place
from learning.hosts.hook import HookCall
from learning.signals.detect import Detector
from learning.signals.refusals import refusals_since
from learning.signals.signals import Finding, Memory

REVIEW_SKILLS = ("aprende", "learn")
_REVIEW_COMMAND = "afterword digest"


class _Progress(NamedTuple):
    """How far capture has come in a conversation."""

    memory: Optional[dict[str, Any]] = None  # the detector's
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
    use = call.tool_use
    # The command records the review itself, except when the sandbox keeps it out of our home.
    if use.script.startswith(_REVIEW_COMMAND):
        mark(call.session, "reviewed")
    page = use.path if use.edits_files and use.path.endswith(".md") else ""
    _observe(call, [call.tool_call, call.tool_result], page)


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


def _observe(call: HookCall, events: list[Event], page: str = "") -> None:
    """Resume the conversation's detector and feed it. A `page` that the call wrote may be a memory."""
    is_between_turns = call.event in ("UserPromptSubmit", "Stop")
    with saved_state(call.session, "capture", BRIEF_WAIT if is_between_turns else AFTER_A_CALL) as stored:
        progress = _Progress(**{key: stored[key] for key in _Progress._fields if key in stored})
        cursor = progress.cursor
        if is_between_turns:
            refusals, cursor = refusals_since(call, cursor)
            events = [*refusals, *events]

        detector = Detector(Memory.from_json(progress.memory) if progress.memory else None)
        signals = list(detector.signals_in(events))
        finding = Finding(*progress.finding)
        if signals or page:
            from learning.hooks import recording  # few events leave anything to write down

            finding = recording.record(call, signals, page, finding)
        stored.update(_Progress(detector.memory.as_json(), cursor, finding)._asdict())
