"""What the agent and the user are told when a guard speaks."""

from __future__ import annotations

from collections.abc import Sequence

from learning.base.strings import clip
from learning.guards.engine import ASK_MARK, MAX_DENIALS, Verdict
from learning.guards.keys import CHECK, Guard
from learning.guards.sentence import describe, to_do
from learning.guards.state import MAX_FILES
from learning.guards.triggers import ALLOW_COMMAND
from learning.hosts.tools import ToolUse

DENIAL = "Not run: a lesson that the user saved"
SEND_BACK = "afterword: before you finish"
_IF_WRONG = 'If it is wrong, say "make that an exception", "not in this conversation" or "not today".'
# A headless run's result is the last message alone.
_THEN = (
    "If a point does not fit this case, say why in one line. Then give your whole final answer again, "
    "brought up to date. You will not be sent back again."
)
_MAX_AT_ONCE = 3
_ROOM_IN_ALL = 9500  # hosts cut a hook's text at 10,000 characters
_ROOM_AT_FINISH = 6000  # characters, shared by the lessons


def denial(verdicts: list[Verdict], use: ToolUse) -> str:
    """What the agent reads in place of the call's result."""
    lines = []
    for verdict in verdicts[:_MAX_AT_ONCE]:
        lines += [
            f"{DENIAL} says to {describe(verdict.guard)}.",
            _still_to_do(verdict),
            verdict.guard.card,
        ]
    if use.script:
        way = f"send the same command again with `{ASK_MARK}` as its first line"
    else:
        way = f"run `{ALLOW_COMMAND}` and then repeat this call"
    lines.append(
        f"Follow the lesson, and do not work around it. If it does not fit this case, {way}: "
        "the user gets a prompt to allow it this once. If they tell you to pause it, run "
        f"`afterword guard off {verdicts[0].guard.lesson}` with `--conversation` or `--today`."
    )
    return _joined(lines)


def question(verdicts: list[Verdict], use: ToolUse) -> str:
    """The reason in the client's permission prompt, which only the user sees."""
    lines = []
    for verdict in verdicts[:_MAX_AT_ONCE]:
        guard = verdict.guard
        lines += [f"afterword: {guard.card}", _still_to_do(verdict)]
        if guard.action != "deny":
            continue
        if ASK_MARK in use.script or ALLOW_COMMAND in use.script:
            why = f"This guard says to {describe(guard)}. The agent asks you to allow it this once."
        else:
            why = f"This guard has blocked {MAX_DENIALS} calls in this conversation, so now you decide."
        lines.append(f"{why} `afterword guard off {guard.lesson}` pauses it.")
    lines.append(_IF_WRONG)
    return _joined(lines)


def exception_offer(lesson: str) -> str:
    """The line that the user gets after an override."""
    return f'afterword: you let a call past {lesson}. To allow such calls, say "make that an exception".'


def reminder(verdict: Verdict) -> str:
    """What the agent reads beside the result of a call that ran."""
    heading = "afterword: a lesson that the user saved applies to this call."
    return _joined([heading, verdict.guard.card, _still_to_do(verdict)])


def too_late(guard: Guard, files: list[str]) -> str:
    """What the agent reads after a command whose files could not be told from its line."""
    lines = [
        f"afterword: that command changed {_named(files)}, and a lesson that the user saved applies.",
        guard.card,
    ]
    if guard.action in ("deny", "ask"):
        lines.append(
            f"Its guard says to {describe(guard)}. Take back just what this command changed there, "
            "or ask the user whether it may stay. What a generator on the same line wrote can stay."
        )
    return _joined(lines)


def too_late_notice(guard: Guard, files: list[str]) -> str:
    return (
        f"afterword: a command changed {_named(files)} before {guard.lesson} could stop it. "
        "The agent is asked to take that back."
    )


def rider(verdicts: list[Verdict]) -> str:
    """What the agent reads with the user's message."""
    heading = (
        "afterword: the user has asked for this to go with such a request, so that they need not say it."
    )
    return _joined([heading, *(f"- {verdict.guard.card}" for verdict in verdicts)])


def rider_notice(verdicts: list[Verdict]) -> str:
    """The line from which the user learns that they can stop typing it."""
    return f"afterword sent with your message: {', '.join(verdict.guard.lesson for verdict in verdicts)}"


def send_back(verdicts: list[Verdict]) -> str:
    """One message for all the guards, since the agent is sent back only once."""
    lines = [f"{SEND_BACK}, see to what the user has asked for in earlier conversations."]
    lessons = {verdict.guard.lesson for verdict in verdicts}
    for verdict in verdicts:
        guard = verdict.guard
        card = f"- {clip(guard.card, max(_ROOM_AT_FINISH // len(lessons), 80))}"
        if card not in lines:
            lines.append(card)
        if guard.phrases:
            phrases = " or ".join(f"`{phrase}`" for phrase in guard.phrases)
            lines.append(f"  This applies because your message says {phrases}.")
        if left := _still_to_do(verdict):
            lines += [f"  {line}" for line in left.splitlines()]
    return _joined([clip("\n".join(lines), _ROOM_IN_ALL), _THEN])


def _still_to_do(verdict: Verdict) -> str:
    sentences = []
    if verdict.files:
        sentences.append(f"Changed: {_named(verdict.files)}.")
    if missing := [need for need in verdict.missing if need != CHECK or not verdict.failure]:
        tasks = " and ".join(to_do(verdict.guard, need) for need in missing)
        sentences.append(f"Still to do: {tasks}.")
    if verdict.failure:
        # The bar is there so that no line of it reads as ours.
        output = "\n".join(f"  | {line}" for line in verdict.failure.splitlines())
        sentences.append(f"afterword ran `{verdict.guard.check}`, which failed. Its output ends:\n{output}")
    return " ".join(sentences)


def _named(files: Sequence[str]) -> str:
    names = ", ".join(f"`{clip(name, 120)}`" for name in files[:MAX_FILES] if name.isprintable())
    if len(files) > MAX_FILES:
        return f"{names} and {len(files) - MAX_FILES:,} more"
    return names


def _joined(lines: list[str]) -> str:
    return "\n".join(line for line in lines if line)
