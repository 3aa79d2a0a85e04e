"""Text as the words that recall compares: no case, accents, endings or filler."""

from __future__ import annotations

from learning.base.strings import fold

# Words that never say what a text is about, in English and Spanish.
_FILLER_TEXT = """
a about after again all also always am an and another any are aren as at avoid be because been before being
both but by can cannot could did didn do does doesn doing don done each either else even ever every for from
had has have he her here him his how i if in instead into is isn it its just let like ll may me might more
most much must my need needs never no nor not now of off ok okay on once one only onto or other our out over
own per please prefer rather re really same shall she should since so some still such sure than thanks that
the their them then there these they this those though through to too under unless until up upon us use used
uses using ve very via want was wasn we were what when whenever where whether which while who why will with
within without won would yes yet you your
al algo antes aqui cada como con cual cuando de del desde despues donde el ella en entre es esa ese eso esta
estan estas este esto estos favor fue ha hace hacer hay haz la las le les lo los mas mi muy ni nos nunca
para pero por porque puede puedes que quiero se ser si siempre sin sobre solo son su sus tambien te tiene
todo todos tu un una uno unos usa usar vez ya yo
"""
_FILLER = frozenset(_FILLER_TEXT.split())
_SEPARATORS = {ord(mark): " " for mark in "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~¿¡‘’“”«»–—…→"}
_ENDINGS = ("ations", "ation", "ments", "ment", "ating", "ated", "ates", "ate", "ing", "ed", "es", "s", "e")


def words_of(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    words = fold(text).translate(_SEPARATORS).split()
    return [_stem(word) for word in words if 1 < len(word) <= 40 and word not in _FILLER]


def pairs_of(words: list[str]) -> set[str]:
    """Each two neighbouring words, as one term."""
    return set(map(" ".join, zip(words, words[1:])))


def _stem(word: str) -> str:
    """Crude, but the same on both sides: migrate, migrating and migrations all become `migr`."""
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        for ending in _ENDINGS:
            shortest_stem = 3 if ending in ("ing", "ed", "es", "s", "e") else 4
            if word.endswith(ending) and len(word) - len(ending) >= shortest_stem:
                word = word[: -len(ending)]
                break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word
