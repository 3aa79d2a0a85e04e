"""The manifest of an evidence bundle: what was found and where it is, and the docs that it may be about."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, Optional, TypeVar

from pydantic import BaseModel, ValidationError

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.store import read_json, write_private
from learning.base.strings import slugify
from learning.doclint.broken import MARKDOWN_SUFFIXES
from learning.doclint.survey import DocsFindings, ExistingDoc
from learning.documents.places import LEARNED_FOLDER

FILE_NAME = "manifest.json"
ANGLES = ("plan-vs-implementation", "session-deviations", "validation-risk", "existing-docs")

Category = Literal["plan", "pr", "planning-session", "implementation-session", "existing-docs"]
Status = Literal["found", "missing", "ambiguous"]
Role = Literal["planning", "implementation"]
Model = TypeVar("Model", bound=BaseModel)
_DOC_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".txt", ".adoc")


class Source(BaseModel):
    category: Category
    label: str
    status: Status
    artifact: Optional[str] = None
    detail: str = ""


class RenderedSession(BaseModel):
    role: Role
    source: str
    entries_read: int
    entries_kept: int
    malformed_lines: int
    chunk_paths: list[str]


class Render(BaseModel):
    sessions: list[RenderedSession]


class Manifest(BaseModel):
    # A run that fails has no manifest, and prints only these three keys.
    success: bool = True
    error_type: Optional[str] = None
    message: Optional[str] = None

    skipped: bool = False
    skip_reason: Optional[str] = None
    plan_id: str
    title: str
    root: str
    bundle_dir: str
    sources: list[Source]
    render: Render
    docs_findings: DocsFindings
    existing_docs: list[ExistingDoc]  # last, since it can be long and a reader may stop early

    @property
    def folder(self) -> Path:
        return Path(self.bundle_dir)

    def task(self, angle: str) -> str:
        """The whole prompt of one analyst."""
        return f"Angle: {angle}; manifest: {self.folder / FILE_NAME}; bundle folder: {self.folder}"

    def store(self, name: str, record: BaseModel) -> None:
        write_private(self.folder / name, record.model_dump_json(indent=1).encode() + b"\n")

    def load(self, name: str, model: type[Model], made_by: str) -> Model:
        """What an earlier step of the run stored."""
        try:
            return model.model_validate(read_json(self.folder / name, {}))
        except ValidationError:
            raise AfterwordError(
                f"A step is missing for bundle {self.folder.name}", f"Run `{made_by}` first."
            ) from None


def load_manifest(bundle: str) -> Manifest:
    """Open one of our own bundles, by its folder's name or path, or by its manifest's path."""
    given = Path(bundle)
    if given.name == FILE_NAME:
        given = given.parent
    folder = Path(home_path("bundles", given.name))
    try:
        manifest = Manifest.model_validate(read_json(folder / FILE_NAME, {}))
    except ValidationError:
        raise AfterwordError(
            f"There is no evidence bundle {bundle}", "Build one with `afterword evidence`."
        ) from None
    return manifest.model_copy(update={"bundle_dir": str(folder)})


def existing_doc(manifest: Manifest, target: str) -> str | None:
    """The path of the doc that `target` names: one in the repository, or a lesson from the inventory."""
    name = target.partition("#")[0].strip()
    if not name.isprintable() or not name.lower().endswith(_DOC_SUFFIXES):
        return None
    is_listed = any(doc.path == name for doc in manifest.existing_docs)
    path = in_repository(manifest, name) or (name if is_listed else None)
    try:
        return path if path and Path(manifest.root, path).is_file() else None
    except OSError:  # a name too long for the system
        return None


def in_repository(manifest: Manifest, target: str) -> str | None:
    """`target` from the repository's root, unless it leads out of it or into `.git`, by a link or by `..`."""
    root = Path(manifest.root)
    real = (root / target).resolve()
    if not real.is_relative_to(root) or ".git" in (part.lower() for part in real.relative_to(root).parts):
        return None
    return real.relative_to(root).as_posix()


def doc_to_write(manifest: Manifest, title: str, target: str | None) -> str:
    """Where a doc goes: the named target, or a file under docs/learned/ that is named after its title."""
    name = target or f"{LEARNED_FOLDER}/{slugify(title, fallback=manifest.plan_id)}.md"
    path = in_repository(manifest, name) if name.isprintable() else None
    if path is None:
        raise AfterwordError(
            f"{name} is outside the repository's files, or a link leads it there",
            "Name a doc in the repository; a lesson is changed with /aprende --review.",
        )
    if not path.lower().endswith(MARKDOWN_SUFFIXES):
        raise AfterwordError(f"{name} is not a Markdown file", "Name a .md file, or leave out `target`.")
    if path.startswith(".") and not Path(manifest.root, path).exists():
        raise AfterwordError(f"{name} would be a new file in a tool's own folder", "Leave out `target`.")
    return path
