"""How commands print."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON for scripts.")


def emit(as_json: bool, data: object, text: str | Iterable[str]) -> None:
    """Print `data` for scripts, or `text` for people."""
    if as_json:
        click.echo(json.dumps(data, ensure_ascii=False, default=os.fspath))
    elif shown := text if isinstance(text, str) else "\n".join(text):
        click.echo(shown)
