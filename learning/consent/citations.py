"""What the numbers in a digest or a history stand for, so that a draft can cite them and code can count."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from learning.activity.conversation import session_file
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import read_json, write_json
from learning.base.strings import clip, one_line
from learning.documents.lessons import read_lessons
from learning.hand_edits.find import HandEdit
from learning.hosts.conversations import session_id
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.text.pages import paginate, size_of

# The last reading of each kind is kept: a look at the rules must not renumber the prompts.
Kind = Literal["prompts", "rules"]
_SAVED_SHOWN = 30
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
    numbered: list[Citable]  # the first is number 1
    is_history: bool = False
    transcripts: list[str] | None = None  # to replay guards on, if not the project's own

    def cited(self, numbers: list[int]) -> list[Citable]:
        for number in numbers:
            if not self.numbered:
                raise AfterwordError(
                    "The draft cites numbers, and nothing numbered has been read",
                    "Run `afterword digest` or `afterword history` first, or leave `cites` out.",
                )
            if number > len(self.numbered):
                raise AfterwordError(
                    f"The draft cites {number}, and the numbers end at {len(self.numbered)}",
                    "Cite the number that stands before each prompt.",
                )
        return [self.numbered[number - 1] for number in dict.fromkeys(numbers)]


def saved_lines(project: Project) -> list[str]:
    """The lessons that a prompt may be repeating, the newest first."""
    lessons = sorted((x for x in read_lessons(project) if x.active), key=lambda x: x.created, reverse=True)
    lines = [
        clip(one_line(visible(f"- {x.name}: {x.title}")), 140) + (" [has a guard]" if x.guard else "")
        for x in lessons[:_SAVED_SHOWN]
    ]
    if len(lessons) > _SAVED_SHOWN:
        lines.append(f"- and {len(lessons) - _SAVED_SHOWN:,} more, which `afterword search WORDS` finds")
    return ["# Lessons that are saved already", *lines] if lines else []


def edit_section(edits: Sequence[HandEdit], first: int) -> tuple[list[str], list[Citable]]:
    """Hand edits as lines, and what each number from `first` on stands for. It takes the newest that fit."""
    shown = next(paginate(edits, lambda edit: size_of(edit.path, *edit.lines()), _EDITS_ROOM))
    lines = ["# Lines of the agent's that the user then changed by hand"] if shown else []
    cited = []
    for number, edit in enumerate(shown, first):
        lines += [f"{number}. {clip(one_line(visible(edit.path)), 200)}", *edit.lines()]
        before, after = (clip(one_line(visible(text)), 140) for text in (edit.before, edit.after))
        mention = Mention(edit.ref, edit.conversation, edit.time)
        cited.append(Citable(f"{before} → {after}", [mention], is_spoken=False))
    return lines, cited


def save_sources(project: Project, kind: Kind, sources: Sources) -> None:
    with suppress(OSError):  # in the sandbox our home may be read-only, and the pages are no worse for that
        ensure_home()
        write_json(_path(project, kind), sources)


def load_sources(project: Project, kind: Kind) -> Sources:
    try:
        numbered, is_history, transcripts = read_json(_path(project, kind), [])
        restored = [Citable(text, list(map(Mention._make, at)), spoken) for text, at, spoken in numbered]
    except (TypeError, ValueError):
        return Sources([])
    return Sources(restored, is_history, transcripts)


def _path(project: Project, kind: Kind) -> Path:
    """Each conversation has its own reading. In a terminal, each project does."""
    return Path(session_file(session_id() or project.state().name[-60:], f"{kind}.json"))
