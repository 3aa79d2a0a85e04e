"""A Claude Code transcript in order, with the prompts that were typed while the agent worked.

Many versions of the client record those only in its queue.
"""

from __future__ import annotations

from learning.hosts.claude.claude_records import assistant_events, client_events, leave_out_picks
from learning.hosts.events import Event, HumanTurn, Notice, Place, TaskEnded, ToolResult
from learning.hosts.loose_json import Json, field, string, text_of
from learning.hosts.protocol import RecordReader
from learning.hosts.typed import ended_tasks, json_object, typed_words

_MOST_WAITING = 100


class ClaudeReader(RecordReader):
    def __init__(self) -> None:
        self._queue: PromptQueue | None = None  # most transcripts have none
        self._place = Place()
        self._asked: dict[str, object] = {}

    def read(self, record: Json) -> list[Event]:
        kind = record.get("type")
        if kind == "assistant":
            return self._in_order(assistant_events(record))
        ended = self._ended_tasks(record)
        if kind == "queue-operation":
            self._queue = self._queue or PromptQueue()
            self._queue.note(record, self._place)
        return [*ended, *self._in_order(client_events(record))]

    def _in_order(self, events: list[Event]) -> list[Event]:
        """One record's events, after the queued prompts that the agent got before them."""
        if not events:
            return events
        first = events[0]
        self._place = first.place
        leave_out_picks(events, self._asked)
        if not self._queue or isinstance(first, Notice):
            return events
        earlier = self._queue.before(first)
        if self._queue.was_given(first):
            return [*earlier]
        return [*earlier, *events]

    def _ended_tasks(self, record: Json) -> list[TaskEnded]:
        """A task's notice is queued, and then given to the agent as a prompt or as an attachment."""
        kind = record.get("type")
        if kind == "user":
            text = field(record.get("message"), "content")
        elif kind == "attachment":
            text = field(record.get("attachment"), "prompt")
        else:
            text = record.get("content")
        if not isinstance(text, str) or not text.startswith("<"):
            return []
        place = Place("", string(record.get("timestamp")), string(record.get("sessionId")), self._place.cwd)
        place.subagent = self._place.subagent
        return ended_tasks(text, place)

    def finish(self) -> list[HumanTurn]:
        return self._queue.delivered() if self._queue else []

    def undelivered(self) -> list[HumanTurn]:
        return self._queue.undelivered() if self._queue else []


class PromptQueue:
    """Follows the `queue-operation` records, so that each prompt is given once, where the agent got it.

    A prompt that is dequeued becomes an ordinary record, and `popAll` puts it back in the editor. One that is
    removed went to the agent in mid-turn, and then only newer clients write a record for it.
    """

    def __init__(self) -> None:
        self._waiting: list[HumanTurn] = []  # with no text for what the client queued itself
        self._delivered: list[HumanTurn] = []
        self._given: list[str] = []
        self._is_due = False  # a prompt's own record follows the result of the call that was under way

    def note(self, record: Json, near: Place) -> None:
        """Follow one operation. `near` is the last place seen, since these records name no folder."""
        operation = record.get("operation")
        text = typed_words(text_of(record.get("content")))
        if json_object(text):  # an event of the client's own
            text = ""
        if operation == "enqueue":
            time = string(record.get("timestamp"))
            session = string(record.get("sessionId"))
            place = Place(f"queued:{time}", time, session, near.cwd, branch=near.branch)
            self._waiting.append(HumanTurn(place, text, "queued"))
            del self._waiting[:-_MOST_WAITING]
            self._given = [given for given in self._given if given != text]
        elif operation == "popAll":
            self._waiting.clear()
        elif operation == "remove" and self._waiting:
            named = [turn for turn in self._waiting if "content" in record and turn.text == text]
            # Slash commands and notices may wait for the end of the turn, so a prompt goes first.
            removed = (named or _prompts(self._waiting) or self._waiting)[0]
            self._waiting.remove(removed)
            self._delivered.append(removed)
            self._is_due = False
        elif operation == "dequeue":
            del self._waiting[:1]

    def before(self, first: Event) -> list[HumanTurn]:
        """The delivered prompts that, now that this event has come, will get no record of their own."""
        if isinstance(first, HumanTurn):
            for turns in (self._delivered, self._waiting):
                turns[:] = [turn for turn in turns if turn.text != first.text]
        if not self._delivered or _is_queued(first):
            return []
        if isinstance(first, ToolResult):
            self._is_due = True
            return []
        if self._is_due or isinstance(first, HumanTurn):
            return self.delivered()
        return []

    def was_given(self, event: Event) -> bool:
        """Whether this is the late record of a prompt that has been given without it."""
        return isinstance(event, HumanTurn) and _is_queued(event) and event.text in self._given

    def delivered(self) -> list[HumanTurn]:
        turns = _prompts(self._delivered)
        self._delivered = []
        self._given = [turn.text for turn in turns]
        return turns

    def undelivered(self) -> list[HumanTurn]:
        return _prompts(self._waiting)


def _prompts(entries: list[HumanTurn]) -> list[HumanTurn]:
    return [entry for entry in entries if entry.text and not _is_command(entry)]


def _is_command(entry: HumanTurn) -> bool:
    return entry.text.startswith("/") and entry.text.split()[0].count("/") == 1


def _is_queued(event: Event) -> bool:
    return isinstance(event, HumanTurn) and event.via == "queued"
