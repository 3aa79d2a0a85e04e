"""The three texts that a writer's edits can change: a register, the writing rules and the review rules.

An update replaces the shipped rules, so the user's changes are kept apart and made again on each read.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.edits import ReplacePassage
from learning.changes.workspace import Workspace
from learning.consent.drafts import describe
from learning.hosts.project import Project
from learning.text.inert import as_written, visible
from learning.text.yaml_text import BadYaml, load_yaml, scalar
from learning.workflows.prose.locations import SHIPPED, data_path
from learning.workflows.prose.registers import own_path, register_text, registers, triggers

WRITING = "rules/writing.md"
REVIEW = "rules/review.md"
SHIPPED_RULES = (WRITING, REVIEW)
# Where the original plugin kept the same rules.
_EARLIER_NAMES = {"skill.md": WRITING, "prose-review.md": REVIEW, "writing.md": WRITING, "review.md": REVIEW}
_LAYER_HEADER = "# Your changes to the shipped prose rules, made in this order. Edit or delete them freely.\n"

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]  # YAML's empty value


class _LayerEntry(BaseModel):
    """An entry of `overrides.yaml`: a replacement in a shipped text, and the pattern that led to it."""

    target: str
    pattern: Text = ""
    old: Text
    new: Text


def register_target(name: str) -> str:
    return f"registers/{name}.md"


def resolve_target(name: str, register: str) -> str | None:
    """The target that a report or an accumulator means, if it is one of the three."""
    folder, _, file = name.strip("` ").lower().rpartition("/")
    if file in _EARLIER_NAMES and not folder.endswith("registers"):
        return _EARLIER_NAMES[file]
    if file in (f"{register}.md", register, "register"):
        return register_target(register)
    return None


def target_text(target: str) -> str:
    """A target as the model sees it, with the user's changes."""
    if target not in SHIPPED_RULES:
        return register_text(Path(target).stem)
    layer = _layer_path()
    return _layered(target, read_text(layer) if layer.exists() else "")


def rules_page(register: str) -> str:
    """All that the writing model needs to know."""
    listing = [f"- {name}: {triggers(name)}".rstrip(": ") for name in registers()]
    parts = [
        target_text(WRITING),
        target_text(REVIEW),
        "\n".join(["# Registers", "", *listing]),
        f"# The register `{register}`",
        register_text(register),
    ]
    return visible("\n\n".join(part.strip() for part in parts))


def defused(new: str, target: str) -> str:
    """New rule text made harmless. Lines that the target already holds stay as they are."""
    known = target_text(target)
    lines = visible(new).split("\n")
    for number, line in enumerate(lines):
        if line not in known:
            indent = line.removesuffix(line.lstrip())
            lines[number] = indent + as_written(line, skill=True)
    return "\n".join(lines)


def change_rule(files: Workspace, edit: ReplacePassage, pattern: str) -> list[Path]:
    """Make an edit whose path is a target, and return the files that this writes."""
    target = edit.path.as_posix()
    if target not in SHIPPED_RULES:
        path = own_path(edit.path.stem)
        if not files.exists(path):
            files.start_from(path, register_text(edit.path.stem))
        replace(edit, path=path).stage(files)
        return [path]
    _add_to_layer(files, edit, pattern)
    written = [_layer_path()]
    if source := checkout_copy(files.project, target):
        with suppress(AfterwordError):  # the source may have moved on from what is installed
            replace(edit, path=source).stage(files)
            written.append(source)
    return written


def _add_to_layer(files: Workspace, edit: ReplacePassage, pattern: str) -> None:
    target = edit.path.as_posix()
    layer = files.read(_layer_path()) or _LAYER_HEADER
    edit.made_in(_layered(target, layer), target)  # refuses an edit that has lost its place
    entry = _LayerEntry(target=target, pattern=pattern, old=edit.old, new=edit.new)
    lines = "\n  ".join(f"{key}: {scalar(value)}" for key, value in entry.model_dump().items())
    layer = f"{layer.rstrip()}\n\n- {lines}\n"
    _entries_of(layer)  # a layer rewritten by hand in another YAML style may not take an entry like this
    files.write(_layer_path(), layer)


def checkout_copy(project: Project, target: str) -> Path | None:
    """The shipped file in afterword's own source, if that is the project or a folder at its top."""
    if target not in SHIPPED_RULES:
        return None
    for root in (project.worktree, project.worktree / "afterword"):
        path = root / "learning/workflows/prose/shipped" / target
        if path.is_file():
            return path
    return None


def _layered(target: str, layer: str) -> str:
    """A shipped text with the user's changes made in it, in order."""
    text = read_text(SHIPPED / target)
    learned = ""  # the new lines of changes whose old text an update has reworded
    for entry in _entries_of(layer):
        if resolve_target(entry.target, "") != target:
            continue
        edit = ReplacePassage(Path(target), entry.old, entry.new)
        if (changed := _tried(edit, text)) is not None:
            text = changed
        elif (changed := _tried(edit, learned)) is not None:
            learned = changed
        else:
            old_lines = edit.old.split("\n")
            learned += "".join(f"{line}\n" for line in edit.new.split("\n") if line not in old_lines)
    kept = "\n".join(line for line in learned.split("\n") if line.strip() not in text)
    if not kept:
        return text
    return f"{text}\n## From this writer's edits\n\nThese win over the rest.\n\n{kept}\n"


def _tried(edit: ReplacePassage, text: str) -> str | None:
    """The changed text, or None if the edit has no place in it."""
    try:
        return edit.made_in(text, edit.path.as_posix())
    except AfterwordError:
        return None


def _entries_of(layer: str) -> list[_LayerEntry]:
    try:
        return TypeAdapter(list[_LayerEntry]).validate_python(load_yaml(layer) or [])
    except (BadYaml, ValidationError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise AfterwordError(
            f"{short_path(_layer_path())} cannot be read: {cause}",
            "Make it a list of `- target:`, `old:` and `new:` entries.",
        ) from None


def _layer_path() -> Path:
    return data_path("overrides.yaml")
