"""The commands about registers and rules."""

from __future__ import annotations

from pathlib import Path

import click

from learning.base.encoding import read_text
from learning.base.strings import short_path
from learning.changes.apply import Change, apply_change
from learning.cli.commands.prose.options import PATH, register_option
from learning.cli.output import emit, json_option
from learning.consent.drafts import discard_draft, new_draft_path
from learning.hosts.project import Project
from learning.workflows.prose.earlier_data import Import, find_folders
from learning.workflows.prose.locations import MAX_PIECE_BYTES
from learning.workflows.prose.registers import add_register, choose_register, measure, registers, template
from learning.workflows.prose.style_rules import rules_page


@click.command()
@register_option
@json_option
def rules(register: str | None, as_json: bool) -> None:
    """Print the rules with your changes, and one register."""
    name = choose_register(register)
    page = rules_page(name)
    emit(as_json, {"register": name, "registers": list(registers()), "text": page}, page)


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=PATH)
def samples(files: tuple[Path, ...]) -> None:
    """Measure your writing, and print a template for describing its voice."""
    if files:
        texts = [read_text(file.expanduser(), MAX_PIECE_BYTES) for file in files]
        click.echo("\n".join([*measure(texts), ""]))
    click.echo(f"Template:\n\n{template()}\nDraft: {new_draft_path('.md')}")


@click.command()
@click.argument("name")
@click.argument("draft", type=PATH)
@json_option
def register(name: str, draft: Path, as_json: bool) -> None:
    """Save a filled-in template as a new register, which describes one of your voices."""
    path, change = add_register(Project.here(), name, draft.expanduser())
    discard_draft(draft)
    _report(change, [f"The register {name} is in {short_path(path)}; edit it whenever you like."], as_json)


@click.command("import")
@click.argument("folders", metavar="[FOLDER]...", nargs=-1, type=PATH)
@json_option
def import_earlier(folders: tuple[Path, ...], as_json: bool) -> None:
    """Copy in the data of the original prose-craft plugin."""
    job = Import(find_folders(tuple(folder.expanduser() for folder in folders)))
    change = apply_change("import prose-craft data", Project.here(), job.stage)
    _report(change, job.summary(), as_json)


def _report(change: Change, lines: list[str], as_json: bool) -> None:
    undo = [f"To take this back: afterword undo {change.id}"] if change.id else []
    emit(as_json, {"change": change.id, "written": change.written, "summary": lines}, [*lines, *undo])
