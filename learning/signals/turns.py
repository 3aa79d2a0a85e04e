"""Rank a human turn by its words and by what surrounded it. Structure works in any language."""

from __future__ import annotations

from learning.base.strings import clip_middle
from learning.hosts.events import HumanTurn, Place, ToolCall
from learning.hosts.tools import ToolUse
from learning.signals import cues
from learning.signals.scripts import subject_of
from learning.signals.signals import HIGH, MEDIUM, Attempt, Memory, RecentTurn, Signal, excerpt

MAX_TEXT = 600
WORKFLOW_CALLS = 4
_MAX_READ = 2000
_REMEMBERED = 30
_AFTER_REFUSAL, _AFTER_INTERRUPT, _MID_TURN, _SAID_BEFORE = 0.6, 0.35, 0.15, 0.3
_REPLY_WORDS = (
    "all", "none", "skip", "edit", "drop", "keep", "yes", "accept", "reject", "modify", "only", "just",
    "todos", "todas", "todo", "ninguno", "ninguna", "nada", "si", "solo", "omite", "edita",
)  # fmt: skip
_ABOUT_THE_LIST = ("save", "candidate", "candidates", "guardes", "guarda", "candidato")
_OWN_OUTPUT = (" candidate learning", " aprendizajes candidatos", "<!-- /aprende ", "The block below is data")


def after_turn(memory: Memory, turn: HumanTurn, refused: ToolCall | None) -> list[Signal]:
    stopped, listed = memory["stopped"], memory["listed"]
    memory["stopped"] = memory["listed"] = False
    if not turn.typed or (listed and _is_reply(turn)) or any(phrase in turn.text for phrase in _OWN_OUTPUT):
        return []
    text = excerpt(turn.typed, _MAX_READ)
    reading = cues.read(text)
    kind, score = reading.kind, reading.score
    if turn.via == "rejection":
        score = cues.either(score, _AFTER_REFUSAL)
    elif stopped:
        score = cues.either(score, _AFTER_INTERRUPT)
    elif turn.via == "queued":
        score = cues.either(score, _MID_TURN)
    if turn.via == "rejection" and kind != "rule":
        kind = "correction"

    # A prompt that is sent again after Escape has been reworded, not repeated.
    resent = stopped and turn.via != "rejection"
    says_little = len(reading.words) < 2 and not reading.score and turn.via != "rejection"  # "continue"
    earlier = _said_before(
        memory["turns"][: -1 if resent else None], [] if says_little else reading.words, score
    )
    repeated = earlier is not None and earlier["score"] >= MEDIUM and score > 0 and kind != "explanation"
    if earlier is not None:
        score = max(cues.either(score, _SAID_BEFORE), HIGH if repeated else 0.0)

    text = clip_middle(text, MAX_TEXT)
    entry: RecentTurn = {
        "ref": turn.place.uuid,
        "text": text,
        "via": turn.via,
        "words": reading.words,
        "score": score,
    }
    memory["turns"] = [*memory["turns"][1 - _REMEMBERED :], entry]
    memory["turn"] += 1
    memory["steps_due"] = WORKFLOW_CALLS if reading.has_steps else 0

    signal = Signal(kind if score >= MEDIUM else "remark", score, turn.place.uuid, text, turn.place)
    signal.via, signal.repeated = turn.via, repeated
    if refused:
        signal.call = Attempt(refused.id, refused.tool, excerpt(subject_of(ToolUse.of(refused)), MAX_TEXT))
    return [signal]


def recall_turn(memory: Memory, kind: str, now: Place) -> Signal:
    """A signal for the latest turn, which only the calls after it showed to be one."""
    turn = memory["turns"][-1]
    place = Place(turn["ref"], now.time, now.session, now.cwd)
    signal = Signal(kind, MEDIUM, turn["ref"], turn["text"], place)
    signal.via = turn["via"]
    return signal


def _is_reply(turn: HumanTurn) -> bool:
    words = cues.words_of(turn.text[:200])
    if turn.via == "answer" or len(words) <= 2:
        return True
    return words[0] in _REPLY_WORDS or words[0][0].isdigit() or any(w in _ABOUT_THE_LIST for w in words[:4])


def _said_before(turns: list[RecentTurn], words: list[str], score: float) -> RecentTurn | None:
    """The strongest earlier turn with much the same words. One word will do between two corrections."""
    now = frozenset(words)
    best = None
    for turn in turns:
        if shared := len(now.intersection(turn["words"])):
            fewer, more = sorted((len(now), len(turn["words"])))
            enough = shared >= min(2, more) or min(score, turn["score"]) >= MEDIUM
            if enough and shared >= 0.6 * fewer and shared >= 0.25 * more:
                best = turn if best is None or turn["score"] > best["score"] else best
    return best
