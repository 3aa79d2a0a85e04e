"""`edit 2: …` is followed by free words. Tell the new wording from what is said about it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from learning.base.strings import fold
from learning.consent.choices import Unclear
from learning.consent.replies import EDIT_VERB, POLITE
from learning.text.inert import visible

_NUMBERED_EDIT = re.compile(rf"\b{EDIT_VERB}\s{{0,9}}#?(\d{{1,4}})\s{{0,9}}[:：]", re.IGNORECASE)
_QUOTED = re.compile(r'\s*["“]([^"“”]+)["”](?=\s*(?:[,;.\n]|$))(.*)', re.DOTALL)
_THANKS = re.compile(rf"(?:(?<=[.!])|[,;\n])\s{{0,9}}(?:{POLITE})[.!]?\Z", re.IGNORECASE)
_MOST = 100  # edits in one reply
_TAIL = 200  # characters at the end of the wording in which a choice is looked for

# A choice may follow new wording on a line of its own, after a semicolon, or as ", skip 3".
_PLAIN_BREAK = re.compile(r"[\n;]|, (?=skip |drop |make \d)", re.IGNORECASE)
# After any other break, it may as well be the end of the wording.
_MAY_BE_A_CHOICE = re.compile(rf"\b(?:(?:skip|drop) (?:\d+|low|medium)|{POLITE})\W*$")
_ABOUT_THE_ITEM = re.compile(
    r"^(?:(?:please|just|actually|maybe|but|can you|could you)\W+)*"
    r"(?:(?:make|change|turn|keep|leave|put|move|word|rename|cut|drop|skip|remove|delete|merge|split) "
    r"(?:it|this|that|the (?:title|wording|guard|lesson))\b"
    r"|(?:it|this|that)(?: one)? (?:should|needs|must)|should\b|shorte[rn]\b|reword\b|rephrase\b|never ?mind"
    r"|(?:say|mention|add|note|clarify) that\b|(?:more|less|too) \w+\W*$|same but\b"
    r"|(?:haz|pon|cambia|deja|acorta)l[oa]\b|que (?:sea|diga)\b|mas \w+\W*$"
    r"|(?:global|local|project|deny|ask|remind)(?:ly| only| instead.*)?\W*$|(?:no|without)(?: the)? guard)"
)
# A later clause that names other items: "the rest", or a number that counts nothing, as in "save 1 as is".
_ABOUT_THE_LIST = re.compile(
    r"(?<!\d)[.,;!(\n](?:.*\b(?:the rest|others|everything else|el resto|l[oa]s demas)\b(?! of)"
    r"|(?:\s*[^\W\d][\w'’]*\b){0,5}\s*#?\b(?:\d\d?|the (?:first|last)(?: one)?|el (?:primero|ultimo))"
    r"(?:\W*$|[,;)]|\. | (?:and|as|is|are|too|also|can|should|stays?|y|esta|tambien)\b))",
    re.DOTALL,
)


@dataclass
class Rewordings:
    rest: str  # the reply without its edits
    wordings: dict[int, str] = field(default_factory=dict)


def split_edits(reply: str, is_choice: Callable[[str], bool]) -> Rewordings:
    """Wording in double quotes is taken as it is. Any other is `Unclear` if it may say something more."""
    head, *parts = _NUMBERED_EDIT.split(reply)
    if len(parts) > 2 * _MOST:
        raise Unclear("it has too many edits")
    found = Rewordings(re.sub(r"(?i)\b(?:and|but|y|pero)\s*$", "", head) if parts else head)
    for number, text in zip(map(int, parts[::2]), parts[1::2]):
        if quoted := _QUOTED.fullmatch(text):
            text, tail = quoted.groups()
        else:
            text, tail = _cut(_THANKS.sub("", text.strip()), is_choice)
            ending = fold(text[-_TAIL:])
            if is_instruction(text) or _ABOUT_THE_LIST.search(ending) or _MAY_BE_A_CHOICE.search(ending):
                raise Unclear(f"edit {number} holds an instruction, unless its wording is put in quotes")
        found.rest += f";{tail}"
        wording = visible(text).strip().rstrip(",;")
        if not wording or number in found.wordings:
            raise Unclear(f"edit {number} needs one new wording")
        found.wordings[number] = wording
    return found


def is_instruction(wording: str) -> bool:
    """Whether it says what to do to the item, as "make it shorter" does, and so is not its new text."""
    return bool(_ABOUT_THE_ITEM.search(fold(wording[:_TAIL])))


def _cut(text: str, is_choice: Callable[[str], bool]) -> tuple[str, str]:
    """The wording, and the longest choice that follows it."""
    for found in _PLAIN_BREAK.finditer(text, max(len(text) - _TAIL, 1)):
        if is_choice(tail := text[found.end() :]):
            return text[: found.start()].rstrip(), tail
    return text, ""
