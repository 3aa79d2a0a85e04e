"""Rules for secrets that are told in a sentence, by a person or an error message.

English and Spanish are read by their grammar. In another language, it is enough that the word for a secret
comes shortly before something that is no word.
"""

from __future__ import annotations

import re

from learning.secrets.patterns import Match, Rule, if_random, text_before
from learning.secrets.shapes import (
    is_bare_word,
    is_chosen,
    is_code,
    is_literal,
    is_random,
    is_variable_name,
)

_HINTS = ("pass", "pw", "token", "key", "secret", "credential", "creds", "contrase", "clave", "credencial")
_NAME = (
    r"(?=[ACKLPSTacklpst][ACEILORPWaceilorpw])(?<!/)"
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)|\bpass|pwd|\bpw|contrase(?:[nñ]|\\u00f1)a"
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
_IS = (
    r"(?i:is|was|are|will be|should be|es|era|son|será|sería|ist|lautet|est|é|è)"
    r"(?i: (?:now|still|just|actually|ahora))?"
)
_CHANGE = r"(?i:chang|(?:re)?set|updat|rotat|switch|cambi|actualiz|actualic|restablec|pus[eo]|pon)"
_LOGGING_IN = ("login", "log in", "logged in", "sign in", "signed in", "creds", "credentials")
_PASSWORD_ELSEWHERE = (
    "passwort|kennwort|mot de passe|mdp|senha|palavra-passe|contrasenya|wachtwoord|lösenord"
    "|adgangskode|passord|salasana|hasło|heslo|jelszó|lozinka|parola|şifre|парол|κωδικ"
    "|パスワード|暗証番号|密码|密碼|口令|비밀번호|비번|암호"
    "|mật khẩu|kata sandi|รหัสผ่าน|पासवर्ड|كلمة المرور|كلمة السر|رمز عبور|סיסמ"
)
_KEY_ELSEWHERE = (
    "schlüssel|clé|chave|chiave|sleutel|nyckel|klucz|anahtar|ключ|токен|キー|トークン|密钥|金鑰|令牌|키|토큰"
)
# Many languages borrow the English word. Another script after it shows that the sentence is not English.
_BORROWED = r"(?= ?[\u0370-\u1fff\u3040-\ud7ff])"
_TYPED = "A-Za-z0-9_!@#$%^&*+~/-"  # what people put in a password
_NO_WORD = rf"(?<![.\\{_TYPED}])(?P<value>(?=[.?{_TYPED}]{{0,60}}[\d@#$%&*])[.?{_TYPED}]{{3,200}}[{_TYPED}])"
# The rest of a sentence, and then a line that holds nothing but the value.
_ON_NEXT_LINE = (
    r"[^\n:：]{0,40}[:：]?[ \r]{0,4}\n"
    r"(?:\s{0,8}```\w{0,12})?\s{0,12}?(?P<indent>[ \t]{0,12})"
    r"""[`"']?(?P<value>[^\s`"']{4,400})(?=[`"']?[ \r]{0,4}(?:\n|\Z))"""
)
_HEX_SOON_AFTER = r"[^\n.!?。]{1,20}?(?<![A-Za-z0-9/-])(?P<value>[0-9a-fA-F-]{32,200})"
_CLAUSE_END = r"""[ \t]{0,8}(?:[.,;)`"\r\n]|\\n|\Z| (?:and|but|for|on|now|y|pero|para)\b)"""
_FILE_OR_VERSION = r"[\w/-]+(?:\.[a-z]{1,4})+(?::\d+)*|v?\d+(?:\.\d+)+|#\d+|\d{1,5}"
_SPEAKS_OF_A_CHANGE = r"(?i)\b(?:chang|(?:re)?set|updat|rotat|switch|cambi|actuali|restablec|pus[eo]|pon)"


def _follows_user(match: Match) -> bool:
    """Whether `a/b` is a user and a password, and not a path, a branch or a choice between two things."""
    value = match["value"]
    return is_chosen(value) and not re.fullmatch(r"[a-z\d]+(?:[-_/.][a-z\d]+)+|\d+|2FA", value)


def _names_a_password(match: Match) -> bool:
    if "password" in match.groupdict():  # a rule for other languages
        return bool(match["password"])
    return bool(re.fullmatch(r"(?i)pass\w+|pw|contrase.+a", match["name"]))


def _ends_clause(match: Match) -> bool:
    return bool(re.compile(_CLAUSE_END).match(match.string, match.end("value")))


def _is_mentioned_secret(match: Match) -> bool:
    """Whether a value near the word for a secret is one: a key looks generated, a password is no word."""
    name = match["name"].lower()
    value = match["value"]
    if is_code(value) or " " in value or is_variable_name(value):
        return False
    if _names_a_password(match):
        return is_chosen(value)
    if name.startswith("cred") and re.fullmatch(r"[\w.@-]+[:/].+", value):
        return is_chosen(re.split("[:/]", value, maxsplit=1)[1]) and value.count("/") < 2
    return name not in ("key", "pass") and len(value) > 10 and is_random(value)


def _is_told_secret(match: Match) -> bool:
    """Whether the value is a secret, given a sentence that says so. Here a plain word can be a password."""
    name = match["name"].lower()
    value = match["value"]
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


def _is_changed_to_secret(match: Match) -> bool:
    """Whether "to" gives a new secret. A password can also be sent to a server, or used to log in."""
    sentence = text_before(match, 40) + match.string[match.start() : match.start("value")]
    return bool(re.search(_SPEAKS_OF_A_CHANGE, sentence)) and _is_told_secret(match)


def _is_secret_named_after(match: Match) -> bool:
    if re.search(r"(?i)\b(?:use|using|try|enter|type|with|usa|utiliza|pon|con) $", text_before(match, 10)):
        if _names_a_password(match) and (match["quote"] or is_bare_word(match["value"])):
            return is_literal(match["value"]) and "_" not in match["value"]
    elif match["link"].lower() == "for":
        return False
    return _is_mentioned_secret(match)


def _is_on_next_line(match: Match) -> bool:
    value = match["value"]
    if is_code(value) or re.fullmatch(_FILE_OR_VERSION, value):
        return False
    if value.endswith((":", ",", ";")) or "=" in value.rstrip("="):
        return False
    if _names_a_password(match):
        is_announced = bool(re.search("[:：]", match[0])) and not match["indent"]
        return is_chosen(value) or (is_announced and is_bare_word(value))
    return len(value) > 10 and is_random(value) and "/" not in value


def _is_made_up(match: Match) -> bool:
    return is_chosen(match["value"]) and not re.fullmatch(_FILE_OR_VERSION, match["value"])


def _is_plain_password(match: Match) -> bool:
    value = match["value"]
    if match["quote"]:
        return is_literal(value)
    ends_clause = _ends_clause(match) or not match.string[match.end()].isascii()
    return ends_clause and is_literal(value) and (bool(match["colon"]) or is_bare_word(value))


RULES = (
    Rule(  # "the password for staging is: x"
        _HINTS,
        rf"{_NAME}(?:{_WHOSE} (?i:now |ahora )?{_IS}|'s)(?P<colon> ?[:=])?\s{{1,8}}{_WORD}",
        _is_told_secret,
    ),
    Rule(  # "I changed the password to x", "the password was reset to x"
        _HINTS,
        rf"{_NAME}{_WHOSE}(?: {_IS}| has been)?(?: {_CHANGE}\w{{0,5}})?(?: from \S{{1,80}})? "
        rf"(?P<to>(?i:to|a|por))(?P<colon>:)? {_WORD}",
        _is_changed_to_secret,
    ),
    Rule(  # "use x as the password", "x is my token"
        _HINTS,
        rf"{_WORD_BEFORE} (?P<link>(?i:as|como|for(?= the)|is(?= (?:the|my|our) )|es)) {_THE}{_NAME}\b",
        _is_secret_named_after,
    ),
    Rule(  # "log in with ana / x"
        _LOGGING_IN,
        rf"(?i:{'|'.join(_LOGGING_IN)})(?:(?: [\w./:-]{{1,60}}){{0,3}}? (?i:with|as|using|is|are|con|como)|:)"
        rf" [\w.@+-]{{1,80}} ?/ ?{_WORD}",
        _follows_user,
    ),
    Rule(  # "with password x", "Incorrect API key provided: x", "password for ana: x"
        _HINTS,
        rf"{_NAME}(?:{_WHOSE}(?: [a-zñáéíóú]{{1,14}}){{1,3}}:| ?[-=]>| [-–—])? {_WORD}",
        _is_mentioned_secret,
    ),
    Rule(_HINTS, rf"{_NAME}s?\b{_ON_NEXT_LINE}", _is_on_next_line),  # "here's the key:"
    Rule(  # "hier ist der Schlüssel:"
        (*_PASSWORD_ELSEWHERE.split("|"), *_KEY_ELSEWHERE.split("|")),
        rf"(?i:(?P<password>{_PASSWORD_ELSEWHERE})|{_KEY_ELSEWHERE}){_ON_NEXT_LINE}",
        _is_on_next_line,
    ),
    Rule(  # "das Passwort für die Datenbank ist x1", "パスワードはx1です"
        (*_PASSWORD_ELSEWHERE.split("|"), "password"),
        rf"(?i:{_PASSWORD_ELSEWHERE}|password{_BORROWED})(?:[^\n.!?。]){{1,50}}?{_NO_WORD}",
        _is_made_up,
    ),
    Rule(  # "Passwort: x", "le mot de passe est x": here it can be a plain word
        _PASSWORD_ELSEWHERE.split("|"),
        rf"(?i:{_PASSWORD_ELSEWHERE})\w{{0,2}}?(?: ?(?P<colon>[:：=は是为는—]) ?| {_IS}:? )"
        r"""(?P<quote>[`"'“„«「] ?)?(?P<value>[A-Za-z][A-Za-z-]{3,80})(?![A-Za-z0-9À-ɏ_(-])""",
        _is_plain_password,
    ),
    Rule(  # "der Schlüssel ist x", where x would otherwise pass for a hash
        _KEY_ELSEWHERE.split("|"), rf"(?i:{_KEY_ELSEWHERE}){_HEX_SOON_AFTER}", if_random
    ),
    Rule(["key", "token"], rf"(?i:key|token){_BORROWED}{_HEX_SOON_AFTER}", if_random),
    Rule(  # Markdown: bold labels, code spans and table cells
        [f"{name}{end}" for name in ("password", "token", "key") for end in (":**", "**:", ": `", " | ")],
        r"(?P<name>(?i:password|token|api key))(?::\*\*|\*\*:|:(?= `)| \|) (?P<quote>`?)(?P<value>[^\s`|]+)",
        _is_told_secret,
    ),
)
