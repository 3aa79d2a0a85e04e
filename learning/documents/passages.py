"""Replace or remove a passage of a Markdown document: exactly as it was asked for, or not at all.

Every workflow that rewords a user's file does it here. Nothing is escaped on the way, because the user has
approved these very characters. A change that would do more than it shows is refused instead.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line
from learning.documents.side_effects import check_side_effects
from learning.text.frontmatter import body_start
from learning.text.markdown import tool_owns

# Thai, Chinese, Japanese and Korean set no space around a word, so their letters join nothing.
_LETTER = r"(?:[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]|[\u0300-\u036f])"
# A name is one word, whatever joins its parts: yarn.lock, test:unit, --no-verify, src/gen/, C++.
_WORD = re.compile(rf"(?:--?|\.)?{_LETTER}+(?:[-._/:\\@'’]{{1,4}}{_LETTER}+)*[+#/]*")
_REACH = 8  # more than the longest run of characters that joins two parts
# What is left of a line whose words are gone: markers, emphasis, a stop, our own comment.
_HUSK = re.compile(r"(?:[\s>*_.:|+#-]|\d+[.)]|\[[ xX]\]|<!-- /aprende [\d-]+ -->)*")
_INDENT = re.compile(r"\n([ \t]*)\S")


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
    found, position = [], body_start(text)
    while match := pattern.search(text, position):
        if not (_is_inside_a_word(text, match.start()) or _is_inside_a_word(text, match.end())):
            found.append(Passage(*match.span()))
        position = match.start() + 1
    return found


def is_replaced(text: str, old: str, new: str) -> bool:
    """Whether the text has the new words, and the old ones only as a part of those."""
    if one_line(old) == one_line(new):  # only the spacing is to change
        return bool(find_passages(text, new)) and new.strip() in text
    made = find_passages(text, new)
    return bool(made) and all(
        any(outer.start <= inner.start and inner.end <= outer.end for outer in made)
        for inner in find_passages(text, old)
    )


def replace_passage(text: str, old: str, new: str, *, name: str, skill: bool = False) -> str:
    """The text with `new` in the one place that says `old`. An empty `new` removes the passage.

    `name` is what a refusal calls the document, and `skill` says that the client expands it as a skill.
    """
    if is_replaced(text, old, new):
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
    check_side_effects(text, changed, name=name, skill=skill)
    return changed


def _only_passage(text: str, words: str, name: str) -> Passage:
    found, quoted = find_passages(text, words), clip(one_line(words), 80)
    if len(found) > 1:
        raise AfterwordError(
            f'"{quoted}" is {len(found)} times in {name}', "Draft it again, with words that stand there once."
        )
    if found:
        return found[0]
    if one_line(words) in one_line(text[body_start(text) :]):
        raise AfterwordError(
            f'"{quoted}" is in {name} only as part of a longer word', "Draft it again, with whole words."
        )
    raise AfterwordError(f'"{quoted}" is not in {name}', "Draft it again, from its body as it is now.")


def _is_inside_a_word(text: str, offset: int) -> bool:
    """The few characters on either side decide it."""
    nearby = _WORD.finditer(text, max(offset - _REACH, 0), offset + _REACH)
    return any(word.start() < offset < word.end() for word in nearby)


def _aligned(new: str, old: str, found: str) -> str:
    """`new`, spaced as the document spaces the passage and not as `old` happened to quote it."""
    new = new.removeprefix(old[: -len(old.lstrip())]).removesuffix(old[len(old.rstrip()) :])
    quoted, actual = _INDENT.search(old.strip()), _INDENT.search(found)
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
        return before + after.lstrip(" ") if left[-1:] in ("", " ") else before + after
    if above and not above.endswith("\n\n"):
        return above + below
    return above + below.removeprefix("\n") if below else above.removesuffix("\n")
