"""The three texts that a writer's edits can change: a register, the writing rules and the review rules.

An update replaces the shipped rules, so the user's changes are kept apart and made again on each read.
"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.changes.workspace import Workspace
from learning.consent.drafts import describe
from learning.documents.passages import replace_passage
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


class Override(BaseModel):
    """A change to a target, and the name of the pattern that led to it."""

    target: str
    pattern: Text = ""
    old: Text
    new: Text

    def made_in(self, text: str) -> str:
        return replace_passage(text, self.old, self.new, name=self.target)

    def tried_in(self, text: str) -> str | None:
        """The changed text, or None if the change has no place in it."""
        try:
            return self.made_in(text)
        except AfterwordError:
            return None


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


def change_rule(files: Workspace, change: Override) -> list[Path]:
    """Replace the old text of a target with the new, and return the files that this writes."""
    if change.target in SHIPPED_RULES:
        return _change_shipped_rule(files, change)
    name = Path(change.target).stem
    path = own_path(name)
    if not files.exists(path):
        files.start_from(path, register_text(name))
    files.write(path, change.made_in(files.read(path) or ""))
    return [path]


def _change_shipped_rule(files: Workspace, change: Override) -> list[Path]:
    """Add the change to the user's layer, and make it in afterword's source if they are working on that."""
    layer = files.read(_layer_path()) or _LAYER_HEADER
    change.made_in(_layered(change.target, layer))  # refuses a change that has lost its place
    entry = "\n  ".join(f"{key}: {scalar(value)}" for key, value in change.model_dump().items())
    layer = f"{layer.rstrip()}\n\n- {entry}\n"
    _overrides(layer)  # a layer rewritten by hand in another YAML style may not take an entry like this
    files.write(_layer_path(), layer)
    written = [_layer_path()]
    source = checkout_copy(files.project, change.target)
    if source and (text := change.tried_in(files.read(source) or "")):
        files.write(source, text)
        written.append(source)
    return written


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
    for change in _overrides(layer):
        if resolve_target(change.target, "") != target:
            continue
        if (changed := change.tried_in(text)) is not None:
            text = changed
        elif (changed := change.tried_in(learned)) is not None:
            learned = changed
        else:
            old_lines = change.old.split("\n")
            learned += "".join(f"{line}\n" for line in change.new.split("\n") if line not in old_lines)
    kept = "\n".join(line for line in learned.split("\n") if line.strip() not in text)
    if not kept:
        return text
    return f"{text}\n## From this writer's edits\n\nThese win over the rest.\n\n{kept}\n"


def _overrides(layer: str) -> list[Override]:
    try:
        return TypeAdapter(list[Override]).validate_python(load_yaml(layer) or [])
    except (BadYaml, ValidationError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise AfterwordError(
            f"{short_path(_layer_path())} cannot be read: {cause}",
            "Make it a list of `- target:`, `old:` and `new:` entries.",
        ) from None


def _layer_path() -> Path:
    return data_path("overrides.yaml")
