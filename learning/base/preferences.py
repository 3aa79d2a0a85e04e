"""Settings other than the switches, in `settings.json` in our home."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path

DEFAULTS: dict[str, object] = {
    "model": "claude-haiku-4-5",
    "team-repo": [],
    "team-push": False,
    "allowed-link": [],
}


@dataclass(frozen=True)
class Config:
    model: str
    team_repos: tuple[Path, ...]
    team_push: bool
    allowed_links: tuple[Path, ...]


def config_path() -> Path:
    return Path(home_path("settings.json"))


def stored_settings() -> dict[str, object]:
    """The file as it is, keys of later versions included."""
    path = config_path()
    if not path.exists():
        return {}
    try:
        stored = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise AfterwordError(f"{path} is not valid JSON ({error})", "Correct it or delete it.") from None
    if not isinstance(stored, dict):
        raise AfterwordError(f"{path} does not hold a JSON object", "Correct it or delete it.")
    for key, default in DEFAULTS.items():
        if not isinstance(stored.get(key, default), type(default)):
            raise AfterwordError(f'"{key}" in {path} should look like {json.dumps(default)}', "Correct it.")
    return stored


def load_config() -> Config:
    values = {**DEFAULTS, **stored_settings()}
    return Config(
        model=str(values["model"]),
        team_repos=_paths(values["team-repo"]),
        team_push=bool(values["team-push"]),
        allowed_links=_paths(values["allowed-link"]),
    )


def _paths(values: object) -> tuple[Path, ...]:
    assert isinstance(values, list)
    return tuple(Path(os.path.realpath(os.path.expanduser(str(value)))) for value in values)
