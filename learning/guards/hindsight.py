"""What a transcript shows and a hook cannot know: how a call went, and what the user said next."""

from __future__ import annotations

import os
import re

from learning.base.strings import clip, one_line
from learning.guards.commands import command_cues, command_matches
from learning.guards.firings import Hit, Replay
from learning.guards.language import Guard
from learning.guards.messages import DENIAL
from learning.hosts.events import ToolResult
from learning.hosts.tools import ToolUse
from learning.shell.steps import Step
from learning.signals.cues import read
from learning.signals.scripts import action, looks
from learning.signals.signals import MEDIUM
from learning.text.inert import visible
from learning.text.words import root, words_of

_RECENT_CALLS = 5
_REQUEST = 600  # characters; past that, a prompt is mostly what was pasted into it
_COMPLAINT = re.compile(r"^(?:usage:|fatal:|error[: ]|FAIL|Traceback |.*: command not found)", re.M | re.I)
_NO_CHECKS = ("cd", "chmod", "cp", "echo", "export", "gh", "git", "mkdir", "mv", "printf", "rm", "touch")
# Commands that do much the same, though a lesson may well prefer one to the other.
_TWINS = [
    ["git checkout --", "git restore"],
    ["git add -A", "git add .", "git commit -a"],
    ["git checkout -b", "git switch -c"],
    ["git push --force", "git push --force-with-lease"],
    ["git commit --no-verify", "HUSKY=0 git commit"],
    ["npm", "npx"],
    ["npm install", "npm ci"],
    ["pip", "pip3", "python -m pip", "python3 -m pip"],
    ["python", "python3"],
]


def outcome_of(use: ToolUse | None, result: ToolResult | None) -> str:
    """With `use`, a command that complained has failed, even if a pipe or a later step hid its exit code."""
    if result is None:
        return "unknown"
    if result.status != "ok":
        return "blocked" if DENIAL in result.text[:200] else result.status
    if not use or len(use.steps) < 2:
        return "ok"
    output = result.text[:2000]
    programs = tuple(f"{step.program}: " for step in use.steps if step.program)
    if any(line.startswith(programs) for line in output.split("\n")):
        return "failed"
    # What `cat` or `grep` prints may be about any error at all.
    does_work = any(step.words and not looks(step.words) for step in use.steps if step.program != "cd")
    return "failed" if does_work and _COMPLAINT.search(output) else "ok"


class Hindsight:
    """Follows one guard through conversations, and fills in its `Replay`."""

    def __init__(self, result: Replay) -> None:
        self._result, guard = result, result.guard
        armed = guard.armed()
        self._checks = armed.get("needs", {}).get("ran", [])
        self._triggers = armed.get("command", [])
        self._check_words = {_last_word(check) for check in self._checks if check[0] not in _NO_CHECKS} - {""}
        self._twins = [twin.split() for twins in _TWINS if set(twins) & set(guard.command) for twin in twins]
        self._cues = [[word] for word in self._check_words]
        if not self._checks:
            self._cues += map(command_cues, self._triggers + self._twins)
        self._wanted = _wanted(guard)
        self._since_turn: list[tuple[Hit, int]] = []  # each with the number of its call
        self._calls = 0

    def watch(self, use: ToolUse) -> None:
        self._calls += 1
        if use.script and any(all(cue in use.script for cue in cues) for cues in self._cues):
            found = {self._near_miss(step) for step in use.steps if step.words and not step.outer}
            self._result.near_misses.update(clip(one_line(visible(name)), 60) for name in found if name)

    def note(self, hit: Hit) -> None:
        self._result.hits.append(hit)
        self._since_turn.append((hit, self._calls))

    def hear(self, text: str) -> None:
        """The user's next words, which may ask for what the guard wants, or object to what it is against."""
        hits, self._since_turn = self._since_turn, []
        if not hits or not text:
            return
        if self._wanted:
            said = set(map(root, words_of(text[:_REQUEST])))
            for hit, _ in hits:
                hit.asked_for = bool(self._wanted & said)
            return
        reading = read(text)
        if reading.score < MEDIUM or reading.kind == "explanation":
            return
        guard = self._result.guard
        named = any(words and words[0] in text for words in guard.cues())
        for hit, number in hits:
            # An objection that names nothing is about the last few calls, but need not be about a reminder.
            is_recent = self._calls - number < _RECENT_CALLS and not guard.at_finish
            hit.asked_for = named or (is_recent and guard.action in ("deny", "ask"))
            if (named or is_recent) and hit.outcome == "ok":
                hit.outcome = "corrected"

    def _near_miss(self, step: Step) -> str:
        """A short name for the step, if it is like one of the guard's commands and is none of them."""
        if self._checks:
            return self._other_check(step)
        if any(command_matches(trigger, step) for trigger in self._triggers):
            return ""
        for trigger in self._triggers:
            if command_matches(trigger, step, loosely=True) and trigger[0] in step.words[1:]:
                return " ".join([*step.words[: step.words.index(trigger[0], 1)], *trigger])
        return next((" ".join(twin) for twin in self._twins if command_matches(twin, step)), "")

    def _other_check(self, step: Step) -> str:
        """Such as `golangci-lint run`, where the guard needs `make lint`. Files that it names say nothing."""
        if step.program in _NO_CHECKS or looks(step.words):
            return ""
        words = [step.program, *(word for word in action(step.words)[1:] if "/" not in word)]
        if self._check_words.isdisjoint(_parts(" ".join(words))) or words[-1] in ("help", "version"):
            return ""
        is_accepted = any(command_matches(check, step, loosely=True) for check in self._checks)
        return "" if is_accepted else " ".join(words)


def _wanted(guard: Guard) -> set[str]:
    """The words in which a person would ask for what the guard needs: lint, test, draft."""
    needs, texts = guard.needs, list(guard.unless.get("text", ()))
    texts += [
        _last_word(command.split()) for command in (*needs.get("ran", ()), *guard.unless.get("command", ()))
    ]
    texts += [_spoken_name(glob) for glob in (*needs.get("changed", ()), *needs.get("read", ()))]
    texts += [tool.rpartition("__")[2].rpartition("(")[2] for tool in needs.get("tool", ())]
    if guard.branch:
        texts.append("branch")
    return {root(word) for text in texts for word in words_of(text)}


def _spoken_name(glob: str) -> str:
    """People drop a file's ending, but "Claude" or "agents" alone is not about the instruction file."""
    stem, ending = os.path.splitext(glob)
    return ending if os.path.basename(stem).lower() in ("claude", "agents") else stem


def _last_word(command: list[str]) -> str:
    """What a command is for: `lint` in `make lint`, `test` in `mise run test:ci` and in `go test ./...`."""
    names = [
        parts[0] for word in command if "/" not in word and (parts := _parts(word)) and len(parts[0]) > 2
    ]
    return "".join(names[-1:])


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
