"""What one conversation can teach, read from its transcript so that compaction hides nothing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from learning.activity.conversation import mark, session_name
from learning.base.errors import AfterwordError
from learning.base.strings import clip, short_path
from learning.evidence.numbered import Citable, Mention, Sources, edit_section, save_sources
from learning.hand_edits.find import HandEdit, find_hand_edits
from learning.hosts.conversations import (
    conversation_id,
    host_titles,
    inside_client,
    live_transcript,
    recorded_id,
    session_id,
    subagents_of,
)
from learning.hosts.events import AssistantText, Compaction, HumanTurn
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from learning.secrets.redact import redact
from learning.signals import unreviewed
from learning.signals.detect import Detector, detect
from learning.signals.excerpts import excerpt
from learning.signals.signal_file import time_of
from learning.signals.signals import Signal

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
    signal: Signal | None  # None if it answers or quotes afterword, or the user typed none of it
    is_reply: bool = False  # to an open question of afterword's

    @property
    def score(self) -> float:
        return self.signal.score if self.signal else 0.0


@dataclass
class Digest:
    """The turns and signals of one conversation, all redacted."""

    transcript: Path | None = None
    turns: list[Turn] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    noted: list[str] = field(default_factory=list)  # lines of the signals file that the transcript lacks
    hand_edits: list[HandEdit] = field(default_factory=list)
    compactions: int = 0
    skipped_lines: int = 0
    can_be_cited: bool = True  # its numbers are on record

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


def digest_of(project: Project, transcript: Path | None) -> Digest:
    """Digest a transcript, by default the live or the latest one, and remember its numbers for a draft."""
    path = transcript.expanduser() if transcript else _default_transcript(project)
    digest = Digest()
    if path:
        digest = read_digest(path)
        digest.hand_edits = find_hand_edits([path], also_wrote=project.transcripts(subagents=True))
    session = session_id()
    if session and (path is None or conversation_id(path) == session):
        _add_what_hooks_noted(digest, project.root, session)
    digest.can_be_cited = save_sources(project, "prompts", digest.sources())
    return digest


def _default_transcript(project: Project) -> Path | None:
    if inside_client():
        live = live_transcript()
        return Path(live) if live else None
    latest = max(project.transcripts(), key=lambda path: path.stat().st_mtime, default=None)
    if latest is None:
        raise AfterwordError(
            f"No conversation has been held in {short_path(project.root)}",
            f"Run this in a project where you use {host_titles('or')}, or give the path of a transcript.",
        )
    return latest


def read_digest(path: Path) -> Digest:
    """The digest of a transcript, with the fixes that its subagents found."""
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise AfterwordError(f"{short_path(path)} {cause}", "Give the path of a conversation's .jsonl file.")
    digest = Digest(path)
    transcript = Transcript(path)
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


def _add_what_hooks_noted(digest: Digest, root: Path, session: str) -> None:
    """Add what the hooks noted to the live conversation's digest, and record that it has been looked at."""
    own, leftovers = unreviewed.lines_for(root, session)
    # A hook knows a turn by another id than the transcript does, so turns are told by their label.
    known = {session_name(signal.ref) for signal in digest.signals}
    turn_labels = ("correction", "rule", "explanation", "workflow") if digest.turns else ()
    unseen = []
    for line in own:
        ref = session_name(recorded_id(session, unreviewed.ref_of(line), time_of(line)))
        if ref not in known and line.split()[2] not in turn_labels:
            unseen.append(line)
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
    detector = Detector()
    said = ""
    for event in transcript:
        was_asked = detector.memory.listed
        signals = detector.feed(event)
        digest.signals += [signal for signal in signals if signal.kind != "remark"]
        if isinstance(event, HumanTurn):
            lead_in = excerpt(" ".join(event.answers) or said, 4 * _MAX_LEAD_IN)[-_MAX_LEAD_IN:]
            turn = Turn(
                number=len(digest.turns) + 1,
                uuid=event.place.uuid,
                via=event.via,
                text=excerpt(event.text, MAX_TURN),
                lead_in=lead_in,
                time=event.place.time,
                signal=signals[0] if signals else None,
                is_reply=was_asked and not signals,
            )
            digest.turns.append(turn)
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
