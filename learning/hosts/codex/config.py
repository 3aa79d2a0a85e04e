"""Codex's config.toml, of which a user has one and a repository may have another."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.codex.rollout_files import codex_home

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def user_config_path() -> Path:
    return Path(codex_home("config.toml"))


def read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise AfterwordError(f"{short_path(path)} is not valid TOML ({error})", "Correct it.") from None


def table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}
