"""Settings other than the switches, in `settings.json` in our home."""

from __future__ import annotations

import json
import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import home_path


class Config(BaseModel):
    """The settings. Keys that a later version wrote are kept."""

    model_config = ConfigDict(strict=True, frozen=True, extra="allow")

    model: str = "claude-haiku-4-5"
    team_repo: list[str] = Field(default=[], alias="team-repo")
    team_push: bool = Field(default=False, alias="team-push")
    allowed_link: list[str] = Field(default=[], alias="allowed-link")

    @property
    def team_repos(self) -> list[Path]:
        return [_real(path) for path in self.team_repo]

    @property
    def allowed_links(self) -> list[Path]:
        return [_real(path) for path in self.allowed_link]


DEFAULTS = Config().model_dump(by_alias=True)


def config_path() -> Path:
    return Path(home_path("settings.json"))


def load_config() -> Config:
    path = config_path()
    if not path.exists():
        return Config()
    try:
        return Config.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
    if not problem["loc"]:
        raise AfterwordError(f"{path} cannot be used. {problem['msg']}", "Correct it or delete it.")
    key = str(problem["loc"][0])
    raise AfterwordError(f'"{key}" in {path} should look like {json.dumps(DEFAULTS[key])}', "Correct it.")


def stored_settings() -> dict[str, object]:
    """Only the keys that the file has, under their names there."""
    return load_config().model_dump(by_alias=True, exclude_unset=True)


def _real(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))
