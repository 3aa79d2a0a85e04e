"""Make text from a transcript or a model harmless in a Markdown file, and keep it readable.

It comes out redacted, and cannot open or close a comment or fence, become HTML or a heading, import
a file with `@`, or run as a skill's `!` command. With `skill=True`, for text that lands in a SKILL.md,
it cannot become a `$` placeholder either. Clip text before this step, not after it.
"""

from __future__ import annotations

import re

from learning.base.strings import one_line
from learning.secrets.redact import redact

# Terminal escapes, control characters, direction overrides and invisible tag characters.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_LINE_BREAK = re.compile("\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]")
_INLINE = re.compile(
    r"(?P<escaped>\\[\\`@\[]|(?<=\w)\\<(?=[A-Za-z?]))"
    r"|(?P<code>(?P<ticks>`+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<active>`+|(?<![^\W_])@(?=\S)|(?<=!)\[)"
    r"|(?P<generic>(?<=\w)<(?=[A-Za-z?][\w ,.<?*&:|'\[\]]{0,80}>))"
    r"|(?P<tag><(?=[A-Za-z/!?]))"
    r"|(?P<bang>!(?=`))"
)
# Comments, closing tags and the client's own <system-…> stay escaped: the text may be told to the model.
_ESCAPE = re.compile(
    r"(?P<code>(?<!\\)`[^`]{1,2000}`)|\\(?P<character>[<@`])|&lt;(?=[A-Za-z?])(?!(?i:system))"
)
_BLOCK_START = re.compile(r"^((?:[\s>]|[-*+]\s|\d{1,9}[.)]\s)*?)(#{1,6}(?:\s|$)|~~~|[-=_*]+\s*$|\[[^]]*\]:)")
_FENCE_OPENER = re.compile(r"```[\w+#.-]*")
_ANY_FENCE = re.compile(r"\s*```")


def visible(text: str) -> str:
    """Redacted, and without characters that could hide or rewrite what a terminal shows."""
    return redact("\n".join(_LINE_BREAK.split(_UNSEEN.sub("", text))))


def as_typed(text: str) -> str:
    """Inert text for a place that is not Markdown, such as a terminal: the escapes are taken out again."""
    return _ESCAPE.sub(lambda match: match["code"] or match["character"] or "<", text)


def inert_line(text: str, *, skill: bool = False) -> str:
    return _prose(one_line(visible(text)), skill)


def inert_block(text: str, *, skill: bool = False) -> str:
    """Several lines. Lists, and code fences that close, stay as they are."""
    lines = visible(text).strip().split("\n")
    result: list[str] = []
    while (index := len(result)) < len(lines):
        end = _fence_end(lines, index)
        if end is None:
            result.append(_prose(lines[index].rstrip(), skill))
        else:
            result += [_anywhere(line, skill) for line in lines[index : end + 1]]
    return "\n".join(result)


def _fence_end(lines: list[str], start: int) -> int | None:
    if not _FENCE_OPENER.fullmatch(lines[start]):
        return None
    end = next((n for n in range(start + 1, len(lines)) if _ANY_FENCE.match(lines[n])), None)
    return end if end is not None and lines[end] == "```" else None


def _prose(line: str, skill: bool) -> str:
    line = _BLOCK_START.sub(r"\1\\\2", _INLINE.sub(_defuse, line))
    return _anywhere(line, skill)


def _defuse(match: re.Match[str]) -> str:
    if match["active"]:
        return "".join("\\" + character for character in match["active"])
    if match["generic"] and "</" not in match.string:
        return "\\<"  # reads better than an entity to whoever opens the file
    if match["generic"] or match["tag"]:
        return "&lt;"
    return "! " if match["bang"] else match[0]


def _anywhere(line: str, skill: bool) -> str:
    """The client looks for these without parsing Markdown, so code spans do not shield them."""
    line = line.replace("<!--", "&lt;!--").replace("-->", "--&gt;").replace("```!", "``` !")
    line = re.sub(r"(?<!\w)!(?=`)", "! ", line)
    if skill:
        line = re.sub(r"\$(?=ARGUMENTS|\d|\{?CLAUDE_|\{user_config)", "＄", line)
        line = re.sub(r"(?<!\S)@(?=\S)", r"\\@", line)
    return line
