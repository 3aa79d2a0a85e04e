"""Tell a secret by its shape from a placeholder, a variable, a piece of code or a word."""

from __future__ import annotations

import re

_PLACEHOLDER = (
    r"\$[{(]|\$[A-Z_][A-Z0-9_]*(?![a-z])|\$[a-z_]+\b|\$\d$|<(?!3)|\{|%[(s]|%\w+%|#\{|\[[A-Za-z _-]*\]|\W*$"
    r"|(?i:your(?![a-z]{0,4}\d)|x{3,}\b|(?:change|replace)[-_]?me|placeholder|redacted|example|dummy|todo\b)"
)
_ELIDED = r"(?i)x{6}|\*{3}|\.{3}|…|your[-_]|[-_]here\b|EXAMPLE(?:KEY)?$"
_NOT_A_VALUE = (
    r"(?i)(?:true|false|yes|no|on|off|null|none|nil|undefined|required|optional|str|string|text|bytes|int"
    r"|number|bool|boolean|any|unknown|object|await|new|pass|password|passwd|pwd|secret|token"
    r"|value|raw|hashed|input|enabled|disabled|invalid|incorrect|missing|mismatch|expired)\W*$"
)
_CODE = r"[!&*(\[]*[A-Za-z_][\w.?:]*(?:[(\[<]|::)|[A-Za-z_]+\d?(?:(?:\??\.|->)[A-Za-z_]\w*)+\W*$"
_PATH = r"(?:~|\.{1,2})/|/[a-z_.-]+(?:/|$)|/[A-Z][a-z]+/|[A-Za-z]:\\|\w+://"
_RUNS = r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+"
_TERM_OF_ART = (
    r"(?i)(?:base|sha|md|utf|aes|argon|pbkdf|rsa|ed|[her]s|oauth|x|v)-?\d[\d.]*(?:id|url)?(?:-[a-z]+)*$"
    r"|\d+\+?-[a-z-]+$"
)
# How the words end that say something about a password, as in required, optional, inválida or erforderlich.
_DESCRIBES = (
    r"(?i)(?:ed|ing|[ai]ble|al|ly|ive|less|ous|[ao]ry|[ae]nt|ect|lid|own|[dkt]en|text|ure|ault|where|ion|er|ic"
    r"|[ai]d[ao]|ri[ao]|ect[ao]|nte|ur[ao]|iv[ao]|ic[ao]|ión|lich|ig|sch|ufen|oire|quis|ète|at[ao]|lide|cht)$"
)
_HASH_OR_ID = r"(?:0x|g)?[0-9a-f]+|[0-9A-F]+|0[0-9A-HJKMNP-TV-Z]{25}"  # the last is a ULID
_SYLLABLES = r"(?i)(?!.*(?:q[^ul]|[jvz][^aeiouy]))(?!.*[^aeiouy]{5}).*[aeiouy].*"


def is_literal(value: str) -> bool:
    """Whether this is a value at all, and does not merely stand for one."""
    return not (re.match(_PLACEHOLDER, value) or re.search(_ELIDED, value) or re.match(_NOT_A_VALUE, value))


def is_path(value: str) -> bool:
    """Whether this is a path or a URL. Base64 can begin like one, but a path has no plus sign."""
    return bool(re.match(_PATH, value)) and "+" not in value


def is_random(value: str) -> bool:
    """Whether this reads as generated: it mixes letters, capitals and digits more than names do."""
    if len(value) < 8 or " " in value or not is_literal(value) or is_path(value):
        return False
    runs = re.findall(_RUNS, value)
    has_digit = any(run.isdigit() for run in runs)
    if has_digit and value.isalnum() and not value.isdigit():
        return True
    if len(runs) < 3 or (not has_digit and len(value) < 16):
        return False
    words = [run for run in runs if len(run) > 2 and re.search("(?i)[aeiouy]", run)]
    return sum(map(len, words)) < 0.7 * sum(map(len, runs))


def noise_in(word: str) -> int:
    """How many of its characters a generator made, hashes and ids apart. Signs may fall anywhere in those."""
    parts = [part for part in re.split(r"[-_+/=]", word) if not re.fullmatch(_HASH_OR_ID, part)]
    noise = sum(len(part) for part in parts if _is_noise(part))
    if noise > 0.4 * len(word) and _is_noise("".join(parts)):
        return len(word)
    return noise


def _is_noise(part: str) -> bool:
    """Whether it keeps changing between letters, capitals and digits. A name is mostly syllables."""
    runs = re.findall(_RUNS, part)
    is_a_date = sum(map(str.isdigit, part)) > 0.6 * len(part)
    if is_a_date or len(runs) < max(3, len(part) / 5):
        return False
    spoken = sum(len(run) for run in runs if 2 < len(run) < 16 and re.fullmatch(_SYLLABLES, run))
    numbers = sum(map(str.isdigit, runs))
    return spoken < len(part) * (0.7 if numbers > 2 else 0.5)


def is_chosen(value: str) -> bool:
    """Whether this is no word of a sentence, and so could be a password that a person made up."""
    if len(value) < 4 or value.startswith("(") or not is_literal(value):
        return False
    if is_path(value) or is_code(value) or re.match(_TERM_OF_ART, value):
        return False
    if re.fullmatch(r"[^\W\d]+(?:[-/'’—][^\W\d]+)?!?", value):
        return is_random(value)
    return bool(re.search(r"\d|\w[^\w\s]+\w", value))


def is_bare_word(value: str) -> bool:
    """Whether a plain word is more likely a password than something said about one. Short ones seldom are."""
    return (
        len(value) > 6
        and value.rstrip("!").isalpha()
        and is_literal(value)
        and not re.search(_DESCRIBES, value)
    )


def is_code(value: str) -> bool:
    return bool(re.match(_CODE, value))


def is_elided(value: str) -> bool:
    return bool(re.search(_ELIDED, value))


def is_variable_name(value: str) -> bool:
    return bool(re.match(r"[A-Z]+(?:_[A-Z0-9]+)+$", value))
