"""A conversation as the user saw it: what was put to them, and what they replied."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from learning.base.strings import fold
from learning.consent.picker import as_reply, plans_named
from learning.consent.plans import Item
from learning.hosts.events import (
    AssistantText,
    Command,
    Event,
    HumanTurn,
    Interrupt,
    Kind,
    Notice,
    ToolCall,
    ToolResult,
)
from learning.hosts.questions import AskedQuestion, questions_in
from learning.hosts.tools import ToolUse
from learning.signals.detect import is_own
from learning.signals.scripts import Script

_NUMBERED_ROW = re.compile(r"^[ \t*_>|#\[(]{0,12}(\d{1,3})[ *_]{0,3}[.):|\]](.*)", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    """One question in the host's picker, with its answer."""

    text: str
    options: dict[str, str]  # label to description
    answer: str

    @property
    def shown(self) -> str:
        return "\n".join([self.text, *(f"{label} {about}" for label, about in self.options.items())])

    def parts(self, labels: Iterable[str]) -> tuple[list[str], str]:
        """Those of the labels that were picked, in the order of picking, and the rest of the answer.

        The parts come joined by commas, and one that holds a comma or a quote is a JSON string.
        """
        answer = f", {self.answer}, "
        rest = answer
        places = {}
        for label in sorted(labels, key=len, reverse=True):
            for spelled in (label, json.dumps(label, ensure_ascii=False)):
                if f", {spelled}, " in rest:
                    rest = rest.replace(f", {spelled}, ", ", ", 1)
                    places[label] = answer.index(f", {spelled}, ")
        words = rest[2:-2]
        if words.startswith('"'):
            with suppress(ValueError):
                words = json.loads(words)
        return sorted(places, key=places.__getitem__), words.strip()


@dataclass(frozen=True)
class Exchange:
    said: str  # the model's text and our notices since the user last spoke; they never see tool output
    reply: str
    reply_id: str
    answers_it: bool  # False for words typed mid-turn or at a permission prompt, and for a slash command
    questions: list[Question] = field(default_factory=list)
    after_work: bool = False  # the model has edited or run something of its own since the user last spoke
    plans: list[str] = field(default_factory=list)  # those for which the picker was called
    was_dismissed: bool = False  # the user pressed Escape in the picker

    @property
    def shown(self) -> str:
        return "\n".join([self.said, *(question.shown for question in self.questions)])

    @property
    def picker_failed(self) -> bool:
        """It was refused, a hook or a timer answered it, or it showed the stand-in."""
        return bool(self.plans) and not (self.answers_it or self.was_dismissed)


@dataclass(frozen=True)
class _PickerCall:
    call: ToolCall  # holds what the model asked
    result: ToolResult  # holds what was shown, once a hook had filled it in
    after: Event | None  # the user's answer, if they gave one

    def exchange(self, said: str, worked: bool) -> Exchange:
        asked = questions_in(self.call.input)
        plans = plans_named(" ".join(question.text for question in asked))
        shown = questions_in(self.result.details) or asked
        is_stand_in = bool(plans) and shown == asked
        if isinstance(self.after, HumanTurn) and not is_stand_in:
            questions = _questions(shown, self.after.answers)
            reply = "\n".join(as_reply(question.answer) for question in questions)
            return Exchange(said, reply, self.after.place.uuid, True, questions, worked, plans)
        was_dismissed = isinstance(self.after, Interrupt)
        return Exchange(said, "", self.result.place.uuid, False, plans=plans, was_dismissed=was_dismissed)


def exchanges(events: Iterable[Event]) -> Iterator[Exchange]:
    said: list[str] = []
    worked = False
    for event in _with_picker_calls(event for event in events if not event.place.subagent):
        exchange = None
        if isinstance(event, (AssistantText, Notice)):
            said.append(event.text)
        elif isinstance(event, ToolCall):
            worked = worked or _is_work(event)
        elif isinstance(event, _PickerCall):
            exchange = event.exchange("\n".join(said), worked)
        elif isinstance(event, Command):
            exchange = Exchange("\n".join(said), f"/{event.name}", event.place.uuid, answers_it=False)
        elif isinstance(event, HumanTurn):
            # Any tool may return "answers". They are the user's only if the user was asked.
            answers_it = event.via == "prompt"
            exchange = Exchange(
                "\n".join(said), as_reply(event.text), event.place.uuid, answers_it, [], worked
            )
        if exchange:
            yield exchange
        if exchange and exchange.answers_it:
            said = []
            worked = False


def _with_picker_calls(events: Iterable[Event]) -> Iterator[Event | _PickerCall]:
    """The events, with each call of the picker, its result and the way that it ended as one."""
    calls: dict[str, ToolCall] = {}
    result = None
    for event in events:
        if result and not isinstance(event, Notice):
            is_answer = isinstance(event, HumanTurn) and event.via == "answer"
            ending = event if is_answer or isinstance(event, Interrupt) else None
            yield _PickerCall(calls[result.id], result, ending)
            result = None
            if ending:
                continue
        if isinstance(event, ToolCall) and event.kind is Kind.QUESTION:
            calls[event.id] = event
        elif isinstance(event, ToolResult) and event.id in calls:
            result = event
        else:
            yield event
    if result:
        yield _PickerCall(calls[result.id], result, None)


def plain(text: str) -> str:
    """Just the words, so that bold type, escapes and rewrapping do not hide a title."""
    words = re.findall(r"[^\W_]+", fold(text.replace("&lt;", "<").replace("&gt;", ">")))
    return f" {' '.join(words) or text.strip()} "


def shows(text: str, items: Sequence[Item]) -> bool:
    """Every title, in order: a list that was reordered would give the user's numbers another meaning."""
    words = plain(text)
    position = 0
    for item in items:
        position = words.find(plain(item.title), position)
        if position < 0:
            return False
        position += len(plain(item.title)) - 1
    return all(plain(phrase) in words for item in items for phrase in item.must_show)


def misnumbers(text: str, items: Sequence[Item]) -> bool:
    """Whether a title stands under another number than its own, as in the list of some other plan."""
    rows = [(int(number), plain(row)) for number, row in _NUMBERED_ROW.findall(text)]
    for own, item in enumerate(items, 1):
        numbers = [number for number, row in rows if plain(item.title) in row]
        if numbers and own not in numbers:
            return True
    return False


def items_in(text: str, items: Sequence[Item]) -> list[int]:
    """The indexes of the items that `text` names, leaving out a title seen only as part of a longer one."""
    words = plain(text)
    found = []
    for title in sorted({plain(item.title) for item in items}, key=len, reverse=True):
        if title in words:
            words = words.replace(title, " | ")
            found += [index for index, item in enumerate(items) if plain(item.title) == title]
    return sorted(found)


def _is_work(call: ToolCall) -> bool:
    """Whether the call is work of the model's own. Looking, or running afterword, may serve the list."""
    use = ToolUse.of(call)
    if is_own(use):
        return False
    return call.kind.edits_files or (call.kind is Kind.SHELL and not Script(use.script).only_looks())


def _questions(asked: list[AskedQuestion], answers: dict[str, str]) -> list[Question]:
    options = {question.text: question.options for question in asked}
    return [Question(text, options.get(text, {}), answers.get(text, "")) for text in {**options, **answers}]
