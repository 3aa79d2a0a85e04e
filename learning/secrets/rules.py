"""All the rules, and here those for secrets that have a known format or a telling name."""

from __future__ import annotations

from learning.secrets import commands, opaque, sentences
from learning.secrets.patterns import VALUE, SecretPattern


def _token(prefixes: str, rest: str) -> SecretPattern:
    """A token with one of these prefixes, which starts a word or follows an escape such as `\\n`."""
    literals = prefixes.split()
    spelled = {literal.lower(): literal for literal in literals}
    starts = "|".join(
        rf"{literal}(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=[0-9\[]m{literal})|(?<=%3D{literal}))"
        for literal in (literal.replace(".", r"\.") for literal in literals)
    )
    return SecretPattern(
        spelled,
        f"(?P<value>(?:{starts}){rest})",
        "token",
        lambda text, hint: _begins_long_word(text, spelled[hint]),
    )


def _begins_long_word(text: str, prefix: str) -> bool:
    at = text.find(prefix)
    while at >= 0:
        before = text[max(at - 3, 0) : at]
        glued = before[-1:].isascii() and before[-1:].isalnum()
        escaped = (
            before[-2:-1] == "\\" or before == "%3D" or (before[-1:] == "m" and not before[-2:].isalpha())
        )
        if (escaped or not glued) and " " not in text[at : at + 16]:
            return True
        at = text.find(prefix, at + 1)
    return False


_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"

_TOKENS = (
    _token("ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{20,}"),  # GitHub
    _token("github_pat_", "[A-Za-z0-9_]{20,}"),
    _token("glpat- glrt- gldt- glptt- glcbt-", _URL_SAFE + "{18,}"),  # GitLab
    _token("sk-", _URL_SAFE + "{20,}"),  # Anthropic, OpenAI, OpenRouter and others
    _token("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _ALNUM + "{16,}"),  # Stripe
    _token("AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Z0-9])"),  # AWS
    _token("AIza GOCSPX- ya29. 1//0", "[A-Za-z0-9_-][A-Za-z0-9_.-]{22,}[A-Za-z0-9_-]"),  # Google
    _token("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9-]{16,}"),  # Slack
    _token("npm_ hf_ gsk_ r8_ xai- pplx- lin_api_ ntn_ secret_ sbp_ nfp_ rubygems_", _ALNUM + "{30,}"),
    _token("pypi-AgE dckr_pat_ hvs. hvb. figd_ tskey- sb_secret_ pul- PMAK- NRAK-", _URL_SAFE + "{24,}"),
    _token("dop_v1_ doo_v1_ shpat_ shpss_ shpca_ dapi key- SK", "[0-9a-f]{32,}"),
    _token("sq0atp- sq0csp- glsa_ glc_ sntrys_ sntryu_ ATATT ATBB pscale_", "[A-Za-z0-9_=+/-]{22,}"),
    _token("dp.pt. dp.st. SG.", "[A-Za-z0-9_-][A-Za-z0-9_.-]{38,}[A-Za-z0-9_-]"),  # Doppler, SendGrid
    _token("AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    _token("eyJ", rf"{_URL_SAFE}{{10,}}(?:\.{_URL_SAFE}{{4,}}){{0,4}}"),  # JWT
)

_NAMES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "sig", "session", "contrase")
_NAME = (
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)?|pwd|contrase[nñ]a|secret(?:[_-]?key(?:_base)?)?|token|key"
    r"|credentials?|auth|sig(?:nature)?|session(?:_?id)?)"
    r"(?:_[A-Z0-9]{1,12}|\d|_(?:prod|dev|test|live|staging)|-data|Value|String)?)"
)


def _has_user(text: str, _: str) -> bool:
    return "@" in text


def _precedes_sign(text: str, name: str) -> bool:
    """Whether the name is anywhere followed by `=` or `:`."""
    lowered = text.lower()
    at = lowered.find(name)
    while at >= 0:
        after = lowered[at : at + 80].lstrip("abcdefghijklmnopqrstuvwxyz0123456789_-ñ").lstrip("\\\"'] \t")
        if after.startswith(("=", ":")):
            return True
        at = lowered.find(name, at + 1)
    return False


RULES = (
    *_TOKENS,
    *commands.RULES,
    *sentences.RULES,
    *opaque.RULES,
    SecretPattern(
        ["private key"],
        r"(?P<value>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[\s\"',>+]|\\{1,4}[nr]|\d{1,6}[\t→]){0,80}"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|(?:[A-Za-z0-9+/=]|\\/){16,}"
        r"|[A-Za-z0-9+/=]{1,15}(?=\s{0,4}\Z|(?:\s|\\{1,4}[nr]){1,40}(?:-----END|=))))+"
        r"(?:(?:\s|\\{1,4}[nr]){0,80}-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?)",
        "always",
    ),
    SecretPattern(  # the tail of a key whose head was cut off
        ["private key"],
        r"(?<![A-Za-z0-9+/=])(?P<value>(?:[A-Za-z0-9+/=]{16,}(?:\s|\\{1,4}[nr]){0,40})+"
        r"(?:[A-Za-z0-9+/=]{1,15}(?:\s|\\{1,4}[nr]){1,40})?(?P<end>-----END [A-Z ]{0,20}PRIVATE KEY-----)?)",
        "key_tail",
    ),
    SecretPattern(
        ["://"],
        r"""://[^\s/:@"'\[]{0,200}:(?!\d{1,5}[/?#])(?P<value>[^\s/"'`]{1,400}|[\w+/=]{1,400})@(?!sha256:)""",
        "literal",
        _has_user,
    ),
    SecretPattern(["://"], r"://(?P<value>[A-Za-z0-9_-]{20,400})(?::[\w-]{0,20})?@", "random", _has_user),
    SecretPattern(
        ["hooks.slack.com/", "/api/webhooks/", "api.telegram.org/bot"],
        r"(?:hooks\.slack\.com/\w{1,12}/|/api/webhooks/\d{1,30}/|telegram\.org/bot)(?P<value>[\w/:-]{20,})",
        "random",
    ),
    SecretPattern([":aa"], r"(?<!\d)(?P<value>\d{8,10}:AA[A-Za-z0-9_-]{30,})", "token"),  # Telegram
    SecretPattern(
        ["authorization"],
        r"""(?i:authorization)\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["']?(?P<scheme>[A-Za-z-]{3,12} )?"""
        r"(?P<value>[A-Za-z0-9._~+/=:|-]{6,})",
        "header",
    ),
    SecretPattern(["bearer "], r"(?i:bearer) (?P<value>[A-Za-z0-9._~+/=|-]{16,})", "random"),
    SecretPattern(
        ["cookie:", 'cookie":'],
        r"""(?i:cookie)"?: ?"?[\w.-]{1,60}=(?P<value>[^\s"'`\\]{6,}(?: [\w.-]{1,60}=[^\s"'`\\]+)*)""",
        "literal",
    ),
    SecretPattern(
        _NAMES,
        _NAME
        + r"""\\?["']?\]?(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:(?!:)(?: str(?:ing)? =)?)[ \t]{0,40})"""
        + VALUE,
        "assigned",
        _precedes_sign,
    ),
    SecretPattern(  # `ENV API_KEY x`, `aws configure set aws_secret_access_key x`
        [f"{dash}{name} " for dash in "-_" for name in (*_NAMES[:5], "password", "passwd", "passphrase")],
        r"[-_]" + _NAME + r"(?P<sign> {1,8})(?!-)" + VALUE,
        "argument",
    ),
    SecretPattern(
        ["password>", "secret>", "token>", "key>"],
        r"<\w{0,30}(?i:password|secret|token|apikey)>(?P<value>[^<\n]{1,400})</",
        "literal",
    ),
    SecretPattern(
        ["identified by '", "password '"],
        r"(?:(?i:identified by|with password)|PASSWORD) '(?P<value>[^'\n]+)",
        "literal",
    ),
    SecretPattern(  # YAML with the value on the next line, or named in one key and given in another
        [f"{name}{end}" for name in ("password", "secret", "token", "_key") for end in (":", "\n")],
        r"(?i:password|secret|token|_key)(?::(?: [|>]-?)?\r?\n {1,40}|\r?\n {1,40}value: [\"']?)"
        r"(?P<value>[^\s\"':]+)(?![^\s\"'])",
        "random",
        lambda text, _: "\n " in text,
    ),
    SecretPattern(
        ["requirepass ", "_authtoken ", "-securestring ", "setpassword("],
        r"(?:requirepass |:_authToken |ConvertTo-SecureString (?!-)"
        r"|etPassword\((?=[\"']))" + VALUE,
        "literal",
    ),
    SecretPattern(["@tcp("], r":(?P<value>[^\s:/\"'`]{1,100})@tcp\(", "literal"),  # Go's MySQL driver
    SecretPattern(  # names that are too short, or too common, to look for without their sign
        ["_pat=", "pw=", "pw: ", "psk=", "jwt=", "_salt=", "mnemonic="],
        r"(?:_PAT=|_PW=|_SALT=|\bpw: |\bpsk=|JWT=|MNEMONIC=)" + VALUE,
        "literal",
    ),
    SecretPattern(  # a name and its value as two arguments, fields or attributes
        [f"{name}{quote}" for name in ("password", "secret", "token", "key") for quote in "\"'"],
        r"""(?P<name>PASSWORD|SECRET|TOKEN|_KEY|(?i:password|apikey)(?=" value=))["']"""
        r"""(?:, ?(?:"value": ?)?| value=)["'](?P<value>[^\s"']{1,400})["']""",
        "paired",
        lambda text, hint: hint.upper() in text or " value=" in text,
    ),
    SecretPattern(  # Markdown: bold labels, code spans and table cells
        [f"{name}{end}" for name in ("password", "token", "key") for end in (":**", "**:", ": `", " | ")],
        r"(?P<name>(?i:password|token|api key))(?::\*\*|\*\*:|:(?= `)| \|) (?P<quote>`?)(?P<value>[^\s`|]+)",
        "told",
    ),
)

HINTS = tuple((hint, rule) for rule in RULES for hint in rule.hints)
