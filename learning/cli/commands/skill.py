from __future__ import annotations

import click

from learning.consent.drafts import new_draft_path
from learning.hosts.plugin_copies import skill_names, skill_page


@click.command()
@click.argument("name", type=click.Choice(skill_names()), metavar="NAME")
def command(name: str) -> None:
    """Print a skill's instructions, for an agent that does not load the plugin."""
    click.echo(skill_page(name, new_draft_path().parent))
