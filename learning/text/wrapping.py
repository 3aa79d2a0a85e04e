"""Fit lines to a narrow screen, which would break them under the margin or in the middle of a word."""

from __future__ import annotations

import re
import textwrap

_MARGIN = re.compile(r" *(?:\d+\. |\d{4}-\d\d-\d\d  |[a-z]+: +)?")  # with any number, day or label
_CODE = re.compile(r"`[^`]+`")
_GLUE = "\0"


def wrapped(text: str, width: int) -> str:
    """Each long line, continued under its own text. Code and paths stay whole, so that they can be copied."""
    return "\n".join(_wrapped_line(line, width) for line in text.split("\n"))


def _wrapped_line(line: str, width: int) -> str:
    if len(line) <= width:
        return line
    margin = _MARGIN.match(line)
    start = margin[0] if margin else ""
    glued = _CODE.sub(lambda code: code[0].replace(" ", _GLUE), line[len(start) :])
    indent = " " * len(start)
    if start.isspace():  # or the rest would look like the next line of a list
        indent += "  "
    rows = textwrap.wrap(glued, max(width - len(indent), 1), break_long_words=False, break_on_hyphens=False)
    return start + f"\n{indent}".join(rows).replace(_GLUE, " ")
