"""Decide where each learning goes: by its kind, unless the draft knows better."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from learning.base.clock import timestamp
from learning.base.dates import parse_time
from learning.base.errors import AfterwordError
from learning.base.strings import one_line, slugify
from learning.hosts.conversations import session_id
from learning.markers.comments import NOTE, Marker, digest
from learning.markers.waiting import Waiting
from learning.secrets.redact import redact
from learning.workflows.save_learnings.draft import AGENT_NAME, DraftedLearning

MAIN_AGENT = "main"

Destination = Literal["journal", "wiki", "agent", "skill"]


@dataclass(frozen=True)
class Learning:
    """A marker or a drafted learning, and where it goes."""

    key: str  # what the journal knows it by
    topic: str
    kind: str
    body: str
    doc_impact: str
    time: str
    conversation: str
    agent: str  # whose journal it goes in
    to: Destination
    marker: str = ""  # its hash, if it came from one
    routed: bool = False  # the draft said where it goes
    skill: str = ""
    page: str = ""
    summary: str = ""

    @property
    def text(self) -> str:
        """What its page is to say."""
        return self.page or self.body


def route(
    waiting: Sequence[Waiting], entries: Sequence[DraftedLearning], known: Collection[str], agent: str
) -> list[Learning]:
    """The markers, then the draft's own learnings. `known` also holds the hashes of markers saved before."""
    for entry in entries:
        if entry.marker is not None and entry.marker not in known:
            raise AfterwordError(
                f"The draft names marker {entry.marker}, which is not in the chosen transcripts",
                "Use a hash that `afterword save --from-markers --dry-run` shows for them.",
            )
    learnings = []
    for item in waiting:
        learning = _by_kind(item.marker, item.time, Path(item.transcript).stem, item.subagent or agent)
        learning = replace(learning, marker=item.marker.hash)
        refined = [_refined(learning, entry) for entry in entries if entry.marker == learning.marker]
        learnings += refined or [learning]
    for entry in entries:
        if entry.marker is None:
            learning = stated(entry.topic or "", entry.kind or "", entry.body or "", agent)
            learnings.append(_refined(learning, entry))
    return learnings


def stated(topic: str, kind: str, body: str, agent: str) -> Learning:
    """A learning that the model took from the live conversation."""
    return _by_kind(Marker(topic, kind, body), "", session_id(), agent)


def _by_kind(marker: Marker, time: str, conversation: str, agent: str) -> Learning:
    key = digest(marker.topic, one_line(marker.body))
    return Learning(
        key=key,
        topic=marker.topic if redact(marker.topic) == marker.topic else f"redacted-{key[:8]}",
        kind=marker.kind,
        body=marker.body,
        doc_impact=marker.doc_impact,
        time=timestamp(parse_time(time)),
        conversation=re.sub(r"[^\w-]", "", conversation)[:8],
        agent=agent if re.fullmatch(AGENT_NAME, agent) else slugify(agent, fallback=MAIN_AGENT),
        to=_default_place(marker.kind),
    )


def _default_place(kind: str) -> Destination:
    return "journal" if kind in ("bug-fix", NOTE) else "wiki"


def _implied_place(entry: DraftedLearning) -> Destination | None:
    if entry.skill:
        return "skill"
    if entry.agent:
        return "agent"
    if entry.page:
        return "wiki"
    return None


def _refined(learning: Learning, entry: DraftedLearning) -> Learning:
    """The learning, with whatever the draft says otherwise."""
    to = entry.to or _implied_place(entry)
    kind = entry.kind or learning.kind
    refined = replace(
        learning,
        topic=entry.topic or learning.topic,
        kind=kind,
        doc_impact=entry.doc_impact or learning.doc_impact,
        agent=entry.agent or learning.agent,
        to=to or _default_place(kind),
        routed=bool(to),
        skill=entry.skill or "",
        page=entry.page or "",
        summary=entry.summary or "",
    )
    if refined.to != "journal" and learning.kind == NOTE and not entry.topic:
        raise AfterwordError(f"Marker {learning.marker} has no topic to name a page", "Give it a `topic`.")
    return refined
