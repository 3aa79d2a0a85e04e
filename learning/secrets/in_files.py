"""Secrets in the user's own files: the kinds of file that hold them, and lines that the user typed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from learning.secrets.redact import MARK, redact
from learning.secrets.shapes import is_chosen, is_random

_SETTINGS = r"(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv|enc|plist)"
_SECRET_FILE = rf"""(?ix)/(?:
        \.env(?:rc)?(?:[._-][^/]*)? | \.dev\.vars[^/]* | \.flaskenv
      | [^/]*\.(?:env|key|pem|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn)
      | [^/]*\.(?:tfvars|tfvars\.json|tfstate|secrets?|token)
      | [._](?:netrc|npmrc|yarnrc\.yml|pypirc|pgpass|my\.cnf|htpasswd)
      | \.(?:git-credentials|s3cfg|vault[-_]\w+|dockercfg)
      | id_(?:rsa|dsa|ecdsa|ed25519)\w* | kubeconfig | wp-config\.php | auth\.json
      | (?:local|key|keystore)\.properties
      | (?:[^/]*[._-])?(?:secrets?|credentials?|passwords?|service[-_]?account)
        (?:(?:[._-][^/]*)?\.{_SETTINGS})?
      | \.?secrets/(?:.*/)?(?:[^/.]+|[^/]*\.{_SETTINGS})
      | \.(?:ssh|aws|gnupg|kube)/.* | \.docker/config\.json
    )$"""
_TEMPLATE = r"(?i)[._-](?:example|sample|template|dist)(?:\.\w+)?$"

# A string, an element's text, or the one word that a setting ends in.
_VALUE = (
    r"""(?<=")[^"\n]*(?="(?!\w))|(?<=')[^'\n]*(?='(?!\w))|(?<=>)[^<>\n]+(?=</)"""
    r"""|(?:(?<=[=:])|(?<=[=:] ))(?:<[^>\n]{1,60}>|[^\s"'(){},;]{0,400})(?=\s*$|\s+#)"""
)
_PLACEHOLDER = (
    r"(?i)(?:change|replace|fill)[-_ ]?(?:me|this|in)|\byour[-_ ]|[-_ ]here$|placeholder|xxx"
    r"|^<.*>$|^(?:todo|tbd|\.\.\.)$"
)
_NAMES_A_SECRET = (
    r"(?i)pass(?:w|phrase|code|\b)|pwd?\b|secret|token|key\b|credential|auth\b|login|salt\b|\bpin\b"
)
_LONG_WORD = r"[A-Za-z0-9+=_-]{16,}"


def holds_secrets(path: str) -> bool:
    """Whether the file's name says so. A template such as `.env.example` is written to be shared."""
    path = "/" + path.replace("\\", "/")
    return bool(re.search(_SECRET_FILE, path)) and not re.search(_TEMPLATE, path)


def redact_typed(lines: Sequence[str], replaced: Sequence[str], above: str, below: str) -> str:
    """Redact the lines that the user typed where `replaced` stood.

    The model has never seen them, so a value in doubt goes. The line above or below may name a secret, or
    open a key block.
    """
    known = {value for line in replaced for value in re.findall(_VALUE, line)}
    kept = {value for line in lines for value in re.findall(_VALUE, line)}
    fills_a_blank = any(re.search(_PLACEHOLDER, value) for value in known - kept)
    masked = [_mask(line, known, fills_a_blank) for line in lines]
    redacted = redact("\n".join([above, *masked, below])).split("\n")
    if len(redacted) != len(lines) + 2:  # a secret runs over several lines
        return MARK
    return "\n".join(redacted[1:-1])


def without_values(line: str) -> str:
    return re.sub(_VALUE, "", line).strip()


def _mask(line: str, known: set[str], fills_a_blank: bool) -> str:
    is_named = bool(re.search(_NAMES_A_SECRET, without_values(line)))

    def value(found: re.Match[str]) -> str:
        text = found[0]
        if not text or text in known or re.search(_PLACEHOLDER, text):
            return text
        is_quoted = line[found.start() - 1] in "\"'>"
        is_a_setting = " " not in text and (is_quoted or is_chosen(text))
        if fills_a_blank or (is_named and is_a_setting):
            return MARK
        return text

    def word(found: re.Match[str]) -> str:
        name, sign, rest = found[0].partition("=")
        is_an_assignment = bool(rest.strip("="))
        if is_an_assignment and is_random(rest):
            return name + sign + MARK
        if not is_an_assignment and len(re.findall(r"\d+", name)) > 2 and is_random(name):
            return MARK
        return found[0]

    return re.sub(_LONG_WORD, word, re.sub(_VALUE, value, line))
