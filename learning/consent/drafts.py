"""Drafts: what the model writes, as YAML or JSON, for a command to check and act on."""

from __future__ import annotations

import json
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import make_private_folder
from learning.base.strings import clip, short_path
from learning.hosts.access import Access
from learning.hosts.conversations import drafts_folder, inside_client
from learning.hosts.project import Project
from learning.secrets.redact import redact, redact_all
from learning.text.yaml_text import MAX_DEPTH, load_yaml

MAX_DRAFT = 1024 * 1024

Model = TypeVar("Model", bound=BaseModel)


def new_draft_path(suffix: str = ".yaml") -> Path:
    """A free name in the one folder where the model can write without a prompt."""
    with suppress(OSError):  # the sandbox keeps a command out of our home, but not the model's Write tool
        ensure_home()
        make_private_folder(drafts_folder())
    return Path(drafts_folder(), secrets.token_hex(4) + suffix)


def load_draft(path: Path, model: type[Model]) -> Model:
    """The draft, redacted and validated. One that fails stays where it is, to be corrected."""
    path = path.expanduser()
    try:
        return model.model_validate(read_draft(path))
    except ValidationError as error:
        raise AfterwordError(
            f"{short_path(path)}: {describe(error)}", "Correct the draft and run this again."
        ) from None


def read_draft(path: Path) -> Any:
    path = path.expanduser()
    if inside_client() and os.path.dirname(os.path.realpath(path)) != os.path.realpath(drafts_folder()):
        Access(Project.here().launch).require(path)  # an error would quote it
    text = _unfenced(read_text(path, MAX_DRAFT))
    try:
        try:
            data = json.loads(text, object_pairs_hook=without_repeats)
            json.dumps(data, ensure_ascii=False).encode()  # half an emoji could not be written later
        except json.JSONDecodeError:
            data = load_yaml(text, keep_hashes=True)
        if data is None:
            raise ValueError("it is empty")
        return redact_all(data)
    except (ValueError, RecursionError) as error:
        cause = f"it is nested more than {MAX_DEPTH} deep" if isinstance(error, RecursionError) else error
        raise AfterwordError(
            f"{short_path(path)} is not a usable YAML or JSON draft: {cause}",
            "Correct it and run this again.",
        ) from None


def discard_draft(path: Path) -> None:
    """Delete an accepted draft, if it is in our folder. One kept elsewhere is the user's."""
    path = path.expanduser()
    if os.path.realpath(path.parent) == os.path.realpath(drafts_folder()):
        with suppress(OSError):  # the command has done its work, and the sweep will try again
            path.unlink()


def describe(error: ValidationError) -> str:
    """The first few problems, with entries counted from 1 as a person would."""
    problems = []
    for problem in error.errors()[:4]:
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
        message = {
            "missing": "is missing",
            "extra_forbidden": "is not a known key",
            "model_type": "should be a list of keys and values",
        }.get(problem["type"], problem["msg"].removeprefix("Value error, ").removeprefix("Input "))
        problems.append(clip(f"{place or 'the draft'} {message}", 200))
    more = error.error_count() - len(problems)
    return "; ".join(problems) + (f"; and {more} more" if more else "")


def _unfenced(text: str) -> str:
    lines = text.strip().split("\n")
    return "\n".join(["", *lines[1:-1]]) if lines[0].startswith("```") and lines[-1] == "```" else text


def as_list(value: object) -> object:
    """Read a lone string as a list of one."""
    return [value] if isinstance(value, str) else value


def _as_word(value: object) -> object:
    return value.strip().lower().replace("_", "-") if isinstance(value, str) else value


Word = BeforeValidator(_as_word)  # for one of a fixed set of words: `Bug_Fix` is `bug-fix`


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` that refuses a repeated key, since readers disagree on which one wins."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f'"{clip(redact(key), 40)}" appears twice')
        mapping[key] = value
    return mapping
