"""A guard, and the table of its keys.

Parsing, the compiled index, the guard's sentence and the calls that hooks wake for all follow from `KEYS`.
To add a key, give it a name in one of the types below and a row in the table, and give a trigger or a
condition its field in `Guard`. Then say what it means: in `triggers.py` if a call or a finish shows that by
itself, and in `observing.py` if it takes memory.
"""

from __future__ import annotations

import shlex
import zlib
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, NoReturn, get_args

from learning.base.store import dump_json
from learning.base.strings import one_line
from learning.guards.globs import any_name_matches, tool_globs
from learning.hosts.events import TOOL_KINDS, Kind

Action = Literal["deny", "ask", "remind", "tell"]  # strictest first
ACTIONS: tuple[Action, ...] = get_args(Action)

Trigger = Literal["command", "path", "text", "read", "tool", "error", "reply", "prompt"]
Condition = Literal["branch", "changed", "min_lines", "after"]
Exemption = Literal["command", "path", "text", "branch", "prompt"]  # under `unless`
Need = Literal[
    "ran", "changed", "read", "tool", "check"
]  # under `needs`, but for `check`, which stands alone

Values = tuple[str, ...]  # alternatives, of which one must match


class Role(Enum):
    """The part that a key plays in a guard."""

    ON_A_CALL = auto()
    ON_A_FAILURE = auto()
    AT_FINISH = auto()
    ON_A_PROMPT = auto()
    CONDITION = auto()
    UNLESS = auto()
    NEEDS = auto()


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
    name: Trigger | Condition | Exemption | Need
    role: Role
    form: Form
    example: str  # a right guard, which an error about the key shows
    english: str  # its part of the guard's sentence
    spanish: str
    calls: tuple[str, ...] = ()  # the kinds of call that it looks at, besides commands
    to_do: str = ""  # for a need, what the agent is told


_EDITS = ("edit",)
_READS = ("read",)
_ANY = ("edit", "read", "other")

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
KEYS = (
    Key("command", Role.ON_A_CALL, Form.COMMAND, _NPM, "the command {}", "el comando {}"),
    Key("path", Role.ON_A_CALL, Form.PATH, _GENERATED, "on {}", "sobre {}", _EDITS),
    Key("text", Role.ON_A_CALL, Form.TEXT, _PRINT, "with {} in it", "que contenga {}", _EDITS),
    Key("read", Role.ON_A_CALL, Form.PATH, _MIGRATIONS, "when it reads {}", "cuando lea {}", _READS),
    Key("tool", Role.ON_A_CALL, Form.TOOL, _DROP, "through the tool {}", "mediante la herramienta {}", _ANY),
    Key("error", Role.ON_A_FAILURE, Form.PHRASE, _FULL_DISK, "fails with {}", "falle con {}"),
    Key("reply", Role.AT_FINISH, Form.PHRASE, _HOPE, "with {} in its reply", "con {} en su respuesta"),
    Key("prompt", Role.ON_A_PROMPT, Form.PHRASE, _SHIP, "you say {}", "digas {}"),

    Key("branch", Role.CONDITION, Form.BRANCH, _MAIN, "on the branch {}", "en la rama {}"),
    Key("changed", Role.CONDITION, Form.PATH, _LINT, "after a change to {}", "tras un cambio en {}", _EDITS),
    Key("min_lines", Role.CONDITION, Form.NUMBER, _SIZE, "of {} or more added lines",
        "de {} o más líneas añadidas"),
    Key("after", Role.CONDITION, Form.CALL, _OPENED, "after {}", "tras {}", _ANY),

    Key("command", Role.UNLESS, Form.COMMAND, _DRAFT, "the command is {}", "el comando sea {}"),
    Key("path", Role.UNLESS, Form.PATH, _FIXTURES, "the file is {}", "el archivo sea {}"),
    Key("text", Role.UNLESS, Form.TEXT, _ATLAS, "it holds {}", "contenga {}"),
    Key("branch", Role.UNLESS, Form.BRANCH, _TOPIC, "the branch is {}", "la rama sea {}"),
    Key("prompt", Role.UNLESS, Form.PHRASE, _RELEASE, "the last prompt says {}", "el último mensaje diga {}"),

    Key("ran", Role.NEEDS, Form.COMMAND, _LINT, "{} has run", "se haya ejecutado {}",
        to_do="run {} successfully"),
    Key("changed", Role.NEEDS, Form.PATH, _A_TEST, "{} has changed", "haya cambiado {}", _EDITS,
        to_do="add or change a file that fits {}"),
    Key("read", Role.NEEDS, Form.PATH, _GUIDE, "{} has been read", "se haya leído {}", _READS,
        to_do="read {}"),
    Key("tool", Role.NEEDS, Form.TOOL, _REVIEW, "the tool {} has been used",
        "se haya usado la herramienta {}", _ANY, to_do="use the tool {}"),
    Key("check", Role.NEEDS, Form.SCRIPT, _CHECK, "the check {} passes", "pase la comprobación {}", _EDITS,
        to_do="run {} successfully"),
)
# fmt: on

PLAIN_KEYS = {key.name: key for key in KEYS if key.role not in (Role.UNLESS, Role.NEEDS)}
UNLESS_KEYS = {key.name: key for key in KEYS if key.role is Role.UNLESS}
NEEDS_KEYS = {key.name: key for key in KEYS if key.role is Role.NEEDS}


class Guard(NamedTuple):
    """A rule that a program can apply. Its values are as they were written, and all its keys must match."""

    action: Action
    command: Values = ()
    path: Values = ()
    text: Values = ()
    read: Values = ()
    tool: Values = ()
    error: Values = ()
    reply: Values = ()
    prompt: Values = ()
    at_finish: bool = False
    branch: Values = ()
    changed: Values = ()
    min_lines: Values = ()  # one number
    after: Values = ()
    unless: Mapping[Exemption, Values] = MappingProxyType({})
    needs: Mapping[Need, Values] = MappingProxyType({})
    lesson: str = ""  # the name of the lesson that it enforces
    card: str = ""  # that lesson, as the model is told it
    id: str = ""  # what its state in a conversation goes by

    @property
    def is_before_a_call(self) -> bool:
        return not self.at_finish and not self.error and not self.is_on_a_prompt

    @property
    def is_on_a_prompt(self) -> bool:
        return bool(self.prompt)

    @property
    def check(self) -> str:
        """The shell command that has to pass, or ""."""
        return self.needs["check"][0] if "check" in self.needs else ""

    @property
    def only_checks(self) -> bool:
        """Whether it is silent whenever its check passes, which no transcript can tell."""
        return list(self.needs) == ["check"]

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
        return bool(self.changed or self.after or self.needs)

    @property
    def hears_prompts(self) -> bool:
        """Whether it has to learn of the user's messages."""
        return self.needs_memory or self.is_on_a_prompt or "prompt" in self.unless

    @property
    def works_in_batches(self) -> bool:
        """Whether it would speak on call after call for one reason, so that the user's yes covers all."""
        return bool(self.needs or self.min_lines or (self.branch and self.is_about_edits))

    @property
    def remembers_calls(self) -> bool:
        """Whether it has to learn of calls once they have run."""
        return self.needs_memory or self.works_in_batches

    def looks_at(self, kind: str, *, is_after: bool) -> bool:
        """Whether a call of this kind (shell, edit, read or other) could matter to the guard."""
        if kind == "shell":  # a command may read, edit, commit, or ask the user to allow a call
            return is_after or self.is_before_a_call
        roles = [Role.CONDITION, Role.NEEDS] if is_after else []
        # After a call, the trigger matters only if the user's yes to that call covers the next ones.
        if not self.command and _may_be(self.tool, kind) and (not is_after or self.works_in_batches):
            roles.append(Role.ON_A_CALL)
        for key, values in self.given(*roles):
            if kind not in key.calls:
                continue
            if key.form not in (Form.TOOL, Form.CALL):
                return True
            tools = values if key.form is Form.TOOL else tuple(filter(names_a_tool, values))
            if tools and _may_be(tools, kind):
                return True
        return False

    def given(self, *roles: Role) -> list[tuple[Key, Values]]:
        """The keys of these roles that it has, with their values."""
        found = [(key, getattr(self, name)) for name, key in PLAIN_KEYS.items()]
        found += [(UNLESS_KEYS[name], values) for name, values in self.unless.items()]
        found += [(NEEDS_KEYS[name], values) for name, values in self.needs.items()]
        return [(key, values) for key, values in found if values and key.role in roles]

    def for_lesson(self, lesson: str, card: str = "") -> Guard:
        """The guard as this lesson's. Rewording the lesson or the action keeps its id, and so its state."""
        checksum = zlib.crc32(dump_json(self._keys_as_written()).encode())
        return self._replace(lesson=lesson, card=card, id=f"{lesson} {checksum:08x}")

    def checksums(self, *roles: Role) -> list[int]:
        """One for each value in these roles, by which a guard is known again after it was added to."""
        texts = [f"{key.role} {key.name} {value}" for key, values in self.given(*roles) for value in values]
        return [zlib.crc32(text.encode()) for text in texts]

    def to_json(self) -> dict[str, object]:
        """The guard in the documented language, with its lesson."""
        about = {"action": self.action, "lesson": self.lesson, "card": self.card, "id": self.id}
        return {**self._keys_as_written(), **about}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Guard:
        """The reverse of `to_json`. Nothing is checked: `language.parse_guard` has done that."""
        plain: dict[str, Any] = {name: _values(stored[name]) for name in stored if name in PLAIN_KEYS}
        needs = {name: _values(values) for name, values in stored.get("needs", {}).items()}
        if "check" in stored:
            needs["check"] = _values(stored["check"])
        return cls(
            action=stored.get("action", "remind"),
            at_finish="at" in stored,
            unless={name: _values(values) for name, values in stored.get("unless", {}).items()},
            needs=needs,
            lesson=stored.get("lesson", ""),
            card=stored.get("card", ""),
            id=stored.get("id") or stored.get("lesson", ""),
            **plain,
        )

    def describe(self, language: str = "en") -> str:
        """The guard in words, beginning with its action: "deny the command `npm`"."""
        return _Sentence(self, language).whole()

    def to_do(self, need: Need) -> str:
        """What the agent must do to meet one of its needs."""
        return NEEDS_KEYS[need].to_do.format(_Sentence(self, "en").either(self.needs[need]))

    def _keys_as_written(self) -> dict[str, object]:
        written: dict[str, object] = {name: getattr(self, name) for name in PLAIN_KEYS}
        needs = dict(self.needs)
        written.update(unless=dict(self.unless), check=needs.pop("check", ()), needs=needs)
        if self.at_finish:
            written["at"] = "finish"
        return {name: value for name, value in written.items() if value}


def describe_all(guards: Iterable[Guard], language: str = "en") -> str:
    return "; ".join(guard.describe(language) for guard in guards)


def names_a_tool(value: str) -> bool:
    """Whether a value of `after` is a tool, and not a command: `Skill(review)`, `WebFetch`, `mcp__db__*`."""
    name = value.partition("(")[0]
    return " " not in name and "/" not in name and (name[:1].isupper() or "__" in name)


def unhandled(value: NoReturn) -> NoReturn:
    """End a chain of cases with this, and mypy names any that is missing. It is 3.11's `assert_never`."""
    raise AssertionError(f"no case for {value!r}")


def _may_be(tools: Values, kind: str) -> bool:
    """Whether a call of this kind can be to one of these tools, if any are named."""
    if not tools or kind == "other":
        return True
    kinds = (Kind.READ,) if kind == "read" else (Kind.EDIT, Kind.WRITE)
    globs = [glob for tool in tools for glob in tool_globs(tool)]
    return any(any_name_matches(globs, name) for name, its in TOOL_KINDS.items() if its in kinds)


def _values(stored: list[str | list[str]]) -> Values:
    """Up to 0.2.0, a command was stored as a list of its words."""
    return tuple([value if isinstance(value, str) else shlex.join(value) for value in stored])


# The words around the keys' own, in English and in Spanish.
_PHRASES = {
    "or": (" or ", " o "),
    "and": (" and ", " y "),
    "deny": ("deny", "bloquear"),
    "ask": ("ask before", "preguntar ante"),
    "remind": ("remind on", "recordar la lección ante"),
    "tell": ("give the lesson on", "dar la lección ante"),
    "remind on failure": ("remind when", "recordar la lección cuando"),
    "tell on failure": ("give the lesson when", "dar la lección cuando"),
    "deny finish": ("send the agent back when it finishes", "devolver el trabajo al agente cuando termine"),
    "remind finish": ("remind the agent when it finishes", "recordar la lección al agente cuando termine"),
    "tell finish": ("give the agent the lesson when it finishes", "dar la lección al agente cuando termine"),
    "on a prompt": ("give the agent the lesson when", "dar la lección al agente cuando"),
    "a call": ("a call", "una llamada"),
    "a tool": ("the tool {}", "la herramienta {}"),
    "a read": ("a read of {}", "una lectura de {}"),
    "an addition": ("an edit that adds {}", "una edición que añada {}"),
    "an addition to": ("an edit that adds {} to {}", "una edición que añada {} a {}"),
    "a change": ("a change to {}", "un cambio en {}"),
    "unless": (", except when ", ", salvo cuando "),
    "or when": (", or when ", ", o cuando "),
    "needs": (", unless ", ", a menos que "),
    "since": (" since", " después"),
    "too": (" too", " también"),
    "each time": (" (costs a model turn each time)", " (cuesta un turno del modelo cada vez)"),
    "once": (
        " (costs a model turn, once a conversation)",
        " (cuesta un turno del modelo, una vez por conversación)",
    ),
}


def _as_code(text: str) -> str:
    """A value on one line. A space at either end counts, so it is put in quotes, where it can be seen."""
    if text == text.strip(" "):
        return f"`{one_line(text)}`"
    return "`" + one_line(f'"{text}"') + "`"


class _Sentence:
    """Puts a guard into English, or into Spanish."""

    def __init__(self, guard: Guard, language: str) -> None:
        self._guard = guard
        self._in_spanish = language == "es"

    def whole(self) -> str:
        guard = self._guard
        sentence = " ".join([*self._opening(), *self._clauses(Role.CONDITION)])
        if guard.unless:
            sentence += self._say("unless") + self._exceptions()
        if guard.needs:
            sentence += self._say("needs") + self._say("and").join(map(self._need, guard.needs))
        if guard.at_finish and not guard.only_checks:
            sentence += self._say("each time" if guard.action == "deny" else "once")
        return sentence

    def either(self, values: Values) -> str:
        return self._say("or").join(map(_as_code, values))

    def _exceptions(self) -> str:
        """The keys about a call must all match. `prompt` is an exception by itself."""
        given = self._guard.given(Role.UNLESS)
        of_a_call = [self._clause(key, values) for key, values in given if key.name != "prompt"]
        of_a_turn = [self._clause(key, values) for key, values in given if key.name == "prompt"]
        return self._say("or when").join(filter(None, [self._say("and").join(of_a_call), *of_a_turn]))

    def _opening(self) -> list[str]:
        action = self._guard.action
        if self._guard.at_finish:
            return [self._say(f"{action} finish"), *self._clauses(Role.AT_FINISH)]
        if self._guard.is_on_a_prompt:
            return [self._say("on a prompt"), *self._clauses(Role.ON_A_PROMPT)]
        if self._guard.error:
            return [self._say(f"{action} on failure"), *self._call(), *self._clauses(Role.ON_A_FAILURE)]
        return [self._say(action), *self._call()]

    def _call(self) -> list[str]:
        """The broadest trigger names the call, and the others narrow it."""
        guard = self._guard
        if guard.command:
            return self._clauses(Role.ON_A_CALL)
        if guard.tool:
            others = [(key, values) for key, values in guard.given(Role.ON_A_CALL) if key.name != "tool"]
            return [self._say("a tool", guard.tool), *(self._clause(*other) for other in others)]
        if guard.text and guard.path:
            return [self._say("an addition to", guard.text, guard.path)]
        if guard.text:
            return [self._say("an addition", guard.text)]
        if guard.path:
            return [self._say("a change", guard.path)]
        if guard.read:
            return [self._say("a read", guard.read)]
        return [self._say("a call")]

    def _need(self, need: Need) -> str:
        clause = self._clause(NEEDS_KEYS[need], self._guard.needs[need])
        if not (self._guard.changed or self._guard.after) or need in ("read", "check"):
            return clause
        return clause + self._say("too" if need == "changed" else "since")

    def _clauses(self, role: Role) -> list[str]:
        return [self._clause(key, values) for key, values in self._guard.given(role)]

    def _clause(self, key: Key, values: Values) -> str:
        phrase = key.spanish if self._in_spanish else key.english
        return phrase.format(self.either(values))

    def _say(self, phrase: str, *values: Values) -> str:
        english, spanish = _PHRASES[phrase]
        return (spanish if self._in_spanish else english).format(*map(self.either, values))
