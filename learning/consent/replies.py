"""Short answers about one thing: yes, no, skip, edit, stop. A word that is not listed makes it no answer."""

from __future__ import annotations

import re
from typing import Literal

from learning.base.strings import fold, one_line
from learning.text.inert import visible

Verdict = Literal["accept", "edit", "reject", "skip"]

POLITE = r"please|pls|thanks(?: a lot)?|thank you|thx|ty|cheers|por favor|porfa|(?:muchas )?gracias"
EDIT_VERB = r"(?:edit|editar|edita|modify|modificar|modifica)"
_IT = r"(?: (?:it|that|this(?: one)?|them))?"
_ANSWERS: dict[Verdict, str] = {
    "skip": rf"(?:no )?not now|ahora no|skip{_IT}(?: for now)?|later|pass|saltar?|omitir|omite|luego",
    "reject": r"no longer valid|don'?t(?: do it| save it)?$|n|no|nope|nah|rechaz(?:ar|o)|retirar|cancelar"
    rf"|(?:reject(?:ed)?|decline|refuse|retire|cancel){_IT}",
    "accept": r"go ahead|go for it|(?:sounds|looks) good|that'?s (?:fine|right|it)|sure thing|of course"
    r"|(?:still )?valid|y|yes|yep|yeah|yup|sure|ok|okay|lgtm|correct|right|exactly|perfect|great"
    r"|👍|do(?: it)?|go"
    rf"|(?:approved?|accept(?:ed)?|confirm(?:ed)?|keep|save|write|apply){_IT}|and"
    r"|de acuerdo|por supuesto|s|si|vale|dale|claro|correcto|exacto|perfecto|eso es|aprobar|apruebo|aprobado"
    r"|aceptar|acepto|confirmo|hazlo|adelante|guardar?(?:l[oa]s?)?",
}
_PLAIN_EDIT = re.compile(rf"{EDIT_VERB}(?:\s*[:：\n](.*)|\W*)", re.IGNORECASE | re.DOTALL)
_PUNCTUATION = re.compile(r"[,;.!\"`*()\[\]¡、。“”]|(?<!\w)'|'(?!\w)")
_STOP = (
    "stop",
    "done",
    "quit",
    "basta",
    "terminar",
    "skip all",
    "skip the rest",
    "skip rest",
    "salta el resto",
)
_LONGEST = 80


def parse_verdict(reply: str) -> tuple[Verdict, str] | None:
    """A reply about one item. A bare "edit" gives ("edit", ""): the wording is still to come."""
    if edit := _PLAIN_EDIT.fullmatch(reply.strip()):
        return "edit", visible(edit[1] or "").strip()
    words = _plain_words(reply)
    if len(words) > _LONGEST or words in ("and", "do", "go"):
        return None
    for verdict, phrases in _ANSWERS.items():
        if re.fullmatch(rf"(?:(?:{phrases})(?: |$))+", words):
            return verdict, ""
    return None


def parse_confirmation(reply: str) -> bool | None:
    """A yes or no to a question. "Keep it" is neither, since the question may be whether to delete."""
    verdict = parse_verdict(reply)
    if not verdict or verdict[0] == "edit" or "keep" in reply.lower():
        return None
    return verdict[0] == "accept"


def wants_to_stop(reply: str) -> bool:
    return _plain_words(reply) in _STOP


def _plain_words(reply: str) -> str:
    text = one_line(_PUNCTUATION.sub(" ", fold(reply).replace("’", "'")))
    return one_line(re.sub(rf"\b(?:{POLITE})\b", " ", text))
