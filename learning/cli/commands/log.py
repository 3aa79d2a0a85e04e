from __future__ import annotations

import click

from learning.base.retention import KEEP_DAYS
from learning.changes.transactions import all_records, undone_ids
from learning.cli.output import emit, json_option
from learning.hosts.project import Project


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Include other projects.")
@json_option
def command(everywhere: bool, as_json: bool) -> None:
    """List the changes that can still be undone, newest first."""
    project, records = Project.here(), all_records()
    undone = undone_ids(records)
    records = [record for record in records if everywhere or record.root == str(project.root)]
    changes, lines = [], []
    for record in records:
        is_undone = record.id in undone
        changes.append(
            {
                "change": record.id,
                "time": record.time,
                "label": record.label,
                "project": record.root,
                "written": record.written,
                "undone": is_undone,
            }
        )
        lines.append(f"{record.id}  {record.label}{'  (undone)' if is_undone else ''}")
        lines += [f"    {project.show(path)}" for path in record.written]
    where = "" if everywhere else " in this project"
    nothing = f"No changes{where} in the last {KEEP_DAYS} days."
    emit(as_json, {"changes": changes}, lines or nothing)
