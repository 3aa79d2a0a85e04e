"""What the model is asked, and the shape of its answer."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict

from learning.secrets.redact import redact_all
from learning.workflows.history.prompt_pages import NumberedLine

_UNATTENDED = """\
# Answer

You are running unattended. The history arrives as a JSON array of its lines, and you can read no other \
file, so leave out `rule`, `replaces`, `supersedes`, `repeats` and `scope`. Answer in the given schema.

- language: es if the user writes in Spanish, else en. Write the candidates in the user's language.
- title: an imperative of about 60 characters. rationale: one sentence.
- what, why, avoid, detect: one sentence each on what happened, its cause, what to do instead, and how to \
notice it coming.
- applies_when: five short requests that the user might type when the lesson applies.
- guard: a guard, or a list of them, on one line in the notation above; or "" for none."""


class BadAnswer(Exception):
    """These excerpts got no usable answer. Others may."""


class CutShort(BadAnswer):
    """The reply needed more room."""


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class FoundLesson(_Closed):
    cites: list[int]
    title: str
    rationale: str
    confidence: Literal["high", "medium", "low"]
    what: str
    why: str
    avoid: str
    detect: str
    applies_when: list[str]
    guard: str


class Judgement(_Closed):
    language: Literal["en", "es"]
    candidates: list[FoundLesson]


SCHEMA = Judgement.model_json_schema()


class Route(Protocol):
    """A way to reach a model. It adds what each request costs to its budget."""

    @property
    def destination(self) -> str: ...

    def ask(self, instructions: str, content: str, longest_reply: int) -> Judgement:
        """Raises BadAnswer for this content, and AfterwordError when no request can work."""


def instructions(references: Path) -> str:
    """The pages that `/aprende --history` follows, so that both judge alike."""
    pages = [(references / name).read_text(encoding="utf-8") for name in ("history.md", "guards.md")]
    return "\n".join([*pages, _UNATTENDED])


def message(opening: Sequence[str], excerpts: Sequence[NumberedLine]) -> str:
    """As JSON, which no text can break out of. `@` is escaped, or `claude` would attach the file named."""
    lines = list(opening)
    for (_, heading), under in groupby(excerpts, lambda excerpt: (excerpt.conversation, excerpt.heading)):
        lines += [heading, *(excerpt.line for excerpt in under)]
    return json.dumps(lines, ensure_ascii=False, separators=(",", ":")).replace("@", "\\u0040")


def judgement_in(answer: object) -> Judgement:
    try:
        return Judgement.model_validate(redact_all(answer))
    except (ValueError, RecursionError):
        raise BadAnswer("the reply did not fit the schema") from None
