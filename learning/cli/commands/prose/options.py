from __future__ import annotations

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

register_option = click.option("--register", metavar="NAME", help="The voice. Default: the one changed last.")
