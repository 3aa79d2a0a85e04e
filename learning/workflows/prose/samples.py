"""The countable side of a writer's style, for the model that describes the rest."""

from __future__ import annotations

import re
from statistics import median, quantiles

from learning.base.errors import AfterwordError
from learning.workflows.prose.diff.tokens import Tokens

_FEWEST_WORDS = 100
_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|^```.*?^```|^#+ [^\n]*", re.S | re.M)
_HABITS = {
    "contractions": r"\w['’](?:t|re|ve|ll|d|m)\b|\b(?:it|that|there|what|here|he|she|let)['’]s\b",
    "I, me, my": r"\b(?:I|me|my)\b",
    "you, your": r"\byour?\b",
    "we, our": r"\b(?:we|our)\b",
    "questions": r"\?",
    "exclamations": r"!",
    "dashes": r"—|(?<=\w) (?:–|--?) ",
    "semicolons": r";",
    "brackets": r"(?<!\])\(",
}


def measure(samples: list[str]) -> list[str]:
    text = "\n\n".join(_NOT_PROSE.sub("", sample) for sample in samples)
    tokens = Tokens(text)
    lengths = [length for sentence in tokens.sentences if (length := len(tokens.words(sentence)))]
    words = sum(lengths)
    if words < _FEWEST_WORDS or len(lengths) < 2:
        raise AfterwordError(
            f"The samples hold {words} words of prose, too little to show a voice",
            f"Give at least {_FEWEST_WORDS} words in several sentences; 1,000 is better.",
        )
    short, *_, long = quantiles(lengths, n=10, method="inclusive")
    paragraphs = len(re.split(r"\n\s*\n", text.strip()))
    rates = (
        f"{name} {len(re.findall(form, text, re.I)) * 1000 / words:.0f}" for name, form in _HABITS.items()
    )
    return [
        f"Words: {words:,}",
        f"Words a sentence: median {median(lengths):.0f}, most between {short:.0f} and {long:.0f}",
        f"Sentences a paragraph: {len(lengths) / paragraphs:.1f}",
        f"In 1,000 words: {'; '.join(rates)}",
    ]
