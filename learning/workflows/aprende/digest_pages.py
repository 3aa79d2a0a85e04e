"""The digest of a conversation as the model reads it: the likeliest turns first, in pages."""

from __future__ import annotations

import re
from functools import cache

from learning.base.errors import AfterwordError
from learning.base.strings import clip_middle, count, one_line
from learning.evidence.numbered import edit_section
from learning.evidence.paging import PAGE, as_data, page_at, paginate, size_of
from learning.hosts.conversations import (
    conversation_id,
)
from learning.signals.error_fixes import describe
from learning.signals.signals import MEDIUM
from learning.text.inert import visible
from learning.workflows.aprende.conversation_digest import Digest, Turn

_TURN_LIMITS = (4000, 2000, 1000, 500, 300)
_MAX_LINE = 700
_MAX_FIXES = 12
_MAX_ROUTINE = 6
_MAX_NOTED = 10
_WORTH_CONTEXT = 0.35
_SHORT_TURN = 100


def render(digest: Digest, page: int, command: str, saved: list[str]) -> list[str]:
    """One page for the model. `command` asks for this digest again, and `saved` lists the saved lessons."""
    calls, calls_left_out = _call_lines(digest)
    calls += [*edit_section(digest.hand_edits, len(digest.turns) + 1)[0], *saved]
    room = PAGE - size_of(*calls)
    limit = _longest_that_fits(digest.turns, room)
    best_first = sorted(digest.turns, key=lambda turn: (-turn.score, -turn.number))
    pages = list(paginate(best_first, lambda turn: size_of(_turn_line(turn, limit)), taken=PAGE - room))
    turns = sorted(page_at(pages, page, "digest"), key=lambda turn: turn.number)
    body = _section("The user's turns, in order", [_turn_line(turn, limit) for turn in turns])

    notes = []
    if later := sum(map(len, pages[page:])):
        notes.append(f"{count(later, 'lower-ranked turn')}; run `{command} --page {page + 1}`")
    if cut := sum(len(_flat(turn.text)) > limit for turn in turns):
        notes.append(f"the middle of {count(cut, 'long turn')}; `{command} --turn N` shows one")
    if page == 1:
        body += calls
        notes += calls_left_out
    if digest.skipped_lines:
        notes.append(count(digest.skipped_lines, "damaged transcript line"))
    heading = _heading(digest)
    if len(pages) > 1:
        heading += f" Page {page} of {len(pages)}."
    ending = "Left out:" if notes else "Nothing was left out."
    return [heading, *as_data(body), ending, *(f"- {note}" for note in notes)]


def render_turn(digest: Digest, number: int) -> list[str]:
    if number > len(digest.turns):
        raise AfterwordError(
            f"This conversation has {count(len(digest.turns), 'turn')}", "Ask for one of them."
        )
    return as_data([_turn_line(digest.turns[number - 1], PAGE // 2)])


def _longest_that_fits(turns: list[Turn], room: int) -> int:
    """The length to which each turn is cut, so that all stand on one page if they can."""
    for limit in _TURN_LIMITS:
        if size_of(*(_turn_line(turn, limit) for turn in turns)) <= room:
            return limit
    return _TURN_LIMITS[-1]


def _heading(digest: Digest) -> str:
    if digest.transcript is None:
        return "This conversation has no transcript on disk, so judge from what you can see of it."
    totals = f"{count(len(digest.turns), 'human turn')}, {count(len(digest.signals), 'signal')}"
    heading = f"Conversation {_flat(conversation_id(digest.transcript))}: {totals}."
    if digest.compactions:
        heading += " It includes what came before compaction."
    return heading


def _turn_line(turn: Turn, limit: int) -> str:
    signal = turn.signal
    labels = []
    if turn.via != "prompt":
        labels.append(turn.via)
    if turn.is_reply:
        labels.append("a reply to afterword, not a lesson")
    elif signal and signal.score >= MEDIUM:
        labels.append(f"{signal.kind}, {signal.confidence}")
        if signal.repeated:
            labels[-1] += ", said before"
    line = f"{turn.number}. "
    if labels:
        line += f"[{'; '.join(labels)}] "
    line += _plain(turn.text, limit)
    if signal and signal.call:
        return f"{line}\n   (refusing {_plain(describe(signal.call))})"
    if turn.lead_in and signal and _needs_lead_in(turn):
        return f"{line}\n   (in reply to: …{_plain(turn.lead_in)})"
    return line


def _needs_lead_in(turn: Turn) -> bool:
    """Whether it is a likely correction, an answer, or too short to be understood alone."""
    is_answer = turn.via == "answer" or "?" in turn.lead_in
    return is_answer or turn.score >= _WORTH_CONTEXT or len(turn.text) <= _SHORT_TURN


def _call_lines(digest: Digest) -> tuple[list[str], list[str]]:
    """The sections about tool calls, and notes on what did not fit in them."""
    mended = {signal.ref for signal in digest.signals if signal.fix}
    ranked = sorted((signal for signal in digest.signals if not signal.via), key=lambda signal: -signal.score)
    fixes = [signal.text for signal in ranked if signal.fix and signal.score >= MEDIUM]
    routine = [signal.text for signal in ranked if signal.fix and signal.score < MEDIUM]
    repeats = [signal.text for signal in ranked if signal.kind == "repeated-attempt"]
    unmended = [signal.text for signal in ranked if signal.kind == "failure" and signal.ref not in mended]
    lines: list[str] = []
    notes = []
    for title, texts, most in (
        ("Failures and their fixes, likeliest to teach first", fixes, _MAX_FIXES),
        ("Failures with no fix seen", unmended, _MAX_ROUTINE),
        ("Repeated attempts", repeats, _MAX_ROUTINE),
        ("Routine fixes: checks that went green, and tool slips", routine, _MAX_ROUTINE),
        ("Noted by the hooks, here or in earlier conversations", digest.noted[::-1], _MAX_NOTED),
    ):
        distinct = list(dict.fromkeys(texts))
        shown = [f"- {_plain(text.removeprefix('- '))}" for text in distinct[:most]]
        while size_of(*lines, *shown) > PAGE // 2:
            shown.pop()
        lines += _section(title, shown)
        if extra := len(distinct) - len(shown):
            short_title = re.split("[,:]", title)[0]
            notes.append(f'{extra} more under "{short_title}"; --json has them')
    return lines, notes


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"# {title}", *lines] if lines else []


def _plain(text: str, limit: int = _MAX_LINE) -> str:
    return clip_middle(_flat(text), limit)


@cache  # a turn is tried at several lengths
def _flat(text: str) -> str:
    return one_line(visible(text))
