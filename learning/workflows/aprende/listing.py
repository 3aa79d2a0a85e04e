"""The candidate list, in the user's language. Its shape is an interface that users of /aprende know."""

from __future__ import annotations

from dataclasses import dataclass, field

from learning.base.strings import clip, one_line
from learning.evidence.paging import size_of
from learning.guards.firings import NAGGING, Replay, total_lines
from learning.hosts.layout import AGENTS, INSTRUCTIONS
from learning.lessons.candidate import Candidate
from learning.lessons.phrases import Phrases
from learning.text.inert import visible

_COMFORTABLE = 8_500  # characters; the user has to read it, and a hook can show 10,000, margins included
_INDENT = "\n      "


@dataclass
class Row:
    candidate: Candidate
    overlaps: str = ""
    declined_before: bool = False
    is_just_said: bool = False  # in this conversation and no other, so the user needs no quotation
    replays: list[Replay] = field(default_factory=list)  # one for each guard
    supersedes: str = ""
    copy_stays: str = ""  # the team's copy of the lesson that it supersedes
    is_copied: bool = False  # into the repository
    generated: list[str] = field(default_factory=list)  # instruction files that a tool would overwrite
    creates: list[str] = field(default_factory=list)  # instruction files that are not there yet
    changes: list[str] = field(default_factory=list)
    mends: list[str] = field(default_factory=list)
    obstacle: str = ""  # why it could not be saved as things stand

    @property
    def firings(self) -> set[tuple[str, str]]:
        """The conversation and time of each. A call that two of its guards would stop counts once."""
        judging = (replay for replay in self.replays if replay.guard.action != "tell")
        return {(hit.conversation, hit.time) for replay in judging for hit in replay.firings}

    @property
    def breaches(self) -> set[tuple[str, str]]:
        """The firings since its rule was written."""
        written = self.candidate.rule_written
        return {(conversation, time) for conversation, time in self.firings if time >= written}


def render_listing(rows: list[Row], notes: list[str], say: Phrases, source: str) -> str:
    """The list, for a typed reply. `source` is conversation, history or rules."""
    found = say("found one" if len(rows) == 1 else "found", len(rows))
    paragraphs = [
        f"{found} {say(f'in {source}')}",
        say("how to reply"),
        _entries(rows, say, source),
        "\n".join([*notes, say("diff")]),
        ">",
    ]
    return "\n\n".join(paragraphs)


def render_bare(rows: list[Row], notes: list[str], say: Phrases, source: str) -> str:
    """The list for the picker, which says itself how to answer."""
    if len(rows) == 1:
        return "\n".join([_alone(rows[0], say), *notes])
    # One example each, since the best candidates come first, and are the first to scroll away.
    return "\n".join([_entries(rows, say, source, most_examples=1), *notes])


def _alone(row: Row, say: Phrases) -> str:
    """The only candidate. It needs no number or column, and its confidence matters only if it is in doubt."""
    candidate = row.candidate
    heading = f"[{candidate.category}] {candidate.title}"
    if candidate.confidence != "high":
        heading += f"  ({say(candidate.confidence)})"
    lines = [heading + _flags(row, say), candidate.rationale, *_particulars(row, say, 3)]
    return "\n".join(filter(None, lines)).replace(_INDENT, "\n")


def _entries(rows: list[Row], say: Phrases, source: str, most_examples: int = 3) -> str:
    """With fewer examples if they would be too long."""
    for examples in range(most_examples, -1, -1):
        entries = [_entry(number, row, say, examples) for number, row in enumerate(rows, 1)]
        if size_of(*entries) <= _COMFORTABLE:
            break
    gap = "\n" if source == "conversation" else "\n\n"
    return gap.join(entries)


def _entry(number: int, row: Row, say: Phrases, examples: int) -> str:
    candidate = row.candidate
    line = f"{number:2}. {f'[{candidate.category}]':13} {candidate.summary}  ({say(candidate.confidence)})"
    return _INDENT.join([line + _flags(row, say), *_particulars(row, say, examples)])


def _flags(row: Row, say: Phrases) -> str:
    flags = ""
    if row.overlaps:
        flags += f"  [{say('overlaps', row.overlaps)}]"
    if row.declined_before:
        flags += f"  [{say('declined')}]"
    return flags


def _particulars(row: Row, say: Phrases, examples: int) -> list[str]:
    replayed = _replay_lines(row, examples) if say.is_english else _replay_in_brief(row, say, examples)
    lines = [*_grounds(row, say), row.candidate.guard_sentence(say), *replayed, *_details(row, say)]
    return list(filter(None, lines))


def _grounds(row: Row, say: Phrases) -> list[str]:
    candidate = row.candidate
    lines = []
    if candidate.conversations and not row.is_just_said:
        phrase = "came up once" if candidate.conversations == 1 else "came up"
        lines.append(say(phrase, candidate.conversations, clip(candidate.source_excerpt, 120)))
    if candidate.rule:
        lines.append(say("written and repeated" if candidate.mentions else "written", candidate.rule_place))
    if row.breaches != row.firings:
        lines.append(say("broken since", candidate.rule_written[:10], len(row.breaches)))
    elif candidate.rule and len(row.replays) > 1 and len(breaches := row.breaches) > 1:
        where = len({conversation for conversation, _ in breaches})
        lines.append(say("broken", len(breaches), where, row.replays[0].conversations))
    return lines


def render_check(rows: list[Row], say: Phrases) -> str:
    """Just the guards and their replays, for the model that drafted them."""
    entries = ["In the order of the user's list, which may not be the draft's:"]
    for number, row in enumerate(rows, 1):
        if row.replays:
            lines = [f"{number:2}. {row.candidate.title}", row.candidate.guard_sentence(say)]
            entries.append(_INDENT.join([*lines, *_replay_lines(row, 3, for_author=True)]))
        else:
            entries.append(f"{number:2}. {row.candidate.title}  (no guard to try)")
    replays = [replay for row in rows for replay in row.replays]
    return "\n".join([*entries, "", *total_lines(replays), _verdict(rows)])


def _verdict(rows: list[Row]) -> str:
    nagging = [str(number) for number, row in enumerate(rows, 1) if any(each.nags for each in row.replays)]
    if nagging:
        return f"Would nag: {', '.join(nagging)}."
    return (
        f"No guard nags by itself. That takes over {NAGGING} firings for each 100 prompts, "
        "and a check that passes, a guard on a prompt or a `tell` before a call holds nobody up."
    )


def _replay_lines(row: Row, examples: int, *, for_author: bool = False) -> list[str]:
    lines = []
    for number, replay in enumerate(row.replays, 1):
        summary, *rest = replay.lines(examples, for_author=for_author, is_rule=bool(row.candidate.rule))
        if len(row.replays) > 1:
            summary = summary.replace("Replay:", f"Replay of guard {number}:")
        lines += [summary, *rest]
    return lines


def _replay_in_brief(row: Row, say: Phrases, examples: int) -> list[str]:
    """The count, examples and warnings, without the commentary that only English has."""
    lines = []
    for replay in row.replays:
        summary = "replay check" if replay.guard.only_checks else "replay"
        lines.append(say(summary, len(replay.firings), replay.conversations))
        lines += [f"  {hit.time[:10]}  {hit.example}" for hit in replay.examples()[:examples]]
        if replay.nags:
            lines.append(say("nags"))
        if replay.harmless and not row.candidate.rule:
            lines.append(say("too broad"))
        if replay.misses_its_lesson and not row.candidate.rule:
            lines.append(say("misses"))
    return lines


def _details(row: Row, say: Phrases) -> list[str]:
    candidate = row.candidate
    details = []
    if row.supersedes:
        details.append(say("supersedes", row.supersedes))
    if candidate.displaces:
        details.append(say("displaces", one_line(visible(candidate.displaces.name))))
    if row.copy_stays:
        details.append(say("copy stays", row.copy_stays))
    if candidate.category == "project-doc" and candidate.body:
        details.append(say("also says", one_line(visible(candidate.body))))
    details += _improvements(candidate, say)
    if candidate.mends:
        details.append(say("replaces" if candidate.replacement else "removes", say("and").join(row.mends)))
        details += candidate.mends[0].lines()
    if row.is_copied:
        details.append(say("copied"))
    if candidate.is_global:
        details.append(say("global"))
    details += [say("generated", name) for name in row.generated]
    creates = say("and").join(row.creates)
    changes = say("and").join(row.changes)
    if creates and changes:
        details.append(say("creates and changes", creates, changes))
    elif creates:
        details.append(say("creates", creates))
    elif changes and (row.generated or _goes_elsewhere(row)):
        details.append(say("changes", changes))
    if row.obstacle:
        details.append(say("obstacle", row.obstacle))
    return details


def _goes_elsewhere(row: Row) -> bool:
    """Whether an entry goes to a file that the user would not expect."""
    is_usual = all(name.endswith((INSTRUCTIONS, AGENTS)) for name in row.changes)
    return row.candidate.category == "project-doc" and not row.mends and not is_usual


def _improvements(candidate: Candidate, say: Phrases) -> list[str]:
    """What it does to something that is saved already."""
    lines = []
    if candidate.improves:
        lines.append(say("told", candidate.avoid))
    if candidate.revises and candidate.avoid:
        lines.append(say("new advice", one_line(visible(candidate.avoid))))
    if candidate.revises and candidate.applies_when:
        lines.append(say("phrases", "; ".join(candidate.applies_when)))
    return lines
