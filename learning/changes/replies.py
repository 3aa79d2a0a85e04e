"""What a user's reply means. Sloppy spelling is fine; anything with two readings is `Unclear`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from learning.base.inert import visible
from learning.base.text import fold, one_line
from learning.changes.plans import Choice, Decision, Item, Verdict

GRAMMAR = 'numbers (1,3), a range (1-4), "all", "none", "skip N", "drop low" or "edit N: wording"'


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_YES = _words(
    "y yes yep yeah yup sure ok okay approve approved accept accepted confirm confirmed keep valid lgtm 👍 "
    "s si vale dale claro aprobar apruebo aprobado aceptar acepto confirmo hazlo adelante"
)
_NO = _words("n no nope nah reject rejected decline refuse retire cancel rechazar rechazo retirar cancelar")
_LATER = _words("skip later pass saltar salta omitir omite luego")
_STOP = _words("stop done quit basta terminar")
_ALL = _words("all everything todos todas todo")
_BOTH = _words("both ambos ambas")
_NONE = _words("none nothing neither ninguno ninguna ningun nada") | _NO
_EXCEPT = _words(
    "skip drop except but without exclude omit "
    "menos excepto salvo sin saltar salta omitir omite quita descarta"
)
_SAVE = _words("save write apply guarda guardar guardalo guardala guardalos guardalas")
_ONLY = _words("only just solo")
_TAKE = _SAVE | _ONLY | _words("keep take accept approve")
_FILLER = _words(
    "and y e the el la los las of for them it that do go please pls thanks thank you por favor gracias "
    "number numbers numero numeros item items ones these those confidence"
)
# What "drop" leaves out. Dropping the medium ones and keeping the low ones would make no sense.
_BELOW = {
    **dict.fromkeys(_words("low lows baja bajas bajo bajos"), ("low",)),
    **dict.fromkeys(_words("medium mediums media medias medio medios"), ("low", "medium")),
}

# Several words that stand for one.
_VERDICT_PHRASES = {
    "yes": r"go ahead|go for it|(?:sounds|looks) good|that'?s fine|sure thing|of course|still valid"
    r"|^(?:please )?do it|de acuerdo|por supuesto",
    "no": r"no longer valid|\bdon'?t(?: do it| save it)?\W*$",
    "skip": r"(?:no\W+)?not now|ahora no",
}
_LIST_PHRASES = {
    "all": r"^all (?:look )?good",
    "drop medium": r"^(?:(?:only|just)(?: the)? high(?: ones)?|high only)",
    "except ": r"(?<=[\w,]) (?:but |and )?not (?=#?\d)",
    "": r"go ahead|^(?:let'?s|i'?ll|i want)\b|-confidence"
    r"|(?<=\d)\W+(?:and )?(?:skip|drop) the rest\W*$",
}
_KEEP_THE_REST = re.compile(r"^((?:skip|drop) [\d, ]+?)\W+(?:and )?(?:keep|save) the rest\W*$")
_A_COUNT = re.compile(r"\b\d+ (?:of (?:them|these|those)|ones|items)\b|\b(?:these|those) \d+\W*$")

_EDIT_VERB = r"(?:edit|editar|edita|modify|modificar|modifica)"
_NUMBERED_EDIT = re.compile(rf"\b{_EDIT_VERB}\s{{0,9}}#?(\d{{1,4}})\s{{0,9}}[:：]", re.IGNORECASE)
_PLAIN_EDIT = re.compile(rf"{_EDIT_VERB}(?:\s*[:：\n](.*)|\W*)", re.IGNORECASE | re.DOTALL)
# A choice may follow new wording on a line of its own, after a semicolon, or as ", skip 3".
_TRAILING_CHOICE = re.compile(r"(?:[\n;]|, (?=skip |drop ))[^\n;]+\Z", re.IGNORECASE)
_TRAILING_NUMBERS = re.compile(r"(?<=[^\d\s,])(?:, ?\d{1,2})+\Z")
_TOKEN = re.compile(
    r"(\d{1,4})(?: ?(?:[-–—]|\.\.|to|through|thru|hasta|al|a) ?(\d{1,4}))?(?!\d|\.\d)"
    r"|[^\W\d_]+|[^\s,;.!#&+\"'`*()\[\]¡、。“”]"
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
    words = {match[0] for match in _TOKEN.finditer(_simplified(reply, _VERDICT_PHRASES))}
    words = {"yes" if word in _SAVE else word for word in words}
    meanings: tuple[tuple[Verdict, frozenset[str]], ...] = (
        ("accept", _YES),
        ("reject", _NO),
        ("skip", _LATER),
    )
    for verdict, vocabulary in meanings:
        # "No, do it" is no refusal, and "y" alone is a yes.
        padding = _FILLER if verdict == "accept" else _FILLER - {"do", "go", "y"}
        if words & vocabulary and words <= vocabulary | padding:
            return verdict, ""
    return None


def parse_confirmation(reply: str) -> bool | None:
    """A second yes or no. "Keep it" is neither, since the question may be whether to delete."""
    verdict = parse_verdict(reply)
    if not verdict or verdict[0] == "edit" or "keep" in reply.lower():
        return None
    return verdict[0] == "accept"


def wants_to_stop(reply: str) -> bool:
    text = " ".join(re.findall(r"\w+", fold(reply)))
    return text in _STOP or text in ("skip all", "skip the rest", "skip rest", "salta el resto")


def _simplified(reply: str, phrases: dict[str, str]) -> str:
    text = fold(one_line(reply)).replace("’", "'")
    for word, spellings in phrases.items():
        text = re.sub(spellings, f" {word} ", text)
    return text


def _split_edits(reply: str, items: list[Item]) -> tuple[str, dict[int, str]]:
    """The rest of the reply, and the new wording for each number."""
    rest, *parts = _NUMBERED_EDIT.split(reply)
    edits = {}
    for number, text in zip(map(int, parts[::2]), parts[1::2]):
        text = text.rstrip()
        while (tail := _TRAILING_CHOICE.search(text, max(len(text) - 200, 1))) and _chooses(tail[0], items):
            text, rest = text[: tail.start()].rstrip(), f"{rest} save {tail[0]}"
        wording = visible(text).strip().rstrip(",;")
        if not wording or number in edits:
            raise Unclear(f"edit {number} needs one new wording")
        if (numbers := _TRAILING_NUMBERS.search(wording[-200:])) and _chooses(numbers[0], items):
            raise Unclear(f'"{numbers[0]}" may be a choice, or part of the wording of edit {number}')
        edits[number] = wording
    return rest, edits


def _chooses(text: str, items: list[Item]) -> bool:
    try:
        selection = _read(text, items)
    except Unclear:
        return False
    return bool(selection.taken or selection.left_out or selection.everything)


def _read(reply: str, items: list[Item]) -> _Selection:
    text = _KEEP_THE_REST.sub(r"\1", _simplified(reply, _LIST_PHRASES))
    if count := _A_COUNT.search(text):
        raise Unclear(f'"{count[0]}" says how many, and not which')
    selection = _Selection()
    target: set[int] | None = selection.taken
    awaited = ""  # a "skip" or "drop" that has yet to say what
    dangling = ""  # a "yes" or "keep" after numbers to leave out: in "skip 2, 1 yes" it may claim one
    for token in _TOKEN.finditer(text):
        word = token[0]
        if token[1] and target is not None:
            target |= _numbers(int(token[1]), int(token[2] or token[1]), len(items))
            awaited, dangling = "", "" if target is selection.taken else dangling
        elif word in _BELOW and (awaited or target is None) and any(item.confidence for item in items):
            selection.left_out |= {n for n, item in enumerate(items, 1) if item.confidence in _BELOW[word]}
            selection.everything |= not selection.taken
            target, awaited = None, ""  # in "drop low, 2", the 2 could be kept or dropped
        elif word in _EXCEPT:
            target, awaited, dangling = selection.left_out, word, ""
        elif word in _ALL | _NONE or (word in _BOTH and len(items) == 2):
            refused = word in _NONE or bool(awaited)
            selection.nothing |= refused
            selection.everything |= not refused
            awaited = dangling = ""
        elif word in (_TAKE | _YES) - _FILLER and not awaited:
            dangling = word if target is selection.left_out and word not in _ONLY else dangling
            target = selection.taken if word in _TAKE else target
        elif word not in _FILLER:
            raise Unclear(f'"{word[:30]}" is not part of a choice')
    if awaited or dangling:
        raise Unclear(f'it does not say what "{awaited or dangling}" applies to')
    return selection


def _numbers(first: int, last: int, total: int) -> set[int]:
    if first > last:
        raise Unclear(f"the range {first}-{last} runs backwards")
    if first < 1 or last > total:
        raise Unclear(f"there is no number {first if first < 1 else last}")
    return set(range(first, last + 1))
