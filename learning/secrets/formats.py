"""Rules for secrets that show in their own form: known tokens, private keys, and long generated words.

A generated word teaches nothing, so it goes wherever it stands. Hashes, ids and folders stay, since people
and afterword find things by them.
"""

from __future__ import annotations

import re

from learning.secrets.patterns import Match, Rule, always, if_random, text_before
from learning.secrets.shapes import is_elided, is_path, is_random, noise_in

_SHORTEST = 16
_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_IN_A_WORD = "[A-Za-z0-9_+-]"
_BASE64 = "[A-Za-z0-9+/]"
# A word starts after an escape such as `\n`, `%3D` or a terminal's colour, and not within it.
_START = r"(?:(?<=\\[nrt])|(?<=%3D)|(?<![A-Za-z0-9_+\\%-])(?<!\x1b\[)|(?<=\\)(?![nrtu]))"
_ID_PREFIX = (
    r"(?:(?:srv)?toolu|msg|req|call|resp|chatcmpl"
    r"|cus|price|prod|sub|acct|evt|pi|ch|GHSA|sha\d{1,3})[_-]|[A-Z]{1,5}_kw"
)
_ID_LABEL = (
    r"""(?:(?:\b|_)(?i:id|hash|sha\d{0,3}|checksum|digest|h1)|[a-z]I[dD])"""
    r"""[\\"'`]{0,2}[ :=]{1,3}[\\"'`]{0,2}\Z"""
)
_DIGEST = r"\b(?:sha\d{1,3}-|h1:)[A-Za-z0-9+/]*\Z"


def _is_token(match: Match) -> bool:
    value = match["value"]
    if value.startswith("eyJ"):
        return "." in value
    is_name = re.fullmatch(r"[a-z]+\d?(?:[-_.][a-z]{1,14}\d{0,2})+|SG(?:\.[A-Za-z_]+){3,}", value)
    return not (is_name or is_elided(value))


def _is_opaque(match: Match) -> bool:
    """Whether the word is generated, and is not labelled as an id or a hash or used as a folder."""
    value = match["value"]
    if noise_in(value) < _SHORTEST or re.match(_ID_PREFIX, value) or is_elided(value):
        return False
    before = text_before(match, 300)
    if re.search(_ID_LABEL, before[-20:]) or re.search(_DIGEST, before[-100:]):
        return False
    path = re.split(r"""[\s"'`=(]""", before)[-1]
    is_folder = is_path(path) and "://" not in path and match.string.startswith(("/", "\\"), match.end())
    return not is_folder


def _is_base64(match: Match) -> bool:
    value = match["value"]
    has_a_folder = re.search(r"(?:^|/)[A-Z]?[a-z]{3,}/", value) and "+" not in value
    return "/" in value and not has_a_folder and noise_in(value) > 0.6 * len(value) and _is_opaque(match)


def _is_webhook_path(match: Match) -> bool:
    """Whether the path holds a generated part.

    A page about hooks has words in its path, and a repository of hooks has its commits.
    """
    if re.search(r"/(?:commit|blob|tree)/", match[0]):
        return False
    parts = re.split("[/@-]", match["value"])
    return (
        any(is_random(part) and len(re.findall(r"\d+", part)) > 1 for part in parts)
        or noise_in(match["value"]) > 5
    )


def _ends_a_key(match: Match) -> bool:
    return bool(match["end"])


def _token(prefixes: str, rest: str) -> Rule:
    """A token with one of these prefixes, which starts a word or follows an escape such as `\\n`."""
    starts = []
    for prefix in map(re.escape, prefixes.split()):
        in_place = rf"(?<![A-Za-z0-9]{prefix})|(?<=\\[nrt]{prefix})|(?<=[0-9\[]m{prefix})|(?<=%3D{prefix})"
        starts.append(f"{prefix}(?:{in_place})")
    return Rule(prefixes.lower().split(), f"(?P<value>(?:{'|'.join(starts)}){rest})", _is_token)


RULES = (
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
    Rule(
        ["private key"],
        r"(?P<value>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[\s\"',>+]|\\{1,4}[nr]|\d{1,6}[\t→]){0,80}"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|(?:[A-Za-z0-9+/=]|\\/){16,}"
        r"|[A-Za-z0-9+/=]{1,15}(?=\s{0,4}\Z|(?:\s|\\{1,4}[nr]){1,40}(?:-----END|=))))+"
        r"(?:(?:\s|\\{1,4}[nr]){0,80}-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?)",
        always,
    ),
    Rule(  # the tail of a key whose head was cut off
        ["private key"],
        r"(?<![A-Za-z0-9+/=])(?P<value>(?:[A-Za-z0-9+/=]{16,}(?:\s|\\{1,4}[nr]){0,40})+"
        r"(?:[A-Za-z0-9+/=]{1,15}(?:\s|\\{1,4}[nr]){1,40})?(?P<end>-----END [A-Z ]{0,20}PRIVATE KEY-----)?)",
        _ends_a_key,
    ),
    Rule(
        ["hooks.slack.com/", "/api/webhooks/", "api.telegram.org/bot"],
        r"(?:hooks\.slack\.com/\w{1,12}/|/api/webhooks/\d{1,30}/|telegram\.org/bot)(?P<value>[\w/:-]{20,})",
        if_random,
    ),
    Rule([":aa"], r"(?<!\d)(?P<value>\d{8,10}:AA[A-Za-z0-9_-]{30,})", _is_token),  # Telegram
    Rule(
        [""],
        rf"(?={_IN_A_WORD}{{{_SHORTEST}}}){_START}(?:-[A-Za-z]?)?"
        rf"(?P<value>{_IN_A_WORD}{{{_SHORTEST},}}(?:==?(?![\w\"']))?)",
        _is_opaque,
    ),
    Rule(  # its slashes may leave no long word
        ["/"], rf"(?={_BASE64}{{32}}){_START}(?<![./])(?P<value>{_BASE64}{{32,}}={{0,2}})", _is_base64
    ),
    Rule(  # whoever has a webhook's address can use it, so there even an id is a secret
        ["hook"],
        r"""://[^\s"'`]{0,100}?(?i:hook)[^\s"'`/]{0,60}/(?P<value>[\w@/=-]{6,400})""",
        _is_webhook_path,
    ),
)
