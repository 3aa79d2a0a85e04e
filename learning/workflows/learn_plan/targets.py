"""The docs that a decision may be about."""

from __future__ import annotations

from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.strings import slugify
from learning.doclint.broken import MARKDOWN_SUFFIXES
from learning.documents.places import LEARNED_FOLDER
from learning.workflows.learn_plan.manifest import Manifest

_DOC_SUFFIXES = (*MARKDOWN_SUFFIXES, ".rst", ".txt", ".adoc")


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
