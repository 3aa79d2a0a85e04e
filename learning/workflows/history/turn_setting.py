"""What a turn followed, and what it made the agent do.

Words cannot tell a remark on how the agent works from one on what it should build. What the agent did
around the remark can, and in any language: it had just changed files, and it went on to take a step that
the remark names.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from learning.hosts.events import AssistantText, Event, Kind, ToolCall
from learning.hosts.tools import ToolUse
from learning.signals.scripts import MAX_SCRIPT, looks, script_of
from learning.text.similarity import VAGUE, topic, unsigned, weight
from learning.workflows.history.habits import CHECKS, TEST_FILE, checks_in, is_prose, task_of

# What git or gh was asked to do: the subcommand, and for gh all that comes before its first option.
_GIT_TASK = re.compile(r"\bgit (?:-C \S+ )?([a-z-]+)|\bgh ((?:(?! -)[^|;&\n]){1,200})")
# The tasks that hand work over, each in the words that git and GitHub have for it.
_HANDING_OVER = {"commit": "commit stage", "push": "push origin", "pr create": "create open pr pull request"}
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_PATH_PARTS = 3  # of a path, the file's name and the folders nearest to it say what it is

# The most that the agent did after a turn.
TALK = "talk"  # it looked around, and answered
GIT = "git"  # it handed work over, and changed nothing
WORK = "work"  # it changed files, or ran a check
UNKNOWN = ""  # the conversation ends with no call after the turn


class Setting(NamedTuple):
    """The setting of one turn. Each list holds those of the turn's own words that name the thing."""

    opens: bool = False  # it is the first of its conversation
    follows_edits: bool = False  # the agent changed files when it last did anything
    answers: bool = False  # the reply before it ended in a question
    outcome: str = UNKNOWN
    code: Sequence[str] = ()  # the files of the work at hand
    steps: Sequence[str] = ()  # a command, tool, skill or document that the agent then turned to
    git: Sequence[str] = ()  # what it then did with git or gh
    handed_over: Sequence[str] = ()  # of those, a commit, a push or a new pull request


NO_SETTING = Setting()


@dataclass
class _Reply:
    """What the agent did between two turns, and the words for it."""

    has_called: bool = False
    has_asked: bool = False
    has_edited: bool = False
    has_checked: bool = False
    code: set[str] = field(default_factory=set)
    steps: set[str] = field(default_factory=set)
    git: set[str] = field(default_factory=set)
    handed_over: set[str] = field(default_factory=set)

    def outcome(self, *, is_last: bool) -> str:
        """It goes by the calls alone, since a quick reading of a transcript passes over the agent's words."""
        if self.handed_over and not self.has_edited:
            return GIT
        if self.has_edited or self.has_checked:
            return WORK
        if is_last and not self.has_called:
            return UNKNOWN
        return TALK


class _Turn(NamedTuple):
    words: set[str]
    before: Setting
    reply: _Reply


class Follower:
    """Follows one transcript. Feed it every event, and tell it where each turn begins."""

    def __init__(self) -> None:
        self._turns: dict[str, _Turn] = {}
        self._reply = _Reply()
        self._last_with_calls = self._reply
        self._words: set[str] = set()  # of the latest turn
        self._code: set[str] = set()

    def begin(self, identity: str, about: Iterable[str]) -> None:
        """Note a turn with this `topic`."""
        self._words = {word for word in map(unsigned, about) if weight(word) > VAGUE}
        self._code |= self._reply.code
        before = Setting(
            opens=not self._turns,
            follows_edits=self._last_with_calls.has_edited,
            answers=self._reply.has_asked,
            code=sorted(self._words & self._code),
        )
        self._reply = _Reply()
        self._turns[identity] = _Turn(self._words, before, self._reply)

    def setting_of(self, identity: str) -> Setting:
        if identity not in self._turns:
            return NO_SETTING
        words, before, reply = self._turns[identity]
        code = set(before.code)
        if not before.follows_edits:  # after edits, a file that is new to the agent is one that it left out
            code |= words & reply.code
        steps = (words & reply.steps) - code
        if before.opens:  # it sets the task, unless it names a check that the last conversation left failing
            steps.intersection_update(CHECKS)
        return before._replace(
            outcome=reply.outcome(is_last=reply is self._reply),
            code=sorted(code),
            steps=sorted(steps),
            git=sorted(words & reply.git),
            handed_over=sorted(words & reply.handed_over),
        )

    def feed(self, event: Event) -> None:
        reply = self._reply
        if type(event) is AssistantText:
            reply.has_asked = reply.has_asked or event.text.endswith(("?", "？"))
        elif type(event) is ToolCall and self._turns:  # a subagent's transcript has no turns
            reply.has_asked = False
            reply.has_called = True
            self._last_with_calls = reply
            self._called(ToolUse.of(event))

    def _called(self, use: ToolUse) -> None:
        if use.script:
            self._ran(use.script)
        elif use.edits_files:
            self._edited(use.subject.removeprefix(use.cwd))
        elif use.kind is Kind.READ and not is_prose(use.subject):
            self._worked_on(use.subject.removeprefix(use.cwd))
        elif use.kind in (Kind.SKILL, Kind.AGENT, Kind.MCP, Kind.OTHER):
            self._reply.steps |= _words_in(use.skill or use.agent or use.tool)

    def _ran(self, script: str) -> None:
        reply = self._reply
        for git, gh in _GIT_TASK.findall(script):
            handed_over = _words_in(_HANDING_OVER.get(git or gh.strip(), ""))
            reply.handed_over |= handed_over
            reply.git |= _words_in(git or gh) | handed_over
        script = script[:MAX_SCRIPT]
        if not self._may_tell(script):
            return
        for step in script_of(script).steps:
            if step[0] not in ("git", "gh") and not looks(step):
                task = task_of(step)
                checks = checks_in(task)  # whoever asks for "lint" gets `ruff check`
                reply.has_checked = reply.has_checked or bool(checks)
                reply.steps.update(_words_in(task), checks)

    def _may_tell(self, script: str) -> bool:
        """Whether a script could change the setting. To parse them all would be a quarter of a scan."""
        reply = self._reply
        unnamed = self._words - reply.steps - self._code
        lowered = script.lower()
        if any(word in lowered for word in unnamed):
            return True
        wants_a_check = not unnamed.isdisjoint(CHECKS) or not (reply.has_edited or reply.has_checked)
        return wants_a_check and any(names.search(lowered) for names in CHECKS.values())

    def _edited(self, path: str) -> None:
        reply = self._reply
        reply.has_edited = True
        self._worked_on(path)
        if is_prose(path):
            reply.steps |= _words_in_path(path)
        elif TEST_FILE.search(os.path.basename(path)):
            reply.steps.add("test")

    def _worked_on(self, path: str) -> None:
        self._reply.code |= _words_in_path(path).difference(CHECKS)


@lru_cache(maxsize=256)  # a conversation comes back to the same few files
def _words_in_path(path: str) -> frozenset[str]:
    return _words_in(" ".join(re.split(r"[/\\]", path)[-_PATH_PARTS:]))


@lru_cache(maxsize=4096)
def _words_in(name: str) -> frozenset[str]:
    """The words of a command or a name such as `cartTotal.ts`, as `topic` gives them."""
    return frozenset(map(unsigned, topic(_BETWEEN_WORDS.sub(" ", name))))
