"""The words of the candidate list, in English and in Spanish.

`phrases.json` has those that a choice turns on in the picker's other languages.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from learning.base.store import read_json
from learning.documents.lesson_pages import Lesson
from learning.guards.keys import Guard
from learning.guards.sentence import describe
from learning.text.words import is_spanish

_PHRASES = {
    "found none": ("Found no candidate learnings.", "No encontré aprendizajes candidatos."),
    "found one": ("Found {} candidate learning", "Encontré {} aprendizaje candidato"),
    "found": ("Found {} candidate learnings", "Encontré {} aprendizajes candidatos"),
    "in conversation": ("from this conversation.", "en esta conversación."),
    "in history": ("from past conversations.", "en conversaciones anteriores."),
    "in rules": (
        "among your rules, those broken most first.",
        "entre tus reglas, primero las más incumplidas.",
    ),
    "how to reply": (
        'Reply with: numbers (e.g. 1,3,5), ranges (1-4), "all", "none", or\n'
        '"edit N: <new wording>" / "drop low" / "skip N". Or say it in your own words.',
        'Responde con: números (ej. 1,3,5), rangos (1-4), "todos", "ninguno", o\n'
        '"edit N: <nueva descripción>" / "todos menos N". O dilo con tus palabras.',
    ),
    "diff": ('"diff N" shows the exact change first.', '"diff N" muestra antes el cambio exacto.'),
    "high": ("high", "alta"),
    "medium": ("medium", "media"),
    "low": ("low", "baja"),
    "and": (" and ", " y "),
    "overlaps": ("overlaps with: {}", "se solapa con: {}"),
    "declined": ("declined before", "ya descartado"),
    "guard": ("Guard: {}", "Guarda: {}"),
    "replay": (
        "Past conversations: {1:,}. Times that it would have spoken: {0:,}.",
        "Conversaciones anteriores: {1}. Veces que habría actuado: {0}.",
    ),
    "replay check": (
        "Past conversations: {1:,}. Times that its check would have run: {0:,}.",
        "Conversaciones anteriores: {1}. Veces que se habría ejecutado su comprobación: {0}.",
    ),
    "nags": ("Warning: it would nag.", "Aviso: actuaría tan a menudo que molestaría."),
    "too broad": (
        "Warning: it hits calls that went well. It may be too broad.",
        "Aviso: también alcanza llamadas que salieron bien. Puede ser demasiado amplia.",
    ),
    "misses": (
        "Warning: it misses the very mistake that you corrected.",
        "Aviso: no detecta justo el error que corregiste.",
    ),
    "came up once": ("Came up in 1 conversation: “{1}”", "Salió en 1 conversación: «{1}»"),
    "came up": ("Came up in {} conversations: “{}”", "Salió en {} conversaciones: «{}»"),
    "written": ("Enforces {}, which stays as it is.", "Hace cumplir {}, que se queda como está."),
    "written and repeated": (
        "{} says so already, and you still had to.",
        "{} ya lo dice, y aun así tuviste que repetirlo.",
    ),
    "broken": (
        "In all, broken {:,} times, in {:,} of {:,} conversations.",
        "En total, incumplida {} veces, en {} de {} conversaciones.",
    ),
    "broken since": (
        "Written on {}. Times broken since: {:,}.",
        "Escrita el {}. Veces incumplida desde entonces: {}.",
    ),
    "said again": (
        "It is saved, and you had to say it again. This makes it stronger.",
        "Ya está guardada y tuviste que repetirla. Esto la refuerza.",
    ),
    "saved already": ("It is saved already. This changes it.", "Ya está guardada. Esto la cambia."),
    "no step": (
        '"{}" is saved already, and the draft adds nothing to it.',
        "«{}» ya está guardada, y el borrador no le añade nada.",
    ),
    "new advice": ("New advice: {}", "Nuevo consejo: {}"),
    "phrases": ("Comes back on: {}", "Vuelve con: {}"),
    "told": ("The agent will be told: {}", "El agente leerá: {}"),
    "rule what": ("The agent did not keep to a rule in {}.", "El agente no siguió una regla de {}."),
    "rule why": ("It is a rule in {}.", "Es una regla de {}."),
    "rule detect": ("This lesson's guard speaks.", "Salta la guarda de esta lección."),
    "replaces": ("Replaces, in {}:", "Sustituye, en {}:"),
    "removes": ("Removes, from {}:", "Quita de {}:"),
    "rules left out": (
        "A run holds {}: {} that were broken less were left out. Re-run /aprende --rules for them.",
        "Caben {} por vez: quedaron fuera {} menos incumplidas. Repite /aprende --rules para verlas.",
    ),
    "supersedes": ("Supersedes {}.", "Sustituye a {}."),
    "displaces": (
        "Takes the place of the memory {}. `afterword undo` brings that back.",
        "Ocupa el lugar de la memoria {}. `afterword undo` la recupera.",
    ),
    "memory what": ("The agent had to be told this.", "Hubo que decírselo al agente."),
    "memory why": ("As a memory, it was only advice.", "Como memoria, era solo un consejo."),
    "copy stays": ("The team's copy, {}, stays.", "La copia del equipo, {}, se queda."),
    "also says": ("Also says: {}", "También dice: {}"),
    "copied": (
        "Copied into the repository's .aprende/, with any words of yours that it quotes.",
        "Se copia a .aprende/ en el repositorio, con las palabras tuyas que cite.",
    ),
    "global": ("For all projects.", "Para todos los proyectos."),
    "generated": (
        "{} is generated, so a line added there would be lost. It is left as it is.",
        "{} es un archivo generado: una línea añadida ahí se perdería. Se queda como está.",
    ),
    "pointer": (
        "Before any non-trivial change, read `.aprende/index.md` for prior lessons.",
        "Antes de cualquier cambio no trivial, lee `.aprende/index.md` para ver lecciones previas.",
    ),
    "creates": ("Creates {}.", "Crea {}."),
    "changes": ("Changes {}.", "Cambia {}."),
    "creates and changes": ("Creates {}, and changes {}.", "Crea {}, y cambia {}."),
    "obstacle": ("Cannot be saved yet: {}", "Aún no se puede guardar: {}"),
    "left out": (
        "A run holds {}: {} of lower confidence were left out. Re-run /aprende for them.",
        "Caben {} por vez: quedaron fuera {} de menor confianza. Repite /aprende para verlos.",
    ),
    "memory moved": (
        "Memory is in {}, set by autoMemoryDirectory.",
        "La memoria está en {}, según autoMemoryDirectory.",
    ),
    "memory off": (
        "Note: auto memory is off, so MEMORY.md will not be loaded. Guards and recall still work.",
        "Nota: la memoria automática está apagada, así que no se cargará MEMORY.md. "
        "Las guardas y los recordatorios siguen funcionando.",
    ),
    "memory moves": (
        "MEMORY.md is full, so its oldest lines move to {1}: {0} in all.",
        "MEMORY.md está lleno, así que sus líneas más antiguas pasan a {1}: {0} en total.",
    ),
    "memory drops": (
        "MEMORY.md loses the lines for missing, retired or repeated pages: {} in all.",
        "MEMORY.md pierde las líneas de páginas que faltan, retiradas o repetidas: {} en total.",
    ),
    "memory full": (
        "Warning: MEMORY.md runs past the {} lines or {:,} characters that the agent is given, so its "
        "end is not loaded. /aprende --review offers to make room.",
        "Aviso: MEMORY.md pasa de las {} líneas o los {} caracteres que recibe el agente, así que su "
        "final no se carga. /aprende --review ofrece hacer sitio.",
    ),
}


@cache
def _translations() -> dict[str, dict[str, str]]:
    return dict(read_json(Path(__file__).with_suffix(".json"), {}))


@dataclass(frozen=True)
class Phrases:
    language: str = "en"  # what it has no words for is in English

    def __call__(self, key: str, *values: object) -> str:
        english, spanish = _PHRASES[key]
        phrase = spanish if self.language == "es" else self._own.get(key, english)
        return phrase.format(*values)

    @property
    def is_english(self) -> bool:
        return self.language != "es" and not self._own

    def guard(self, guard: Guard) -> str:
        """Where the guard's sentence stays in English, its label says what it does."""
        effect = "remind" if guard.action == "tell" else guard.action
        label = self._own.get("guard finish" if guard.at_finish else f"guard {effect}")
        sentence = describe(guard, self.language)
        return label.format(sentence) if label else self("guard", sentence)

    @property
    def _own(self) -> dict[str, str]:
        return _translations().get(self.language, {})


def language_of(lesson: Lesson | None) -> Phrases:
    """The language that a lesson is written in, for a command that has no draft to name one."""
    if lesson and is_spanish(f"{lesson.description} {lesson.what} {lesson.avoid}"):
        return Phrases("es")
    return Phrases()
