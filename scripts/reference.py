"""Write docs/commands.md from each command's `--help`: .dev/venv/bin/python -m scripts.reference"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from learning.cli.main import cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

<!-- Generated from `--help` by `.dev/venv/bin/python -m scripts.reference`. -->

| Exit code | Meaning |
|---|---|
| 0 | Done. |
| 1 | Refused or failed. One line on standard error gives the cause and the next step. |
| 2 | Wrong usage. |
"""


def walk(command: click.Command, name: str, parent: click.Context | None = None) -> Iterator[click.Context]:
    """A context for the command and for each one below it that is not hidden."""
    context = click.Context(command, parent, name, terminal_width=100, help_option_names=[])
    yield context
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            child = command.get_command(context, child_name)
            if child and not child.hidden:
                yield from walk(child, child_name, context)


def section(context: click.Context) -> str:
    # Click's own usage line and list of subcommands differ between its versions, so they are left out.
    formatter = context.make_formatter()
    context.command.format_help_text(context, formatter)
    click.Command.format_options(context.command, context, formatter)
    context.command.format_epilog(context, formatter)
    arguments = [
        piece for parameter in context.command.params for piece in parameter.get_usage_pieces(context)
    ]
    usage = " ".join([context.command_path, *arguments])
    usage = usage.replace("[[", "[").replace("]]", "]")  # click 8.1 brackets an optional choice twice
    return f"## {context.command_path}\n\n```text\n{usage}\n\n{formatter.getvalue().rstrip()}\n```\n"


def render() -> str:
    _, *contexts = walk(cli, "afterword")
    rows = [
        f"| [`{context.command_path}`](#{context.command_path.replace(' ', '-')}) | {summary(context)} |"
        for context in contexts
    ]
    table = "\n".join(["| Command | What it does |", "|---|---|", *rows, ""])
    return "\n".join([INTRODUCTION, table, *map(section, contexts)])


def summary(context: click.Context) -> str:
    return context.command.get_short_help_str(limit=200).replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
