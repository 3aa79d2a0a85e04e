"""What one conversation can teach, read from its transcript so that compaction hides nothing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learning.activity.conversation import mark, session_name
from learning.base.errors import AfterwordError
from learning.base.strings import clip, short_path
from learning.evidence.numbered import Citable, Mention, Sources, edit_section
from learning.hand_edits.find import HandEdit
from learning.hosts.conversations import conversation_id, subagents_of
from learning.hosts.events import AssistantText, Compaction, HumanTurn
from learning.hosts.transcript import Transcript
from learning.secrets.redact import redact
from learning.signals import unreviewed
from learning.signals.detect import Detector, detect
from learning.signals.signals import Signal, excerpt

MAX_TURN = 20_000
_MAX_LEAD_IN = 200


@dataclass
class Turn:
    number: int
    uuid: str
    via: str
    text: str
    lead_in: str  # the end of what the model had said, or the question that it had asked
    time: str
    signal: Signal | None  # None for a reply to one of afterword's own lists

    @property
    def score(self) -> float:
        return self.signal.score if self.signal else 0.0


@dataclass
class Digest:
    """Everything in it is redacted."""

    transcript: Path | None = None
    turns: list[Turn] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    noted: list[str] = field(default_factory=list)  # lines of the signals file that the transcript lacks
    hand_edits: list[HandEdit] = field(default_factory=list)
    compactions: int = 0
    skipped_lines: int = 0

    def sources(self) -> Sources:
        conversation = conversation_id(self.transcript) if self.transcript else ""
        turns = [Citable(clip(t.text, 300), [Mention(t.uuid, conversation, t.time)]) for t in self.turns]
        return Sources([*turns, *edit_section(self.hand_edits, len(turns) + 1)[1]])

    def as_json(self) -> dict[str, object]:
        return {
            "transcript": self.transcript,
            "turns": [{"uuid": t.uuid, "via": t.via, "text": t.text, "score": t.score} for t in self.turns],
            "signals": [signal.as_json() for signal in self.signals],
            "hand_edits": list(map(asdict, self.hand_edits)),
            "noted": self.noted,
            "skipped_lines": self.skipped_lines,
        }


def read_digest(path: Path) -> Digest:
    """The digest of a transcript, with the fixes that its subagents found."""
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise AfterwordError(f"{short_path(path)} {cause}", "Give the path of a conversation's .jsonl file.")
    digest, transcript = Digest(path), Transcript(path)
    _follow(transcript, digest)
    if not (digest.turns or digest.signals) and _is_foreign(transcript):
        raise AfterwordError(
            f"{short_path(path)} is not a transcript, which is JSON Lines in UTF-8",
            "Give the path of a conversation's .jsonl file, as the client wrote it.",
        )
    digest.skipped_lines = transcript.skipped_lines
    for subagent in subagents_of(path):
        digest.signals += [signal for signal in detect(Transcript(subagent)) if signal.teaches]
    return digest


def review(digest: Digest, root: Path, session: str) -> None:
    """Add what the hooks noted to the live conversation's digest, and record that it has been looked at."""
    own, leftovers = unreviewed.lines_for(root, session)
    # A hook knows a turn by another id than the transcript does, so turns are told by their label.
    known = {session_name(signal.ref) for signal in digest.signals}
    turn_labels = ("correction", "rule", "explanation", "workflow") if digest.turns else ()
    unseen = [
        line for line in own if unreviewed.ref_of(line) not in known and line.split()[2] not in turn_labels
    ]
    digest.noted = [redact(line) for line in leftovers + unseen]
    # In the sandbox our home is read-only. The digest is no worse for that.
    with suppress(OSError):
        mark(session, "reviewed")
        unreviewed.remember_seen(session, leftovers + own)


def _is_foreign(transcript: Transcript) -> bool:
    """An empty file is a conversation not yet begun. Otherwise there must be records, which have a type."""
    with open(transcript.path, "rb") as file:
        start = file.read(1 << 20)
    return bool(start.strip()) and not (transcript.records and b'"type"' in start)


def _follow(transcript: Transcript, digest: Digest) -> None:
    detector, said = Detector(), ""
    for event in transcript:
        signals = detector.feed(event)
        digest.signals += [signal for signal in signals if signal.kind != "remark"]
        if isinstance(event, HumanTurn):
            lead_in = excerpt(" ".join(event.answers) or said, 4 * _MAX_LEAD_IN)[-_MAX_LEAD_IN:]
            text, signal = excerpt(event.text, MAX_TURN), signals[0] if signals else None
            digest.turns.append(
                Turn(
                    len(digest.turns) + 1,
                    event.place.uuid,
                    event.via,
                    text,
                    lead_in,
                    event.place.time,
                    signal,
                )
            )
            said = ""
        elif isinstance(event, AssistantText):
            said = event.text
        elif isinstance(event, Compaction):
            digest.compactions += 1
        elif digest.turns:
            # An undone edit or a run of calls shows only now what the last turn was.
            turn = digest.turns[-1]
            late = (signal for signal in signals if signal.ref == turn.uuid and signal.score > turn.score)
            turn.signal = next(late, turn.signal)
