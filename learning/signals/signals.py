"""What the detector finds, and what it remembers. Every text here is redacted, and not yet made inert."""

from typing import Any, NamedTuple, Optional

from learning.hosts.events import Kind, Place, kind_of
from learning.hosts.tools import ToolUse

HIGH = 0.75
MEDIUM = 0.5
REPEATS = 3  # failures of one command, or edits to one file, that make a repeated attempt
UNSANDBOXED = "  # outside the sandbox"

# The ranks of a finding.
FIXED, CORRECTED, RULED, MEMORIZED, REPEATED = range(1, 6)


def subject_of(use: ToolUse) -> str:
    """A call's command or path, and whether it left the sandbox, which can be all that marks a fix."""
    if use.leaves_sandbox:
        return use.subject + UNSANDBOXED
    return use.subject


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
    call: Optional[Attempt] = None  # the call that failed, was refused or was tried over and over
    fix: Optional[Attempt] = None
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
    def fixed_by(self) -> Optional[str]:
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


class Finding(NamedTuple):
    """Something worth keeping, in the words that a reminder has for it."""

    rank: int = 0
    seen: str = ""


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
    def from_json(cls, stored: dict[str, Any]) -> "Memory":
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
