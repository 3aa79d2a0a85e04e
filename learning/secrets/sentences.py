"""Rules for secrets that are told in a sentence, by a person or an error message.

English and Spanish are read by their grammar. In another language, it is enough that the word for a secret
comes shortly before something that is no word.
"""

from __future__ import annotations

from learning.secrets.patterns import SecretPattern, followed_by

_HINTS = ("pass", "pw", "token", "key", "secret", "credential", "creds", "contrase", "clave", "credencial")
_NAME = (
    r"(?=[ACKLPSTacklpst])(?<!/)"  # the first letters, so that most places are passed over at once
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
            text, hint, (" is", " was", " are", " be", " es", " era", " s", "'s", " lautet", " é", " è"), 80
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
    SecretPattern(  # "here's the key:", and then a line that holds nothing else
        (*_HINTS, *_PASSWORD_ELSEWHERE.split("|"), *_KEY_ELSEWHERE.split("|")),
        rf"(?:{_NAME}s?\b|(?i:(?P<password>{_PASSWORD_ELSEWHERE})|{_KEY_ELSEWHERE}))"
        r"[^\n:：]{0,40}[:：]?[ \r]{0,4}\n"
        r"(?:\s{0,8}```\w{0,12})?\s{0,12}?(?P<indent>[ \t]{0,12})"
        r"""[`"']?(?P<value>[^\s`"']{4,400})(?=[`"']?[ \r]{0,4}(?:\n|\Z))""",
        "on_next_line",
        lambda text, _: "\n" in text,
    ),
    SecretPattern(  # "das Passwort für die Datenbank ist x1", "パスワードはx1です"
        (*_PASSWORD_ELSEWHERE.split("|"), "password"),
        rf"(?i:{_PASSWORD_ELSEWHERE}|password{_BORROWED})(?:[^\n.!?。]){{1,50}}?{_NO_WORD}",
        "made_up",
    ),
    SecretPattern(  # "Passwort: x", "le mot de passe est x": here it can be a plain word
        _PASSWORD_ELSEWHERE.split("|"),
        rf"(?i:{_PASSWORD_ELSEWHERE})\w{{0,2}}?(?: ?(?P<colon>[:：=は是为는—]) ?| {_IS}:? )"
        r"""(?P<quote>[`"'“„«「] ?)?(?P<value>[A-Za-z][A-Za-z-]{3,80})(?![A-Za-z0-9À-ɏ_(-])""",
        "plain_password",
    ),
    SecretPattern(  # "der Schlüssel ist x", where x would otherwise pass for a hash
        (*_KEY_ELSEWHERE.split("|"), "key", "token"),
        rf"(?i:{_KEY_ELSEWHERE}|(?:key|token){_BORROWED})[^\n.!?。]{{1,20}}?"
        r"(?<![A-Za-z0-9/-])(?P<value>[0-9a-fA-F-]{32,200})",
        "random",
        lambda text, hint: not (text.isascii() and hint in ("key", "token")),
    ),
)
