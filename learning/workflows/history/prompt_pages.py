"""A whole history for a model to judge: every distinct prompt, short and numbered, in pages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, cycle, groupby
from typing import NamedTuple

from learning.base.strings import clip, count, fold, one_line
from learning.evidence.numbered import Citable, Mention, Sources, edit_section, refs_in, saved_lines
from learning.evidence.paging import as_data, paginate, size_of
from learning.hand_edits.find import HandEdit
from learning.hosts.conversations import conversation_id
from learning.text.inert import visible
from learning.workflows.history.catching_up import Earlier
from learning.workflows.history.habits import describe_habits
from learning.workflows.history.history_sightings import (
    Sighting,
    conversations_among,
    distinct_projects,
    project_name,
)
from learning.workflows.history.known import Known
from learning.workflows.history.ranking import HistoryItem
from learning.workflows.history.scan_report import ItemFields, fields
from learning.workflows.history.scanning import Scan
from learning.workflows.history.themes import is_routine

PAGE = 27_400  # fuller than other pages, since little is printed around it
ONE_SITTING = 5  # pages, which is under 40,000 tokens
_PROMPT_LIMITS = (800, 400, 300, 240, 200, 160)
_NEW_LIMITS = (200, 160)  # when catching up
_EARLIER_LIMIT = 80
_ROUTINE_LIMIT = 40
_ROUTINE_SHOWN = 12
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
    unnumbered: Sequence[str] = ()  # the refs of the prompts that are only counted
    read_before: int = 0  # how many prompts an earlier run has read


@dataclass
class _Prompt:
    """One wording. It stands in the latest conversation that had it."""

    sightings: list[Sighting]
    heading: str
    conversation: int  # the one that it is listed under
    number: int = 0
    marks: list[str] = field(default_factory=list)
    is_earlier: bool = False  # it was read before, and stands under a new prompt that is like it

    @property
    def shown(self) -> Sighting:
        return self.sightings[0]

    def line(self, limit: int) -> str:
        marks = f"[{'; '.join(self.marks)}] " if self.marks else ""
        if self.is_earlier:
            return f"  {self.number}. {marks}{_head_and_tail(self.shown.evidence.text, _EARLIER_LIMIT)}"
        return f"{self.number}. {marks}{_head_and_tail(self.shown.evidence.text, limit)}"

    def excerpt(self, limit: int) -> NumberedLine:
        shown = self.shown
        return NumberedLine(
            self.number, shown.evidence.ref, self.line(limit), self.heading, shown.conversation
        )


def lay_out(
    found: Scan,
    known: Known,
    edits: Sequence[HandEdit] = (),
    read: Set[str] = frozenset(),
    *,
    is_chosen: bool = False,
) -> Layout:
    """Number and page a history, the latest first, so that one too long for a sitting loses its oldest.

    If an earlier run has `read` some of it, the pages hold only what is new, and what is like that.
    A history that `is_chosen` for this project has no part that is set aside as another's.
    """
    failures = _failures(found, known, read)
    edits = [edit for edit in edits if edit.ref not in read]
    prompts = _prompts(found, known, is_chosen)
    read_before = sum(turn.evidence.ref in read for turn in found.prompts)
    routine: list[Sighting] = []
    if read_before:
        prompts, routine = _catch_up(prompts, read, first=len(failures) + 1)
    for number, prompt in enumerate(prompts, len(failures) + 1):
        prompt.number = number
    if not (failures or prompts):
        return Layout([], Sources([]), [], read_before=read_before)
    background = [*describe_habits(found.habits), *saved_lines(known.project)]
    failed = list(_failure_excerpts(failures, known))
    opening = list(background)
    if failed:
        opening += [_FAILED, *(excerpt.line for excerpt in failed)]
    edit_lines, cited_edits = edit_section(edits, len(failures) + len(prompts) + 1)
    opening += [*edit_lines, *_routine_lines(routine)]
    for limit in _NEW_LIMITS if read_before else _PROMPT_LIMITS:
        pages = _paginated(prompts, limit, size_of(*opening))
        if len(pages) <= ONE_SITTING:
            break
    lines = [list(_page_lines(page, limit)) for page in pages]
    lines[0] = opening + lines[0]
    items = [list(map(_as_json, page)) for page in pages]
    items[0] = _failures_as_json(failures, known) + items[0]
    sittings = _sittings(pages, limit)
    sittings[0] = failed + sittings[0]
    numbered = [*map(_citable_failure, failures), *_citable_prompts(prompts, found), *cited_edits]
    return Layout(
        pages=["\n".join(as_data(page)) for page in lines],
        sources=Sources(numbered, is_history=True),
        items=items,
        opening=background,
        sittings=sittings,
        unnumbered=[*(turn.evidence.ref for turn in routine), *refs_in(cited_edits)],
        read_before=read_before,
    )


def _sittings(pages: list[list[_Prompt]], limit: int) -> list[list[NumberedLine]]:
    sittings = []
    for start in range(0, len(pages), ONE_SITTING):
        sittings.append([prompt.excerpt(limit) for prompt in chain(*pages[start : start + ONE_SITTING])])
    return sittings


def _catch_up(prompts: list[_Prompt], read: Set[str], first: int) -> tuple[list[_Prompt], list[Sighting]]:
    """The new prompts, each followed by earlier ones like it, and apart from them those that are routine."""
    new = []
    old = []
    routine = []
    for prompt in prompts:
        unread = [turn for turn in prompt.sightings if turn.evidence.ref not in read]
        if all(map(is_routine, prompt.sightings)):
            routine += unread
        elif unread:
            new.append(prompt)
        else:
            old.append(prompt)
    earlier = Earlier([prompt.shown for prompt in old])
    listed: list[_Prompt] = []
    for prompt in new:
        listed.append(prompt)
        for index in earlier.like(prompt.shown):
            alike = old[index]
            if alike.is_earlier:
                prompt.marks.append(f"like {alike.number}")
                continue
            alike.is_earlier = True
            alike.number = first + len(listed)
            alike.heading = prompt.heading
            alike.conversation = prompt.conversation
            listed.append(alike)
    return listed, routine


def _routine_lines(routine: list[Sighting]) -> list[str]:
    if not routine:
        return []
    wordings = Counter(clip(_wording(turn), _ROUTINE_LIMIT) for turn in routine)
    commonest = [f"{wording} ({times})" for wording, times in wordings.most_common(_ROUTINE_SHOWN)]
    return [f"# Routine requests and acknowledgements: {len(routine)}", "; ".join(commonest)]


def _wording(turn: Sighting) -> str:
    return fold(turn.evidence.text).rstrip(".!? ")


def _failures(found: Scan, known: Known, read: Set[str]) -> list[HistoryItem]:
    """The failures that came back, and then those seen once whose fix looks lasting."""
    failures = [item for item in found.items if item.failed and not (item.is_slip or item.is_minor)]
    worth_showing = [item for item in failures if not known.declined(item)][:_MAX_FAILURES]
    return [item for item in worth_showing if not read >= set(item.refs)]


def _failure_excerpts(failures: list[HistoryItem], known: Known) -> Iterator[NumberedLine]:
    for number, item in enumerate(failures, 1):
        marks = count(item.conversations, "conversation")
        line = f"{number}. [{marks}] {_short_failure(item.text)}"
        if cause := known.cause(item):
            line += f" [likely cause, in {clip(cause, _MAX_FAILURE)}]"
        yield NumberedLine(number, item.refs[0], line, _FAILED)


def _short_failure(text: str) -> str:
    """Shorten the call, its error and the fix each by itself, so that none is lost whole.

    The fix is what there is to learn, and may differ from the call in one word, so it has the most room.
    """
    failure, arrow, fix = text.partition(" → ")
    parts = re.split(r"( failed: )", failure, maxsplit=1)
    if len(fix) > _MAX_FAILURE:
        fix = _head_and_tail(fix, _MAX_FAILURE)
    return "".join(_head_and_tail(part, _MAX_FAILURE // 3) for part in parts) + arrow + fix


def _prompts(found: Scan, known: Known, is_chosen: bool) -> list[_Prompt]:
    conversations = defaultdict(list)
    declined = known.declined_refs.union(*(item.refs for item in found.items if known.declined(item)))
    for sighting in found.prompts:
        if sighting.evidence.ref not in declined:
            conversations[sighting.conversation].append(sighting)
    has_several = len(distinct_projects(sighting.project for sighting in found.prompts)) > 1
    checks = {habit.partition(" ")[0] for habit in found.habits}
    prompts: dict[str, _Prompt] = {}
    for turns in sorted(conversations.values(), key=lambda turns: turns[-1].evidence.time, reverse=True):
        is_elsewhere = not is_chosen and known.is_elsewhere([turns[0].project])
        heading = _heading(turns[0], is_elsewhere, has_several)
        for turn in turns:
            prompts.setdefault(_wording(turn), _Prompt([], heading, turn.conversation)).sightings.append(turn)
    for prompt in prompts.values():
        prompt.marks = list(_marks(prompt, checks))
    return list(prompts.values())


def _heading(opening: Sighting, is_elsewhere: bool, has_several: bool) -> str:
    day = day_of(opening.evidence.time)
    name = clip(one_line(visible(project_name(opening.project))), 60)
    if is_elsewhere:
        return f"# {day}, in another project: {name}"
    return f"# {day}, in {name}" if has_several else f"# {day}"


def day_of(time: str) -> str:
    return one_line(visible(time))[:10] or "an unknown day"


def _marks(prompt: _Prompt, checks: set[str]) -> Iterator[str]:
    said = prompt.shown.evidence
    if (conversations := conversations_among(prompt.sightings)) > 1:
        yield f"×{conversations}"
    # A check that was never run in the whole history may be one that the project does not have.
    if skipped := [check for check in said.skipped.split() if check in checks]:
        yield f"no {'/'.join(skipped)}"
    if said.before.startswith("[refused] "):
        yield f"refusing {clip(said.before.removeprefix('[refused] '), _MAX_REFUSED)}"


def _paginated(prompts: list[_Prompt], limit: int, taken: int) -> list[list[_Prompt]]:
    openers = {next(group).number for _, group in groupby(prompts, lambda p: p.conversation)}

    def size(prompt: _Prompt) -> int:
        if prompt.number in openers:
            return size_of(prompt.heading, prompt.line(limit))
        return size_of(prompt.line(limit))

    return list(paginate(prompts, size, PAGE, taken=taken))


def _page_lines(page: list[_Prompt], limit: int) -> Iterator[str]:
    for _, group in groupby(page, lambda prompt: prompt.conversation):
        first = next(group)
        yield first.heading
        yield from (prompt.line(limit) for prompt in chain([first], group))


def _head_and_tail(text: str, limit: int) -> str:
    """Cut a text's middle: a request opens with its point, and a remark on a paste comes last."""
    text = _LONG_WORD.sub(r"\1…\2", text)
    if len(text) <= limit:
        return text
    return f"{text[: limit * 3 // 5].rstrip()} […] {text[-limit * 2 // 5 :].lstrip()}"


def _citable_prompts(prompts: list[_Prompt], found: Scan) -> Iterator[Citable]:
    names: dict[int, str] = {}
    for turn in found.prompts:
        if turn.conversation not in names:
            names[turn.conversation] = conversation_id(turn.transcript)
    for prompt in prompts:
        mentions = [Mention(s.evidence.ref, names[s.conversation], s.evidence.time) for s in prompt.sightings]
        yield Citable(clip(prompt.shown.evidence.text, 300), mentions)


def _citable_failure(item: HistoryItem) -> Citable:
    """A failure to cite. It names only its latest conversations, so the others get a name to count by."""
    known = list(map(conversation_id, item.transcripts))
    names = known + [f"{item.refs[0]} {n}" for n in range(len(known), item.conversations)]
    mentions = [Mention(ref, name, item.last_seen) for ref, name in zip(item.refs, cycle(names))]
    return Citable(clip(item.text, 300), mentions, is_spoken=False)


def _failures_as_json(failures: list[HistoryItem], known: Known) -> list[PageItem]:
    return [
        {"number": number, **fields(item, known.covering(item)), "before": item.before}
        for number, item in enumerate(failures, 1)
    ]


def _as_json(prompt: _Prompt) -> PageItem:
    said = prompt.shown.evidence
    sightings = prompt.sightings
    projects = distinct_projects(sighting.project for sighting in sightings)
    return {
        "number": prompt.number,
        "summary": said.text,
        "kind": said.kind,
        "conversations": conversations_among(sightings),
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
