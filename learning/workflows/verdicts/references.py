"""The files among a record's `evidence_refs`. Most references are commits, probes or runs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

# A relative path with an extension, then perhaps `#anchor`, `:line` or `::symbol`.
_FILE = re.compile(r"(?:file:|path:)?(?:\./)?((?:[\w.@+-]+/)*[\w.@+-]+\.[A-Za-z]\w{0,5})(?:#.*|:\d.*|::.*)?")


def files_in(references: Iterable[str]) -> list[str]:
    matches = (_FILE.fullmatch(reference) for reference in references if len(reference) < 500)
    return list(dict.fromkeys(match[1] for match in matches if match and ".." not in match[1].split("/")))


def is_gone(file: str, checkout: Path | None) -> bool:
    """A bare name could be in any folder, so only a path can be missing."""
    return checkout is not None and "/" in file and not os.path.lexists(checkout / file)
