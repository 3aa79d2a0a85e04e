"""Tells a secret from a placeholder, a variable, a piece of code or a word, once a rule has matched."""

from __future__ import annotations

import re
from collections.abc import Callable

_PLACEHOLDER = re.compile(
    r"\$[{(]|\$[A-Z_][A-Z0-9_]*(?![a-z])|\$[a-z_]+\b|\$\d$|[<{]|%[(s]|%\w+%|#\{|\[[A-Za-z _-]*\]|\W*$"
    r"|(?i:your|x{3,}\b|(?:change|replace)[-_]?me|placeholder|redacted|example|dummy|todo\b)"
)
_ELIDED = re.compile(r"(?i)x{6}|\*{3}|\.{3}|…|your[-_]|[-_]here\b|EXAMPLE(?:KEY)?$")
_NOT_A_VALUE = re.compile(
    r"(?i)(?:true|false|yes|no|on|off|null|none|nil|undefined|required|optional|str|string|text|bytes|int"
    r"|number|bool|boolean|any|unknown|object|await|new|pass|password|passwd|pwd|secret|token)\W*$"
)
_CODE = re.compile(r"[!&*(\[]*[A-Za-z_][\w.?:]*(?:[(\[<]|::)|[A-Za-z_]+\d?(?:(?:\??\.|->)[A-Za-z_]\w*)+\W*$")
_PATH = re.compile(r"(?:~|\.{1,2})/|/[a-z_.-]+(?:/|$)|/[A-Z][a-z]+/|[A-Za-z]:\\|\w+://")
_AFTER_A_STRING = re.compile(r"[ ),]|\+(?: |[\w.]+[ ,+)])")  # the quote closed a string: `"token=" + x`
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+$")
_RUNS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_LAST_WORD = re.compile(r"(?i)(?:\bapi |[\w.-]*)\Z")
_PASSWORD = re.compile(r"(?i)pass(?:word|wd|phrase)|secret|(?:[_.-]|^db)(?:pass|pwd)$")
_CREDENTIAL = re.compile(
    r"(?i)(?:token|credentials?|auth|pwd|pass|(?:api|access|private|account|auth|signing|encryption|master"
    r"|license|app|admin|service|subscription|role|client|shared)[ _.-]?key)(?:_[A-Z0-9]+)?$|(?-i:[A-Z]_KEY)"
)


def _is_literal(value: str) -> bool:
    """Whether this is a value at all, and does not merely stand for one."""
    return not (_PLACEHOLDER.match(value) or _ELIDED.search(value) or _NOT_A_VALUE.match(value))


def _is_random(value: str) -> bool:
    """Whether this reads as generated: it mixes letters, capitals and digits more than names do."""
    if len(value) < 8 or " " in value or not _is_literal(value) or _PATH.match(value):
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
    if _PATH.match(value) or re.search(r"_(?:FILE|PATH|DIR|URL|NAME|ID|ENV|TYPE|LENGTH|TTL)$", name):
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
    return match.string[max(start - 1, 0) : start] in ("?", "&")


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
    return _is_random(value) or (sign.strip() == ":" and after[:1] in ("", "\n", "\r"))


def _is_secret_argument(match: re.Match[str]) -> bool:
    name, value = _full_name(match), match["value"]
    if name.startswith("--") and re.search(r"(?i)pass(?:word|wd|phrase)$", name):
        return _is_literal(value) and value not in ("flag", "option", "is", "or", "and", "to", "argument")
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


JUDGES: dict[str, Callable[[re.Match[str]], bool]] = {
    "always": lambda _: True,
    "argument": _is_secret_argument,
    "assigned": _is_assigned_secret,
    "header": _is_header_secret,
    "key_tail": lambda match: bool(match["end"]),
    "literal": lambda match: _is_literal(match["value"]),
    "random": lambda match: _is_random(match["value"]) and not _CODE.match(match["value"]),
    "token": _is_token,
}
