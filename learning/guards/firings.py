"""What a replay found, put so that a person can decide whether they want the guard.

A transcript also shows what a hook cannot know: how a call went, and what the user said next.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from learning.base.strings import clip, count, one_line
from learning.guards.keys import Guard
from learning.guards.messages import DENIAL
from learning.guards.spellings import Spelling, runs, written_words
from learning.hosts.events import ToolResult
from learning.hosts.tools import ToolUse
from learning.shell.steps import Step
from learning.signals.cues import read
from learning.signals.scripts import action, looks
from learning.signals.signals import MEDIUM
from learning.text.inert import visible
from learning.text.similarity import ALIKE, similarity
from learning.text.words import plain, root, split_words, words_of

NAGGING = 20  # firings for each 100 prompts
FEW = 3  # fewer firings than this say nothing about a rate
_THIN = 30  # prompts; in fewer, even a common mistake may not show
_EXAMPLES = 3
_QUOTED = 100  # characters
_HELD = 2000  # characters of a text that may be quoted; it is redacted only then, since that is slow
_OUTCOMES = {
    "ok": "went well",
    "failed": "failed",
    "rejected": "you refused it",
    "corrected": "you corrected it",
    "interrupted": "you interrupted the agent",
    "blocked": "a guard blocked it",
    "unknown": "never finished",
}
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


@dataclass
class Hit:
    """A call or a finish that met the guard. Not all are firings: a reminder speaks only once."""

    time: str
    conversation: str
    ref: str  # the id of the call or, at a finish, of the record
    example: str  # redacted, on one line
    outcome: str  # one of `_OUTCOMES`
    speaks: bool
    asked_for: bool = False  # the user's next words asked for what the guard would have
    is_hinted: bool = False  # the only sign of that is a word of the guard's among them
    files: Sequence[str] = ()  # that the call changes, or that armed a finish; from the project's root
    command: str = ""  # what the matching step does, such as `npm view`
    prompt: str = ""  # the user's last words before it
    sequel: str = ""  # the agent's next call or words, if the user did not speak first
    answer: str = ""  # the user's next words

    @property
    def went_well(self) -> bool:
        return self.outcome == "ok" and not self.asked_for

    @property
    def was_wanted(self) -> bool:
        """Whether the user showed, by what they said or did next, that the guard was right."""
        return self.asked_for or self.outcome in ("rejected", "corrected", "interrupted")


class Heard(NamedTuple):
    """A turn of the user's, and the hits since they spoke before."""

    text: str
    hits: list[Hit]


@dataclass
class Replay:
    guard: Guard
    hits: list[Hit] = field(default_factory=list)  # oldest first
    near_misses: Counter[str] = field(default_factory=Counter)  # commands like its own that it does not cover
    conversations: int = 0  # how many were read
    prompts: int = 0
    complete: bool = True  # False if older conversations were left out
    heard: list[Heard] = field(default_factory=list)
    misses_its_lesson: bool = False  # the history holds the correction that taught it, after no hit

    def in_light_of(self, lesson: str, tellings: Sequence[str]) -> None:
        """Take in what the lesson says, and the words in which the user taught it.

        Those words object to the call before them, in any language and however mildly they are put.
        And a command that the lesson names is its remedy, so never a spelling to add to the guard.
        """
        quotations = [plain(words) for words in tellings if plain(words)]
        for text, hits in self.heard:
            if self.hits and not hits:
                continue
            said = plain(text)
            is_source = any(f" {quotation} " in f" {said} " for quotation in quotations)
            if is_source and not self.hits and _objects(text) and read(text).kind == "correction":
                self.misses_its_lesson = True
            if hits and self.guard.action != "tell" and (is_source or similarity(text, lesson) >= ALIKE):
                for hit in hits:
                    hit.asked_for = True
                    hit.is_hinted = False
                    if hit.outcome == "ok":
                        hit.outcome = "corrected"
        if "ran" not in self.guard.needs and self.guard.action != "tell":
            named = set(split_words(" ".join([lesson, *tellings, *self.guard.unless.get("command", ())])))
            for command in list(self.near_misses):
                if self._first_difference(command) in named:
                    del self.near_misses[command]

    def _first_difference(self, command: str) -> str:
        """The word that sets a command apart from the guard's: `uv` in `uv run pytest`, for `pytest`."""
        own = split_words(" ".join(self.guard.command))
        return next((word for word in split_words(command) if word not in own), "")

    @property
    def firings(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.speaks]

    @property
    def rate(self) -> float:
        """Firings for each 100 prompts."""
        return 100 * len(self.firings) / self.prompts if self.prompts else 0

    @property
    def nags(self) -> bool:
        """A check that passes and a lesson that goes with a prompt hold nobody up, so they never do."""
        if self.guard.only_checks or self.guard.is_on_a_prompt:
            return False
        return self.rate > NAGGING and len(self.firings) >= FEW

    @property
    def asked_after(self) -> int:
        return sum(hit.asked_for for hit in self.firings)

    def as_json(self) -> dict[str, Any]:
        return {
            "hits": len(self.hits),
            "went_well": sum(hit.went_well for hit in self.hits),
            "firings": [
                {"conversation": hit.conversation, "time": hit.time, "sends_back": self.guard.at_finish}
                for hit in self.firings
            ],
            "only_checks": self.guard.only_checks,
            "per_100_prompts": round(self.rate, 1),
            "asked_after": self.asked_after,
            "near_misses": dict(self.near_misses.most_common(_EXAMPLES)),
            "nags": self.nags,
        }

    def lines(
        self, examples: int = _EXAMPLES, *, for_author: bool = True, is_rule: bool = False
    ) -> list[str]:
        """A summary, some examples and any warning.

        Which other commands might pass as its check matters only to the guard's author. A written rule that
        was always kept, or broken with no harm done, is still a rule, so `is_rule` drops those warnings.
        """
        if not self.conversations:
            return ["Replay: there is no past conversation to try it on."]
        lines = [self._summary()]
        shown = self.examples()[:examples]
        lines += [f"  {self._line(hit)}" for hit in shown]
        if self.hits and self.guard.only_checks:
            lines.append(
                "It speaks only when the check fails, and a transcript cannot tell how often that is."
            )
        hinted = sum(hit.is_hinted for hit in self.firings)
        said = self.asked_after - hinted
        # An example says what followed it, so a count that the examples cover would only repeat them.
        if said > sum(hit.asked_for and hit.outcome == "corrected" and self.forbids for hit in shown):
            lines.append(f"After {said:,} of those, you had to say it yourself.")
        if hinted:
            which = "more" if said else "of those"
            lines.append(f"After {hinted:,} {which}, you mentioned its subject, perhaps for another reason.")
        missed = ", ".join(f"`{command}` ({n:,})" for command, n in self.near_misses.most_common(_EXAMPLES))
        if missed and "ran" not in self.guard.needs:
            lines.append(f"It does not cover: {missed}.")
        elif missed and for_author:
            lines.append(f"It does not accept as its check: {missed}. Add any that means the same.")
        if self.nags:
            lines.append(f"Warning: above {NAGGING} for each 100 prompts, it would nag. {self._remedy()}")
        if not is_rule and (doubt := self._doubt()):
            lines.append(doubt)
        return lines

    def story(self, hit: Hit) -> list[str]:
        """One of its firings, between what led to it and what followed."""
        lines = [self._line(hit)]
        if hit.prompt:
            lines.append(f"  You had said: “{quoted(hit.prompt)}”")
        if hit.sequel:
            lines.append(f"  The agent then: {quoted(hit.sequel)}")
        elif hit.answer:
            lines.append(f"  You then said: “{quoted(hit.answer)}”")
        return lines

    def _line(self, hit: Hit) -> str:
        line = f"{hit.time[:10]}  {hit.example}"
        if self.forbids:
            return f"{line}  ({_OUTCOMES[hit.outcome]})"
        if hit.is_hinted:
            return f"{line}  (you then mentioned its subject)"
        return f"{line}  (you then had to step in)" if hit.asked_for else line

    @property
    def forbids(self) -> bool:
        """Whether the call itself is what the guard is against. Other guards expect it to go well."""
        guard = self.guard
        is_conditional = guard.at_finish or guard.needs or guard.unless or guard.branch
        return not is_conditional and guard.action in ("deny", "ask")

    def _summary(self) -> str:
        past = count(self.conversations, "past conversation" if self.complete else "recent conversation")
        if not self.hits:
            return f"Replay: no hit in {past}."
        where = len({hit.conversation for hit in self.hits})
        what = "its check would have run" if self.guard.only_checks else "it would have spoken"
        summary = f"Replay: {what} {count(len(self.firings), 'time')}, in {where} of {past}"
        if self.prompts < 10:
            return summary + "."
        rate = f"{self.rate:.0f}" if self.rate >= 1 else "under 1"
        return f"{summary}: {rate} for each 100 prompts."

    def _doubt(self) -> str:
        if self.hits:
            fine = sum(hit.went_well for hit in self.hits)
            if self.forbids and fine:
                return f"Warning: it hits {count(fine, 'call')} that went well. It may be too broad."
            return ""
        if self.misses_its_lesson:
            return "Warning: it misses the very mistake that you corrected. Check that it fits."
        if self.prompts < _THIN:
            return f"That history is too thin to tell: {count(self.prompts, 'prompt')}."
        if self.guard.is_on_a_prompt:
            return f"Warning: none of your {self.prompts:,} prompts says that. Check that it fits your words."
        return f"The agent never did this in {count(self.prompts, 'prompt')}, so the guard is preventive."

    def _remedy(self) -> str:
        """A milder action is no remedy: it is quieter by missing the slips."""
        guard = self.guard
        narrower = "glob" if guard.changed or guard.path or guard.read else "trigger"
        return f"Try a narrower {narrower}, or an `unless`."

    def examples(self) -> list[Hit]:
        """The firings to show. The newest of each outcome come first, so that none is hidden."""
        newest = {(hit.example, hit.outcome): hit for hit in self.firings}.values()
        seen: Counter[tuple[str, bool]] = Counter()
        ranked: list[tuple[int, bool, int, Hit]] = []
        for hit in sorted(newest, key=lambda hit: hit.time, reverse=True):
            kind = hit.outcome, hit.asked_for
            seen[kind] += 1
            ranked.append((seen[kind], not hit.went_well, len(ranked), hit))
        return [hit for *_, hit in sorted(ranked)]


def total_rate(replays: Sequence[Replay]) -> float:
    """Firings of all these guards for each 100 prompts. A check that runs need not speak."""
    return sum(replay.rate for replay in replays if not replay.guard.only_checks)


def total_lines(replays: Sequence[Replay]) -> list[str]:
    """What several guards cost together. Each may be quiet enough, and all of them still nag."""
    counted = [replay for replay in replays if not replay.guard.only_checks]
    firings = sum(len(replay.firings) for replay in counted)
    if len(counted) < 2 or firings < FEW or not counted[0].prompts:
        return []
    rate = total_rate(counted)
    guards = f"these {len(counted)} guards"
    if len(counted) < len(replays):
        guards = f"the {len(counted)} guards that do not wait for a check to fail"
    total = f"{guards} would have spoken {firings:,} times: {rate:.0f} for each 100 prompts."
    if rate > NAGGING:
        return [f"Warning: together, {total} Above {NAGGING}, they nag, so narrow the noisiest."]
    return [f"Together, {total}"]


def quoted(text: str) -> str:
    return clip(one_line(visible(text)), _QUOTED)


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
        self._calls = 0
        self._prompt = ""
        self._command = ""  # of the call that was last watched

    def watch(self, use: ToolUse) -> None:
        """Count the commands in a call that are like the guard's, and that it does not cover."""
        self._calls += 1
        self.see(use.script or f"{use.tool} {use.subject}")
        matching = next((step for step in use.steps if step.words and runs(self._triggers, step)), None)
        self._command = " ".join(action(matching.words)) if matching else ""
        if self._check_words or (self._triggers and not self._checks):
            found = {self._near_miss(step) for step in use.steps if step.words and not step.outer}
            self._result.near_misses.update(clip(one_line(visible(name)), 60) for name in found if name)

    def see(self, deed: str) -> None:
        """Take in a call or words of the agent's, as the sequel to the last hit."""
        if self._since_turn:
            hit, _ = self._since_turn[-1]
            hit.sequel = hit.sequel or deed[:_HELD]

    def interrupted(self) -> None:
        for hit in self._recent():
            if hit.outcome == "ok":
                hit.outcome = "interrupted"

    def note(self, hit: Hit) -> None:
        hit.prompt = self._prompt
        hit.command = self._command
        self._result.hits.append(hit)
        self._since_turn.append((hit, self._calls))

    def hear(self, text: str) -> None:
        """Take in the user's next words, which may ask for what the guard wants, or object to a call."""
        hits = [hit for hit, _ in self._since_turn]
        recent = self._recent()
        self._since_turn = []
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
        elif hits and _objects(text):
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
        return next((twin for twin in self._twins if runs([twin], step)), "")

    def _other_check(self, step: Step) -> str:
        """The step's name if it is a check like the guard's: `golangci-lint run` for `make lint`."""
        if step.program in _NO_CHECKS or looks(step.words):
            return ""
        words = [step.program, *(word for word in action(step.words)[1:] if "/" not in word)]
        if self._check_words.isdisjoint(_parts(" ".join(words))) or words[-1] in ("help", "version"):
            return ""
        return "" if runs(self._checks, step, loosely=True) else " ".join(words)


def _objects(text: str) -> bool:
    reading = read(text)
    return reading.score >= MEDIUM and reading.kind != "explanation"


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
    commands = (*needs.get("ran", ()), *needs.get("check", ()), *guard.unless.get("command", ()))
    texts += [_last_word(command.split()) for command in commands]
    texts += [_spoken_name(glob) for glob in (*needs.get("changed", ()), *needs.get("read", ()))]
    texts += [tool.rpartition("__")[2].rpartition("(")[2] for tool in needs.get("tool", ())]
    if guard.branch:
        texts.append("branch")
    return {root(word) for text in texts for word in words_of(text)}


def _spoken_name(glob: str) -> str:
    """What people call a file. They drop its ending, but "Claude" alone does not mean CLAUDE.md."""
    stem, ending = os.path.splitext(glob)
    return ending if os.path.basename(stem).lower() in ("claude", "agents") else stem


def _last_word(command: list[str]) -> str:
    """What a command is for: `lint` in `make lint`, `test` in `mise run test:ci` and in `go test ./...`."""
    for word in reversed(command):
        parts = _parts(word)
        if "/" not in word and parts and len(parts[0]) > 2:
            return parts[0]
    return ""


def _parts(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
