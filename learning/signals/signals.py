"""What the detector finds. Every text in a signal is already redacted, and not yet made inert."""

from __future__ import annotations

from typing import TypedDict

from learning.base.strings import clip_middle
from learning.hosts.events import Place
from learning.secrets.redact import redact

HIGH = 0.75
MEDIUM = 0.5
REPEATS = 3  # failures of one command, or edits to one file, that make a repeated attempt
KEY_BLOCK = "PRIVATE KEY"  # the one secret that runs over many lines
_MARGIN = 300


def excerpt(text: str, limit: int) -> str:
    """The head and tail of a text, redacted. Only the words near them are searched, which is much faster."""
    if "\x1b" in text:  # a terminal's escape codes can split a secret, or be glued to it
        from learning.text.inert import visible

        return clip_middle(visible(text), limit)
    keep = limit + _MARGIN
    if len(text) <= 3 * keep or KEY_BLOCK in text:
        return clip_middle(redact(text), limit)
    head_end, tail_start = text.find(" ", keep), text.rfind(" ", 0, len(text) - keep)
    if not 0 <= head_end < tail_start:
        return clip_middle(redact(text), limit)
    return f"{redact(text[:head_end])[: limit * 2 // 3]} […] {redact(text[tail_start:])[-limit // 3 :]}"


class Attempt:
    """A tool call in brief. `subject` is its command, path or address."""

    __slots__ = ("id", "subject", "tool")

    def __init__(self, call_id: str, tool: str, subject: str) -> None:
        self.id, self.tool, self.subject = call_id, tool, subject


class Signal:
    """A moment that may be worth learning from.

    `kind` is correction, rule, explanation or workflow for a person's words, and failure, error-fix or
    repeated-attempt for tool calls. A human turn that is none of these is a remark.
    """

    __slots__ = ("call", "cause", "error", "fix", "kind", "place", "ref", "repeated", "score", "text", "via")

    def __init__(self, kind: str, score: float, ref: str, text: str, place: Place) -> None:
        self.kind, self.ref, self.text, self.place = kind, ref, text, place
        self.score = score  # from 0 to 1, for ranking; it is not a probability
        self.via = ""  # how a person's words arrived
        self.repeated = False  # they had said it before in this conversation
        self.call: Attempt | None = None  # the call that failed, was refused or was tried over and over
        self.fix: Attempt | None = None
        self.error = ""  # the lines of the output that say what went wrong
        self.cause = ""  # see `failures.cause_of`

    @property
    def confidence(self) -> str:
        if self.score >= HIGH:
            return "high"
        return "medium" if self.score >= MEDIUM else "low"

    @property
    def fixed_by(self) -> str | None:
        return self.fix.id if self.fix else None

    @property
    def teaches(self) -> bool:
        """Whether this is a fix that says something lasting about the project or its environment."""
        return self.kind == "error-fix" and self.score >= HIGH

    def as_json(self) -> dict[str, object]:
        fields = {"kind": self.kind, "confidence": self.confidence, "ref": self.ref, "text": self.text}
        return {**fields, "fixed_by": self.fixed_by, "teaches": self.teaches} if self.fix else {**fields}


class RecentTurn(TypedDict):
    ref: str
    text: str
    via: str
    words: list[str]
    score: float


class RecentEdit(TypedDict):
    path: int  # fingerprints: the texts themselves are never kept
    before: int
    after: int
    turn: int


class Failure(TypedDict):
    id: str
    tool: str
    subject: str
    error: str
    cause: str
    core: list[str]  # the words of the command that failed, out of all those in its script
    setting: list[str]  # the folders that the script entered and the variables that it set
    alongside: list[str]  # calls that were already under way, and so cannot be an answer to it
    turn: int
    age: int  # how many calls have been made since
    edited: bool  # whether a file has been edited since
    prepared: str  # the first command since then that changed something
    tries: int


class Memory(TypedDict):
    turns: list[RecentTurn]
    turn: int
    stopped: bool  # the user has just interrupted the model or refused a call
    listed: bool  # afterword has just run, so the next turn may be a reply to its list
    steps_due: int
    edits: list[RecentEdit]
    streak: int  # edits in a row to one file
    failures: list[Failure]
