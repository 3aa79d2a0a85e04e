"""What the detector finds, and what it remembers. Every text here is redacted, and not yet made inert."""

from __future__ import annotations

from typing import Any, NamedTuple

from learning.base.strings import clip_middle
from learning.hosts.events import Kind, Place, kind_of
from learning.secrets.redact import redact
from learning.text.inert import visible

HIGH = 0.75
MEDIUM = 0.5
REPEATS = 3  # failures of one command, or edits to one file, that make a repeated attempt
KEY_BLOCK = "PRIVATE KEY"  # the one secret that runs over many lines
_MARGIN = 300


class Attempt(NamedTuple):
    """A tool call in brief."""

    id: str
    tool: str
    subject: str  # its command, path or address

    @property
    def is_command(self) -> bool:
        return kind_of(self.tool) is Kind.SHELL


class Signal(NamedTuple):
    """A moment that may be worth learning from.

    `kind` is correction, rule, explanation or workflow for a person's words, and failure, error-fix or
    repeated-attempt for tool calls. A human turn that is none of these is a remark.
    """

    kind: str
    score: float  # from 0 to 1, for ranking; it is not a probability
    ref: str
    text: str
    place: Place
    via: str = ""  # how a person's words arrived
    repeated: bool = False  # they had said it before in this conversation
    call: Attempt | None = None  # the call that failed, was refused or was tried over and over
    fix: Attempt | None = None
    error: str = ""  # the lines of the output that say what went wrong
    cause: str = ""  # see `error_fixes.cause_of`

    @property
    def confidence(self) -> str:
        if self.score >= HIGH:
            return "high"
        if self.score >= MEDIUM:
            return "medium"
        return "low"

    @property
    def fixed_by(self) -> str | None:
        return self.fix.id if self.fix else None

    @property
    def teaches(self) -> bool:
        """Whether this is a fix that says something lasting about the project or its environment."""
        return self.kind == "error-fix" and self.score >= HIGH

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "kind": self.kind,
            "confidence": self.confidence,
            "ref": self.ref,
            "text": self.text,
        }
        if self.fix:
            fields.update(fixed_by=self.fixed_by, teaches=self.teaches)
        return fields


class RecentTurn(NamedTuple):
    ref: str
    text: str
    via: str
    words: list[str]
    score: float


class RecentEdit(NamedTuple):
    """An edit as three fingerprints: the texts themselves are never kept."""

    path: int
    before: int
    after: int
    turn: int


class Failure(NamedTuple):
    """A failed call whose fix is still to come."""

    id: str
    tool: str
    subject: str
    error: str
    cause: str
    core: list[str]  # the words of the command that failed, out of all those in its script
    setting: list[str]  # the folders that the script entered and the variables that it set
    alongside: list[str]  # calls that were already under way, and so cannot be an answer to it
    turn: int
    age: int = 0  # how many calls have been made since
    edited: bool = False  # whether a file has been edited since
    prepared: str = ""  # the first command since then that changed something
    tries: int = 1


class Memory:
    """What the detector remembers of a conversation. It is bounded, so a hook can leave it for the next."""

    def __init__(self) -> None:
        self.turns: list[RecentTurn] = []
        self.turn = 0
        self.stopped = False  # the user has just interrupted the model or refused a call
        self.listed = False  # a question of afterword's is open, so the next turn may be the answer
        self.steps_due = 0  # calls still to come before the steps that the user gave count as a workflow
        self.edits: list[RecentEdit] = []
        self.streak = 0  # edits in a row to one file
        self.failures: list[Failure] = []

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Memory:
        memory = cls()
        vars(memory).update(stored)
        memory.turns = [RecentTurn(**turn) for turn in stored["turns"]]
        memory.edits = [RecentEdit(**edit) for edit in stored["edits"]]
        memory.failures = [Failure(**failure) for failure in stored["failures"]]
        return memory

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "turns": [turn._asdict() for turn in self.turns],
            "edits": [edit._asdict() for edit in self.edits],
            "failures": [failure._asdict() for failure in self.failures],
        }

    def last_turn_as(self, kind: str, now: Place) -> Signal:
        """A signal for the latest turn, which only the calls after it showed to be one."""
        turn = self.turns[-1]
        place = Place(turn.ref, now.time, now.session, now.cwd)
        return Signal(kind, MEDIUM, turn.ref, turn.text, place, via=turn.via)


def excerpt(text: str, limit: int) -> str:
    """The head and tail of a text, redacted. Only the words near them are searched, which is much faster."""
    if "\x1b" in text:  # a terminal's escape codes can split a secret, or be glued to it
        return clip_middle(visible(text), limit)
    keep = limit + _MARGIN
    head_end = text.find(" ", keep)
    tail_start = text.rfind(" ", 0, len(text) - keep)
    if len(text) <= 3 * keep or KEY_BLOCK in text or not 0 <= head_end < tail_start:
        return clip_middle(redact(text), limit)
    head = redact(text[:head_end])[: limit * 2 // 3]
    tail = redact(text[tail_start:])[-limit // 3 :]
    return f"{head} […] {tail}"
