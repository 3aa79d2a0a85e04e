"""The manifest of an evidence bundle: what was found, and where it is."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, Optional, TypeVar

from pydantic import BaseModel, ValidationError

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.store import read_json, write_private
from learning.doclint.survey import DocsFindings, ExistingDoc

FILE_NAME = "manifest.json"
ANGLES = ("plan-vs-implementation", "session-deviations", "validation-risk", "existing-docs")

Category = Literal["plan", "pr", "planning-session", "implementation-session", "existing-docs"]
Status = Literal["found", "missing", "ambiguous"]
Role = Literal["planning", "implementation"]
Model = TypeVar("Model", bound=BaseModel)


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
