"""A guard in words, in English or in Spanish. Each key's own words are in its row in `keys.py`."""

from __future__ import annotations

from collections.abc import Iterable

from learning.base.strings import one_line
from learning.guards.keys import EXEMPTIONS, NEEDS, TRIGGERS, Given, Guard, Key, Need, Values, given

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
    "a command": ("the command {}", "el comando {}"),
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


# A call is named by the first of these whose triggers the guard has. Its other triggers narrow that.
_NAMES_OF_A_CALL = {
    "a command": ("command",),
    "a tool": ("tool",),
    "an addition to": ("text", "path"),
    "an addition": ("text",),
    "a change": ("path",),
    "a read": ("read",),
    "a call": (),
}


def describe(guard: Guard, language: str = "en") -> str:
    """The guard in words, beginning with its action: "deny the command `npm`"."""
    return _Sentence(guard, language).whole()


def describe_all(guards: Iterable[Guard]) -> str:
    return "; ".join(map(describe, guards))


def to_do(guard: Guard, need: Need) -> str:
    """What the agent must do to meet one of the guard's needs."""
    return NEEDS[need].to_do.format(_Sentence(guard, "en").either(guard.needs[need]))


class _Sentence:
    def __init__(self, guard: Guard, language: str) -> None:
        self._guard = guard
        self._in_spanish = language == "es"

    def whole(self) -> str:
        guard = self._guard
        sentence = " ".join([*self._opening(), *self._clauses(guard.conditions)])
        if guard.unless:
            sentence += self._say("unless") + self._exceptions()
        if guard.needs:
            needs = [self._need(key, values) for key, values in given(NEEDS, guard.needs)]
            sentence += self._say("needs") + self._say("and").join(needs)
        if guard.at_finish and not guard.only_checks:
            sentence += self._say("each time" if guard.action == "deny" else "once")
        return sentence

    def either(self, values: Values) -> str:
        return self._say("or").join(map(_as_code, values))

    def _opening(self) -> list[str]:
        guard = self._guard
        triggers = given(TRIGGERS, guard.triggers)
        if guard.at_finish:
            return [self._say(f"{guard.action} finish"), *self._clauses(triggers)]
        if guard.is_on_a_prompt:
            return [self._say("on a prompt"), *self._clauses(triggers)]
        action = f"{guard.action} on failure" if guard.is_on_a_failure else guard.action
        return [self._say(action), *self._call(triggers)]

    def _call(self, triggers: Given) -> list[str]:
        by_name = {key.name: values for key, values in triggers}
        phrase = next(phrase for phrase, names in _NAMES_OF_A_CALL.items() if by_name.keys() >= set(names))
        named = [by_name.pop(name) for name in _NAMES_OF_A_CALL[phrase]]
        others = [(key, values) for key, values in triggers if key.name in by_name]
        others.sort(key=lambda other: "call" not in other[0].moments)  # how it failed comes last
        return [self._say(phrase, *named), *self._clauses(others)]

    def _exceptions(self) -> str:
        """The keys about a call must all match. One that lasts the turn is an exception by itself."""
        keys = given(EXEMPTIONS, self._guard.unless)
        of_a_call = [self._clause(key, values) for key, values in keys if not key.lasts_the_turn]
        exceptions = [self._clause(key, values) for key, values in keys if key.lasts_the_turn]
        if of_a_call:
            exceptions.insert(0, self._say("and").join(of_a_call))
        return self._say("or when").join(exceptions)

    def _need(self, key: Key, values: Values) -> str:
        if self._guard.precedents and key.once_armed:
            return self._clause(key, values) + self._say(key.once_armed)
        return self._clause(key, values)

    def _clauses(self, keys: Given) -> list[str]:
        return [self._clause(key, values) for key, values in keys]

    def _clause(self, key: Key, values: Values) -> str:
        phrase = key.spanish if self._in_spanish else key.english
        return phrase.format(self.either(values))

    def _say(self, phrase: str, *values: Values) -> str:
        english, spanish = _PHRASES[phrase]
        return (spanish if self._in_spanish else english).format(*map(self.either, values))


def _as_code(text: str) -> str:
    """A value on one line. A space at either end counts, so it is put in quotes, where it can be seen."""
    if text == text.strip(" "):
        return f"`{one_line(text)}`"
    return "`" + one_line(f'"{text}"') + "`"
