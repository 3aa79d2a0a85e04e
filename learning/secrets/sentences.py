"""Rules for secrets that are told in a sentence, in English or Spanish, by a person or an error message."""

from __future__ import annotations

from learning.secrets.patterns import SecretPattern, followed_by

_HINTS = ("pass", "pwd", "token", "key", "secret", "credential", "creds", "contrase", "clave", "credencial")
_NAME = (
    r"(?=[ACKLPSTacklpst])(?<!/)"  # the first letters, so that most places are passed over at once
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)|\bpass|pwd|contrase(?:[nñ]|\\u00f1)a"
    r"|\bclave(?: (?:de (?:la )?)?api)?|token"
    r"|(?:api|access|secret|private|license)[ _-]?key|\bkey|secreto?|credentials?|creds|credenciales))"
)
_WHOSE = r"(?: (?i:for|of|on|to|in|at|del?|para|en|nueva|actual|i|we|que)(?: [\w@./'\\-]{1,40}){0,4}?)??"
_WORD = (
    r"""(?:\*\*)?(?P<quote>\\?[`"'“‘«])?(?P<value>(?(quote)[^\n`"'”’»\\]{1,200}(?=\\?[`"'”’»])"""
    r"""|(?:[^\s`"'\\]{0,400}[^\s`"'\\.,;:)*?])))"""
)
_WORD_BEFORE = rf"""(?<![^\s(\x22]){_WORD}\\?[`"'”’»]?"""
_THE = r"(?i:(?:the|my|our|your|its|an?|la|el|mi|tu|su) )?(?:[\w-]{1,20} ){0,2}?"
_IS = r"(?i:is|was|are|will be|should be|es|era|son|será|sería)(?i: (?:now|still|just|actually|ahora))?"
_CHANGE = r"(?i:chang|(?:re)?set|updat|rotat|switch|cambi|actualiz|actualic|restablec|pus[eo]|pon)"
_LOGGING_IN = ("login", "log in", "logged in", "sign in", "signed in", "creds", "credentials")
_ODD = frozenset("0123456789@!#%&*+")


def _near_an_odd_word(text: str, hint: str) -> bool:
    """Whether a word soon after the hint is more than plain letters, as one must be to count there."""
    for after in text.lower().split(hint)[1:]:
        for word in after[:200].partition(" ")[2].split()[:8]:
            if len(word) > 15 or (len(word) > 3 and not _ODD.isdisjoint(word)):
                return True
    return False


RULES = (
    SecretPattern(  # "the password for staging is: x"
        _HINTS,
        rf"{_NAME}(?:{_WHOSE} (?i:now |ahora )?{_IS}|'s)(?P<colon> ?[:=])?\s{{1,8}}{_WORD}",
        "told",
        lambda text, hint: followed_by(
            text, hint, (" is", " was", " are", " be", " es", " era", " s", "'s"), 80
        ),
    ),
    SecretPattern(  # "I changed the password to x", "the password was reset to x"
        _HINTS,
        rf"{_NAME}{_WHOSE}(?: {_IS}| has been)?(?: {_CHANGE}\w{{0,5}})?(?: from \S{{1,80}})? "
        rf"(?P<to>(?i:to|a|por))(?P<colon>:)? {_WORD}",
        "changed_to",
        lambda text, hint: followed_by(text, hint, (" to", " a ", " por "), 80),
    ),
    SecretPattern(  # "use x as the password", "x is my token"
        [" as ", " como ", " is ", " es ", " for the "],
        rf"{_WORD_BEFORE} (?P<link>(?i:as|como|for(?= the)|is(?= (?:the|my|our) )|es)) {_THE}{_NAME}\b",
        "named_after",
        lambda text, hint: followed_by(text, hint, _HINTS, 50),
    ),
    SecretPattern(  # "log in with ana / x"
        _LOGGING_IN,
        rf"(?i:{'|'.join(_LOGGING_IN)})(?:(?: [\w./:-]{{1,60}}){{0,3}}? (?i:with|as|using|is|are|con|como)|:)"
        rf" [\w.@+-]{{1,80}} ?/ ?{_WORD}",
        "after_user",
        lambda text, hint: followed_by(text, hint, "/", 200),
    ),
    SecretPattern(  # "with password x", "Incorrect API key provided: x", "password for ana: x"
        _HINTS,
        rf"{_NAME}(?:{_WHOSE}(?: [a-zñáéíóú]{{1,14}}){{1,3}}:| ?[-=]>| [-–—])? {_WORD}",
        "mentioned",
        _near_an_odd_word,
    ),
)
