"""A whole history for a model to judge: every distinct prompt, short and numbered, in pages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, cycle, groupby
from typing import NamedTuple

from learning.base.strings import clip, count, fold, one_line
from learning.evidence.numbered import Citable, Mention, Sources, edit_section, saved_lines
from learning.evidence.paging import as_data, paginate, size_of
from learning.hand_edits.find import HandEdit
from learning.hosts.conversations import conversation_id
from learning.text.inert import visible
from learning.workflows.history.habits import describe_habits
from learning.workflows.history.history_sightings import Sighting, distinct_projects, project_name
from learning.workflows.history.known import Known
from learning.workflows.history.ranking import HistoryItem
from learning.workflows.history.scan_report import ItemFields, fields
from learning.workflows.history.scanning import Scan

PAGE = 27_400  # fuller than other pages, since little is printed around it
ONE_SITTING = 5  # pages, which is under 40,000 tokens
_PROMPT_LIMITS = (800, 400, 300, 240, 200, 160)
_MAX_FAILURES = 20
_MAX_FAILURE = 260
_MAX_REFUSED = 70
_FAILED = "# Calls that failed"
_LONG_WORD = re.compile(r"(?<!\S)([!-~]{12})[!-~]{8,}([!-~]{20})(?!\S)")  # an address, a path or a hash


class NumberedLine(NamedTuple):
    """A numbered line of the pages, for a model that is sent them."""

    number: int
    ref: str
    line: str
    heading: str
    conversation: int = -1


class PageItem(ItemFields):
    """What `--json` says of a numbered line."""

    number: int
    before: str


class Layout(NamedTuple):
    """A history in pages, and what each number on them stands for."""

    pages: list[str]  # each is fenced
    sources: Sources
    items: list[list[PageItem]]  # for each page, what it holds, as `--json` gives it
    opening: Sequence[str] = ()  # the lines before the numbered ones
    sittings: Sequence[list[NumberedLine]] = ()  # the numbered lines, in parts that a model can judge at once


@dataclass
class _Prompt:
    """One wording. It stands in the latest conversation that had it."""

    sightings: list[Sighting]
    number: int = 0
    heading: str = ""
    marks: list[str] = field(default_factory=list)

    @property
    def shown(self) -> Sighting:
        return self.sightings[0]

    def line(self, limit: int) -> str:
        marks = f"[{'; '.join(self.marks)}] " if self.marks else ""
        return f"{self.number}. {marks}{_head_and_tail(self.shown.evidence.text, limit)}"

    def excerpt(self, limit: int) -> NumberedLine:
        shown = self.shown
        return NumberedLine(
            self.number, shown.evidence.ref, self.line(limit), self.heading, shown.conversation
        )


def lay_out(found: Scan, known: Known, edits: Sequence[HandEdit] = ()) -> Layout:
    """Number and page a history, the latest first, so that one too long for a sitting loses its oldest."""
    failures = _failures(found, known)
    prompts = _prompts(found, known, first=len(failures) + 1)
    if not (failures or prompts):
        return Layout([], Sources([]), [])
    background = [*describe_habits(found.habits), *saved_lines(known.project)]
    failed = list(_failure_excerpts(failures, known))
    opening = list(background)
    if failed:
        opening += [_FAILED, *(excerpt.line for excerpt in failed)]
    edit_lines, cited_edits = edit_section(edits, len(failures) + len(prompts) + 1)
    opening += edit_lines
    for limit in _PROMPT_LIMITS:
        pages = _paginated(prompts, limit, size_of(*opening))
        if len(pages) <= ONE_SITTING:
            break
    lines = [list(_page_lines(page, limit)) for page in pages]
    items = [list(map(_as_json, page)) for page in pages]
    lines[0][:0] = opening
    items[0][:0] = [
        {"number": number, **fields(item, known.covering(item)), "before": item.before}
        for number, item in enumerate(failures, 1)
    ]
    names: dict[int, str] = {}
    for turn in found.prompts:
        if turn.conversation not in names:
            names[turn.conversation] = conversation_id(turn.transcript)
    numbered = [*map(_citable_failure, failures), *(_citable_prompt(prompt, names) for prompt in prompts)]
    sittings = []
    for start in range(0, len(pages), ONE_SITTING):
        sittings.append([prompt.excerpt(limit) for prompt in chain(*pages[start : start + ONE_SITTING])])
    sittings[0][:0] = failed
    fenced = ["\n".join(as_data(page)) for page in lines]
    return Layout(fenced, Sources(numbered + cited_edits, is_history=True), items, background, sittings)


def _failures(found: Scan, known: Known) -> list[HistoryItem]:
    """The failures that came back, and then those seen once whose fix looks lasting."""
    failures = [item for item in found.items if item.failed and not (item.routine or item.is_minor)]
    return [item for item in failures if not known.declined(item)][:_MAX_FAILURES]


def _failure_excerpts(failures: list[HistoryItem], known: Known) -> Iterator[NumberedLine]:
    for number, item in enumerate(failures, 1):
        marks = count(item.conversations, "conversation")
        line = f"{number}. [{marks}] {_short_failure(item.text)}"
        if cause := known.cause(item):
            line += f" [likely cause, in {clip(cause, _MAX_FAILURE)}]"
        yield NumberedLine(number, item.refs[0], line, _FAILED)


def _short_failure(text: str) -> str:
    """Shorten the call, its error and the fix each by itself, so that none is lost whole."""
    parts = re.split(r"( failed: | → )", text, maxsplit=2)
    return "".join(_head_and_tail(part, _MAX_FAILURE // 3) for part in parts)


def _prompts(found: Scan, known: Known, first: int) -> list[_Prompt]:
    conversations = defaultdict(list)
    declined = known.declined_refs.union(*(item.refs for item in found.items if known.declined(item)))
    for sighting in found.prompts:
        if sighting.evidence.ref not in declined:
            conversations[sighting.conversation].append(sighting)
    has_several = len(distinct_projects(sighting.project for sighting in found.prompts)) > 1
    checks = {habit.partition(" ")[0] for habit in found.habits}
    prompts: dict[str, _Prompt] = {}
    for turns in sorted(conversations.values(), key=lambda turns: turns[-1].evidence.time, reverse=True):
        heading = _heading(turns[0], known, has_several)
        for turn in turns:
            wording = fold(turn.evidence.text).rstrip(".!? ")
            prompts.setdefault(wording, _Prompt([], heading=heading)).sightings.append(turn)
    for number, prompt in enumerate(prompts.values(), first):
        prompt.number = number
        prompt.marks = list(_marks(prompt, checks))
    return list(prompts.values())


def _heading(opening: Sighting, known: Known, has_several: bool) -> str:
    day = day_of(opening.evidence.time)
    name = clip(one_line(visible(project_name(opening.project))), 60)
    if known.is_elsewhere([opening.project]):
        return f"# {day}, in another project: {name}"
    return f"# {day}, in {name}" if has_several else f"# {day}"


def day_of(time: str) -> str:
    return one_line(visible(time))[:10] or "an unknown day"


def _marks(prompt: _Prompt, checks: set[str]) -> Iterator[str]:
    said = prompt.shown.evidence
    if (conversations := len({sighting.conversation for sighting in prompt.sightings})) > 1:
        yield f"×{conversations}"
    # A check that was never run in the whole history may be one that the project does not have.
    if skipped := [check for check in said.skipped.split() if check in checks]:
        yield f"no {'/'.join(skipped)}"
    if said.before.startswith("[refused] "):
        yield f"refusing {clip(said.before.removeprefix('[refused] '), _MAX_REFUSED)}"


def _paginated(prompts: list[_Prompt], limit: int, taken: int) -> list[list[_Prompt]]:
    openers = {next(group).number for _, group in groupby(prompts, lambda p: p.shown.conversation)}

    def size(prompt: _Prompt) -> int:
        if prompt.number in openers:
            return size_of(prompt.heading, prompt.line(limit))
        return size_of(prompt.line(limit))

    return list(paginate(prompts, size, PAGE, taken=taken))


def _page_lines(page: list[_Prompt], limit: int) -> Iterator[str]:
    for _, group in groupby(page, lambda prompt: prompt.shown.conversation):
        first = next(group)
        yield first.heading
        yield from (prompt.line(limit) for prompt in chain([first], group))


def _head_and_tail(text: str, limit: int) -> str:
    """Cut a text's middle: a request opens with its point, and a remark on a paste comes last."""
    text = _LONG_WORD.sub(r"\1…\2", text)
    if len(text) <= limit:
        return text
    return f"{text[: limit * 3 // 5].rstrip()} […] {text[-limit * 2 // 5 :].lstrip()}"


def _citable_prompt(prompt: _Prompt, names: dict[int, str]) -> Citable:
    mentions = [Mention(s.evidence.ref, names[s.conversation], s.evidence.time) for s in prompt.sightings]
    return Citable(clip(prompt.shown.evidence.text, 300), mentions)


def _citable_failure(item: HistoryItem) -> Citable:
    """A failure to cite. It names only its latest conversations, so the others get a name to count by."""
    known = list(map(conversation_id, item.transcripts))
    names = known + [f"{item.refs[0]} {n}" for n in range(len(known), item.conversations)]
    mentions = [Mention(ref, name, item.last_seen) for ref, name in zip(item.refs, cycle(names))]
    return Citable(clip(item.text, 300), mentions, is_spoken=False)


def _as_json(prompt: _Prompt) -> PageItem:
    said = prompt.shown.evidence
    sightings = prompt.sightings
    projects = distinct_projects(sighting.project for sighting in sightings)
    return {
        "number": prompt.number,
        "summary": said.text,
        "kind": said.kind,
        "conversations": len({sighting.conversation for sighting in sightings}),
        "refs": [sighting.evidence.ref for sighting in sightings],
        "fix": None,
        "routine": False,
        "last_seen": max(sighting.evidence.time for sighting in sightings),
        "transcripts": list(dict.fromkeys(sighting.transcript for sighting in sightings))[:5],
        "projects": projects,
        "scope": "global" if len(projects) > 1 else "project",
        "covered_by": None,
        "before": said.before,
    }
