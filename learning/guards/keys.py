"""A guard, and the tables of its keys.

To add a key, put its name in one of the five types below and give it a row in that type's table. Parsing,
refusals, the index, the guard's sentence and the calls that hooks wake for follow from the row. mypy then
names the place that has to say what it means: in `triggers.py`, or in `observing.py` if it takes memory.
"""

import zlib
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, Final, Literal, NamedTuple, NoReturn, TypeVar, get_args

from learning.base.store import dump_json
from learning.guards.globs import any_name_matches, tool_globs
from learning.hosts.events import TOOL_KINDS, Kind

Trigger = Literal["command", "path", "text", "read", "tool", "error", "reply", "prompt"]
Circumstance = Literal["branch"]  # a condition on how things are now
Precedent = Literal["changed", "min_lines", "after"]  # a condition on what came before, which arms the guard
Exemption = Literal["command", "path", "text", "branch", "prompt"]  # under `unless`
Need = Literal["ran", "changed", "read", "tool", "check"]  # under `needs`
CHECK: Final = "check"  # the one need that afterword can see to itself, and that is written beside `needs`

Action = Literal["deny", "ask", "remind", "tell"]  # strictest first
ACTIONS: tuple[Action, ...] = get_args(Action)
Moment = Literal["finish", "prompt", "failure", "call"]  # a guard's is the first that one of its triggers has
MOMENTS: tuple[Moment, ...] = get_args(Moment)

Values = tuple[str, ...]  # alternatives, of which one must match
Name = TypeVar("Name", bound=str)


class Form(Enum):
    """What a key's values are, which decides how they are checked."""

    COMMAND = auto()
    SCRIPT = auto()  # any shell command line
    CALL = auto()  # a command or a tool
    NUMBER = auto()
    PATH = auto()
    TOOL = auto()
    BRANCH = auto()
    TEXT = auto()  # matched exactly, spaces at its ends included
    PHRASE = auto()  # matched in any letter case


class Key(NamedTuple):
    """All that there is to know of a key, but for how it is matched."""

    form: Form
    moments: tuple[Moment, ...]  # at which a guard can have it; a trigger's own comes first
    example: str  # a right guard, which an error about the key shows
    english: str  # its part of the guard's sentence
    spanish: str
    calls: tuple[str, ...] = ()  # the kinds of call that it looks at, besides commands
    beside: str = ""  # a key without which it means nothing
    at_finish: str = ""  # the key to use there instead
    is_batched: bool = False  # it would make a guard speak on call after call for one reason
    lasts_the_turn: bool = False  # an exemption that is about the user's message, and not about a call
    to_do: str = ""  # for a need, what the agent is told
    once_armed: str = ""  # for a need, the word that follows it if the guard has to be armed
    name: str = ""  # its table fills this in


def _table(rows: dict[Name, Key]) -> dict[Name, Key]:
    return {name: key._replace(name=name) for name, key in rows.items()}


_ON_A_CALL: tuple[Moment, ...] = ("call", "failure")
_IN_TIME: tuple[Moment, ...] = ("call", "finish")  # while the agent can still put it right
_BUT_FAILURE: tuple[Moment, ...] = ("call", "finish", "prompt")
_BUT_PROMPT: tuple[Moment, ...] = ("call", "finish", "failure")

_EDITS = ("edit",)
_READS = ("read",)
_ANY = ("edit", "read", "search", "other")

_NPM = "{command: npm, action: deny}"
_GENERATED = '{path: "src/gen/**", action: deny}'
_PRINT = '{path: "*.py", text: "print(", action: deny}'
_MIGRATIONS = '{read: "db/migrations/**", action: tell}'
_DROP = '{tool: "mcp__db__*", text: DROP, action: deny}'
_FULL_DISK = "{error: ENOSPC, action: remind}"
_HOPE = '{reply: "should work now", action: deny}'
_MAIN = "{command: git commit, branch: [main, master], action: deny}"
_LINT = '{command: git push, changed: "*.go", needs: {ran: make lint}, action: deny}'
_DRAFT = "{command: gh pr create, unless: {command: gh pr create --draft}, action: deny}"
_FIXTURES = '{text: "print(", unless: {path: "tests/**"}, action: deny}'
_ATLAS = '{tool: "mcp__linear__*", unless: {text: Atlas}, action: deny}'
_TOPIC = '{command: git push --force, unless: {branch: "topic/*"}, action: deny}'
_A_TEST = '{at: finish, changed: "*.go", needs: {changed: "*_test.go"}, action: deny}'
_GUIDE = "{command: git tag, needs: {read: docs/release.md}, action: deny}"
_REVIEW = '{command: gh pr create, needs: {tool: "Skill(review)"}, action: deny}'
_CHECK = '{at: finish, changed: "*.go", check: make lint, action: deny}'
_SIZE = '{at: finish, changed: "src/**", min_lines: 20, needs: {changed: "tests/**"}, action: deny}'
_OPENED = '{at: finish, after: gh pr create, needs: {tool: "Skill(review)"}, action: deny}'
_SHIP = "{prompt: [/ship, open a PR], action: tell}"
_RELEASE = "{command: git commit, branch: main, unless: {prompt: [release, to main]}, action: deny}"

# fmt: off
TRIGGERS: dict[Trigger, Key] = _table({
    "command": Key(Form.COMMAND, _ON_A_CALL, _NPM, "the command {}", "el comando {}", at_finish="needs"),
    "path": Key(Form.PATH, _ON_A_CALL, _GENERATED, "on {}", "sobre {}", _EDITS, at_finish="changed"),
    "text": Key(Form.TEXT, _ON_A_CALL, _PRINT, "with {} in it", "que contenga {}", _EDITS, at_finish="reply"),
    "read": Key(Form.PATH, _ON_A_CALL, _MIGRATIONS, "when it reads {}", "cuando lea {}", _READS),
    "tool": Key(Form.TOOL, _ON_A_CALL, _DROP, "through the tool {}", "mediante la herramienta {}", _ANY),
    "error": Key(Form.PHRASE, ("failure",), _FULL_DISK, "fails with {}", "falle con {}"),
    "reply": Key(Form.PHRASE, ("finish",), _HOPE, "with {} in its reply", "con {} en su respuesta"),
    "prompt": Key(Form.PHRASE, ("prompt",), _SHIP, "you say {}", "digas {}"),
})
CIRCUMSTANCES: dict[Circumstance, Key] = _table({
    "branch": Key(Form.BRANCH, MOMENTS, _MAIN, "on the branch {}", "en la rama {}"),
})
PRECEDENTS: dict[Precedent, Key] = _table({
    "changed": Key(Form.PATH, _BUT_FAILURE, _LINT, "after a change to {}", "tras un cambio en {}", _EDITS),
    "min_lines": Key(Form.NUMBER, _BUT_FAILURE, _SIZE, "of {} or more added lines",
                     "de {} o más líneas añadidas", beside="changed", is_batched=True),
    "after": Key(Form.CALL, _BUT_FAILURE, _OPENED, "after {}", "tras {}", _ANY),
})
EXEMPTIONS: dict[Exemption, Key] = _table({
    "command": Key(Form.COMMAND, _ON_A_CALL, _DRAFT, "the command is {}", "el comando sea {}",
                   at_finish="needs"),
    "path": Key(Form.PATH, _BUT_PROMPT, _FIXTURES, "the file is {}", "el archivo sea {}"),
    "text": Key(Form.TEXT, _BUT_PROMPT, _ATLAS, "it holds {}", "contenga {}"),
    "branch": Key(Form.BRANCH, MOMENTS, _TOPIC, "the branch is {}", "la rama sea {}"),
    "prompt": Key(Form.PHRASE, _BUT_FAILURE, _RELEASE, "the last prompt says {}", "el último mensaje diga {}",
                  lasts_the_turn=True),
})
NEEDS: dict[Need, Key] = _table({
    "ran": Key(Form.COMMAND, _IN_TIME, _LINT, "{} has run", "se haya ejecutado {}",
               to_do="run {} successfully", once_armed="since"),
    "changed": Key(Form.PATH, _IN_TIME, _A_TEST, "{} has changed", "haya cambiado {}", _EDITS,
                   to_do="add or change a file that fits {}", once_armed="too"),
    "read": Key(Form.PATH, _IN_TIME, _GUIDE, "{} has been read", "se haya leído {}", _READS, to_do="read {}"),
    "tool": Key(Form.TOOL, _IN_TIME, _REVIEW, "the tool {} has been used", "se haya usado la herramienta {}",
                _ANY, to_do="use the tool {}", once_armed="since"),
    "check": Key(Form.SCRIPT, _IN_TIME, _CHECK, "the check {} passes", "pase la comprobación {}", _EDITS,
                 to_do="run {} successfully"),
})
# fmt: on

Given = list[tuple[Key, Values]]  # some of a guard's keys, each with its values


class Guard(NamedTuple):
    """A rule that a program can apply. Its values are as they were written, and all its keys must match."""

    action: Action
    moment: Moment
    triggers: Mapping[Trigger, Values]
    circumstances: Mapping[Circumstance, Values]
    precedents: Mapping[Precedent, Values]
    unless: Mapping[Exemption, Values]
    needs: Mapping[Need, Values]
    lesson: str = ""  # the name of the lesson that it enforces
    card: str = ""  # that lesson, as the model is told it
    id: str = ""  # what its state in a conversation goes by

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Guard":
        """The reverse of `to_json`. Nothing is checked: that is `language.parse_guard`'s job."""
        triggers = _among(TRIGGERS, stored)
        moments = [TRIGGERS[name].moments[0] for name in triggers]
        if "at" in stored:
            moments.append("finish")
        needs: dict[Need, Values] = {name: tuple(values) for name, values in stored.get("needs", {}).items()}
        if CHECK in stored:
            needs[CHECK] = tuple(stored[CHECK])
        return cls(
            action=stored.get("action", "remind"),
            moment=min(moments, key=MOMENTS.index, default="call"),
            triggers=triggers,
            circumstances=_among(CIRCUMSTANCES, stored),
            precedents=_among(PRECEDENTS, stored),
            unless={name: tuple(values) for name, values in stored.get("unless", {}).items()},
            needs=needs,
            lesson=stored.get("lesson", ""),
            card=stored.get("card", ""),
            id=stored.get("id", ""),
        )

    def to_json(self) -> dict[str, object]:
        """The guard in the documented language, with its lesson."""
        about = {"action": self.action, "lesson": self.lesson, "card": self.card, "id": self.id}
        return {**self._as_written(), **about}

    def for_lesson(self, lesson: str, card: str = "") -> "Guard":
        """The guard as this lesson's. Rewording the lesson or the action keeps its id, and so its state."""
        checksum = zlib.crc32(dump_json(self._as_written()).encode())
        return self._replace(lesson=lesson, card=card, id=f"{lesson} {checksum:08x}")

    def without_check(self) -> "Guard":
        return self._replace(needs={need: values for need, values in self.needs.items() if need != CHECK})

    @property
    def command(self) -> Values:
        return self.triggers.get("command", ())

    @property
    def path(self) -> Values:
        return self.triggers.get("path", ())

    @property
    def text(self) -> Values:
        return self.triggers.get("text", ())

    @property
    def read(self) -> Values:
        return self.triggers.get("read", ())

    @property
    def tool(self) -> Values:
        return self.triggers.get("tool", ())

    @property
    def branch(self) -> Values:
        return self.circumstances.get("branch", ())

    @property
    def changed(self) -> Values:
        return self.precedents.get("changed", ())

    @property
    def check(self) -> str:
        """The shell command that has to pass, or ""."""
        return self.needs[CHECK][0] if CHECK in self.needs else ""

    @property
    def phrases(self) -> list[str]:
        """What it listens for in the user's message or the agent's reply, or in a failure's output."""
        triggers = given(TRIGGERS, self.triggers)
        return [phrase for key, values in triggers if key.form is Form.PHRASE for phrase in values]

    @property
    def conditions(self) -> Given:
        return given(CIRCUMSTANCES, self.circumstances) + given(PRECEDENTS, self.precedents)

    @property
    def is_before_a_call(self) -> bool:
        return self.moment == "call"

    @property
    def is_on_a_failure(self) -> bool:
        return self.moment == "failure"

    @property
    def is_on_a_prompt(self) -> bool:
        return self.moment == "prompt"

    @property
    def at_finish(self) -> bool:
        return self.moment == "finish"

    @property
    def only_checks(self) -> bool:
        """Whether it is silent whenever its check passes, which no transcript can tell."""
        return list(self.needs) == [CHECK]

    @property
    def watches_files(self) -> bool:
        """Whether a change to a file can arm it, or put its check out of date."""
        return bool(self.changed or self.check)

    @property
    def is_about_edits(self) -> bool:
        return bool(self.path or self.text) and not self.command and not self.tool

    @property
    def needs_memory(self) -> bool:
        """Whether it cannot be judged without knowing what came before."""
        return bool(self.precedents or self.needs)

    @property
    def hears_prompts(self) -> bool:
        """Whether it has to learn of the user's messages."""
        can_be_rested = any(EXEMPTIONS[name].lasts_the_turn for name in self.unless)
        return self.needs_memory or self.is_on_a_prompt or can_be_rested

    @property
    def works_in_batches(self) -> bool:
        """Whether it would speak on call after call for one reason, so that the user's yes covers all."""
        if self.needs or (self.circumstances and self.is_about_edits):
            return True
        return any(PRECEDENTS[name].is_batched for name in self.precedents)

    @property
    def remembers_calls(self) -> bool:
        """Whether it has to learn of calls once they have run."""
        return self.needs_memory or self.works_in_batches

    def looks_at(self, kind: str, *, is_after: bool) -> bool:
        """Whether a call of this kind (shell, edit, read, search or other) could matter to the guard."""
        if kind == "shell":  # a command may read, edit, commit, or ask the user to allow a call
            return is_after or self.is_before_a_call
        keys = self.conditions + given(NEEDS, self.needs) if is_after else []
        # After a call, the trigger matters only if the user's yes to that call covers the next ones.
        if not self.command and _may_be(self.tool, kind) and (not is_after or self.works_in_batches):
            keys += given(TRIGGERS, self.triggers)
        return any(_looks_at(key, values, kind) for key, values in keys)

    def _as_written(self) -> dict[str, object]:
        written: dict[str, object] = {}
        for key, values in given(TRIGGERS, self.triggers) + self.conditions:
            written[key.name] = values
        written["unless"] = dict(self.unless)
        written[CHECK] = self.needs.get(CHECK)
        written["needs"] = self.without_check().needs
        if self.at_finish:
            written["at"] = "finish"
        return {name: value for name, value in written.items() if value}


def given(table: Mapping[Name, Key], values: Mapping[Name, Values]) -> Given:
    """The rows of one group of a guard's keys, each with its values."""
    return [(table[name], its) for name, its in values.items()]


def on_errors(texts: list[str]) -> list[Guard]:
    """A reminder for a failure whose output holds one of these texts, if there are any."""
    return [Guard.from_json({"error": texts})] if texts else []


def names_a_tool(value: str) -> bool:
    """Whether a value of `after` is a tool, and not a command: `Skill(review)`, `WebFetch`, `mcp__db__*`."""
    name = value.partition("(")[0]
    return " " not in name and "/" not in name and (name[:1].isupper() or "__" in name)


def unhandled(value: NoReturn) -> NoReturn:
    """End a chain of cases with this, and mypy names any that is missing. It is 3.11's `assert_never`."""
    raise AssertionError(f"no case for {value!r}")


def _among(table: Mapping[Name, Key], stored: Mapping[str, Any]) -> dict[Name, Values]:
    return {name: tuple(stored[name]) for name in table if name in stored}


def _looks_at(key: Key, values: Values, kind: str) -> bool:
    if kind not in key.calls:
        return False
    if key.form not in (Form.TOOL, Form.CALL):
        return True
    tools = values if key.form is Form.TOOL else tuple(filter(names_a_tool, values))
    return bool(tools) and _may_be(tools, kind)


def _may_be(tools: Values, kind: str) -> bool:
    """Whether a call of this kind can be to one of these tools, if any are named."""
    if not tools or kind == "other":
        return True
    kinds = (Kind.EDIT, Kind.WRITE) if kind == "edit" else (Kind(kind),)
    globs = [glob for tool in tools for glob in tool_globs(tool)]
    return any(any_name_matches(globs, name) for name, its in TOOL_KINDS.items() if its in kinds)
