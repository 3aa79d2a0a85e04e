"""The picker's own words, from `languages.json`. A label's key is the typed reply that it stands for."""

from __future__ import annotations

import os
from functools import cache

from learning.base.store import read_json
from learning.base.strings import fold


@cache
def languages() -> dict[str, dict[str, dict[str, str]]]:
    return dict(read_json(os.path.join(os.path.dirname(__file__), "languages.json"), {}))


def wording(key: str, language: str) -> str:
    """A label or a sentence. `language` is a code, such as "ja" or "pt-BR"; an unknown one gets English."""
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    words = languages().get(code) or languages()["en"]
    return words["labels"].get(key) or words["sentences"][key]


def as_reply(answer: str) -> str:
    """The typed reply that a label stands for, in whichever language. Other words stay as they are."""
    typed = fold(answer.strip().rstrip(".。!！"))
    for words in languages().values():
        for reply, label in words["labels"].items():
            if typed == fold(label):
                return reply
    return answer
