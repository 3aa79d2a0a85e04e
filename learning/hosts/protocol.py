"""What afterword needs to follow a coding agent's conversations: past ones, and the one that is running.

Some hooks read transcripts, so a `Host` imports only the standard library, and its reader on first use.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from learning.hosts.events import Event, HumanTurn
from learning.hosts.loose_json import Json
from learning.hosts.questions import AskedQuestion


class RecordReader(ABC):
    """Turns the records of one transcript into events. It is given them in order."""

    @abstractmethod
    def read(self, record: Json) -> list[Event]:
        """The events that are known once this record has come."""

    def finish(self) -> Sequence[Event]:
        """The events that were held back for a record that never came."""
        return []

    def undelivered(self) -> list[HumanTurn]:
        """What the user typed in mid-turn and the agent has not been given."""
        return []


class ReadRule(Protocol):
    """One of a host's rules that keep files from its model."""

    @property
    def text(self) -> str: ...
    def covers(self, path: str) -> bool: ...


class Host(ABC):
    """A coding agent. Where a member has a default, that stands for a host which lacks the thing."""

    name: str  # of its folder here, and in AFTERWORD_HOST
    title: str  # as its users know it
    transcript_title: str  # what they call one of its transcripts

    # Byte patterns that spare parsing a transcript.
    record_keys: tuple[bytes, ...]  # the start of any transcript has one of these
    bookkeeping: tuple[bytes, ...] = ()  # lines that start with one of these, and have no uuid, hold no event
    record_start = ""  # by which to find the next record in a damaged line

    # Transcripts

    @abstractmethod
    def wrote(self, transcript: str) -> bool:
        """Whether this file is named as its transcripts are."""

    @abstractmethod
    def recorded(self, record: Json) -> bool:
        """Whether a record has the shape of its own. A transcript may have been copied under any name."""

    @abstractmethod
    def reader(self) -> RecordReader:
        """A new reader, for one transcript."""

    @abstractmethod
    def transcripts(self, root: str, subagents: bool) -> list[str]:
        """Those of the conversations begun in the project with this main root."""

    @abstractmethod
    def all_transcripts(self) -> list[str]:
        """Those of every project, with any folder that cannot be listed, for the caller to name."""

    def project_folders(self, root: str) -> list[str]:
        """The folders that hold only this project's transcripts. A host that files them together has none."""
        return []

    def project_folder_of(self, transcript: str) -> str:
        """The one of those that this transcript is in, or ""."""
        return ""

    def transcripts_in(self, folder: str) -> list[str]:
        """The conversations in one of those."""
        return []

    def subagents_of(self, transcript: str) -> list[str]:
        """The transcripts of a conversation's subagents."""
        return []

    @abstractmethod
    def conversation_id(self, transcript: str) -> str:
        """The id that its hooks and events give the conversation."""

    def unique_name(self, transcript: str) -> str:
        """What tells this transcript from all others, a subagent's from its parent's too."""
        return os.path.splitext(os.path.basename(transcript))[0]

    def recorded_id(self, conversation: str, call_id: str, time: str) -> str:
        """The transcript's id for a call that a hook noted at this time, if its hooks know another; or ""."""
        return ""

    # The live conversation. Consent is found in it, so a host that gives none cannot save.

    @abstractmethod
    def is_running(self) -> bool:
        """Whether its model is the one who runs this command."""

    def session_id(self) -> str:
        """The id of the conversation that runs this command, or ""."""
        return ""

    def live_transcript(self) -> str | None:
        """That conversation's transcript."""
        return None

    def picker_call(self, question: AskedQuestion) -> str:
        """Words that have its model ask this in a picker which our hooks can fill in; "" if it has none."""
        return ""

    def drafts_folder(self) -> str:
        """Where its model can write a draft, or "" if that is in afterword's own folder."""
        return ""

    def live_launch_folder(self) -> str:
        """The folder in which the conversation that runs this hook or command began, or ""."""
        return ""

    def skill_command(self, name: str) -> str:
        """What its user types to run one of our skills, or "" if it lacks that skill."""
        return ""

    # Its settings, for a conversation begun in `launch`

    def memory_is_off(self, launch: str) -> bool:
        """Whether it would load MEMORY.md by itself, and the user has told it not to."""
        return False

    def read_rules(self, launch: str) -> Sequence[ReadRule]:
        """What its model may not read, or only if the user is asked."""
        return []

    def added_folders(self, launch: str) -> list[str]:
        """The folders outside the project in which its model reads unasked."""
        return []
