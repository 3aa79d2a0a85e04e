"""What one transcript holds that is worth keeping: its signals and human turns, redacted."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from learning.base.strings import clip, clip_middle, one_line
from learning.hosts.events import AssistantText, Command, Event, HumanTurn, Place, ToolResult
from learning.hosts.fast_transcript import FastTranscript
from learning.hosts.transcript import Transcript, why_foreign
from learning.signals.detect import Detector, is_own_skill
from learning.signals.error_fixes import describe
from learning.signals.signals import MEDIUM, Attempt, Signal
from learning.text.inert import visible
from learning.text.similarity import topic, unsigned
from learning.workflows.history.habits import Watcher
from learning.workflows.history.like_failures import (
    failure_keys,
    is_miscall,
    is_wrong_path,
    telling_parts,
    unmended_keys,
    within_project,
)
from learning.workflows.history.turn_setting import NO_SETTING, Follower, Setting

_TURNS = ("correction", "rule", "explanation", "workflow", "remark")
LONGEST_LINE = 16 * 1024 * 1024  # parsing one can take seven times its size in memory
_LONGEST_OUTPUT = 1_000_000
_BEFORE = 200
_PASTED = re.compile(r"```.*?(?:```|\Z)|\[REDACTED\]|\[….*?\]", re.S)
_OPENING = 300  # characters; people make their point first, and paste afterwards
_CHAT = frozenset(
    topic(
        """yeah yep yup hmm hm ah oh ohh alright cool great nice good fine maybe guess wonder bit go going
        ahead lets sounds got something well sorry continue proceed next give whats ill weve id
        vale bueno dale vamos gracias claro sigue"""
    )
)


class Evidence(NamedTuple):
    """A signal, or a human turn that is none, whose kind is then remark."""

    kind: str
    score: float
    confidence: str
    ref: str
    record: str  # the uuid of the record that showed it, which a fork copies
    text: str
    time: str
    keys: list[str]  # what it is grouped by: a turn's topic, or the names for a failure and its fix
    before: str = ""  # what the model had just said or tried
    failed: str = ""
    error: str = ""
    fix: str = ""
    fixed_by: str = ""
    misstep: bool = False  # a wrong path or pattern, which says something only if it comes back
    is_ordinary: bool = False  # a failure that any work has: a wrong guess at a path, a merge conflict
    skipped: str = ""  # for a turn: the kinds of check that had not run since the last edit
    setting: Setting = NO_SETTING  # for a turn

    @property
    def is_turn(self) -> bool:
        return self.kind in _TURNS

    @property
    def identity(self) -> str:
        """Tells it from others of its kind. A turn typed while the agent works may have no ref."""
        return self.ref or self.text


class TranscriptEvidence(NamedTuple):
    session: str = ""
    cwd: str = ""  # where it began
    subagent: bool = False
    first_record: str = ""
    last_time: str = ""
    skipped_lines: int = 0
    problem: str = ""  # why the file was skipped
    habits: tuple[tuple[str, int], ...] = ()  # see `habits.Watcher`
    evidence: tuple[Evidence, ...] = ()


def read_transcript(path: str, context: bool = False) -> TranscriptEvidence:
    """Read one transcript. Raises OSError.

    With `context`, a turn has the end of the reply before it, which only a model needs.
    """
    transcript = FastTranscript(path, longest_line=LONGEST_LINE)
    detector = Detector()
    watcher = Watcher()
    follower = Follower()
    evidence: list[Evidence] = []
    said = ""
    first = last = None
    for event in _with_all_that_was_typed(transcript):
        last = event.place
        first = first or last
        if context:
            watcher.feed(event)
        if type(event) is ToolResult and len(event.text) > _LONGEST_OUTPUT:
            event.text = clip_middle(event.text, _LONGEST_OUTPUT)
        follower.feed(event)
        if type(event) is AssistantText:
            said = event.text if context else ""
        elif type(event) is HumanTurn:
            for signal in detector.feed(event):
                turn = _of_turn(signal, said, watcher.skipped())
                follower.begin(turn.identity, turn.keys)
                evidence.append(turn)
            said = ""
        elif signals := detector.feed(event):
            evidence += map(_of_later_signal, signals)
    for at, found in enumerate(evidence):
        if found.is_turn:
            evidence[at] = found._replace(setting=follower.setting_of(found.identity))
    if first is None or last is None:
        return TranscriptEvidence(problem=why_foreign(path))
    return TranscriptEvidence(
        first.session,
        first.cwd,
        first.subagent,
        first.uuid,
        last.time,
        transcript.skipped_lines,
        "",
        tuple(watcher.habits().items()),
        tuple(evidence),
    )


def _with_all_that_was_typed(transcript: Transcript) -> Iterator[Event]:
    """The events, and as turns too the words after a slash command and those left waiting in the queue."""
    for event in transcript:
        yield event
        if type(event) is Command and len(event.arguments.split()) > 2 and not is_own_skill(event.name):
            yield HumanTurn(event.place, event.arguments)
    yield from transcript.undelivered()


def _of_turn(signal: Signal, said: str, skipped: str = "") -> Evidence:
    refused = signal.call
    if refused and (refused.subject or not said):
        before = clip(f"[refused] {refused.tool} {_local(refused.subject, signal.place)}", _BEFORE)
    else:
        before = said and ending(said)
    found = _evidence(signal, _plain(signal.text), prompt_topic(signal.text), before)
    return found._replace(skipped=skipped)


def prompt_topic(text: str) -> list[str]:
    """What a prompt is about, without what was pasted into it and without chat."""
    prose = _PASTED.sub(" ", text)
    if "/" in prose:  # an address or a path says where the work is, and not how to do it
        prose = " ".join(piece for piece in prose.split() if piece.count("/") < 2)
    words = topic(prose[:_OPENING])
    return [word for word in words if (bare := unsigned(word)) not in _CHAT and not bare.isdigit()]


def _of_later_signal(signal: Signal) -> Evidence:
    """A signal that a call or its result gave. It may be about an earlier turn."""
    if signal.via:
        return _of_turn(signal, said="")
    return _of_call(signal)


def _of_call(signal: Signal) -> Evidence:
    place = signal.place
    call = signal.call
    fix = signal.fix
    text = _local(signal.text, place)
    if not (call and fix):
        return _of_failure(signal, text)
    unchanged = fix.subject == call.subject  # then its story is in the signal's text alone
    if signal.score >= MEDIUM and call.is_command and fix.is_command:
        broken, working = telling_parts(call.subject, signal.error, fix.subject)
        call = Attempt(call.id, call.tool, broken)
        fix = Attempt(fix.id, fix.tool, working)
    return _evidence(signal, text, failure_keys(signal))._replace(
        failed=_local(describe(call), place),
        error=_local(signal.error, place),
        fix=text.rpartition(" → ")[2] if unchanged else _local(describe(fix), place),
        fixed_by=fix.id,
        misstep=signal.cause in ("folder", "missing") or "no matches found" in signal.error,
        is_ordinary=is_wrong_path(signal),
    )


def _of_failure(signal: Signal, text: str) -> Evidence:
    call = signal.call
    keys = unmended_keys(signal)
    if not (call and keys):
        return _evidence(signal, text, [])
    return _evidence(signal, text, keys)._replace(
        failed=_local(describe(call), signal.place),
        error=_local(signal.error, signal.place),
        misstep=not is_miscall(signal),
        is_ordinary=not is_miscall(signal),
    )


def _evidence(signal: Signal, text: str, keys: list[str], before: str = "") -> Evidence:
    place = signal.place
    return Evidence(
        signal.kind, signal.score, signal.confidence, signal.ref, place.uuid, text, place.time, keys, before
    )


def _plain(redacted: str) -> str:
    line = one_line(redacted)
    return line if line.isprintable() else one_line(visible(line))


def _local(redacted: str, place: Place) -> str:
    return _plain(within_project(redacted, place.cwd))


def ending(text: str) -> str:
    """The last words of a reply. It is redacted from a blank line on, which only a key block can span."""
    start = 0 if "-----" in text else max(text.rfind("\n\n", 0, -_BEFORE), 0)
    line = one_line(visible(text[start:]))
    return line if len(line) <= _BEFORE else "…" + line[1 - _BEFORE :]
