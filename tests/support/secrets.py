"""Made-up secrets, assembled at run time so that no file holds one.

Plant `secret.text` (or `planted()`, which is all of them) in an input; then `leaks(output)` must be empty.
"""

from __future__ import annotations

import random
import string
from pathlib import Path
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits


class Secret(NamedTuple):
    kind: str
    text: str  # as it appears in a command, a file or a prompt
    value: str  # the part of it that must never be stored


def make_secrets(seed=0):
    """One secret of each kind. Another seed gives other values."""
    generator = random.Random(seed)

    def noise(length, alphabet=ALNUM):
        return "".join(generator.choices(alphabet, k=length - 2)) + "7" + generator.choice(alphabet)

    def fence(word):
        return f"-----{word} RSA " + "PRIVATE KEY-----"

    shapes = {
        "github": ("ghp" + "_{}", noise(36)),
        "github-fine-grained": ("github" + "_pat_{}", noise(22) + "_" + noise(59)),
        "gitlab": ("glpat" + "-{}", noise(20)),
        "anthropic": ("sk-" + "ant-api03-{}", noise(93)),
        "openai": ("sk-" + "proj-{}", noise(48)),
        "stripe": ("sk_" + "live_{}", noise(24)),
        "aws-key-id": ("AK" + "IA{}", noise(16, UPPER)),
        "aws-secret": ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
        "google": ("AI" + "za{}", noise(35)),
        "slack": ("xox" + "b-{}", noise(12, string.digits) + "-" + noise(24)),
        "slack-webhook": ("https://hooks.slack" + ".com/services/T01/B02/{}", noise(24)),
        "npm": ("npm" + "_{}", noise(36)),
        "pypi": ("pypi" + "-AgE{}", noise(70)),
        "hugging-face": ("hf" + "_{}", noise(34)),
        "docker": ("dckr" + "_pat_{}", noise(27)),
        "digitalocean": ("dop" + "_v1_{}", noise(64, HEX)),
        "shopify": ("shpat" + "_{}", noise(32, HEX)),
        "sendgrid": ("SG" + ".{}", noise(22) + "." + noise(43)),
        "vault": ("hvs" + ".{}", noise(40)),
        "telegram": ("123456789" + ":AA{}", noise(33)),
        "jwt": ("ey" + "J{}", noise(17) + ".eyJ" + noise(40) + "." + noise(43)),
        "url-password": ("postgres://app:{}@db.example/app", noise(14)),
        "url-query": ("https://api.example/v1?access_token={}&page=2", noise(32, HEX)),
        "bearer-header": ("Authorization: Bearer {}", noise(40, HEX)),
        "basic-header": ("Authorization: Basic {}", noise(26) + "=="),
        "key-header": ("X-Api-Key: {}", noise(32)),
        "cookie": ("Cookie: sid={}", noise(32)),
        "shell-assignment": ("export DEPLOY_TOKEN={}", noise(24)),
        "quoted-password": ('PASSWORD="{}"', noise(8) + " " + noise(8)),
        "json": ('{{"client_secret": "{}"}}', noise(30)),
        "yaml": ("db_password: {}", noise(14)),
        "connection-string": ("AccountName=app;AccountKey={};Suffix=example", noise(86) + "=="),
        "long-flag": ("deploy --password {}", noise(14)),
        "mysql-flag": ("mysql -u root -p{} app", noise(14)),
        "curl-user": ("curl -u admin:{} https://api.example", noise(14)),
        "private-key": (f"{fence('BEGIN')}\n{{}}\n{noise(20)}==\n{fence('END')}", noise(64)),
        "escaped-private-key": (f"{fence('BEGIN')}\\n{{}}\\n{fence('END')}\\n", noise(64)),
    }
    return [Secret(kind, shape.format(value), value) for kind, (shape, value) in shapes.items()]


SECRETS = make_secrets()


def planted(separator="\n"):
    """Every secret in one text."""
    return separator.join(secret.text for secret in SECRETS)


def leaks(text):
    """The kinds of secret of which `text` holds the start or the end."""
    return [secret.kind for secret in SECRETS if secret.value[:12] in text or secret.value[-12:] in text]


def leaks_under(folder):
    """The leaks in each file under `folder` that has any."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    found = {str(path): leaks(path.read_bytes().decode("utf-8", "replace")) for path in files}
    return {path: kinds for path, kinds in found.items() if kinds}
