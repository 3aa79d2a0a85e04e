"""What a user's reply means. Sloppy spelling is fine; anything with two readings is `Unclear`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from learning.base.inert import visible
from learning.base.text import fold
from learning.changes.plans import Choice, Decision, Item, Verdict


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_YES = _words(
    "y yes yep yeah yup sure ok okay approve approved accept accepted confirm confirmed keep valid "
    "s si vale dale claro aprobar apruebo aprobado aceptar acepto confirmo"
)
_NO = _words("n no nope nah reject rejected decline refuse retire cancel rechazar rechazo retirar cancelar")
_LATER = _words("skip later pass saltar salta omitir omite luego")
_STOP = _words("stop done quit basta terminar")
_ALL = _words("all everything todos todas todo both ambos ambas")
_NONE = _words("none nothing neither ninguno ninguna ningun nada") | _NO
_EXCEPT = _words(
    "skip drop except but without menos excepto salvo sin saltar salta omitir omite quita descarta"
)
_TAKE = _words("save keep only just take apply accept approve guarda guardar solo")
_FILLER = _words(
    "and y e the el la los las of them it do go ahead please pls thanks thank you por favor gracias "
    "hazlo adelante number numbers numero numeros item items ones these those confidence"
)
_BELOW = {"low": {"low"}, "baja": {"low"}, "medium": {"low", "medium"}, "media": {"low", "medium"}}

_EDIT_VERB = r"(?:edit|editar|edita|modify|modificar|modifica)"
_NUMBERED_EDIT = re.compile(rf"\b{_EDIT_VERB}\s{{0,9}}#?(\d{{1,4}})\s{{0,9}}[:：]", re.IGNORECASE)
_PLAIN_EDIT = re.compile(rf"{_EDIT_VERB}(?:\s*[:：\n](.*)|\W*)", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(
    r"(\d{1,4})(?: ?(?:[-–—]|\.\.|to|through|al|a) ?(\d{1,4}))?(?!\d|\.\d)|[^\W\d_]+|[^\s,;.!#&+\"'`*()¡]"
)


class Unclear(Exception):
    """The reply has no single meaning. The message says why."""


@dataclass
class _Selection:
    taken: set[int] = field(default_factory=set)
    left_out: set[int] = field(default_factory=set)
    everything: bool = False
    nothing: bool = False


def parse_selection(reply: str, items: list[Item]) -> Choice:
    """A reply to a numbered list: numbers, ranges, all, none, skip N, drop low, edit N: text."""
    if len(items) == 1 and (answer := parse_verdict(reply)) and answer != ("edit", ""):
        return [Decision(items[0], *answer)]
    if any(item.on_yes for item in items) and parse_verdict(reply) == ("accept", ""):
        return [Decision(item, "accept" if item.on_yes else "reject") for item in items]
    return _parse_numbers(reply, items)


def _parse_numbers(reply: str, items: list[Item]) -> Choice:
    rest, edits = _split_edits(reply, items)
    selection = _read(rest, items)
    if unknown := edits.keys() - range(1, len(items) + 1):
        raise Unclear(f"there is no number {min(unknown)}")
    if selection.nothing and (selection.taken or selection.left_out or selection.everything or edits):
        raise Unclear("it says both to save and not to")
    if selection.everything and selection.taken:
        raise Unclear("it says both all and some")
    if both := edits.keys() & selection.left_out:
        raise Unclear(f"it both edits and leaves out number {min(both)}")
    if not (selection.nothing or selection.taken or selection.left_out or selection.everything or edits):
        raise Unclear("it chooses nothing")
    everything = selection.everything or (bool(selection.left_out) and not selection.taken)
    chosen = (set(range(1, len(items) + 1)) if everything else selection.taken) - selection.left_out
    return [
        Decision(item, "edit", edits[number])
        if number in edits
        else Decision(item, "accept" if number in chosen else "reject")
        for number, item in enumerate(items, 1)
    ]


def parse_verdict(reply: str) -> tuple[Verdict, str] | None:
    """A reply about one item. A bare "edit" gives ("edit", ""): the wording is still to come."""
    if edit := _PLAIN_EDIT.fullmatch(reply.strip()):
        return "edit", visible(edit[1] or "").strip()
    words = {match[0] for match in _TOKEN.finditer(fold(reply))}
    if words & {"ahead", "hazlo", "adelante"} or words - {"please"} in ({"do", "it"}, {"save", "it"}):
        words = words - {"save"} | {"yes"}
    meanings: tuple[tuple[Verdict, frozenset[str]], ...] = (
        ("accept", _YES),
        ("reject", _NO),
        ("skip", _LATER),
    )
    for verdict, vocabulary in meanings:
        padding = _FILLER if verdict == "accept" else _FILLER - {"do"}  # "no, do it" is no refusal
        if words & vocabulary and words <= vocabulary | padding:
            return verdict, ""
    return None


def wants_to_stop(reply: str) -> bool:
    text = " ".join(re.findall(r"\w+", fold(reply)))
    return text in _STOP or text in ("skip all", "skip the rest", "skip rest", "salta el resto")


def _split_edits(reply: str, items: list[Item]) -> tuple[str, dict[int, str]]:
    rest, *parts = _NUMBERED_EDIT.split(reply)
    edits = {}
    for number, text in zip(map(int, parts[::2]), parts[1::2]):
        # A choice may follow the new wording, on a line of its own or after a semicolon.
        while (cut := max(text.rfind("\n"), text.rfind(";"))) > 0 and _is_selection(text[cut:], items):
            text, rest = text[:cut], f"{rest} save {text[cut:]}"
        wording = visible(text).strip().rstrip(",;")
        if not wording or number in edits:
            raise Unclear(f"edit {number} needs one new wording")
        edits[number] = wording
    return rest, edits


def _is_selection(text: str, items: list[Item]) -> bool:
    try:
        _read(text, items)
    except Unclear:
        return False
    return True


def _read(text: str, items: list[Item]) -> _Selection:
    selection = _Selection()
    target: set[int] | None = selection.taken
    awaited = ""  # a "skip" or "drop" that has yet to say what
    for token in _TOKEN.finditer(fold(" ".join(text.split()))):
        word = token[0]
        if token[1] and target is not None:
            target |= _numbers(int(token[1]), int(token[2] or token[1]), len(items))
            awaited = ""
        elif word in _BELOW and (awaited or target is None):
            selection.left_out |= {n for n, item in enumerate(items, 1) if item.confidence in _BELOW[word]}
            selection.everything |= not selection.taken
            target, awaited = None, ""  # in "drop low, 2", the 2 could be kept or dropped
        elif word in _EXCEPT:
            target, awaited = selection.left_out, word
        elif word in _TAKE and not awaited:
            target = selection.taken
        elif word in _ALL | _NONE:
            refused = word in _NONE or bool(awaited)
            selection.nothing |= refused
            selection.everything |= not refused
            awaited = ""
        elif word not in _FILLER | _YES:
            raise Unclear(f'"{word[:30]}" is not part of a choice')
    if awaited:
        raise Unclear(f'it does not say what to "{awaited}"')
    return selection


def _numbers(first: int, last: int, total: int) -> set[int]:
    if first > last:
        raise Unclear(f"the range {first}-{last} runs backwards")
    if first < 1 or last > total:
        raise Unclear(f"there is no number {first if first < 1 else last}")
    return set(range(first, last + 1))
