"""What a command has to say, for `cli.output.emit` to print."""

from collections.abc import Mapping
from typing import NamedTuple


class Printout(NamedTuple):
    data: Mapping[str, object]  # for --json
    lines: list[str]  # for people
