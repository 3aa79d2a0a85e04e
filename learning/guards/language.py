"""A guard as a lesson's frontmatter spells it: which keys it may have, and which go together."""

from __future__ import annotations

import difflib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from learning.base.errors import AfterwordError
from learning.base.store import dump_json
from learning.guards import cues, sentences
from learning.guards.values import EXAMPLES, alternatives, compiled, shown

if TYPE_CHECKING:
    from learning.index.compiled import ArmedGuard

ACTIONS = ("deny", "ask", "remind", "tell")  # strictest first
MAX_GUARDS = 16  # on one lesson

_ON_A_CALL = ("command", "path", "text", "error", "tool", "read")
_PLAIN_KEYS = (*_ON_A_CALL, "reply", "branch", "changed")
_GROUPS = {"unless": ("command", "path", "text", "branch"), "needs": ("ran", "changed", "read", "tool")}
_KEYS = (*_PLAIN_KEYS, "at", *_GROUPS, "action")


@dataclass(frozen=True)
class Guard:
    """Each key holds alternatives, of which one must match. All the keys that are given must match."""

    action: str
    command: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    error: tuple[str, ...] = ()
    tool: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    reply: tuple[str, ...] = ()
    at_finish: bool = False
    branch: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    unless: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    needs: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)

    def describe(self, language: str = "en") -> str:
        """The guard in words, beginning with its action: "deny the command `npm`"."""
        return sentences.describe(self, language)

    def armed(self, lesson: str = "", card: str = "") -> ArmedGuard:
        """The form that the index stores and the engine takes. Keys that were not given are absent."""
        rule: dict[str, Any] = {
            key: compiled(key, values) for key in _PLAIN_KEYS if (values := vars(self)[key])
        }
        for group in _GROUPS:
            if given := vars(self)[group]:
                rule[group] = {key: compiled(key, values) for key, values in given.items()}
        if self.at_finish:
            rule["at"] = "finish"
        # Its state in a conversation goes by this, so rewording the lesson or its action forgets nothing.
        identity = f"{lesson} {zlib.crc32(dump_json(rule).encode()):08x}"
        about = {"id": identity, "lesson": lesson, "action": self.action, "card": card}
        words = {"summary": self.describe(), "to_do": sentences.to_do(self)}
        return cast("ArmedGuard", {**about, **words, **rule})

    def cues(self) -> list[list[str]]:
        return cues.of_trigger(self.armed())

    def watch_cues(self) -> list[list[str]]:
        return cues.of_state(self.armed())


def parse_guards(raw: object) -> list[Guard]:
    """The guards of a `guard:` value, which is one guard or a list of them."""
    if not isinstance(raw, list):
        return [parse_guard(raw)]
    if not 0 < len(raw) <= MAX_GUARDS:
        raise AfterwordError(f"The lesson lists {len(raw)} guards", f"List between 1 and {MAX_GUARDS}.")
    guards = []
    for number, one in enumerate(raw, 1):
        try:
            guards.append(parse_guard(one))
        except AfterwordError as error:
            raise AfterwordError(f"Guard {number} of {len(raw)}: {error.cause}", error.next_step) from None
    return list(dict.fromkeys(guards))


def describe_all(guards: Iterable[Guard], language: str = "en") -> str:
    return "; ".join(guard.describe(language) for guard in guards)


def parse_guard(raw: object) -> Guard:
    """With no `action`, a guard only reminds."""
    if not isinstance(raw, dict):
        raise _refusal("The guard is not a mapping", "command")
    given = _known_keys(raw, _KEYS, "The guard")
    guard = Guard(
        action=_word(given, "action", ACTIONS) or "remind",
        at_finish=bool(_word(given, "at", ("finish",)) or given.get("reply") is not None),
        unless=_group(given, "unless"),
        needs=_group(given, "needs"),
        **{key: alternatives(key, given[key]) for key in _PLAIN_KEYS if given.get(key) is not None},
    )
    if guard.at_finish:
        _check_finish(guard)
    else:
        _check_call(guard)
    guard.armed()  # refuses a command or glob that cannot be compiled
    return guard


def _known_keys(raw: dict[object, object], keys: tuple[str, ...], owner: str) -> dict[str, object]:
    given = {str(key).strip().lower(): value for key, value in raw.items()}
    for key in (key for key in given if key not in keys):
        cause = f"{owner} has the unknown key {shown(key)}"
        for group, members in _GROUPS.items():
            if keys is _KEYS and key in members:
                raise _refusal(f"{cause}, which belongs under `{group}`", group)
        if close := difflib.get_close_matches(key, keys, 1):
            raise _refusal(f"{cause}; it may mean `{close[0]}`", close[0])
        example = EXAMPLES[owner.rpartition(" ")[2].strip("`")]
        raise AfterwordError(cause, f"Use {_listed(keys)}, as in `{example}`.")
    return given


def _word(given: dict[str, object], key: str, choices: tuple[str, ...]) -> str:
    value = given.get(key)
    if value is None:
        return ""
    if isinstance(value, str) and value.strip().lower() in choices:
        return value.strip().lower()
    what = shown(value) if isinstance(value, str) else "not a word"
    raise AfterwordError(f"The guard's {key} is {what}", f"Use {_listed(choices)}, as in `{EXAMPLES[key]}`.")


def _group(given: dict[str, object], group: str) -> dict[str, tuple[str, ...]]:
    """An empty `needs` or `unless` is refused: left out in silence, it would make the guard far stricter."""
    if group not in given:
        return {}
    raw = given[group]
    if not isinstance(raw, dict) or not raw:
        raise _refusal(f"The guard's `{group}` must hold {_listed(_GROUPS[group])}", group)
    members = _known_keys(raw, _GROUPS[group], f"The guard's `{group}`")
    return {key: alternatives(key, value) for key, value in members.items()}


def _check_finish(guard: Guard) -> None:
    if guard.action == "ask":
        raise _refusal("The guard's action cannot be `ask` at finish, where there is no call to allow", "at")
    instead = {"command": "needs", "path": "changed", "text": "reply"}
    for key in (key for key in _ON_A_CALL if vars(guard)[key]):
        hint = f"; use `{instead[key]}`" if key in instead else ""
        cause = f"The guard's `{key}` is about a call, and there is none at finish{hint}"
        raise _refusal(cause, "reply" if key == "text" else "at")
    if "command" in guard.unless:
        raise _refusal("The guard's `unless` cannot name a command at finish; use `needs`", "at")
    if "path" in guard.unless and not guard.changed:
        raise _refusal("The guard's `unless` names a path, but it has no `changed` to exempt it from", "at")


def _check_call(guard: Guard) -> None:
    if not any(vars(guard)[key] for key in _ON_A_CALL):
        example = EXAMPLES["at" if guard.changed or guard.needs else "command"]
        triggers = _listed((*_ON_A_CALL, "reply", "`at: finish`"))
        raise AfterwordError("The guard has nothing to match", f"Give it {triggers}, as in `{example}`.")
    if guard.error and guard.action in ("deny", "ask"):
        raise _refusal(f"A guard on an error cannot {guard.action}, since the call has run by then", "error")
    if guard.error and (guard.changed or guard.needs):
        raise _refusal("A guard on an error cannot have `changed` or `needs`", "error")
    if guard.read and (guard.path or guard.text):
        raise _refusal("The guard's `read` cannot go with `path` or `text`, which are about changes", "read")
    if guard.path and guard.tool == ("Read",):
        raise _refusal("The guard's `path` is about changes, which Read never makes; use `read`", "read")


def _refusal(cause: str, key: str) -> AfterwordError:
    return AfterwordError(cause, f"A right one is `{EXAMPLES[key]}`.")


def _listed(words: tuple[str, ...]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} or {words[-1]}"
