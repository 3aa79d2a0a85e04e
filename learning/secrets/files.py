"""The kinds of file that exist to hold secrets."""

from __future__ import annotations

import re

_SETTINGS = r"(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv|enc|plist)"
_SECRET_FILE = re.compile(
    rf"""/(?:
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
    )$""",
    re.IGNORECASE | re.VERBOSE,
)
_TEMPLATE = re.compile(r"[._-](?:example|sample|template|dist)(?:\.\w+)?$", re.IGNORECASE)


def holds_secrets(path: str) -> bool:
    """By its name. A template such as `.env.example` is written to be shared."""
    path = "/" + path.replace("\\", "/")
    return bool(_SECRET_FILE.search(path)) and not _TEMPLATE.search(path)
