"""Rules for secrets that a name or a place gives away: in settings, code, headers and URLs."""

from __future__ import annotations

import re

from learning.secrets.patterns import VALUE, Match, Rule, if_literal, if_random
from learning.secrets.shapes import is_code, is_literal, is_path, is_random, is_variable_name

_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig", "session", "contrase")
_NAME = (
    r"(?=[AaCcKkPpSsTt][AaEeIiOoRrUuWw])"
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)?|pwd|contrase[nñ]a|secret(?:[_-]?key(?:_base)?)?|token|key"
    r"|credentials?|auth|sig(?:nature)?|session(?:_?id)?)"
    r"(?:_[A-Z0-9]{1,12}|\d|_(?:prod|dev|test|live|staging)|-data|Value|String)?)"
)
_AFTER_A_STRING = r"[ ),]|\+(?: |[\w.]+[ ,+)])"  # the quote closed a string: `"token=" + x`
_LAST_WORD = r"(?i)(?:\bapi |[\w.-]*)\Z"
_PASSWORD = r"(?i)pass(?:word|wd|phrase|code)|contrase|secret|(?:[_.-]|^db)(?:pass|pwd)$"
_CREDENTIAL = (
    r"(?i)(?:token|credentials?|auth|pwd|pass|(?:api|access|private|account|auth|signing|encryption|master"
    r"|license|app|admin|service|subscription|role|client|shared)[ _.-]?key)(?:_[A-Z0-9]+|\d|-data)?$"
    r"|(?-i:[A-Z]_KEY)"
)
_HARMLESS_NAME = (
    r"_(?:FILE|PATH|DIR|URL|NAME|ID|ENV|TYPE|LENGTH|TTL|MIN|MAX|POLICY|HASHER)$"
    r"|(?:PRIMARY|FOREIGN|PARTITION|SORT|CACHE)_KEY$"
)


def _full_name(match: Match) -> str:
    """The whole name, such as `DB_PASSWORD`, of which the pattern matched only the end."""
    start = match.start("name")
    head = re.search(_LAST_WORD, match.string[max(start - 30, 0) : start])
    return (head[0] if head else "") + match["name"]


def _is_quoted(match: Match) -> bool:
    return bool(match["double"] or match["single"] or match["escaped"])


def _is_assigned_secret(match: Match) -> bool:
    name = _full_name(match)
    value = match["value"]
    if not is_literal(value) or is_variable_name(value) or re.match(_AFTER_A_STRING, value):
        return False
    # A test's verdict, and a default in the shell's `${NAME:-...}`.
    if (name, match["sign"]) == ("PASS", ": ") or (match["sign"] == ":" and value[0] in "-?+"):
        return False
    if is_path(value) or re.search(_HARMLESS_NAME, name):
        return False
    if not _is_quoted(match) and is_code(value) and not name.isupper():
        return False
    if re.search(_PASSWORD, name) or name == "Pwd":
        return _is_password(match, name)
    if re.search(_CREDENTIAL, name):
        return _is_credential(match, name)
    # `key`, `sig` and `session` mostly name harmless things, except in the query of a URL.
    return _in_query(match, name) and len(value) >= 16 and is_random(value)


def _is_credential(match: Match, name: str) -> bool:
    """Whether the value looks generated, or is plainly a literal and too long to be a setting."""
    value = match["value"]
    if is_random(value):
        return True
    if " " in value or re.search(r"(?i)token|key|auth|^[a-z]*(?:[_.][a-z]+)+$", value):
        return False
    if name.isupper() and match["sign"] == "=":
        is_mixed = value.isalnum() and not value.isalpha() and not value.isdigit()
        return len(value) >= 12 or (len(value) >= 6 and is_mixed)
    return len(value) >= 16 and (_is_quoted(match) or (value.isalpha() and value.islower()))


def _in_query(match: Match, name: str) -> bool:
    start = match.end("name") - len(name)
    return match.string[max(start - 1, 0) : start] in ("?", "&", ";")


def _is_password(match: Match, name: str) -> bool:
    """Whether it can be a password. People choose those, so a word counts unless it is code or prose."""
    value = match["value"]
    sign = match["sign"]
    names_itself = re.search(r"(?i)pass(?:word|wd|phrase)|secret", value) and not re.search(r"\d", value)
    if _is_quoted(match):
        return not (names_itself and " " in value)
    if name.isupper() and sign == "=":
        return True
    if not re.fullmatch(r"[A-Za-z_]+[^\w\s]{0,3}", value):
        return len(value) > 3 and not is_code(value)
    after = match.string[match.end() : match.end() + 2]
    if names_itself or not value[-1].isalpha() or after[:1] == ",":
        return is_random(value)
    if sign == "=":
        return True
    # In a settings file the word ends its line. In code it could be a variable, which is a smaller loss.
    ends_line = after[:1] in ("", "\n", "\r") or after == " #"
    is_setting = sign.strip() == ":" or (sign.strip() == "=" and value.isalpha() and value.islower())
    return is_random(value) or (ends_line and is_setting)


def _is_secret_argument(match: Match) -> bool:
    name = _full_name(match)
    return bool(re.search(_PASSWORD, name) or re.search(_CREDENTIAL, name)) and if_random(match)


def _is_header_secret(match: Match) -> bool:
    value = match["value"]
    is_word = re.fullmatch(r"[A-Za-z][a-z_.-]*|[A-Z_]+", value)
    known = (match["scheme"] or "").lower() in ("basic ", "bearer ", "token ")
    return (is_random(value) and not is_code(value)) or (known and is_literal(value) and not is_word)


def _is_paired_secret(match: Match) -> bool:
    value = match["value"]
    if is_variable_name(value):
        return False
    return is_random(value) or (match["name"].upper() == "PASSWORD" and is_literal(value) and value.islower())


RULES = (
    Rule(
        ["://"],
        r"""://[^\s/:@"'\[]{0,200}:(?!\d{1,5}[/?#])(?P<value>[^\s/"'`]{1,400}|[\w+/=]{1,400})@(?!sha256:)""",
        if_literal,
    ),
    Rule(["://"], r"://(?P<value>[A-Za-z0-9_-]{20,400})(?::[\w-]{0,20})?@", if_random),
    Rule(
        ["authorization"],
        r"""(?i:authorization)\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["']?(?P<scheme>[A-Za-z-]{3,12} )?"""
        r"(?P<value>[A-Za-z0-9._~+/=:|-]{6,})",
        _is_header_secret,
    ),
    Rule(["bearer "], r"(?i:bearer) (?P<value>[A-Za-z0-9._~+/=|-]{16,})", if_random),
    Rule(
        ["cookie:", 'cookie":'],
        r"""(?i:cookie)"?: ?"?[\w.-]{1,60}=(?P<value>[^\s"'`\\]{6,}(?: [\w.-]{1,60}=[^\s"'`\\]+)*)""",
        if_literal,
    ),
    Rule(
        _NAMES,
        _NAME
        + r"""\\?["']?\]?(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:(?!:)(?: str(?:ing)? =)?)[ \t]{0,40})"""
        + VALUE,
        _is_assigned_secret,
    ),
    Rule(  # `ENV API_KEY x`, `aws configure set aws_secret_access_key x`
        [f"{dash}{name} " for dash in "-_" for name in (*_NAMES[:5], "password", "passwd", "passphrase")],
        r"[-_]" + _NAME + r"(?P<sign> {1,8})(?!-)" + VALUE,
        _is_secret_argument,
    ),
    Rule(
        ["password>", "secret>", "token>", "key>"],
        r"<\w{0,30}(?i:password|secret|token|apikey)>(?P<value>[^<\n]{1,400})</",
        if_literal,
    ),
    Rule(
        ["identified by '", "password '"],
        r"(?:(?i:identified by|with password)|PASSWORD) '(?P<value>[^'\n]+)",
        if_literal,
    ),
    Rule(  # YAML with the value on the next line, or named in one key and given in another
        [f"{name}{end}" for name in ("password", "secret", "token", "_key") for end in (":", "\n")],
        r"(?i:password|secret|token|_key)(?::(?: [|>]-?)?\r?\n {1,40}|\r?\n {1,40}value: [\"']?)"
        r"(?P<value>[^\s\"':]+)(?![^\s\"'])",
        if_random,
    ),
    Rule(
        ["requirepass ", "_authtoken ", "-securestring ", "setpassword("],
        r"(?:requirepass |:_authToken |ConvertTo-SecureString (?!-)"
        r"|etPassword\((?=[\"']))" + VALUE,
        if_literal,
    ),
    Rule(["@tcp("], r":(?P<value>[^\s:/\"'`]{1,100})@tcp\(", if_literal),  # Go's MySQL driver
    Rule(  # names that are too short, or too common, to look for without their sign
        ["_pat=", "pw=", "pw: ", "psk=", "jwt=", "_salt=", "mnemonic="],
        r"(?:_PAT=|_PW=|_SALT=|\bpw: |\bpsk=|JWT=|MNEMONIC=)" + VALUE,
        if_literal,
    ),
    Rule(  # a name and its value as two arguments, fields or attributes
        [f"{name}{quote}" for name in ("password", "secret", "token", "key") for quote in "\"'"],
        r"""(?P<name>PASSWORD|SECRET|TOKEN|_KEY|(?i:password|apikey)(?=" value=))["']"""
        r"""(?:, ?(?:"value": ?)?| value=)["'](?P<value>[^\s"']{1,400})["']""",
        _is_paired_secret,
    ),
)
