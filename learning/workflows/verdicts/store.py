"""Finding and reading a folder of verdict records. Nothing here writes."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path
from learning.hosts.project import Project
from learning.workflows.verdicts.schema import Invalid, VerdictRecord, parse_record

FOLDER = Path(".agents", "ao", "verdicts", "sha256")
MAX_BYTES = 4 * 1024 * 1024


class NoRecords(AfterwordError):
    """The project keeps no verdict records."""


@dataclass(frozen=True)
class Store:
    folder: Path
    records: list[VerdictRecord]  # the valid ones, oldest first
    rejected: dict[str, str]  # file name, and why

    @property
    def checkout(self) -> Path | None:
        """The tree that the records' file references are relative to, if the folder lies in one."""
        return next((folder.parent for folder in self.folder.parents if folder.name == ".agents"), None)


def read_records(folder: Path) -> Store:
    records: dict[str, VerdictRecord] = {}
    rejected: dict[str, str] = {}
    for name in _record_names(folder):
        try:
            record = parse_record(read_text(folder / name, MAX_BYTES))
        except Invalid as error:
            rejected[name] = str(error)
        except AfterwordError as error:
            rejected[name] = error.cause.replace(short_path(folder / name), "the file")
        else:
            if Path(name).stem == record.artifact_digest:
                records[record.artifact_digest] = record
            else:
                rejected[name] = f"its name is not its digest, which begins {record.artifact_digest[:12]}"
    # Within one second a failure is taken to precede a pass.
    in_order = sorted(records.values(), key=lambda record: (record.at, not record.failed))
    return Store(folder, in_order, rejected)


def find_folder(project: Project, given: Path | None) -> Path:
    """`given` may be a checkout, the folder of records, or any folder on the way from one to the other."""
    if given is None:
        candidates = [project.worktree / FOLDER, project.worktree / FOLDER.parent]
    elif given.is_dir():
        candidates = [given.joinpath(*FOLDER.parts[skip:]) for skip in range(len(FOLDER.parts))]
        candidates.append(given / FOLDER.parent if (given / ".git").exists() else given)
    else:
        cause = "is not a folder" if given.exists() else "does not exist"
        raise AfterwordError(
            f"{short_path(given)} {cause}", "Name the folder that holds the verdict records."
        )

    for folder in candidates:
        if folder.is_dir() and _record_names(folder):
            return folder.resolve()
    if given is None and not (project.worktree / ".git").exists():
        raise AfterwordError(
            f"{short_path(project.worktree)} is not in a git repository, and holds no verdict records",
            "Run this in your project, or name the folder: afterword verdicts DIR",
        )
    raise NoRecords(
        f"There are no verdict records in {short_path(candidates[-1])}",
        "Add --reviews to read pull-request reviews, name another folder, or see `afterword seal --help`.",
    )


def _record_names(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if name.lower().endswith(".json") and name[0] != ".")
