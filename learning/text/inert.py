"""Make text from a transcript or a model harmless in a Markdown file, and keep it readable.

It comes out redacted, and cannot open or close a comment or fence, become HTML or a heading, import
a file with `@`, or run as a skill's `!` command. With `skill=True`, for text that lands in a SKILL.md,
it cannot become a `$` placeholder either. Clip text before this step, not after it.

Text that the user approves goes through `as_written` before they see it, so that saving changes nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from learning.base.strings import one_line
from learning.secrets.redact import redact

# The patterns stay strings until they are used, since most hooks have no text to make inert.

# Terminal escapes, control characters, direction overrides and invisible tag characters.
_UNSEEN = (
    "\x1b\\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)
_LINE_BREAK = "\r\n|[\n\r\x0b\x0c\x85\u2028\u2029]"
_INLINE = (
    r"(?P<escaped>\\[\\`@\[]|(?<=\w)\\<(?=[A-Za-z?]))"
    r"|(?P<code>(?P<ticks>`+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`))"
    r"|(?P<active>`+|(?<![^\W_])@(?=\S)|(?<=!)\[)"
    r"|(?P<generic>(?<=\w)<(?=[A-Za-z?][\w ,.<?*&:|'\[\]]{0,80}>))"
    r"|(?P<tag><(?=[A-Za-z/!?]))"
    r"|(?P<bang>!(?=`))"
)
# Comments, closing tags and the client's own <system-…> stay escaped: the text may be told to the model.
_ESCAPE = r"(?P<code>(?<!\\)`[^`]{1,2000}`)|\\(?P<character>[<@`])|&lt;(?=[A-Za-z?])(?!(?i:system))"
_BLOCK_START = r"^((?:[\s>]|[-*+]\s|\d{1,9}[.)]\s)*?)(#{1,6}(?:\s|$)|~~~|[-=_*]+\s*$|\[[^]]*\]:)"
_FENCE_OPENER = r"```[\w+#.-]*"
_ANY_FENCE = r"\s*```"
# The client looks for these without parsing Markdown, so code spans do not shield them.
RAW_SYNTAX = r"<!--|-->|```!.*|(?<!\w)!`[^`\n]*`?"
PLACEHOLDER = r"\$(?:ARGUMENTS|\d|\{?CLAUDE_\w*|\{user_config[\w.]*)"
# A word such as <file>, Map<K, V> or @types/node. Code spans and escapes are matched to be passed over.
_LOOKS_LIKE_CODE = (
    r"\\.|(?P<ticks>`+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`)|`+"
    r"|(?<![^\s(\"“*])(?P<word>"
    r"(?:[\w./:=-]{0,80}<(?!(?i:system))[A-Za-z?][\w ,.<?*&:|'/\[\]-]{0,80}>+){1,9}(?:[\w./-]*\w)?"
    r"|@[\w~./@-]*[\w/])(?![^\s)\"”*.,;:!?])"
)


def visible(text: str) -> str:
    """Redacted, and without characters that could hide or rewrite what a terminal shows."""
    return redact("\n".join(re.split(_LINE_BREAK, re.sub(_UNSEEN, "", text))))


def as_typed(text: str) -> str:
    """Inert text for a place that is not Markdown, such as a terminal: the escapes are taken out again."""
    return re.sub(_ESCAPE, lambda match: match["code"] or match["character"] or "<", text)


def inert_line(text: str, *, skill: bool = False) -> str:
    """Inert text on one line."""
    return _prose(one_line(visible(text)), skill)


def inert_block(text: str, *, skill: bool = False) -> str:
    """Inert text of several lines. Lists, and code fences that close, stay as they are."""
    lines = []
    for line, is_fenced in _lines(visible(text).strip()):
        if is_fenced:
            lines.append(_anywhere(line, skill))
        else:
            lines.append(_prose(line.rstrip(), skill))
    return "\n".join(lines)


def as_written(text: str, *, skill: bool = False) -> str:
    """Inert text for the user to approve. Making it inert again leaves it as it is."""
    return inert_block(with_code_spans(visible(text).strip()), skill=skill)


def with_code_spans(text: str) -> str:
    """Backticks around each word that would otherwise be escaped: `<file>` reads better than &lt;file>."""
    lines = []
    for line, is_fenced in _lines(text):
        if is_fenced or "</" in line:
            lines.append(line)
        else:
            lines.append(re.sub(_LOOKS_LIKE_CODE, _in_backticks, line))
    return "\n".join(lines)


def _in_backticks(match: re.Match[str]) -> str:
    return f"`{match['word']}`" if match["word"] else match[0]


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a code fence that closes."""
    lines = text.split("\n")
    fence_end = -1
    for number, line in enumerate(lines):
        if number > fence_end:
            fence_end = _fence_end(lines, number) or -1
        yield line, number <= fence_end


def _fence_end(lines: list[str], start: int) -> int | None:
    if not re.fullmatch(_FENCE_OPENER, lines[start]):
        return None
    for end in range(start + 1, len(lines)):
        if re.match(_ANY_FENCE, lines[end]):
            return end if lines[end] == "```" else None
    return None


def _prose(line: str, skill: bool) -> str:
    line = re.sub(_BLOCK_START, r"\1\\\2", re.sub(_INLINE, _defuse, line))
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
    """Defuses `RAW_SYNTAX`, and what a skill would expand."""
    line = line.replace("<!--", "&lt;!--").replace("-->", "--&gt;").replace("```!", "``` !")
    line = re.sub(r"(?<!\w)!(?=`)", "! ", line)
    if skill:
        line = re.sub(PLACEHOLDER, lambda match: "＄" + match[0][1:], line)
        line = re.sub(r"(?<!\S)@(?=\S)", r"\\@", line)
    return line
