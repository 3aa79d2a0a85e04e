"""What a transcript shows and a hook cannot know: how a call went, and what the user said next."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from learning.base.strings import clip, one_line
from learning.guards.firings import Heard, Hit, Replay, is_objection
from learning.guards.keys import CHECK, Guard
from learning.guards.messages import DENIAL
from learning.guards.spellings import Spelling, runs, written_words
from learning.hosts.events import ToolResult
from learning.hosts.layout import AGENTS, INSTRUCTIONS
from learning.hosts.tools import ToolUse
from learning.shell.steps import Step
from learning.signals.scripts import action, looks
from learning.text.inert import visible
from learning.text.words import root, split_words, words_of

_HELD = 2000  # characters of a text that may be quoted; it is redacted only then, since that is slow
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
    """How a call went. With `use`, a command that complained has failed, even behind a pipe."""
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
        guard = result.guard
        self._result = result
        self._checks = guard.needs.get("ran", ())
        checks = [written_words(check).words for check in self._checks]
        self._check_words = {_last_word(words) for words in checks if words[0] not in _NO_CHECKS} - {""}
        self._triggers = guard.command
        self._twins = [twin for twins in _TWINS if set(twins) & set(guard.command) for twin in twins]
        self._wanted = _wanted(guard)
        self._since_turn: list[tuple[Hit, int]] = []  # each with the number of its call
        self._awaiting_sequel: Hit | None = None
        self._calls = 0
        self._prompt = ""

    def watch(self, use: ToolUse) -> None:
        """Count the commands in a call that are like the guard's, and that it does not cover."""
        self._calls += 1
        if self._awaiting_sequel:
            self.see(use.script or f"{use.tool} {use.subject}")
        if use.script and (self._check_words or (self._triggers and not self._checks)):
            found = {self._near_miss(step) for step in use.steps if step.words and not step.outer}
            self._result.near_misses.update(clip(one_line(visible(name)), 60) for name in found if name)

    def see(self, deed: str) -> None:
        """Take in a call or words of the agent's, as the sequel to the last hit."""
        if self._awaiting_sequel:
            self._awaiting_sequel.sequel = deed[:_HELD]
            self._awaiting_sequel = None

    def interrupted(self) -> None:
        for hit in self._recent():
            if hit.outcome == "ok":
                hit.outcome = "interrupted"

    def note(self, hit: Hit, steps: Sequence[Step] = ()) -> None:
        """Take in a hit, with the steps of its call."""
        hit.prompt = self._prompt
        if matching := next((step for step in steps if runs(self._triggers, step)), None):
            hit.command = " ".join(action(matching.words))
        self._awaiting_sequel = hit
        self._result.hits.append(hit)
        self._since_turn.append((hit, self._calls))

    def hear(self, text: str) -> None:
        """Take in the user's next words, which may ask for what the guard wants, or object to a call."""
        hits = [hit for hit, _ in self._since_turn]
        recent = self._recent()
        self._since_turn = []
        self._awaiting_sequel = None
        self._prompt = text[:_HELD]
        if not text:
            return
        self._result.heard.append(Heard(self._prompt, hits))
        for hit in hits:
            hit.answer = self._prompt
        if hits and self._wanted:
            said = set(map(root, words_of(text[:_REQUEST])))
            for hit in hits:
                hit.asked_for = bool(self._wanted & said)
                hit.is_hinted = hit.asked_for
        elif hits and is_objection(text):
            guard = self._result.guard
            named = any(word in text for word in landmarks(guard))
            # An objection that names nothing is about the last few calls, but need not be about a reminder.
            for hit in hits if named else recent:
                hit.asked_for = named or guard.action in ("deny", "ask")
                if hit.outcome in ("ok", "interrupted"):
                    hit.outcome = "corrected"

    def _recent(self) -> list[Hit]:
        if self._result.guard.at_finish:
            return []
        return [hit for hit, number in self._since_turn if self._calls - number < _RECENT_CALLS]

    def _near_miss(self, step: Step) -> str:
        """A short name for the step, if it is like one of the guard's commands and is none of them."""
        if self._checks:
            return self._other_check(step)
        if runs(self._triggers, step):
            return ""
        for trigger in self._triggers:
            words = written_words(trigger).words
            if words[0] in step.words[1:] and runs([trigger], step, loosely=True):
                return " ".join([*step.words[: step.words.index(words[0], 1)], *words])
        if not runs(self._twins, step):
            return ""
        return next(twin for twin in self._twins if runs([twin], step))

    def _other_check(self, step: Step) -> str:
        """The step's name if it is a check like the guard's: `golangci-lint run` for `make lint`."""
        if step.program in _NO_CHECKS or looks(step.words):
            return ""
        words = [step.program, *(word for word in action(step.words)[1:] if "/" not in word)]
        if self._check_words.isdisjoint(_parts(" ".join(words))) or words[-1] in ("help", "version"):
            return ""
        return "" if runs(self._checks, step, loosely=True) else " ".join(words)


def needs_a_check(guard: Guard) -> bool:
    """Whether what the guard needs could be a check of the code, as a commit could not."""
    programs = {written_words(command).words[0] for command in guard.needs.get("ran", ())}
    return bool(guard.check or programs.difference(_NO_CHECKS))


def is_about(guard: Guard, text: str) -> bool:
    """Whether the words name what the guard insists on. "Push it" names only a push guard's occasion."""
    if guard.branch:
        return not set(guard.branch).isdisjoint(split_words(text))
    if wanted := _wanted(guard):
        return not wanted.isdisjoint(map(root, words_of(text)))
    return not {word.lower() for word in landmarks(guard)}.isdisjoint(split_words(text))


def landmarks(guard: Guard) -> list[str]:
    """For each alternative of the guard's trigger, a word by which to find it in a call or a prompt."""
    found = []
    for command in guard.command:
        constant = Spelling(written_words(command).words).constant_words()
        found += re.findall(r"[^\W_]+", " ".join(constant))[-1:]
    if not guard.command:
        for value in guard.read or guard.tool or guard.text or guard.path:
            found += re.findall(r"\.?\w+", value)[:1]
    return found


def _wanted(guard: Guard) -> set[str]:
    """The words in which a person would ask for what the guard needs: lint, test, draft."""
    needs = guard.needs
    texts = list(guard.unless.get("text", ()))
    commands = (*needs.get("ran", ()), *needs.get(CHECK, ()), *guard.unless.get("command", ()))
    texts += [_last_word(command.split()) for command in commands]
    texts += [_spoken_name(glob) for glob in (*needs.get("changed", ()), *needs.get("read", ()))]
    texts += [tool.rpartition("__")[2].rpartition("(")[2] for tool in needs.get("tool", ())]
    if guard.branch:
        texts.append("branch")
    return {root(word) for text in texts for word in words_of(text)}


def _spoken_name(glob: str) -> str:
    """What people call a file. They drop its ending, but "Claude" alone does not mean CLAUDE.md."""
    stem, ending = os.path.splitext(glob)
    is_instructions = f"{os.path.basename(stem)}.md".lower() in (INSTRUCTIONS.lower(), AGENTS.lower())
    return ending if is_instructions else stem


def _last_word(command: list[str]) -> str:
    """What a command is for: `lint` in `make lint`, `test` in `mise run test:ci` and in `go test ./...`."""
    for word in reversed(command):
        parts = _parts(word)
        if "/" not in word and parts and len(parts[0]) > 2:
            return parts[0]
    return ""


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
