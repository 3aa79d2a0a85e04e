"""Which learnings is a prompt or a subagent's task about? When in doubt, none."""

from __future__ import annotations

import re

from learning.index.database import SIGNAL, Recallable, RecallIndex, rarities
from learning.index.scoring import ENOUGH, Wording
from learning.text.words import pairs_of

Match = tuple[float, Recallable]

_SHORTLIST = 6
_NEAR_THE_BEST = 0.8  # a learning that fits much less well than another rides on that one's words
_HEAD = 800  # characters; a long prompt asks at its start or its end
_TAIL = 400
_MOST_SENTENCES = 30
_ENOUGH_IN_A_TASK = ENOUGH + 0.4  # each sentence is another chance of a coincidence
_ENOUGH_IN_A_PROMPT = 0.75  # of a signal: more than any one word weighs, since that is a coincidence
_SHARED_BY = 8  # a word that more signals hold tells them apart less well
_WINDOW = 24  # words


def about_prompt(index: RecallIndex, prompt: str) -> list[Match]:
    """The learnings that a prompt fits, and those whose error it reports."""
    if len(prompt) > _HEAD + _TAIL:
        prompt = f"{prompt[:_HEAD]} {prompt[-_TAIL:]}"
    wording = Wording(prompt)
    reported = described(index, wording.words, set(), _ENOUGH_IN_A_PROMPT)
    return fitting(index, wording) + reported


def about_task(index: RecallIndex, task: str) -> list[Match]:
    """The learnings that fit a sentence of a task. It is long, and asks for several things."""
    sentences = [sentence for sentence in re.split(r"\. |。|\n", task) if sentence.strip()]
    matches = []
    for sentence in sentences[:_MOST_SENTENCES]:
        matches += fitting(index, Wording(sentence[:_HEAD]), _ENOUGH_IN_A_TASK)
    return matches


def fitting(index: RecallIndex, wording: Wording, enough: float = ENOUGH) -> list[Match]:
    shortlist = index.best(rarities(index, wording.words), _SHORTLIST)
    scores = [wording.score(bm25, about.heads) for bm25, about in shortlist]
    least = max(enough, _NEAR_THE_BEST * max(scores, default=0))
    return [(score, about) for score, (_, about) in zip(scores, shortlist) if score >= least]


def described(index: RecallIndex, words: list[str], context: set[str], enough: float) -> list[Match]:
    """Learnings with enough of their signal close together in `words`. `context` counts anywhere."""
    holders = index.holders([SIGNAL + word for word in (*context, *words)])
    worth = {term: _SHARED_BY / max(count, _SHARED_BY) for term, count in holders.items()}
    matches = []
    for total, about in index.best(worth, _SHORTLIST):
        if total < enough / 2:  # pairs of neighbours cannot make up the rest
            break
        best = 0.0
        for start in range(0, max(len(words) - _WINDOW // 2, 1), _WINDOW // 2):
            window = words[start : start + _WINDOW]
            shared = about.signal.keys() & {*window, *pairs_of(window), *context}
            worths = (about.signal[term] * worth.get(SIGNAL + term.split()[0], 1) for term in shared)
            best = max(best, sum(worths))
        if best >= enough:
            matches.append((best, about))
    return matches
