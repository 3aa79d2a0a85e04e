"""Once a rule has matched: is the value a secret, given the words around it?"""

from __future__ import annotations

import re
from collections.abc import Callable

from learning.secrets.opaque import SHORTEST
from learning.secrets.values import (
    is_bare_word,
    is_chosen,
    is_code,
    is_elided,
    is_literal,
    is_path,
    is_random,
    noise_in,
)

_AFTER_A_STRING = re.compile(r"[ ),]|\+(?: |[\w.]+[ ,+)])")  # the quote closed a string: `"token=" + x`
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+$")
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
_SAID_OF_A_FLAG = (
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
_CLAUSE_END = re.compile(r"""[ \t]{0,8}(?:[.,;)`"\r\n]|\\n|\Z| (?:and|but|for|on|now|y|pero|para)\b)""")
_CHANGE = re.compile(r"(?i)\b(?:chang|(?:re)?set|updat|rotat|switch|cambi|actuali|restablec|pus[eo]|pon)")
_ID_PREFIX = re.compile(
    r"(?:(?:srv)?toolu|msg|req|call|resp|chatcmpl"
    r"|cus|price|prod|sub|acct|evt|pi|ch|GHSA|sha\d{1,3})[_-]|[A-Z]{1,5}_kw"
)
_ID_LABEL = re.compile(
    r"""(?:(?:\b|_)(?i:id|hash|sha\d{0,3}|checksum|digest|h1)|[a-z]I[dD])"""
    r"""[\\"'`]{0,2}[ :=]{1,3}[\\"'`]{0,2}\Z"""
)
_DIGEST = re.compile(r"\b(?:sha\d{1,3}-|h1:)[A-Za-z0-9+/]*\Z")
_FILE_OR_VERSION = re.compile(r"[\w/-]+(?:\.[a-z]{1,4})+(?::\d+)*|v?\d+(?:\.\d+)+|#\d+|\d{1,5}")


def _is_token(match: re.Match[str]) -> bool:
    value = match["value"]
    if value.startswith("eyJ"):
        return "." in value
    is_name = re.fullmatch(r"[a-z]+\d?(?:[-_.][a-z]{1,14}\d{0,2})+|SG(?:\.[A-Za-z_]+){3,}", value)
    return not (is_name or is_elided(value))


def _full_name(match: re.Match[str]) -> str:
    start = match.start("name")
    head = _LAST_WORD.search(match.string[max(start - 30, 0) : start])
    return (head[0] if head else "") + match["name"]


def _is_quoted(match: re.Match[str]) -> bool:
    return bool(match["double"] or match["single"] or match["escaped"])


def _is_assigned_secret(match: re.Match[str]) -> bool:
    name, value = _full_name(match), match["value"]
    if not is_literal(value) or _VARIABLE_NAME.match(value) or _AFTER_A_STRING.match(value):
        return False
    # A test's verdict, and a default in the shell's `${NAME:-...}`.
    if (name, match["sign"]) == ("PASS", ": ") or (match["sign"] == ":" and value[0] in "-?+"):
        return False
    if is_path(value) or _HARMLESS_NAME.search(name):
        return False
    if not _is_quoted(match) and is_code(value) and not name.isupper():
        return False
    if _PASSWORD.search(name) or name == "Pwd":
        return _is_password(match, name)
    if _CREDENTIAL.search(name):
        return _is_credential(match, name)
    # `key`, `sig` and `session` mostly name harmless things, except in the query of a URL.
    return _in_query(match, name) and len(value) >= 16 and is_random(value)


def _is_credential(match: re.Match[str], name: str) -> bool:
    """Beyond what looks generated: a value that is plainly a literal, and too long to be a setting."""
    value = match["value"]
    if is_random(value):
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


def _is_secret_argument(match: re.Match[str]) -> bool:
    name, value = _full_name(match), match["value"]
    return (
        bool(_PASSWORD.search(name) or _CREDENTIAL.search(name)) and is_random(value) and not is_code(value)
    )


def _is_header_secret(match: re.Match[str]) -> bool:
    value = match["value"]
    is_word = re.fullmatch(r"[A-Za-z][a-z_.-]*|[A-Z_]+", value)
    known = (match["scheme"] or "").lower() in ("basic ", "bearer ", "token ")
    return (is_random(value) and not is_code(value)) or (known and is_literal(value) and not is_word)


def _is_paired_secret(match: re.Match[str]) -> bool:
    value = match["value"]
    if _VARIABLE_NAME.match(value):
        return False
    return is_random(value) or (match["name"].upper() == "PASSWORD" and is_literal(value) and value.islower())


def _is_flag_secret(match: re.Match[str]) -> bool:
    """A program's name can also be an argument, to docker with its ports or to find with `-print`."""
    return is_literal(match["value"]) and not re.fullmatch(
        r"\d+:\d+|27017|rint0?|ath|rune|erm", match["value"]
    )


def _follows_telling_flag(match: re.Match[str]) -> bool:
    name, value = match["name"].lower(), match["value"]
    if not is_literal(value) or is_path(value) or name.startswith(("--no-", "--ask-", "--skip-")):
        return False
    if re.search(r"(?:pass(?:word|wd|phrase)|(?:store|key)pass|secret-(?:string|value|text))$", name):
        return value not in _SAID_OF_A_FLAG
    if _VARIABLE_NAME.match(value) or name.endswith("bypass"):
        return False
    if re.search(r"(?:auth|creds|credentials?)$", name) and re.fullmatch(r"[\w.@-]+:[^/].*", value):
        return True
    if re.search(r"(?:pass|pwd|secret)$", name):
        return is_chosen(value) and not re.fullmatch(r"[a-z-]+|id=.*", value)
    if re.search(r"(?:token|api-?key|bearer)$", name) and not value.isdigit() and is_chosen(value):
        return True
    return is_random(value) and not is_code(value) and (name != "--key" or len(value) >= 16)


def _is_login_password(match: re.Match[str]) -> bool:
    """`name:x` is also a user and a group to a container, a host and a path, or a time."""
    user, value = match["user"], match["value"]
    if not is_literal(value) or is_path(value) or (value.isdigit() and (user.isdigit() or len(value) < 6)):
        return False
    if len(match["name"]) == 2 or re.search(r"docker|podman|nerdctl|compose", _before(match, 200)):
        return is_chosen(value) and not re.fullmatch(r"[\d:.]+|[a-z_./-]+", value)
    return True


def _follows_user(match: re.Match[str]) -> bool:
    """`a/b` is also a path, a branch or a choice between two things."""
    value = match["value"]
    return is_chosen(value) and not re.fullmatch(r"[a-z\d]+(?:[-_/.][a-z\d]+)+|\d+|2FA", value)


def _before(match: re.Match[str], reach: int) -> str:
    return match.string[max(match.start() - reach, 0) : match.start()]


def _names_a_password(match: re.Match[str]) -> bool:
    return bool(re.fullmatch(r"(?i)pass\w+|pw|contrase.+a", match["name"]))


def _ends_clause(match: re.Match[str]) -> bool:
    return bool(_CLAUSE_END.match(match.string, match.end("value")))


def _is_mentioned_secret(match: re.Match[str]) -> bool:
    """In prose, a key has to look generated, and a password has to be something other than a word."""
    name, value = match["name"].lower(), match["value"]
    if is_code(value) or " " in value or _VARIABLE_NAME.match(value):
        return False
    if _names_a_password(match):
        return is_chosen(value)
    if name.startswith("cred") and re.fullmatch(r"[\w.@-]+[:/].+", value):
        return is_chosen(re.split("[:/]", value, maxsplit=1)[1]) and value.count("/") < 2
    return name not in ("key", "pass") and len(value) > 10 and is_random(value)


def _is_told_secret(match: re.Match[str]) -> bool:
    """The sentence says that this is the secret, so even a plain word can be a password."""
    name, value = match["name"].lower(), match["value"]
    if _is_mentioned_secret(match):
        return True
    if name in ("pass", "pwd", "clave", "secret", "secreto"):
        return is_chosen(value) and bool(re.search(r"\d", value)) and len(value) > 5
    if not _names_a_password(match):
        return len(value) > 10 and is_random(value) and not is_code(value)
    if match["quote"]:
        return is_literal(value) and "_" not in value and not is_code(value)
    if match.groupdict().get("colon"):
        return is_literal(value) and not is_code(value) and _ends_clause(match)
    return is_bare_word(value) and _ends_clause(match)


def _is_changed_to_secret(match: re.Match[str]) -> bool:
    """A password can also be sent to a server, or used to log in."""
    sentence = _before(match, 40) + match.string[match.start() : match.start("value")]
    return bool(_CHANGE.search(sentence)) and _is_told_secret(match)


def _is_secret_named_after(match: re.Match[str]) -> bool:
    if re.search(r"(?i)\b(?:use|using|try|enter|type|with|usa|utiliza|pon|con) $", _before(match, 10)):
        if _names_a_password(match) and (match["quote"] or is_bare_word(match["value"])):
            return is_literal(match["value"]) and "_" not in match["value"]
    elif match["link"].lower() == "for":
        return False
    return _is_mentioned_secret(match)


def _is_on_next_line(match: re.Match[str]) -> bool:
    value = match["value"]
    if (
        is_code(value)
        or _FILE_OR_VERSION.fullmatch(value)
        or value.endswith((":", ",", ";"))
        or "=" in value.rstrip("=")
    ):
        return False
    if match["password"] or (match["name"] and _names_a_password(match)):
        is_announced = bool(re.search("[:：]", match[0])) and not match["indent"]
        return is_chosen(value) or (is_announced and is_bare_word(value))
    return len(value) > 10 and is_random(value) and "/" not in value


def _is_made_up(match: re.Match[str]) -> bool:
    return is_chosen(match["value"]) and not _FILE_OR_VERSION.fullmatch(match["value"])


def _is_plain_password(match: re.Match[str]) -> bool:
    value = match["value"]
    if match["quote"]:
        return is_literal(value)
    ends_clause = _ends_clause(match) or not match.string[match.end()].isascii()
    return ends_clause and is_literal(value) and (bool(match["colon"]) or is_bare_word(value))


def _is_opaque(match: re.Match[str]) -> bool:
    value = match["value"]
    if noise_in(value) < SHORTEST or _ID_PREFIX.match(value) or is_elided(value):
        return False
    before = _before(match, 300)
    if _ID_LABEL.search(before[-20:]) or _DIGEST.search(before[-100:]):
        return False
    path = re.split(r"""[\s"'`=(]""", before)[-1]
    is_folder = is_path(path) and "://" not in path and match.string.startswith(("/", "\\"), match.end())
    return not is_folder


def _is_base64(match: re.Match[str]) -> bool:
    value = match["value"]
    has_a_folder = re.search(r"(?:^|/)[A-Z]?[a-z]{3,}/", value) and "+" not in value
    return "/" in value and not has_a_folder and noise_in(value) > 0.6 * len(value) and _is_opaque(match)


def _is_webhook_path(match: re.Match[str]) -> bool:
    """A page about hooks has words in its path, and a repository of hooks has its commits."""
    if re.search(r"/(?:commit|blob|tree)/", match[0]):
        return False
    parts = re.split("[/@-]", match["value"])
    return (
        any(is_random(part) and len(re.findall(r"\d+", part)) > 1 for part in parts)
        or noise_in(match["value"]) > 5
    )


JUDGES: dict[str, Callable[[re.Match[str]], bool]] = {
    "after_user": _follows_user,
    "always": lambda _: True,
    "argument": _is_secret_argument,
    "assigned": _is_assigned_secret,
    "base64": _is_base64,
    "changed_to": _is_changed_to_secret,
    "chosen": lambda match: is_chosen(match["value"]) or is_bare_word(match["value"]),
    "flag": _is_flag_secret,
    "header": _is_header_secret,
    "key_as_user": lambda match: is_chosen(match["value"]),
    "key_tail": lambda match: bool(match["end"]),
    "literal": lambda match: is_literal(match["value"]),
    "login": _is_login_password,
    "made_up": _is_made_up,
    "mentioned": _is_mentioned_secret,
    "named_after": _is_secret_named_after,
    "on_next_line": _is_on_next_line,
    "opaque": _is_opaque,
    "paired": _is_paired_secret,
    "plain_password": _is_plain_password,
    "random": lambda match: is_random(match["value"]) and not is_code(match["value"]),
    "telling_flag": _follows_telling_flag,
    "token": _is_token,
    "told": _is_told_secret,
    "webhook": _is_webhook_path,
}
