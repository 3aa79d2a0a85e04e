"""Replace or remove a passage of a Markdown document: exactly as it was asked for, or not at all.

This is the inside of `ReplacePassage`, and only `edits.py` imports it. Nothing is escaped on the way, because
the user has approved these very characters. A change that would do more than it shows is refused instead.
"""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, split_lines
from learning.changes.workspace import Outdated
from learning.text.frontmatter import body_start
from learning.text.inert import PLACEHOLDER, RAW_SYNTAX
from learning.text.markdown import blocks, parse, sections, tool_owns

# Thai, Chinese, Japanese and Korean set no space around a word, so their letters join nothing.
_LETTER = r"(?:[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[\u0300-\u036f])"
# A name is one word, whatever joins its parts: yarn.lock, test:unit, --no-verify, src/gen/, C++.
# The ranges are slow to compile, and few commands replace a passage.
_WORD = rf"(?:--?|\.)?{_LETTER}+(?:[-._/:\\@'’]{{1,4}}{_LETTER}+)*[+#/]*"
_REACH = 8  # more than the longest run of characters that joins two parts
# What is left of a line whose words are gone: markers, emphasis, a stop, our own comment.
_HUSK = re.compile(r"(?:[\s>*_.:|+#-]|\d+[.)]|\[[ xX]\]|<!-- /aprende [\d-]+ -->)*")
_INDENT = re.compile(r"\n([ \t]*)\S")
_INLINE_PARSER = MarkdownIt("commonmark").disable("text_join")  # so that an escaped `@` stays apart
_TAG = re.compile(r"<[A-Za-z/?!][^\s>]*>?")
_IMPORT = re.compile(r"(?<!\S)@\S+")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+")
_ENDS_IN_A_COLON = re.compile(r"[:：][*_\s]*(?:<!--.*-->\s*)?$")


class Passage(NamedTuple):
    """Offsets in a document's text."""

    start: int
    end: int


def find_passages(text: str, words: str) -> list[Passage]:
    """Where the body says these whole words, however its lines are wrapped.

    `npm test` is not in `pnpm test`, and `yarn` is not in `yarn.lock`.
    """
    if not words.strip():
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, words.split())))
    found = []
    position = body_start(text)
    while match := pattern.search(text, position):
        if not (_is_inside_a_word(text, match.start()) or _is_inside_a_word(text, match.end())):
            found.append(Passage(*match.span()))
        position = match.start() + 1
    return found


def _is_replaced(text: str, old: str, new: str) -> bool:
    """Whether the text has the new words, and the old ones only as a part of those."""
    if one_line(old) == one_line(new):  # only the spacing is to change
        return bool(find_passages(text, new)) and new.strip() in text
    made = find_passages(text, new)
    return bool(made) and all(
        any(outer.start <= inner.start and inner.end <= outer.end for outer in made)
        for inner in find_passages(text, old)
    )


def replace_passage(text: str, old: str, new: str, *, name: str, skill: bool) -> str:
    """The text with `new` in the one place that says `old`. An empty `new` removes the passage.

    `name` is what a refusal calls the document, and `skill` says that the client expands it as a skill.
    """
    if _is_replaced(text, old, new):
        return text
    start, end = _only_passage(text, old, name)
    if tool_owns(text, start) or tool_owns(text, end - 1):
        raise AfterwordError(
            f"That part of {name} is in a block that a tool writes, so the change would be lost",
            "Change its source, or add a line outside the block.",
        )
    if new.strip():
        changed = text[:start] + _aligned(new, old, text[start:end]) + text[end:]
    else:
        changed = _closed_up(text[:start], text[end:])
    _check_side_effects(text, changed, name=name, skill=skill)
    return changed


def _only_passage(text: str, words: str, name: str) -> Passage:
    found = find_passages(text, words)
    quoted = clip(one_line(words), 80)
    if len(found) > 1:
        raise Outdated(
            f'"{quoted}" is {len(found)} times in {name}', "Draft it again, with words that stand there once."
        )
    if found:
        return found[0]
    if one_line(words) in one_line(text[body_start(text) :]):
        raise Outdated(
            f'"{quoted}" is in {name} only as part of a longer word', "Draft it again, with whole words."
        )
    raise Outdated(f'"{quoted}" is not in {name}', "Draft it again, from its body as it is now.")


def _is_inside_a_word(text: str, offset: int) -> bool:
    """Whether the offset cuts a word in two. The few characters on either side decide it."""
    nearby = re.compile(_WORD).finditer(text, max(offset - _REACH, 0), offset + _REACH)
    return any(word.start() < offset < word.end() for word in nearby)


def _aligned(new: str, old: str, found: str) -> str:
    """`new`, spaced as the document spaces the passage and not as `old` happened to quote it."""
    new = new.removeprefix(old[: -len(old.lstrip())]).removesuffix(old[len(old.rstrip()) :])
    quoted = _INDENT.search(old.strip())
    actual = _INDENT.search(found)
    if not (quoted and actual):
        return new
    missing = actual[1][len(quoted[1]) :]
    return re.sub(r"\n(?=.)", "\n" + missing, new)


def _closed_up(before: str, after: str) -> str:
    """The text on either side of what was removed, less a line that has nothing left to say."""
    above, newline, left = before.rpartition("\n")
    right, ending, below = after.partition("\n")
    above += newline
    if not _HUSK.fullmatch(left + right):
        if not right.strip():
            return before.rstrip(" ") + ending + below
        if left[-1:] in ("", " "):
            return before + after.lstrip(" ")
        return before + after
    if above and not above.endswith("\n\n"):
        return above + below
    if below:
        return above + below.removeprefix("\n")
    return above.removesuffix("\n")


def _check_side_effects(before: str, after: str, *, name: str, skill: bool) -> None:
    """Refuse a change to one stretch of lines that does more than its words show.

    The whole document is compared before and after, so the same characters may pass in a code span and be
    refused in a sentence.
    """
    old = split_lines(before)
    new = split_lines(after)
    above = _lines_in_common(old, new)
    below = _lines_in_common(old[above:][::-1], new[above:][::-1])
    if _strands_lines(before, after, above, below):
        raise AfterwordError(
            f"The passage has lines under it in {name}, which would lose their place",
            "Draft it again: quote those lines too, to remove them together, or reword it.",
        )
    was = _outline(before)
    now = _outline(after)
    keeps_shape = was[:above] == now[:above] and was[len(was) - below :] == now[len(now) - below :]
    if not keeps_shape or body_start(before) != body_start(after):
        raise AfterwordError(
            f"The change would alter how the lines around it are read in {name}",
            "Draft it again, keeping the indentation and closing each fence or comment.",
        )
    known = Counter(map(_kind_of, _live_parts(before, skill)))
    parts = list(_live_parts(after, skill))
    added = Counter(map(_kind_of, parts)) - known
    if culprits := [part for part in parts if _kind_of(part) in added]:
        # The file's own words are not quoted: the model may have no right to read them.
        drafted = (f'"{clip(part, 60)}"' for part in culprits if part not in before)
        raise AfterwordError(
            f"In {name}, {next(drafted, 'some words')} would be read as markup, an import or a command",
            "Draft it again, with a name or tag in backticks, and with no comment or command.",
        )


def _lines_in_common(first: Sequence[str], second: Sequence[str]) -> int:
    differing = (number for number, (one, other) in enumerate(zip(first, second)) if one != other)
    return next(differing, min(len(first), len(second)))


def _outline(text: str) -> list[tuple[str, int] | None]:
    """For each line, the kind of block that holds it and how deeply that is nested. None if it is blank."""
    lines = split_lines(text)
    outline: list[tuple[str, int] | None] = [None] * len(lines)
    for token in parse(text):
        if token.map and token.type != "inline":
            for number in range(token.map[0], min(token.map[1], len(lines))):
                outline[number] = (token.type, token.level) if lines[number].strip() else None
    return outline


def _strands_lines(before: str, after: str, above: int, below: int) -> bool:
    """Whether the first line after the change stood under a changed line, and none takes its place."""
    old = split_lines(before)
    new = split_lines(after)
    end = len(old) - below
    following = next((number for number in range(end, len(old)) if old[number].strip()), None)
    if following is None:
        return False
    if _leader(before, following) >= above > _leader(after, following + len(new) - len(old)):
        return True
    # Words that end in a colon announce what follows, even where the Markdown does not nest it.
    changed = "".join(old[above:end]).strip()
    left = "".join(new[above : len(new) - below]).strip()
    is_cut_off = changed.startswith(left) and not _ENDS_IN_A_COLON.search(left)
    return is_cut_off and bool(_ENDS_IN_A_COLON.search(changed)) and not old[following].startswith("#")


def _leader(text: str, number: int) -> int:
    """The line that this one stands under: one less indented, its list's introduction, or a heading."""
    lines = split_lines(text)
    for earlier in reversed(range(number)):
        if lines[earlier].strip(" \t\n>") and _indent(lines[earlier]) < _indent(lines[number]):
            return earlier
    so_far = [block for block in blocks(text) if block.start <= number]
    if len(so_far) > 1 and so_far[-1].kind.endswith("_list") and so_far[-2].kind == "paragraph":
        return so_far[-2].start
    headings = [section.start for section in sections(text) if section.start < number < section.end]
    return max(headings, default=-1)


def _indent(line: str) -> int:
    """How far a line is indented, inside any quotation marks."""
    content = _QUOTE_MARKS.sub("", line.expandtabs(4))
    return len(content) - len(content.lstrip(" "))


def _live_parts(text: str, skill: bool) -> Iterator[str]:
    """What a renderer or the client acts on, where a reader sees only words."""
    yield from re.findall(RAW_SYNTAX, text)
    if skill:
        yield from re.findall(PLACEHOLDER, text)
        yield from _IMPORT.findall(text)
    for block in parse(text):
        if block.type == "html_block":
            yield from _TAG.findall(block.content)
            yield from _IMPORT.findall(block.content)
        elif block.type == "inline":
            yield from _live_inline(block.content)


def _live_inline(content: str) -> Iterator[str]:
    for token in _INLINE_PARSER.parseInline(content)[0].children or ():
        if token.type == "html_inline":
            yield from _TAG.findall(token.content)
        elif token.type == "image":
            yield f"![]({token.attrGet('src')})"
        elif token.type == "text":
            yield from _IMPORT.findall(token.content)


def _kind_of(part: str) -> str:
    """What a live part counts as.

    One imported page may take the place of another, if it is in the project or in the same folder.
    """
    path = posixpath.normpath(part[1:].rstrip(".,;:)"))
    if not (part.startswith("@") and path.lower().endswith(".md")):
        return part
    leads_out = path.startswith(("/", "~", "..")) or ":" in path or "\\" in path
    return f"@{posixpath.dirname(path) or path}/*.md" if leads_out else "@*.md"
