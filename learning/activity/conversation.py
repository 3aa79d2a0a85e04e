"""What lessons have done in one conversation, so that none repeats itself."""

from __future__ import annotations

from learning.activity import ledger
from learning.base.sessions import session_file
from learning.base.store import append_record, locked, read_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall


class Conversation:
    """Use it in a `with`: the hooks of parallel tool calls then take turns."""

    def __init__(self, call: HookCall) -> None:
        self._call = call
        self._agent = call.text("agent_id")  # a subagent shares the conversation, but not its context
        self._path = session_file(call.session, "lessons.jsonl")
        self._lock = locked(self._path + ".lock")

    def __enter__(self) -> Conversation:
        self._lock.__enter__()
        self._records = read_records(self._path)
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.__exit__()

    def times(self, event: str, lesson: str = "") -> int:
        return sum(found.get("event") == event and found.get("lesson") == lesson for found in self._records)

    def in_context(self, *events: str) -> set[str]:
        """The lessons that this agent was told of by one of `events`, since the last compaction."""
        told: set[str] = set()
        for found in self._records:
            if found.get("agent") != self._agent:
                continue
            if found.get("event") == "compacted":
                told.clear()
            elif found.get("event") in events:
                told.add(str(found.get("lesson")))
        return told

    def note(self, event: str, lesson: str = "") -> None:
        record = {"event": event, "lesson": lesson, "agent": self._agent}
        self._records.append(record)
        append_record(self._path, record)
        if event in ledger.EVENTS:
            ledger.record(self._call.root, lesson, event, self._call.session, self._call.text("tool_use_id"))
