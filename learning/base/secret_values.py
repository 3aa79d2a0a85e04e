"""Tells a secret from a placeholder, a variable, a piece of code or a word, once a rule has matched."""

from __future__ import annotations

import re
from collections.abc import Callable

_PLACEHOLDER = re.compile(
    r"\$[{(]|\$[A-Z_][A-Z0-9_]*(?![a-z])|\$[a-z_]+\b|\$\d$|<(?!3)|\{|%[(s]|%\w+%|#\{|\[[A-Za-z _-]*\]|\W*$"
    r"|(?i:your(?![a-z]{0,4}\d)|x{3,}\b|(?:change|replace)[-_]?me|placeholder|redacted|example|dummy|todo\b)"
)
_ELIDED = re.compile(r"(?i)x{6}|\*{3}|\.{3}|…|your[-_]|[-_]here\b|EXAMPLE(?:KEY)?$")
_NOT_A_VALUE = re.compile(
    r"(?i)(?:true|false|yes|no|on|off|null|none|nil|undefined|required|optional|str|string|text|bytes|int"
    r"|number|bool|boolean|any|unknown|object|await|new|pass|password|passwd|pwd|secret|token"
    r"|value|raw|hashed|input|enabled|disabled|invalid|incorrect|missing|mismatch|expired)\W*$"
)
_CODE = re.compile(r"[!&*(\[]*[A-Za-z_][\w.?:]*(?:[(\[<]|::)|[A-Za-z_]+\d?(?:(?:\??\.|->)[A-Za-z_]\w*)+\W*$")
_PATH = re.compile(r"(?:~|\.{1,2})/|/[a-z_.-]+(?:/|$)|/[A-Z][a-z]+/|[A-Za-z]:\\|\w+://")
_AFTER_A_STRING = re.compile(r"[ ),]|\+(?: |[\w.]+[ ,+)])")  # the quote closed a string: `"token=" + x`
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+$")
_RUNS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_LAST_WORD = re.compile(r"(?i)(?:\bapi |[\w.-]*)\Z")
_PASSWORD = re.compile(r"(?i)pass(?:word|wd|phrase|code)|contrase|secret|(?:[_.-]|^db)(?:pass|pwd)$")
_CREDENTIAL = re.compile(
    r"(?i)(?:token|credentials?|auth|pwd|pass|(?:api|access|private|account|auth|signing|encryption|master"
    r"|license|app|admin|service|subscription|role|client|shared)[ _.-]?key)(?:_[A-Z0-9]+|\d|-data)?$"
    r"|(?-i:[A-Z]_KEY)"
)
_HARMLESS_NAME = re.compile(
    r"_(?:FILE|PATH|DIR|URL|NAME|ID|ENV|TYPE|LENGTH|TTL|MIN|MAX|POLICY|HASHER)$"
    r"|(?:PRIMARY|FOREIGN|PARTITION|SORT|CACHE)_KEY$"
)
_COMMON_WORDS = (
    "flag",
    "option",
    "argument",
    "is",
    "or",
    "and",
    "to",
    "when",
    "with",
    "via",
    "on",
    "in",
    "for",
)


def _is_literal(value: str) -> bool:
    """Whether this is a value at all, and does not merely stand for one."""
    return not (_PLACEHOLDER.match(value) or _ELIDED.search(value) or _NOT_A_VALUE.match(value))


def _is_path(value: str) -> bool:
    """Base64 can begin like a path, but a path has no plus sign."""
    return bool(_PATH.match(value)) and "+" not in value


def _is_random(value: str) -> bool:
    """Whether this reads as generated: it mixes letters, capitals and digits more than names do."""
    if len(value) < 8 or " " in value or not _is_literal(value) or _is_path(value):
        return False
    runs = _RUNS.findall(value)
    has_digit = any(run.isdigit() for run in runs)
    if has_digit and value.isalnum() and not value.isdigit():
        return True
    in_words = sum(
        len(run) for run in runs if len(run) > 2 and run.isalpha() and re.search("(?i)[aeiouy]", run)
    )
    return len(runs) > 2 and (has_digit or len(value) >= 16) and in_words < 0.7 * sum(map(len, runs))


def _is_token(match: re.Match[str]) -> bool:
    value = match["value"]
    if value.startswith("eyJ"):
        return "." in value
    is_name = re.fullmatch(r"[a-z]+\d?(?:[-_.][a-z]{1,14}\d{0,2})+|SG(?:\.[A-Za-z_]+){3,}", value)
    return not (is_name or _ELIDED.search(value))


def _full_name(match: re.Match[str]) -> str:
    start = match.start("name")
    head = _LAST_WORD.search(match.string[max(start - 30, 0) : start])
    return (head[0] if head else "") + match["name"]


def _is_quoted(match: re.Match[str]) -> bool:
    return bool(match["double"] or match["single"] or match["escaped"])


def _is_assigned_secret(match: re.Match[str]) -> bool:
    name, value = _full_name(match), match["value"]
    if not _is_literal(value) or _VARIABLE_NAME.match(value) or _AFTER_A_STRING.match(value):
        return False
    # A test's verdict, and a default in the shell's `${NAME:-...}`.
    if (name, match["sign"]) == ("PASS", ": ") or (match["sign"] == ":" and value[0] in "-?+"):
        return False
    if _is_path(value) or _HARMLESS_NAME.search(name):
        return False
    if not _is_quoted(match) and _CODE.match(value) and not name.isupper():
        return False
    if _PASSWORD.search(name) or name == "Pwd":
        return _is_password(match, name)
    if _CREDENTIAL.search(name):
        return _is_credential(match, name)
    # `key`, `sig` and `session` mostly name harmless things, except in the query of a URL.
    return _in_query(match, name) and len(value) >= 16 and _is_random(value)


def _is_credential(match: re.Match[str], name: str) -> bool:
    """Beyond what looks generated: a value that is plainly a literal, and too long to be a setting."""
    value = match["value"]
    if _is_random(value):
        return True
    if " " in value or re.search(r"(?i)token|key|auth|^[a-z]*(?:[_.][a-z]+)+$", value):
        return False
    if name.isupper() and match["sign"] == "=":
        return len(value) >= 12 or (
            len(value) >= 6 and value.isalnum() and not (value.isalpha() or value.isdigit())
        )
    return len(value) >= 16 and (_is_quoted(match) or (value.isalpha() and value.islower()))


def _in_query(match: re.Match[str], name: str) -> bool:
    start = match.end("name") - len(name)
    return match.string[max(start - 1, 0) : start] in ("?", "&", ";")


def _is_password(match: re.Match[str], name: str) -> bool:
    """People choose passwords, so a plain word counts wherever it cannot be code or prose."""
    value, sign = match["value"], match["sign"]
    names_itself = re.search(r"(?i)pass(?:word|wd|phrase)|secret", value) and not re.search(r"\d", value)
    if _is_quoted(match):
        return not (names_itself and " " in value)
    if name.isupper() and sign == "=":
        return True
    if not re.fullmatch(r"[A-Za-z_]+[^\w\s]{0,3}", value):
        return len(value) > 3 and not _CODE.match(value)
    after = match.string[match.end() : match.end() + 2]
    if names_itself or not value[-1].isalpha() or after[:1] == ",":
        return _is_random(value)
    if sign == "=":
        return True
    # In a settings file the word ends its line. In code it could be a variable, which is a smaller loss.
    ends_line = after[:1] in ("", "\n", "\r") or after == " #"
    is_setting = sign.strip() == ":" or (sign.strip() == "=" and value.isalpha() and value.islower())
    return _is_random(value) or (ends_line and is_setting)


def _is_secret_argument(match: re.Match[str]) -> bool:
    name, value = _full_name(match), match["value"]
    if name.startswith("--") and re.search(r"(?i)pass(?:word|wd|phrase)$", name):
        return _is_literal(value) and value not in _COMMON_WORDS
    return (
        bool(_PASSWORD.search(name) or _CREDENTIAL.search(name))
        and _is_random(value)
        and not _CODE.match(value)
    )


def _is_header_secret(match: re.Match[str]) -> bool:
    value = match["value"]
    is_word = re.fullmatch(r"[A-Za-z][a-z_.-]*|[A-Z_]+", value)
    known = (match["scheme"] or "").lower() in ("basic ", "bearer ", "token ")
    return (_is_random(value) and not _CODE.match(value)) or (known and _is_literal(value) and not is_word)


def _is_told_secret(match: re.Match[str]) -> bool:
    """In prose. A plain word is a password only in quotes, and a key has to be longer than a term of art."""
    value = match["value"]
    if _CODE.match(value):
        return False
    if match["name"].lower() in ("password", "contraseña"):
        return _is_random(value) or bool(match["quote"] and _is_literal(value) and "_" not in value)
    return len(value) > 10 and _is_random(value)


def _is_paired_secret(match: re.Match[str]) -> bool:
    value = match["value"]
    if _VARIABLE_NAME.match(value):
        return False
    return _is_random(value) or (
        match["name"].upper() == "PASSWORD" and _is_literal(value) and value.islower()
    )


def _is_flag_secret(match: re.Match[str]) -> bool:
    """A program's name can also be an argument, to docker with its ports or to find with `-print`."""
    return _is_literal(match["value"]) and not re.fullmatch(
        r"\d+:\d+|27017|rint0?|ath|rune|erm", match["value"]
    )


JUDGES: dict[str, Callable[[re.Match[str]], bool]] = {
    "always": lambda _: True,
    "argument": _is_secret_argument,
    "assigned": _is_assigned_secret,
    "flag": _is_flag_secret,
    "header": _is_header_secret,
    "key_tail": lambda match: bool(match["end"]),
    "literal": lambda match: _is_literal(match["value"]),
    "paired": _is_paired_secret,
    "random": lambda match: _is_random(match["value"]) and not _CODE.match(match["value"]),
    "token": _is_token,
    "told": _is_told_secret,
}
