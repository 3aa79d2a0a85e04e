"""Rules that need no language: a long generated word teaches nothing, so it goes wherever it stands.

Hashes, ids and folders stay, since people and afterword find things by them.
"""

from __future__ import annotations

from learning.secrets.patterns import SecretPattern

SHORTEST = 16


def _has_long_word(text: str, _: str) -> bool:
    return any(len(word) >= SHORTEST for word in text.split())


# A word starts after an escape such as `\n`, `%3D` or a terminal's colour, and not within it.
_START = r"(?:(?<=\\[nrt])|(?<=%3D)|(?<![A-Za-z0-9_+\\%-])(?<!\x1b\[)|(?<=\\)(?![nrtu]))"

RULES = (
    SecretPattern(
        [""],
        rf"{_START}(?:-[A-Za-z]?)?(?P<value>[A-Za-z0-9_+-]{{{SHORTEST},}}(?:==?(?![\w\"']))?)",
        "opaque",
        _has_long_word,
    ),
    SecretPattern(  # its slashes may leave no long word
        ["/"], rf"{_START}(?<![./])(?P<value>[A-Za-z0-9+/]{{32,}}={{0,2}})", "base64", _has_long_word
    ),
    SecretPattern(  # whoever has a webhook's address can use it, so there even an id is a secret
        ["hook"],
        r"""://[^\s"'`]{0,100}?(?i:hook)[^\s"'`/]{0,60}/(?P<value>[\w@/=-]{6,400})""",
        "webhook",
        lambda text, _: "://" in text,
    ),
)
