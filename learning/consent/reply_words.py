"""The words that a reply to a list may be made of, in English and Spanish. Any other makes it `Unclear`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from learning.base.strings import fold
from learning.consent.choices import Amendment, Unclear
from learning.consent.replies import POLITE

_COUNTS = "one|un[oa]? two|dos three|tres four|cuatro five|cinco six|seis seven|siete eight|ocho nine|nueve"
_PLACES = (
    "first|1st|primer[oa]? second|2nd|segund[oa] third|3rd|tercer[oa]? fourth|4th|cuart[oa] "
    "fifth|5th|quint[oa] sixth|6th|sext[oa] seventh|7th|septim[oa] eighth|8th|octav[oa] ninth|9th|noven[oa]"
)
_COUNT = r"\d{1,2}|" + _COUNTS.replace(" ", "|")
_PLACE = "last|ultim[oa]|" + _PLACES.replace(" ", "|")
_OF_THEM = r"(?: of (?:them|these|those|the above)| de ell[oa]s)?"
_FINE = r"(?:(?:are|is|looks?) )?(?:good|fine|ok(?:ay)?)|(?:estan? )?bien"


# Each kind of word, and its spellings. The first that fits is taken. `selection` says how kinds combine.
_VOCABULARY = (
    ("POLITE", POLITE),
    (
        "NUMBERS",
        r"(?:(?:el|la|(?:l[oa]s? |el )?numeros?|numbers?|items?) )?#?"
        r"(?P<first>\d{1,4})(?: ?(?:[-–—]|\.\.|to|through|thru|hasta|al|a) ?(?P<last>\d{1,4}))?(?!\.\d)",
    ),
    (
        "ONLY_HIGH",
        r"(?:only|just|solo)(?: the| l[oa]s)? (?:high|alt[oa]s)(?:[- ]confidence)?(?: ones)?|high only",
    ),
    (
        "LOW",
        r"(?:the |l[oa]s )?(?:lows?|baj[oa]s?|(?P<medium>mediums?|medi[oa]s?))(?:[- ]confidence)?(?: ones)?",
    ),
    ("REST", r"(?:all )?the (?:rest|others)|rest|everything else|el resto|l[oa]s? demas|l[oa]s otr[oa]s"),
    (
        "ALL",
        rf"(?:them )?(?:all|everything|tod[oa]s?|(?P<both>both|amb[oa]s|l[oa]s dos))"
        rf"(?: (?P<total>{_COUNT}))?{_OF_THEM}(?: (?:{_FINE}))?",
    ),
    ("NONE", rf"(?:no to all|none|nothing|neither|ningun[oa]?|nada){_OF_THEM}"),
    ("NOT", r"(?:don'?t|do not) (?:save|keep|want)|not|no to|no guardes|no al"),
    ("DROP", r"skip|drop|exclude|omit|remove|delete|discard|reject|leave out|lose"),
    ("DROP", r"saltar?|omit(?:ir|e)|quitar?|descartar?|eliminar?|borrar?"),
    ("EXCEPT", r"except(?: for)?|apart from|other than|without|menos|excepto|salvo|sin"),
    ("BUT", r"but|pero"),
    ("TAKE", r"yes to|si al|go(?: ahead)? with|save|write|apply|keep|take|accept|approve|do(?! it\b)"),
    ("TAKE", r"guardar?(?:l[oa]s?)?|aceptar?|me quedo con"),
    ("LETS", r"let'?s|i'?ll|i (?:want|would like)(?: to)?|i'?d like(?: to)?|quiero"),
    ("ONLY", r"only|just|solo|solamente"),
    ("YES", rf"go ahead|do it|sounds good|lgtm|great|perfect|yes|yep|yeah|yup|sure|{_FINE}|👍"),
    ("YES", r"si|vale|dale|claro|adelante|perfecto|de acuerdo"),
    ("NO", r"no|nope|nah|n|cancel(?:ar)?"),
    ("MAKE", r"make|set|change|switch|haz(?:l[oa]s?)?|pon(?:l[oa]s?)?|cambia|que"),
    ("IT", r"it|them|this(?: one)?|(?:the|its) guard"),
    ("FOR", r"should(?: be)?|to|as|for|on|sean?|como|para|en|a"),
    ("AND", r"and|y|e|also|plus|tambien|[&+]"),
    ("COMMA", r"[,、]"),
    ("STOP", r"[.;!\n。]"),
)
# Without its article, "first," opens a sentence and names no item.
_ORDINAL = (
    rf"(?:the |l[oa]s )?(?:(?P<end>first|last|primer[oa]s|ultim[oa]s) (?P<count>{_COUNT})"
    rf"|(?P<cuenta>{_COUNT}) (?P<extremo>primer[oa]s|ultim[oa]s))(?: ones| items)?"
    rf"|(?P<article>the |el |la )?(?P<place>{_PLACE})(?(article)|(?! ?[,:]))(?: one| item)?"
)
_BLANK = re.compile(r"[ :\"'`*()\[\]¡“”]*")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    numbers: frozenset[int] = frozenset()  # of the items that it names
    amendment: Amendment | None = None


def tokens(reply: str, confidences: Sequence[str], amendments: Sequence[Amendment]) -> Iterator[Token]:
    """`confidences` has one entry for each item of the list."""
    text = re.sub(r"[^\S\n]+", " ", fold(reply).replace("’", "'"))
    while text := _BLANK.sub("", text, count=1):
        token = _setting(text, amendments) or _word(text, confidences)
        if token.kind != "POLITE":
            yield token
        text = text[len(token.text) :]


def _opening(spellings: str, text: str) -> re.Match[str] | None:
    """A match at the start of `text` that does not end inside a word or a number."""
    return re.match(rf"(?:{spellings})(?!(?<=[^\W\d])[^\W\d]|(?<=\d)\d)", text)


def _setting(text: str, amendments: Sequence[Amendment]) -> Token | None:
    any_setting = "|".join(amendment.spellings for amendment in amendments)
    if not re.match(any_setting, text):  # most words; the patterns below are slow to compile
        return None
    instead = rf"(?:,? (?:instead of|rather than|not|en vez de|en lugar de) (?:{any_setting})| instead)?"
    for amendment in amendments:
        if found := _opening(f"(?:{amendment.spellings}){instead}", text):
            return Token("SETTING", found[0], amendment=amendment)
    return None


def _word(text: str, confidences: Sequence[str]) -> Token:
    total = len(confidences)
    if found := _opening(_ORDINAL, text):
        return Token("ORDINAL", found[0], _by_place(found, total))
    for kind, spellings in _VOCABULARY:
        if not (found := _opening(spellings, text)):
            continue
        if kind == "NUMBERS":
            return Token(
                kind, found[0], _span(int(found["first"]), int(found["last"] or found["first"]), total)
            )
        if kind in ("LOW", "ONLY_HIGH"):
            return Token(
                kind, found[0], _in_band(confidences, medium_too=kind == "ONLY_HIGH" or bool(found["medium"]))
            )
        if kind == "ALL":
            _check_count(found, total)
        return Token(kind, found[0], _span(1, total, total) if kind == "ALL" else frozenset())
    raise Unclear(f'"{text.split()[0][:30]}" is not part of a choice')


def _by_place(found: re.Match[str], total: int) -> frozenset[int]:
    word = found["place"] or found["end"] or found["extremo"]
    count = _value(found["count"] or found["cuenta"] or "1", _COUNTS)
    if word.startswith(("last", "ultim")):
        return _span(total - count + 1, total, total)
    first = _value(word, _PLACES) if found["place"] else 1
    return _span(first, first + count - 1, total)


def _value(word: str, series: str) -> int:
    if word.isdigit():
        return int(word)
    return next(n for n, spellings in enumerate(series.split(), 1) if re.fullmatch(spellings, word))


def _span(first: int, last: int, total: int) -> frozenset[int]:
    if first > last:
        raise Unclear(f"the range {first}-{last} runs backwards")
    if first < 1 or last > total:
        raise Unclear(f"there is no number {first if first < 1 else last}")
    return frozenset(range(first, last + 1))


def _in_band(confidences: Sequence[str], *, medium_too: bool) -> frozenset[int]:
    """Dropping the medium ones and keeping the low ones would make no sense."""
    if not any(confidences):
        raise Unclear("these items have no confidence to choose by")
    band = ("low", "medium") if medium_too else ("low",)
    return frozenset(number for number, confidence in enumerate(confidences, 1) if confidence in band)


def _check_count(found: re.Match[str], total: int) -> None:
    said = found["total"] or ("2" if found["both"] else "")
    if said and _value(said, _COUNTS) != total:
        raise Unclear(f'"{found[0]}" does not fit a list of {total}')
