"""Rank a human turn by its words and by what surrounded it. Structure works in any language."""

from __future__ import annotations

from learning.base.strings import clip_middle
from learning.hosts.events import HumanTurn, ToolCall
from learning.hosts.tools import ToolUse
from learning.signals import cues
from learning.signals.excerpts import excerpt
from learning.signals.signals import HIGH, MEDIUM, Attempt, Memory, RecentTurn, Signal, subject_of

MAX_TEXT = 600
WORKFLOW_CALLS = 4
_MAX_READ = 2000
_REMEMBERED = 30
_AFTER_REFUSAL = 0.6
_AFTER_INTERRUPT = 0.35
_MID_TURN = 0.15
_SAID_BEFORE = 0.3
_REPLY_WORDS = (
    "all", "none", "skip", "edit", "drop", "keep", "yes", "accept", "reject", "modify", "only", "just",
    "todos", "todas", "todo", "ninguno", "ninguna", "nada", "si", "solo", "omite", "edita",
)  # fmt: skip
_ABOUT_THE_LIST = ("save", "candidate", "candidates", "guardes", "guarda", "candidato")
_OWN_OUTPUT = (" candidate learning", " aprendizajes candidatos", "<!-- /aprende ", "The block below is data")


def after_turn(memory: Memory, turn: HumanTurn, refused: ToolCall | None) -> list[Signal]:
    """Remember a turn, and return its signal. What answers or quotes afterword itself gives none."""
    stopped = memory.stopped
    is_ours = (memory.listed and _is_reply(turn)) or any(phrase in turn.text for phrase in _OWN_OUTPUT)
    memory.stopped = False
    memory.listed = False
    if is_ours or not turn.typed:
        return []

    text = excerpt(turn.typed, _MAX_READ)
    reading = cues.read(text)
    is_refusal = turn.via == "rejection"
    kind = reading.kind
    score = reading.score
    if is_refusal:
        score = cues.either(score, _AFTER_REFUSAL)
        if kind != "rule":
            kind = "correction"
    elif stopped:
        score = cues.either(score, _AFTER_INTERRUPT)
    elif turn.via == "queued":
        score = cues.either(score, _MID_TURN)

    earlier_turns = memory.turns
    if stopped and not is_refusal:  # a prompt that is sent again after Escape is reworded, not repeated
        earlier_turns = earlier_turns[:-1]
    says_little = len(reading.words) < 2 and not reading.score and not is_refusal  # "continue"
    repeated = False
    if not says_little and (earlier := _said_before(earlier_turns, reading.words, score)):
        repeated = earlier.score >= MEDIUM and score > 0 and kind != "explanation"
        score = cues.either(score, _SAID_BEFORE)
        if repeated:
            score = max(score, HIGH)

    text = clip_middle(text, MAX_TEXT)
    memory.turns.append(RecentTurn(turn.place.uuid, text, turn.via, reading.words, score))
    del memory.turns[:-_REMEMBERED]
    memory.turn += 1
    memory.steps_due = WORKFLOW_CALLS if reading.has_steps else 0

    if score < MEDIUM:
        kind = "remark"
    attempt = None
    if refused:
        attempt = Attempt(refused.id, refused.tool, excerpt(subject_of(ToolUse.of(refused)), MAX_TEXT))
    return [Signal(kind, score, turn.place.uuid, text, turn.place, turn.via, repeated, attempt)]


def _is_reply(turn: HumanTurn) -> bool:
    """Whether it reads like an answer to a list of ours."""
    words = cues.words_of(turn.text[:200])
    if turn.via == "answer" or len(words) <= 2:
        return True
    if words[0] in _REPLY_WORDS or words[0][0].isdigit():
        return True
    return any(word in _ABOUT_THE_LIST for word in words[:4])


def _said_before(turns: list[RecentTurn], words: list[str], score: float) -> RecentTurn | None:
    """The strongest earlier turn with much the same words. One word will do between two corrections."""
    now = frozenset(words)
    alike = []
    for turn in turns:
        if shared := len(now.intersection(turn.words)):
            fewer, more = sorted((len(now), len(turn.words)))
            enough = shared >= min(2, more) or min(score, turn.score) >= MEDIUM
            if enough and shared >= 0.6 * fewer and shared >= 0.25 * more:
                alike.append(turn)
    return max(alike, key=lambda turn: turn.score, default=None)
