"""What earlier runs cited, so that a later run can tell which citations no longer resolve."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from learning.base.clock import DAY
from learning.base.home import ensure_home, home_path, project_key
from learning.base.store import read_json, write_private
from learning.workflows.verdicts.schema import VerdictFinding

KEEP_DAYS = 30
MAX_REMEMBERED = 2000


class Cited(BaseModel):
    """A citation, as it stood the last time that it resolved."""

    verdict: str
    finding: VerdictFinding  # redacted; it finds the observation again, and its words are never shown
    confidence: int = Field(ge=0, le=3)
    newest: float  # the time of the newest record then: one that is newer still has come since
    seen: float


_LIST = TypeAdapter(list[Cited])


def recall_citations(folder: Path) -> list[Cited]:
    try:
        earlier = _LIST.validate_python(read_json(_path(folder), []))
    except (ValidationError, OSError):
        return []
    return [cited for cited in earlier if time.time() - cited.seen < KEEP_DAYS * DAY]


def remember_citations(folder: Path, citations: Iterable[Cited]) -> None:
    """Of two for one finding, the later is kept."""
    kept = {(cited.verdict, cited.finding.id): cited for cited in citations}.values()
    freshest = sorted(kept, key=lambda cited: -cited.seen)[:MAX_REMEMBERED]
    with suppress(OSError):  # in a read-only sandbox the report is still worth printing
        ensure_home()
        write_private(_path(folder), _LIST.dump_json(freshest, by_alias=True, exclude_unset=True))


def _path(folder: Path) -> str:
    return home_path("cache", f"verdicts-{project_key(folder)}.json")
