"""What the numbers in a digest or a history stand for, so that a draft can cite them and code can count."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from learning.activity.conversation import session_file
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import read_json, write_json
from learning.base.strings import clip, one_line
from learning.consent.declined import read_declined
from learning.documents.learned import advice_in_memory
from learning.documents.lesson_pages import read_lessons
from learning.evidence.citations import BadCitation, check_citations
from learning.evidence.paging import paginate, size_of
from learning.hand_edits.find import HandEdit
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.text.inert import visible

# The last reading of each kind is kept: a look at the rules must not renumber the prompts.
Kind = Literal["prompts", "rules"]
_SAVED_SHOWN = 30
_MEMORIES_SHOWN = 15
_EDITS_ROOM = 5000  # characters


class Mention(NamedTuple):
    ref: str
    conversation: str
    time: str


class Citable(NamedTuple):
    """A prompt or a failure, and each time that it came up."""

    text: str  # redacted
    mentions: list[Mention]
    is_spoken: bool = True


class Sources(NamedTuple):
    """The numbered items of one reading."""

    numbered: list[Citable]  # the first is number 1
    is_history: bool = False
    transcripts: list[str] | None = None  # to replay guards on, if not the project's own

    def look_up(self, number: int) -> list[Citable]:
        """What a number stands for, as `check_citations` asks."""
        if not 1 <= number <= len(self.numbered):
            raise BadCitation(f"the numbers end at {len(self.numbered)}")
        return [self.numbered[number - 1]]

    def cited(self, numbers: Sequence[int]) -> list[Citable]:
        """What a draft's numbers stand for, each once. A draft with a wrong number is refused."""
        if numbers and not self.numbered:
            raise AfterwordError(
                "The draft cites numbers, and nothing numbered has been read",
                "Run `afterword digest` or `afterword history` first, or leave `cites` out.",
            )
        checked = check_citations(numbers, self.look_up)
        if checked.refused:
            number, reason = checked.refused[0]
            raise AfterwordError(
                f"The draft cites {number}, and {reason}", "Cite the number that stands before each prompt."
            )
        return checked.items


def conversations_in(cited: Iterable[Citable]) -> int:
    """In how many conversations these came up."""
    return len({mention.conversation for item in cited for mention in item.mentions})


def refs_in(cited: Iterable[Citable]) -> list[str]:
    """The transcripts' own names for each time that these came up."""
    return [mention.ref for item in cited for mention in item.mentions]


def saved_lines(project: Project) -> list[str]:
    """What is saved already, so that a draft adds to it and makes no second copy."""
    return [*_lesson_lines(project), *_memory_lines(project)]


def _memory_lines(project: Project) -> list[str]:
    """List the memories that may deserve a guard, but for those that the user has refused one for."""
    declined = read_declined(project).titles
    memories = [memory for memory in advice_in_memory(project) if _line(memory.title, 200) not in declined]
    if not memories:
        return []
    lines = ["# Memories, which have no guard"]
    lines += [_line(f"- {memory.name}: {memory.title}", 200) for memory in memories[:_MEMORIES_SHOWN]]
    if len(memories) > _MEMORIES_SHOWN:
        lines.append(f"- and {len(memories) - _MEMORIES_SHOWN:,} more, which MEMORY.md lists")
    return lines


def _lesson_lines(project: Project) -> list[str]:
    """List the lessons that a prompt may be repeating, the newest first."""
    lessons = [lesson for lesson in read_lessons(project) if lesson.active]
    if not lessons:
        return []
    lessons.sort(key=lambda lesson: lesson.created, reverse=True)
    lines = ["# Lessons that are saved already"]
    for lesson in lessons[:_SAVED_SHOWN]:
        line = _line(f"- {lesson.name}: {lesson.title}", 140)
        if lesson.guard:
            line += " [has a guard]"
        lines.append(line)
    if len(lessons) > _SAVED_SHOWN:
        lines.append(f"- and {len(lessons) - _SAVED_SHOWN:,} more, which `afterword search WORDS` finds")
    return lines


def edit_section(edits: Sequence[HandEdit], first: int) -> tuple[list[str], list[Citable]]:
    """Hand edits as lines, and what each number from `first` on stands for. It takes the newest that fit."""
    shown = next(paginate(edits, lambda edit: size_of(edit.path, *edit.lines()), _EDITS_ROOM))
    if not shown:
        return [], []
    lines = ["# Lines of the agent's that the user then changed by hand"]
    cited = []
    for number, edit in enumerate(shown, first):
        lines += [f"{number}. {_line(edit.path, 200)}", *edit.lines()]
        change = f"{_line(edit.before, 140)} → {_line(edit.after, 140)}"
        cited.append(Citable(change, [Mention(edit.ref, edit.conversation, edit.time)], is_spoken=False))
    return lines, cited


def save_sources(project: Project, kind: Kind, sources: Sources) -> bool:
    """Remember a reading, for the draft that will cite it. Returns whether it could be kept."""
    try:
        ensure_home()
        write_json(_path(project, kind), sources)
    except OSError:  # in the sandbox our home may be read-only, and the pages are no worse for that
        return False
    return True


def load_sources(project: Project, kind: Kind) -> Sources:
    try:
        numbered, is_history, transcripts = read_json(_path(project, kind), [])
        restored = [Citable(text, list(map(Mention._make, at)), spoken) for text, at, spoken in numbered]
    except (TypeError, ValueError):
        return Sources([])
    return Sources(restored, is_history, transcripts)


def _path(project: Project, kind: Kind) -> Path:
    """Where a reading is kept. Each conversation has its own; in a terminal, each project does."""
    return Path(session_file(session_id() or project.state().name[-60:], f"{kind}.json"))


def _line(text: str, limit: int) -> str:
    return clip(one_line(visible(text)), limit)
