"""What a Markdown document says is in the repository: paths in code spans, and relative links.

This module reads text only. It leaves out whatever cannot name one file of this repository: URLs, globs,
placeholders, commands, and everything in a fence or a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from learning.text.frontmatter import body_start

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

_LISTINGS = ("table_open", "bullet_list_open", "ordered_list_open")
_LONGEST_SPAN = 400
_POINTER = re.compile(
    r"""(?P<path>[\w.][\w.+@/-]*)
        (?: ::(?P<symbol>[~\w$][~\w$.:\#!?=-]*)(?:\(.*\)|\[.*\]|<.*>)?   # a.py::Cart.total(), a.py::test[1]
          | :\d+(?:[-–:,]\d+)*                                          # a.py:10-20
          | \#[\w-]+                                                    # a.py#L10, a.md#usage
          | \ §.*                                                       # a.md §Usage
        )?""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""\.\.\.|path/to/|YYYY|NNN|XXX|XYZ|(?<![A-Za-z])(?:NAME|SLUG|TOPIC|DATE|TIME|HASH|ID)(?![A-Za-z])|
        (?:^|[/_.-])(?i:foo|bar|baz|qux|xxx|xyz)(?:$|[/_.-])|
        (?:^|/)(?:(?:my|your|some)(?:[_-]|[A-Z]|(?:app|file|dir|lib|module|package|project))|(?:My|Your)[A-Z])|
        (?:^|/)(?i:name|file|filename|example|[xyn])\.\w+$""",
    re.VERBOSE,
)
_NOT_A_FILE_LINK = re.compile(r"^[a-z][a-z0-9+.-]*:|^//|^www\.|^~|[{}<>*$|\\…]|\.\.\.", re.IGNORECASE)

# A sentence with one of these words speaks of a file that need not exist.
_HYPOTHETICAL = re.compile(
    r"""\b(?:e\.g|for\ (?:example|instance)|such\ as|like|say|suppose|imagine|examples?|there\ is\ no|
        creat\w+|generat\w+|add(?:ing)?\ an?|a\ new|writ(?:e|es|ten)\ to|sav(?:e|es|ed)\ (?:as|to)|
        outputs?\ to|produces?|emits?|named|becomes?|formerly|removed|deleted|renamed)\b""",
    re.VERBOSE | re.IGNORECASE,
)
# These are weaker signs, and do not excuse a pointer so exact that it names a symbol.
_CONDITIONAL = re.compile(r"\b(?:if|unless|optional(?:ly)?|your|would|will|never|don't|do not)\b", re.I)
# "All are in `~/.tool/`": the paths in the table or list that follows start there.
_OTHER_FOLDER = re.compile(r"\b(?:in|under|inside|relative to)\s+`(?:~/|/\w|\$|%)[^`]*`", re.I)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s")
_LONGEST_SENTENCE = 200


@dataclass(frozen=True)
class Reference:
    """One mention of a file."""

    written: str
    path: str
    line: int
    is_link: bool = False
    symbol: str = ""
    is_hypothetical: bool = False  # the words before it make it an example, or a file yet to be made

    @property
    def is_placeholder(self) -> bool:
        return bool(_PLACEHOLDER.search(self.path))


def references(text: str) -> Iterator[Reference]:
    """Each pointer and relative link in `text`, in order."""
    start = body_start(text)
    body = "\n" * text.count("\n", 0, start) + text[start:].replace("\r", " ")
    line, lead_in, is_elsewhere = 1, "", False
    for block in _MARKDOWN.parse(body):
        line = block.map[0] + 1 if block.map else line
        if block.level == 0 and block.nesting >= 0:
            is_elsewhere = block.type in _LISTINGS and bool(_OTHER_FOLDER.search(lead_in))
            lead_in = ""
        elif block.level == 1 and block.type == "inline":
            lead_in = block.content
        for found in _in_paragraph(block.children or [], line):
            yield replace(found, is_hypothetical=True) if is_elsewhere else found


def _in_paragraph(tokens: list[Token], line: int) -> Iterator[Reference]:
    sentence, in_link, struck = "", False, False
    for token in tokens:
        found = None
        if token.type in ("softbreak", "hardbreak"):
            line, sentence = line + 1, sentence + " "
        elif token.type == "text":
            sentence = _SENTENCE_END.split(sentence + token.content)[-1][-_LONGEST_SENTENCE:]
        elif token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("link_open", "link_close", "image"):
            in_link = token.type == "link_open"
            found = _link(str(token.attrGet("href") or token.attrGet("src") or ""), line)
        elif token.type == "code_inline" and not in_link:  # a link's text is judged by its target
            found = _pointer(token.content.strip(), line, sentence)
        if found and not struck:
            yield found


def _pointer(span: str, line: int, sentence: str) -> Reference | None:
    match = _POINTER.fullmatch(span) if len(span) <= _LONGEST_SPAN else None
    if not match or "//" in match["path"]:
        return None
    written, symbol = span.partition(" §")[0], match["symbol"] or ""
    excuse = _HYPOTHETICAL.search(sentence) or (not symbol and _CONDITIONAL.search(sentence))
    return Reference(written, match["path"], line, symbol=symbol, is_hypothetical=bool(excuse))


def _link(href: str, line: int) -> Reference | None:
    path = unquote(re.split(r"[#?]", href, maxsplit=1)[0])
    if not path or len(path) > _LONGEST_SPAN or not path.isprintable() or _NOT_A_FILE_LINK.search(path):
        return None
    return Reference(unquote(href), path, line, is_link=True)
