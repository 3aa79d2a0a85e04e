"""Text as words: the one place that splits and stems."""

from __future__ import annotations

import os
import unicodedata
from functools import cache, lru_cache
from itertools import groupby

from learning.base.strings import fold

# Words that never say what a text is about, in English and Spanish.
_ENGLISH_FILLER = """
a about after again all also always am an and another any are aren as at avoid be because been before being
both but by can cannot could did didn do does doesn doing don done each either else even ever every for from
had has have he her here him his how i if in instead into is isn it its just let like ll may me might more
most much must my need needs never no nor not now of off ok okay on once one only onto or other our out over
own per please prefer rather re really same shall she should since so some still such sure than thanks that
the their them then there these they this those though through to too under unless until up upon us use used
uses using ve very via want was wasn we were what when whenever where whether which while who why will with
within without won would yes yet you your
"""
_SPANISH_FILLER = """
al algo antes aqui cada como con cual cuando de del desde despues donde el ella en entre es esa ese eso esta
estan estas este esto estos favor fue ha hace hacer hay haz la las le les lo los mas mi muy ni nos nunca
para pero por porque puede puedes que quiero se ser si siempre sin sobre solo son su sus tambien te tiene
todo todos tu un una uno unos usa usar vez ya yo
"""
_FILLER = frozenset((_ENGLISH_FILLER + _SPANISH_FILLER).split())
# A base for tables: `str.translate` raises and catches an error for each character that its table lacks.
UNCHANGED = {code: chr(code) for code in range(128)}
_PUNCTUATION = {code: same if same.isalnum() else " " for code, same in UNCHANGED.items()}
_ENDINGS = ("ations", "ation", "ments", "ment", "ating", "ated", "ates", "ate", "ing", "ed", "es", "s", "e")
_FURTHER_ENDINGS = ("iendo", "ando", "ado", "ada", "ido", "ida", "ast", "ing", "ar", "er", "ir", *"aeoy")
# Thai and Lao, Burmese, Khmer, kana, Chinese characters, and Hangul, whose words carry their particles.
_UNSPACED = ("\u0e00\u0eff", "\u1000\u109f", "\u1780\u17ff", "\u3005\u30ff", "\u3400\u9fff", "\uac00\ud7af")
# In Chinese, Japanese and Korean: particles, pronouns, and the endings of a polite request.
_GRAMMAR_CHARACTERS = frozenset("的了吗呢吧我你请帮把这那个是很们をがはのにで요줘를을는")
_GRAMMAR_PAIRS = "一下 可以 什么 怎么 주세 해주 니다 습니 합니 하고 에서 으로 하는 해야 하지 하세"


def split_words(text: str) -> list[str]:
    """Every word, without case or accents. A script with no spaces gives each pair of characters."""
    pieces = text.translate(_PUNCTUATION).lower().split()
    if text.isascii():
        return pieces
    words = []
    for piece in pieces:
        if piece.isascii():
            words.append(piece)
        else:
            words += _split_scripts(piece)
    return words


def is_spanish(text: str) -> bool:
    """Whether it is Spanish. French and Portuguese share a few small words, so it takes several."""
    words = set(split_words(text))
    spanish = len(words.intersection(_SPANISH_FILLER.split()))
    english = len(words.intersection(_ENGLISH_FILLER.split()))
    return spanish > max(english, 2)


def plain(text: str) -> str:
    """The text without case, accents, spacing and punctuation, for telling whether two are the same."""
    return " ".join(split_words(text))


def spelled_words(text: str) -> list[str]:
    """Words with the signs that belong to them, so that C# is not C++, nor `-r` `-R`. Markup is left out."""
    pieces = text.replace("`", "").replace("**", "").replace("’", "'").split()
    words = (piece.lstrip("(\"'“‘«¿¡").rstrip(")\"'”».,;:!?。") or piece for piece in pieces)
    return [word if word.startswith("-") else fold(word) for word in words]


def words_of(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stemmed for word in split_words(text) if (stemmed := _meaning_of(word))]


@lru_cache(maxsize=50_000)
def _meaning_of(word: str) -> str:
    """A word's stem, or "" for filler."""
    return stem(word) if has_meaning(word) else ""


def word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def subject_words(text: str) -> list[str]:
    """What a correction is about: each stem once, without those of correcting as such."""
    return [word for word in dict.fromkeys(words_of(text)) if word not in SCOLDING]


def has_meaning(word: str) -> bool:
    return 1 < len(word) <= 40 and word not in _FILLER


def is_grammar(pair: str) -> bool:
    """Whether a pair of characters from a script without spaces is filler, as "the" and "please" are."""
    is_hiragana = all("\u3041" <= character <= "\u309f" for character in pair)
    return is_hiragana or pair in _GRAMMAR_PAIRS.split() or not _GRAMMAR_CHARACTERS.isdisjoint(pair)


def pairs_of(words: list[str]) -> set[str]:
    """Each two neighbouring words, as one term."""
    return set(map(" ".join, zip(words, words[1:])))


@cache
def everyday_stems() -> frozenset[str]:
    """The stems that come up in any conversation about software, so that sharing one says little."""
    with open(os.path.join(os.path.dirname(__file__), "everyday_words.txt"), encoding="utf-8") as file:
        return frozenset(map(stem, file.read().partition("\n")[2].split()))


def stem(word: str) -> str:
    """Cut a word's ending, crudely: migrate, migrating and migrations all become `migr`."""
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        for ending in _ENDINGS:
            shortest_stem = 3 if ending in ("ing", "ed", "es", "s", "e") else 4
            if word.endswith(ending) and len(word) - len(ending) >= shortest_stem:
                word = word[: -len(ending)]
                break
    if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha():
        return word[:-1]
    return word


def root(stemmed: str) -> str:
    """A stem cut further, for comparing sentences: linter and lint agree, as do modificar and modifiques."""
    for ending in _FURTHER_ENDINGS:
        if stemmed.endswith(ending) and len(stemmed) - len(ending) >= 3:
            short = stemmed[: -len(ending)]
            if len(short) > 3 and short[-1] == short[-2]:
                return short[:-1]
            return short
    if stemmed.endswith("qu"):
        return stemmed[:-2] + "c"
    return stemmed


def _split_scripts(piece: str) -> list[str]:
    def script(character: str) -> str:
        if unicodedata.category(character)[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f":
            return ""
        return "unspaced" if any(ends[0] <= character <= ends[1] for ends in _UNSPACED) else "spaced"

    words: list[str] = []
    for kind, characters in groupby(unicodedata.normalize("NFKC", piece), script):
        run = "".join(characters)
        if kind == "unspaced":
            words += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif kind:
            words += fold(run).split()
    return words


SCOLDING = frozenset(
    words_of(
        """dont didnt doesnt isnt im ive youre thats nope nah wrong stop told tell said say asked keep
        remember forgot actually wait already time many quit project repo repository codebase right
        correct huh dije deja mal recuerda proyecto usamos uses lugar mejor otra olvidaste olvides
        hagas vuelvas van va debe deben debes"""
    )
)
