"""A guard as a plain sentence, in English or Spanish."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learning.base.strings import one_line

if TYPE_CHECKING:
    from learning.guards.language import Guard

_PHRASES = {
    "or": (" or ", " o "),
    "and": (" and ", " y "),
    "deny": ("deny {}", "bloquear {}"),
    "ask": ("ask before {}", "preguntar ante {}"),
    "remind": ("remind on {}", "recordar la lección ante {}"),
    "tell": ("give the lesson on {}", "dar la lección ante {}"),
    "remind error": ("remind when {} fails with {}", "recordar la lección cuando {} falle con {}"),
    "tell error": ("give the lesson when {} fails with {}", "dar la lección cuando {} falle con {}"),
    "a call": ("a call", "una llamada"),
    "command": ("the command {}", "el comando {}"),
    "tool": ("the tool {}", "la herramienta {}"),
    "through tool": (" through the tool {}", " mediante la herramienta {}"),
    "on path": (" on {}", " sobre {}"),
    "with text": (" with {} in it", " que contenga {}"),
    "read": ("a read of {}", "una lectura de {}"),
    "reading": (" when it reads {}", " cuando lea {}"),
    "text": ("an edit that adds {}", "una edición que añada {}"),
    "to path": (" to {}", " a {}"),
    "path": ("a change to {}", "un cambio en {}"),
    "deny finish": ("send the agent back when it finishes", "devolver el trabajo al agente cuando termine"),
    "remind finish": ("remind the agent when it finishes", "recordar la lección al agente cuando termine"),
    "tell finish": ("give the agent the lesson when it finishes", "dar la lección al agente cuando termine"),
    "reply": (" with {} in its reply", " con {} en su respuesta"),
    "branch": (" on the branch {}", " en la rama {}"),
    "changed": (" after a change to {}", " tras un cambio en {}"),
    "unless": (", except when {}", ", salvo cuando {}"),
    "unless command": ("the command is {}", "el comando sea {}"),
    "unless path": ("the file is {}", "el archivo sea {}"),
    "unless text": ("it holds {}", "contenga {}"),
    "unless branch": ("the branch is {}", "la rama sea {}"),
    "needs": (", unless {}", ", a menos que {}"),
    "needs ran": ("{} has run", "se haya ejecutado {}"),
    "needs changed": ("{} has changed", "haya cambiado {}"),
    "needs read": ("{} has been read", "se haya leído {}"),
    "needs tool": ("the tool {} has been used", "se haya usado la herramienta {}"),
    "since": (" since", " después"),
    "too": (" too", " también"),
    "each time": (" (costs a model turn each time)", " (cuesta un turno del modelo cada vez)"),
    "once": (
        " (costs a model turn, once a conversation)",
        " (cuesta un turno del modelo, una vez por conversación)",
    ),
}
_TO_DO = {
    "ran": "run {} successfully",
    "changed": "add or change a file that fits {}",
    "read": "read {}",
    "tool": "use the tool {}",
}


def describe(guard: Guard, language: str = "en") -> str:
    return _Speaker(guard, language).sentence()


def to_do(guard: Guard) -> dict[str, str]:
    """For each of its needs, what the agent is told to do."""
    speaker = _Speaker(guard, "en")
    return {key: _TO_DO[key].format(speaker.either(values)) for key, values in guard.needs.items()}


class _Speaker:
    def __init__(self, guard: Guard, language: str) -> None:
        self._guard = guard
        self._column = 1 if language == "es" else 0

    def sentence(self) -> str:
        guard = self._guard
        if guard.at_finish:
            cost = self._say("each time" if guard.action == "deny" else "once")
            opening = self._say(f"{guard.action} finish") + self._if("reply", guard.reply)
            return opening + self._conditions() + cost
        call = self._call()
        if guard.error:
            opening = self._say(
                f"{guard.action} error", call or self._say("a call"), self.either(guard.error)
            )
        else:
            opening = self._say(guard.action, call)
        return opening + self._conditions()

    def either(self, alternatives: tuple[str, ...]) -> str:
        return self._say("or").join(f"`{one_line(text)}`" for text in alternatives)

    def _call(self) -> str:
        guard = self._guard
        details = self._if("on path", guard.path) + self._if("with text", guard.text)
        details += self._if("reading", guard.read)
        if guard.command:
            return self._if("command", guard.command) + details + self._if("through tool", guard.tool)
        if guard.tool:
            return self._if("tool", guard.tool) + details
        if guard.text:
            return self._if("text", guard.text) + self._if("to path", guard.path)
        return self._if("path", guard.path) + self._if("read", guard.read)

    def _conditions(self) -> str:
        guard = self._guard
        text = self._if("branch", guard.branch) + self._if("changed", guard.changed)
        if guard.unless:
            exceptions = (self._if(f"unless {key}", values) for key, values in guard.unless.items())
            text += self._say("unless", self._say("and").join(exceptions))
        if guard.needs:
            text += self._say("needs", self._say("and").join(map(self._need, guard.needs)))
        return text

    def _need(self, key: str) -> str:
        need = self._if(f"needs {key}", self._guard.needs[key])
        if not self._guard.changed or key == "read":
            return need
        return need + self._say("too" if key == "changed" else "since")

    def _if(self, phrase: str, alternatives: tuple[str, ...]) -> str:
        """The phrase about these alternatives, or nothing if the guard has none."""
        return self._say(phrase, self.either(alternatives)) if alternatives else ""

    def _say(self, phrase: str, *values: str) -> str:
        return _PHRASES[phrase][self._column].format(*values)
