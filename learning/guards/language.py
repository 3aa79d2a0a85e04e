"""Read a guard from a lesson's frontmatter, and refuse one that could not do what its author meant."""

from __future__ import annotations

import difflib
import re
import shlex
from collections.abc import Collection
from typing import TypeVar

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.guards.globs import MAX_CHOICES, choices, tool_globs
from learning.guards.keys import (
    ACTIONS,
    CHECK,
    CIRCUMSTANCES,
    EXEMPTIONS,
    NEEDS,
    PRECEDENTS,
    TRIGGERS,
    Form,
    Guard,
    Key,
    Moment,
    Values,
    given,
    names_a_tool,
    unhandled,
)
from learning.guards.spellings import written_words
from learning.hosts.events import Kind, kind_of
from learning.hosts.tools import GUARD_TOOLS
from learning.text.inert import visible

MAX_GUARDS = 16  # on one lesson
MAX_ALTERNATIVES = 32
MAX_LENGTH = 300

_PLAIN = {key.name: key for table in (TRIGGERS, CIRCUMSTANCES, PRECEDENTS) for key in table.values()}
_GROUPS = {
    "unless": {key.name: key for key in EXEMPTIONS.values()},
    "needs": {key.name: key for key in NEEDS.values() if key.name != CHECK},
}
_TOP_LEVEL = (*_PLAIN, "at", *_GROUPS, CHECK, "action")
# A right guard for each word that an error can be about.
EXAMPLES: dict[str, str] = {
    **{key.name: key.example for key in (*NEEDS.values(), *_PLAIN.values())},
    "action": TRIGGERS["command"].example,
    "at": '{at: finish, changed: "*.go", needs: {ran: make test}, action: deny}',
    "unless": EXEMPTIONS["command"].example,
    "needs": NEEDS["ran"].example,
}
# How an error names a guard of each moment, and the key whose example it shows.
_GUARD_AT: dict[Moment, tuple[str, str]] = {
    "call": ("A guard on a call", "command"),
    "failure": ("A guard on an error", "error"),
    "finish": ("A guard at finish", "at"),
    "prompt": ("A guard on a prompt", "prompt"),
}

_PATTERN_SYNTAX = re.compile(r"^\^|\\[sbdwS]|\.[*+](?:\s|$)|\w\.\*|\(\?|(?:^|\s)\*$|[:\w]\*$|^\{")
_REGULAR_EXPRESSION = re.compile(r"^\^|\$$|\|")
# Several values typed as one. A comma in quotes, in braces or in a name such as `Smith, J` is none of that.
_SEVERAL = {
    Form.COMMAND: re.compile(r"""^[^'"{]*, """),
    Form.PATH: re.compile(r"^[^{]*(?:[*/]|\.\w+), "),
    Form.BRANCH: re.compile(r"^[^{]*[, ]"),
}
_CURLY_QUOTED = re.compile(r"[“‘](.*)[”’]")
_TOOL_NAME = re.compile(r"(?P<tool>[\w*?.-]+)(?P<which>\([\w*?:.-]+\))?")
_PROGRAM_NAME = re.compile(r"[a-z][a-z\d-]*")  # a tool has a capital or an underscore

Word = TypeVar("Word", bound=str)


def parse_guards(raw: object) -> list[Guard]:
    """The guards of a `guard:` value, which is one guard or a list of them."""
    if not isinstance(raw, list):
        return [parse_guard(raw)]
    if not 0 < len(raw) <= MAX_GUARDS:
        raise AfterwordError(f"The lesson lists {len(raw)} guards", f"List between 1 and {MAX_GUARDS}.")
    guards = []
    for number, one in enumerate(raw, 1):
        try:
            guard = parse_guard(one)
        except AfterwordError as error:
            raise AfterwordError(f"Guard {number} of {len(raw)}: {error.cause}", error.next_step) from None
        if guard not in guards:
            guards.append(guard)
    return guards


def parse_guard(raw: object) -> Guard:
    """One guard, checked. With no `action`, it only reminds."""
    if not isinstance(raw, dict):
        raise _refusal("The guard is not a mapping", "command")
    written = _known_keys(raw, group="")
    checked: dict[str, object] = {}
    for name, key in _PLAIN.items():
        if written.get(name) is not None:
            checked[name] = _alternatives(key, written[name])
            if key.beside and written.get(key.beside) is None:
                raise _refusal(f"The guard has no `{key.beside}`, and its `{name}` goes with that", name)
    for group in _GROUPS:
        checked[group] = _group(written, group)
    if CHECK in written:
        checked[CHECK] = _alternatives(NEEDS[CHECK], written[CHECK])
    if _word(written, "at", ("finish",)):
        checked["at"] = "finish"
    checked["action"] = _word(written, "action", ACTIONS) or "remind"

    guard = Guard.from_json(checked)
    _check_action(guard)
    _check_moment(guard)
    _check_combination(guard)
    return guard.for_lesson("")


def _known_keys(raw: dict[object, object], group: str) -> dict[str, object]:
    """The mapping with its keys in lower case. `group` is "" for the guard itself."""
    written = {str(key).strip().lower(): value for key, value in raw.items()}
    for name in written:
        if name not in _GROUPS.get(group, _TOP_LEVEL):
            raise _unknown_key(name, group)
    return written


def _unknown_key(name: str, group: str) -> AfterwordError:
    owner = f"The guard's `{group}`" if group else "The guard"
    cause = f"{owner} has the unknown key {_shown(name)}"
    if group == "needs" and name == CHECK:
        return _refusal(f"{cause}, which belongs beside `needs`", CHECK)
    for other, members in _GROUPS.items():
        if not group and name in members:
            return _refusal(f"{cause}, which belongs under `{other}`", other)
    known = list(_GROUPS.get(group, _TOP_LEVEL))
    if close := difflib.get_close_matches(name, known, 1):
        return _refusal(f"{cause}; it may mean `{close[0]}`", close[0])
    return AfterwordError(cause, f"Use {_listed(known)}, as in `{EXAMPLES[group or 'command']}`.")


def _word(written: dict[str, object], name: str, allowed: tuple[Word, ...]) -> Word | None:
    value = written.get(name)
    if value is None:
        return None
    what = "not a word"
    if isinstance(value, str):
        what = _shown(value)
        for word in allowed:
            if value.strip().lower() == word:
                return word
    remedy = f"Use {_listed(allowed)}, as in `{EXAMPLES[name]}`."
    raise AfterwordError(f"The guard's {name} is {what}", remedy)


def _group(written: dict[str, object], group: str) -> dict[str, Values]:
    """The keys under `needs` or `unless`. An empty one is refused, since the guard would be far stricter."""
    if group not in written:
        return {}
    raw = written[group]
    keys = _GROUPS[group]
    if not isinstance(raw, dict) or not raw:
        raise _refusal(f"The guard's `{group}` must hold {_listed(keys)}", group)
    return {name: _alternatives(keys[name], value) for name, value in _known_keys(raw, group).items()}


def _check_action(guard: Guard) -> None:
    action = guard.action
    if guard.at_finish and action == "ask":
        raise _refusal("The guard's action cannot be `ask` at finish, where there is no call to allow", "at")
    if guard.is_on_a_prompt and action in ("deny", "ask"):
        raise _wrong_moment(guard, f"cannot {action}: it only gives the lesson")
    if guard.is_on_a_failure and action in ("deny", "ask"):
        raise _wrong_moment(guard, f"cannot {action}, since the call has run by then")


def _check_moment(guard: Guard) -> None:
    """Refuse a key that means nothing at the guard's moment."""
    groups = {
        "": given(TRIGGERS, guard.triggers) + guard.conditions,
        " under `unless`": given(EXEMPTIONS, guard.unless),
        " as a need": given(NEEDS, guard.needs),
    }
    for place, keys in groups.items():
        for key, _ in keys:
            if guard.moment in key.moments:
                continue
            cause = f"cannot have `{key.name}`{place}"
            if guard.at_finish and key.at_finish:
                raise _refusal(f"A guard at finish {cause}; use `{key.at_finish}`", key.at_finish)
            raise _wrong_moment(guard, cause)


def _check_combination(guard: Guard) -> None:
    """Refuse keys that are each right, and that together could never do what was meant."""
    if guard.at_finish:
        if "path" in guard.unless and not guard.changed:
            cause = "The guard's `unless` names a path, but it has no `changed` to exempt it from"
            raise _refusal(cause, "at")
        return
    if not guard.triggers:
        example = EXAMPLES["at" if guard.needs_memory else "command"]
        triggers = _listed([*TRIGGERS, "`at: finish`"])
        raise AfterwordError("The guard has nothing to match", f"Give it {triggers}, as in `{example}`.")
    if guard.check and not (guard.command or guard.tool):
        raise _refusal("The guard's `check` goes with `at: finish`, `command` or `tool`", CHECK)
    if guard.read and (guard.path or guard.text):
        raise _refusal("The guard's `read` cannot go with `path` or `text`, which are about changes", "read")
    if guard.path and list(map(kind_of, guard.tool)) == [Kind.READ]:
        cause = f"The guard's `path` is about changes, which {guard.tool[0]} never makes; use `read`"
        raise _refusal(cause, "read")


def _alternatives(key: Key, value: object) -> Values:
    """A key's one value, or its list of them."""
    values = value if isinstance(value, list) else [value]
    if key.form is Form.NUMBER:
        return (_number(key, values),)
    if key.form is Form.SCRIPT and len(values) > 1:
        raise _bad_value(key, "lists several commands", "Give one, or join them with `&&`")
    if key.form is Form.SCRIPT and any("\n" in str(text).strip() for text in values):
        raise _bad_value(key, "has several lines", "Join them with `&&`, or put them in a script")
    if not 0 < len(values) <= MAX_ALTERNATIVES:
        raise _bad_value(key, f"lists {len(values)} alternatives", f"List between 1 and {MAX_ALTERNATIVES}")
    return tuple(_checked(key, text) for text in values)


def _number(key: Key, values: list[object]) -> str:
    text = str(values[0]).strip() if len(values) == 1 else ""
    if not re.fullmatch(r"[1-9][0-9]{0,5}", text):
        raise _bad_value(key, "is not a whole number from 1 to 999999", "Give a number of lines")
    return text


def _checked(key: Key, text: object) -> str:
    """One value, without what an editor has put around it."""
    if not isinstance(text, str):
        raise _bad_value(key, "is not text", "Give text, in quotes, or a list of texts")
    if not text.strip():
        raise _bad_value(key, "is empty", "Give it a value, in quotes if that starts with `#`")
    if len(text) > MAX_LENGTH:
        raise _bad_value(key, "is too long", f"Give it 1 to {MAX_LENGTH} characters")
    if visible(text) != text:
        raise _bad_value(key, "holds a secret or a character that cannot be shown", "Match a harmless part")
    if key.form is Form.TEXT:
        return text

    text = _unquoted(text.strip())
    if key.form in _SEVERAL and _SEVERAL[key.form].match(text):
        raise _bad_value(key, f"{_shown(text)} is several values in one", "Write `[one, other]`, or just one")
    _check_form(key, text)
    return text


def _check_form(key: Key, text: str) -> None:
    if key.form is Form.COMMAND:
        _check_command(key, text)
    elif key.form is Form.PATH:
        _check_path(key, text)
    elif key.form is Form.TOOL:
        _check_tool(key, text)
    elif key.form is Form.BRANCH:
        _check_choices(key, text)
    elif key.form is Form.CALL and names_a_tool(text):
        _check_tool(key, text)
    elif key.form is Form.CALL:
        _check_command(key, text)
    elif key.form not in (Form.TEXT, Form.PHRASE, Form.SCRIPT, Form.NUMBER):
        unhandled(key.form)


def _unquoted(text: str) -> str:
    """The text without curly quotes. An editor may have curled them, and YAML takes those as part of it."""
    quoted = _CURLY_QUOTED.fullmatch(text)
    if quoted and quoted[1].strip():
        return quoted[1]
    return text


def _check_command(key: Key, command: str) -> None:
    name = re.split(r"[ (]", command)[0]
    if kind_of(name) is Kind.MCP or name in GUARD_TOOLS:
        raise AfterwordError(
            f"The guard's {key.name} {_shown(command)} names a tool, and not a program",
            f"Use the key `tool`, as in `{EXAMPLES['tool']}`, or give just the shell command.",
        )
    if _PATTERN_SYNTAX.search(command) and not command.startswith(("rm ", "git add ")):
        cause = f"{_shown(command)} looks like a pattern, and commands are literal"
        raise _bad_value(key, cause, "Give the program and its first words, which any arguments may follow")
    if not _is_one_program(command):
        cause = f"{_shown(command)} is not one program with its arguments"
        raise _bad_value(
            key, cause, "Leave out pipes and redirections, and write a list for several commands"
        )


def _is_one_program(command: str) -> bool:
    assignments, words = written_words(command)
    if not words or words[0].startswith("-"):
        return False
    try:
        return len(assignments) + len(words) == len(shlex.split(command))
    except ValueError:
        return False


def _check_tool(key: Key, name: str) -> None:
    _check_choices(key, name)
    for glob in tool_globs(name):
        if _PROGRAM_NAME.fullmatch(glob):
            raise AfterwordError(
                f"The guard's tool {_shown(name)} looks like a program, and not a tool",
                f"Use the key `command`, as in `{EXAMPLES['command']}`, or spell the tool as the agent does.",
            )
        if not _is_tool_name(glob):
            raise _bad_value(
                key, f"{_shown(name)} is not a tool's name", "Give a name, with `*` for any part"
            )
        if kind_of(glob) is Kind.MCP and glob.count("__") == 1 and "*" not in glob:
            raise _bad_value(key, f"{_shown(name)} names a server", "Add `__*` for all of its tools")


def _is_tool_name(glob: str) -> bool:
    """Whether it could name a tool. Only a skill or a subagent takes a name in brackets."""
    parts = _TOOL_NAME.fullmatch(glob)
    if not parts or ".*" in glob:
        return False
    return not parts["which"] or kind_of(parts["tool"]) in (Kind.SKILL, Kind.AGENT)


def _check_path(key: Key, path: str) -> None:
    if path.startswith("!") or ".." in path.split("/"):
        remedy = "Name files from the project's root, and leave some out with `unless`"
        raise _bad_value(key, f"{_shown(path)} uses `!` or `..`", remedy)
    _check_choices(key, path)


def _check_choices(key: Key, glob: str) -> None:
    if _REGULAR_EXPRESSION.search(glob):
        raise _bad_value(key, f"{_shown(glob)} looks like a regular expression", "Give a glob, or a list")
    if len(choices(glob)) > MAX_CHOICES:
        raise _bad_value(key, f"{_shown(glob)} has too many choices", "Use `*` for some")


def _bad_value(key: Key, cause: str, remedy: str) -> AfterwordError:
    return AfterwordError(f"The guard's {key.name} {cause}", f"{remedy}, as in `{key.example}`.")


def _refusal(cause: str, name: str) -> AfterwordError:
    return AfterwordError(cause, f"A right one is `{EXAMPLES[name]}`.")


def _wrong_moment(guard: Guard, cause: str) -> AfterwordError:
    subject, example = _GUARD_AT[guard.moment]
    return _refusal(f"{subject} {cause}", example)


def _shown(text: str) -> str:
    return f"`{clip(one_line(visible(text)), 60)}`"


def _listed(words: Collection[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last
