"""What a Markdown document says is in the repository: paths in code spans, and relative links.

This module reads text only. It leaves out whatever cannot name one file of this repository: URLs, globs,
placeholders, commands, and everything in a fence or a comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from learning.text.frontmatter import body_start

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])

_LISTINGS = ("table_open", "bullet_list_open", "ordered_list_open")
_BREAKS = ("softbreak", "hardbreak")
_LONGEST_SPAN = 400
_CODE_SPAN = re.compile(r"`[^`]*`")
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
        outputs?\ to|produces?|emits?|named|becomes?)\b""",
    re.VERBOSE | re.IGNORECASE,
)
# These two count anywhere in the sentence or table row, and in the heading or lead-in above it.
_EXAMPLE = re.compile(r"\b(?:examples?|for instance|samples?)\b", re.IGNORECASE)
_PAST = re.compile(
    r"""\b(?:removed|deleted|dropped|renamed|formerly|previously|used\ to\ (?:be|live)|no\ longer|is\ gone|
        (?:moved|ported|adapted|copied)\ from|port\ of|
        (?:was|were|been)\ (?:moved|merged|replaced|split))\b""",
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
    is_hypothetical: bool = False  # the words around it make it an example, or a file yet to be made
    is_past: bool = False  # the document itself says that it is gone

    @property
    def is_placeholder(self) -> bool:
        return bool(_PLACEHOLDER.search(self.path))


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading or table cell."""

    tokens: list[Token]
    line: int
    setting: str  # the heading above it; in a list or table also the lead-in, the header and its own row
    is_elsewhere: bool  # its list or table was introduced as being in a folder outside the repository


def references(text: str) -> Iterator[Reference]:
    """Each pointer and relative link in `text`, in order."""
    for passage in passages(text):
        for token, line, before, after in spans(passage):
            if token.type == "code_inline":
                found = _pointer(token.content.strip(), line, before, f"{before} {after}", passage)
            else:
                found = _link(str(token.attrGet("href") or token.attrGet("src") or ""), line)
            if found:
                yield found


def passages(text: str) -> Iterator[Passage]:
    """Each stretch of prose, with the words around it that say how to take a path in it."""
    start = body_start(text)
    body = "\n" * text.count("\n", 0, start) + text[start:].replace("\r", " ")
    tokens = _MARKDOWN.parse(body)
    lines = body.split("\n")
    line = 1
    heading = paragraph = lead_in = header = row = ""
    for opening, token in zip([*tokens[:1], *tokens], tokens):
        if token.map:
            line = token.map[0] + 1
        if token.level == 0 and token.nesting >= 0:
            lead_in = paragraph if token.type in _LISTINGS else ""
            paragraph = header = row = ""
        if token.type == "tr_open":
            row = _CODE_SPAN.sub("", lines[line - 1][:_LONGEST_SPAN])
            header = header or row
        if token.type != "inline":
            continue
        if opening.type == "heading_open":
            heading = "" if opening.tag == "h1" else _CODE_SPAN.sub("", token.content[:_LONGEST_SENTENCE])
        elif token.level == 1:
            paragraph = token.content[-_LONGEST_SPAN:]
        introduction = _SENTENCE_END.split(_CODE_SPAN.sub("", lead_in))[-1]
        setting = f"{heading} {introduction} {header} {row}"
        yield Passage(token.children or [], line, setting, bool(_OTHER_FOLDER.search(lead_in)))


def spans(passage: Passage) -> Iterator[tuple[Token, int, str, str]]:
    """Each link, image and code span, with its line and the words before and after it in its sentence."""
    words = [_words(token) for token in passage.tokens]
    prose = "".join(words)
    line = passage.line
    position = 0
    in_link = struck = False
    for token, text in zip(passage.tokens, words):
        position += len(text)
        if token.type in _BREAKS:
            line += 1
        elif token.type in ("s_open", "s_close"):
            struck = token.type == "s_open"
        elif token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
        is_code = token.type == "code_inline" and not in_link  # a link's text is judged by its target
        if (is_code or token.type in ("link_open", "image")) and not struck:
            before = _SENTENCE_END.split(prose[max(0, position - _LONGEST_SENTENCE) : position])[-1]
            after = _SENTENCE_END.split(prose[position : position + _LONGEST_SENTENCE])[0]
            yield token, line, before, after


def speaks_of_the_past(words: str) -> bool:
    return bool(_PAST.search(words))


def _words(token: Token) -> str:
    if token.type in _BREAKS:
        return " "
    return token.content if token.type == "text" else ""


def _pointer(span: str, line: int, before: str, sentence: str, passage: Passage) -> Reference | None:
    match = _POINTER.fullmatch(span) if len(span) <= _LONGEST_SPAN else None
    if not match or "//" in match["path"]:
        return None
    written = span.partition(" §")[0]
    symbol = match["symbol"] or ""
    around = f"{passage.setting} {sentence}"
    excuse = passage.is_elsewhere or _HYPOTHETICAL.search(before)
    if not symbol:
        excuse = excuse or _CONDITIONAL.search(before) or _EXAMPLE.search(around)
    is_past = speaks_of_the_past(around)
    return Reference(
        written, match["path"], line, symbol=symbol, is_hypothetical=bool(excuse), is_past=is_past
    )


def _link(href: str, line: int) -> Reference | None:
    path = unquote(re.split(r"[#?]", href, maxsplit=1)[0])
    if not path or len(path) > _LONGEST_SPAN or not path.isprintable() or _NOT_A_FILE_LINK.search(path):
        return None
    return Reference(unquote(href), path, line, is_link=True)
