"""A scan for a person to read, and for scripts."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TypedDict

from learning.base.errors import AfterwordError
from learning.base.strings import clip, count, one_line, short_path
from learning.hosts.conversations import host_titles, where_to_run
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.history.history_sightings import project_name
from learning.workflows.history.known import Known
from learning.workflows.history.ranking import HistoryItem
from learning.workflows.history.scanning import Scan

SHOWN = 10
SHOWN_ONCE = 4
SHOWN_HABITS = 5
SKIPS_NAMED = 20
_WIDTH = 140
_KINDS = {"error-fix": "failure and fix", "remark": "said again"}


class ItemFields(TypedDict):
    """What `--json` says of an item."""

    summary: str
    kind: str
    conversations: int
    refs: list[str]
    fix: str | None
    routine: bool
    last_seen: str
    transcripts: list[str]
    projects: list[str]
    scope: str
    covered_by: str | None


def as_text(found: Scan, known: Known, limit: int) -> list[str]:
    items = [item for item in found.items if not (item.routine or item.is_habit)]
    wanted = [item for item in items if not known.declined(item)]
    recurring = [item for item in wanted if item.recurs]
    once = [item for item in wanted if not item.recurs]
    shown = recurring[:limit]
    singles = _worth_showing(once, limit)[: limit - len(shown)]

    lines = [_totals(found), ""]
    lines.append("What keeps coming back" if shown else "Nothing came back that looks like a lesson.")
    lines += _entries(shown, 1, known)
    if singles:
        lines += ["", "Seen in one conversation", *_entries(singles, len(shown) + 1, known)]
    lines += _habits(found.items)
    slips = sum(len(item.refs) for item in found.items if item.routine)
    left_out = {
        "more that came back (raise --limit)": len(recurring) - len(shown),
        "more seen in one conversation": len(once) - len(singles),
        "that you declined": len(items) - len(wanted),
        "routine failures (tool slips, wrong paths, checks gone green)": slips,
    }
    if notes := [f"{number:,} {what}" for what, number in left_out.items() if number]:
        lines += ["", f"Not shown: {'; '.join(notes)}."]
    return lines


def _totals(found: Scan) -> str:
    totals = f"Scanned {count(found.conversations, 'conversation')}: {count(found.signal_count, 'signal')}."
    if found.skipped_lines:
        totals += f" Skipped {count(found.skipped_lines, 'damaged or overlong line')}."
    return totals


def _worth_showing(once: list[HistoryItem], limit: int) -> list[HistoryItem]:
    """Of what was seen once, the few that stand alone. Whoever raises the limit gets the doubtful too."""
    if limit > SHOWN:
        return once[: max(SHOWN_ONCE, limit - SHOWN)]
    return [item for item in once if item.stands_alone][:SHOWN_ONCE]


def _entries(items: list[HistoryItem], first: int, known: Known) -> Iterator[str]:
    for number, item in enumerate(items, first):
        yield ""
        yield from _entry(number, item, known)


def _habits(items: list[HistoryItem]) -> Iterator[str]:
    habits = [item for item in items if item.is_habit and item.conversations > 2]
    if habits:
        yield from ("", "Habitual requests, which are not mistakes", "")
    for item in sorted(habits[:SHOWN_HABITS], key=lambda item: -item.conversations):
        yield f'    "{clip(item.text, 54)}" ({item.conversations} conversations)'


def as_json(found: Scan, known: Known, *, is_sample: bool = False) -> dict[str, object]:
    wanted = [item for item in found.items if not known.declined(item)]
    return {
        "conversations": found.conversations,
        "recurring": [_with_cause(item, known) for item in wanted if item.recurs and not item.is_habit],
        "habitual": [_with_cause(item, known) for item in wanted if item.is_habit],
        "signals": found.signals,
        "declined": len(found.items) - len(wanted),
        "skipped": [{"path": path, "reason": reason} for path, reason in found.skipped],
        "skipped_lines": found.skipped_lines,
        "sample": is_sample,
    }


def next_step(found: Scan, project: Project, scope: list[str]) -> str:
    """What to do after a scan. `scope` holds the arguments that choose the same history again."""
    if not found.conversations:
        return "Next: widen the scan, with an earlier --since or with --all."
    host, skill = where_to_run("aprende", project.root)
    command = f"{skill} {shlex.join(['--history', *scope])}"
    return (
        "This list only matches words. A model can find more, and draft guards for it.\n"
        f"Next: in {host}, run `{command}` for that, and choose what to save."
    )


def after_sample(everywhere: bool) -> str:
    wider = "" if everywhere else ", or `afterword scan --all` for every project"
    return f"Next: run `afterword scan` in a project where you use {host_titles('or')}{wider}."


def warnings(found: Scan, transcripts: Sequence[str]) -> list[str]:
    """Lines on the transcripts that could not be read. Raises AfterwordError if that is all of them."""
    lines = skipped_files(found)
    if len(found.skipped) == len(transcripts):
        raise AfterwordError(" ".join(lines), "No other transcript was found; check the path.")
    return lines


def skipped_files(found: Scan) -> list[str]:
    lines = [f"Skipped {shown_path(path)}: {reason}." for path, reason in found.skipped[:SKIPS_NAMED]]
    if len(found.skipped) > SKIPS_NAMED:
        lines.append(
            f"Skipped {len(found.skipped) - SKIPS_NAMED:,} more; `afterword scan --json` names them."
        )
    return lines


def _heading(item: HistoryItem) -> str:
    """An item's first line, such as "correction, 3 conversations, last on 2026-03-16"."""
    parts = [_KINDS.get(item.kind, item.kind)]
    if item.conversations > 1:
        parts.append(count(item.conversations, "conversation"))
    if len(item.refs) > item.conversations:
        parts.append(count(len(item.refs), "time"))
    if day := one_line(visible(item.last_seen))[:10]:
        parts.append(f"last on {day}" if len(item.refs) > 1 else day)
    return ", ".join(parts)


def project_names(roots: Sequence[str]) -> str:
    names = one_line(visible(", ".join(map(project_name, roots[:3]))))
    if len(roots) > 3:
        names += f" and {len(roots) - 3} more"
    return names


def shown_path(path: str) -> str:
    return one_line(visible(short_path(path)))


def _entry(number: int, item: HistoryItem, known: Known) -> Iterator[str]:
    yield f"{number:>2}. {_heading(item)}"
    if item.failed:
        yield f"    failed: {clip(item.failed, _WIDTH)}"
        yield f"    error:  {clip(item.error, _WIDTH)}"
        if item.fix:
            yield f"    fix:    {clip(item.fix, _WIDTH)}"
        if cause := known.cause(item):
            yield f"    cause:  probably {clip(cause, _WIDTH)}"
    else:
        yield f'    said:   "{clip(item.text, _WIDTH)}"'
        yield from (f'    also:   "{clip(wording, _WIDTH)}"' for wording in item.wordings[:1])
    yield f"    where:  {shown_path(item.transcripts[0])}"
    if item.scope == "global":
        yield f"    scope:  global, since it came up in {project_names(item.projects)}"
    if lesson := known.covering(item):
        yield f"    lesson: {lesson}"


def _with_cause(item: HistoryItem, known: Known) -> dict[str, object]:
    return {**fields(item, known.covering(item)), "cause": known.cause(item) or None}


def fields(item: HistoryItem, lesson: str) -> ItemFields:
    return {
        "summary": item.text,
        "kind": item.kind,
        "conversations": item.conversations,
        "refs": item.refs,
        "fix": item.fix or None,
        "routine": item.routine,
        "last_seen": item.last_seen,
        "transcripts": item.transcripts,
        "projects": item.projects,
        "scope": item.scope,
        "covered_by": lesson or None,
    }
