"""The `<!-- learning ... -->` comments in the assistant's text."""

import hashlib
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple, Optional, Union

from learning.hosts.events import AssistantText, Place
from learning.hosts.transcript import events_on

KINDS = ("bug-fix", "decision", "pattern", "anti-pattern", "discovery", "convention")
DOC_IMPACTS = ("none", "readme", "docs", "both", "breaking")
NOTE = "note"  # the topic and the kind of a marker that has no fields
MAX_TOPIC = 80
MAX_BODY = 10_000

_TOPIC = re.compile(r"[a-z0-9]+(?:[-.][a-z0-9]+)*")
# Every alternative opens with a literal, which lets the regex engine skip over plain text.
_CODE_SPAN = (
    r"`(?<!``)(?P<ticks>`{0,7})(?!`)"
    r"(?:[^\n]|\n(?![ \t]*(?:\n|<!--|```|~~~))){1,2000}?"
    r"(?<!`)`(?P=ticks)(?!`)"
)
_TOKEN = re.compile(
    r"\n[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})"
    r"|\n[ \t]*>.*"
    rf"|{_CODE_SPAN}"
    r"|<!--\s{0,20}(?P<opening>(?i:learning))(?=[\s:])",
    re.MULTILINE,
)
_EDGE = re.compile(rf"{_CODE_SPAN}|<!--|-->")
_LONE_CLOSE = re.compile(r"(?:(?!<!--)[^\n])+(?:\n(?:(?!<!--)[^\n])+)*?\n[ \t]*(?=-->)")
_KEY = r"(topic|kind|doc[-_]impact|body)[ \t]*:"
_FIELD = re.compile(rf"[ \t]*{_KEY}(.*)", re.IGNORECASE)
_INLINE_KEY = re.compile(rf"(?<![\w-]){_KEY}", re.IGNORECASE)


class Marker(NamedTuple):
    topic: str
    kind: str
    body: str
    doc_impact: str = "none"
    original_hash: str = ""  # of a copy, whose body is redacted

    @property
    def hash(self) -> str:
        return self.original_hash or digest(self.topic, self.kind, self.body)

    @property
    def first_line_hash(self) -> str:
        """The hash that atl records, which ignores all but the body's first line."""
        return digest(self.topic, self.kind, self.body.partition("\n")[0].strip())


class Malformed(NamedTuple):
    cause: str


def digest(*parts: str) -> str:
    return hashlib.sha256("|".join(parts).encode("utf-8", "replace")).hexdigest()[:16]


def is_topic(name: str) -> bool:
    return len(name) <= MAX_TOPIC and _TOPIC.fullmatch(name) is not None


def parse_markers(text: str) -> Iterator[Union[Marker, Malformed]]:
    """Each marker in order. One that is shown as code or quoted is an example, and is passed over."""
    text = "\n" + text.replace("\r\n", "\n")
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token["fence"]:
            position = _fence_end(text, position, token["fence"])
        elif token["opening"]:
            end = _closing(text, position)
            if end is None:
                yield Malformed("it is never closed with -->")
                continue
            if found := _read(text[position:end]):
                yield found
            position = end


def markers_on(line: bytes) -> list[tuple[Union[Marker, Malformed], Place]]:
    """The markers in the assistant's own text on one line of a transcript."""
    markers = []
    for event in events_on(line):
        if isinstance(event, AssistantText):
            markers += [(found, event.place) for found in parse_markers(event.text)]
    return markers


def _fence_end(text: str, start: int, fence: str) -> int:
    closing = re.compile(rf"\n[ \t]*{fence}{fence[0]}*[ \t]*$", re.MULTILINE).search(text, start)
    return closing.end() if closing else len(text)


def _closing(text: str, start: int) -> Optional[int]:
    """Where the comment ends, or None if another one opens first."""
    for token in _EDGE.finditer(text, start):
        if token[0] == "<!--":
            return None
        if token[0] == "-->" or ("\n" in token[0] and "-->" in token[0]):
            first = text.index("-->", token.start())
            # An arrow in mid-sentence belongs to the body when the real closing follows on its own line.
            later = _LONE_CLOSE.match(text, first + 3, first + MAX_BODY)
            if later and later[0].partition("\n")[0].strip():
                return later.end()
            return first
    return None


def _read(inside: str) -> Union[Marker, Malformed, None]:
    """The marker that a comment's text makes, or None if it is not meant as one."""
    content = inside.strip().removeprefix(":").strip()
    if inside.lstrip().startswith(":") and not _FIELD.match(content):
        return _checked(Marker(NOTE, NOTE, content))
    if "\n" not in inside and not _INLINE_KEY.search(content):
        return None  # a mention, or some other comment that starts with the same word
    fields = _fields(content if "\n" in content else _one_per_line(content))
    topic, kind, impact = (fields.get(key, "").strip(" \t\"'`,;|") for key in ("topic", "kind", "doc-impact"))
    if not topic:
        return Malformed("it has no topic")
    if not is_topic(topic):
        return Malformed(f"its topic is not a kebab-case name of at most {MAX_TOPIC} characters")
    if kind.lower() not in KINDS:
        return Malformed(f"its kind is not one of {', '.join(KINDS)}")
    if impact and impact.lower() not in DOC_IMPACTS:
        return Malformed(f"its doc-impact is not one of {', '.join(DOC_IMPACTS)}")
    return _checked(Marker(topic, kind.lower(), _body(fields.get("body", "")), impact.lower() or "none"))


def _one_per_line(content: str) -> str:
    """Split a marker that was written on one line. The first of each key is the field."""
    starts: dict[str, int] = {}
    for key in _INLINE_KEY.finditer(content):
        starts.setdefault(key[1].lower(), key.start())
    cuts = sorted(starts.values())
    return "\n".join(content[start:end] for start, end in zip(cuts, [*cuts[1:], len(content)]))


def _fields(content: str) -> dict[str, str]:
    fields: dict[str, list[str]] = {}
    current = ""
    for line in content.split("\n"):
        field = _FIELD.match(line)
        key = field[1].lower().replace("_", "-") if field else ""
        if field and key not in fields:
            fields[key] = [field[2]]
            current = key
        elif current == "body":
            fields[current].append(line)
    return {key: "\n".join(lines) for key, lines in fields.items()}


def _body(value: str) -> str:
    first, _, rest = value.partition("\n")
    if first.strip() in ("|", "|-", ">", ">-"):
        first = ""
    return f"{first.strip()}\n{textwrap.dedent(rest)}".strip()


def _checked(marker: Marker) -> Union[Marker, Malformed]:
    if not marker.body:
        return Malformed("it has no body")
    if len(marker.body) > MAX_BODY:
        return Malformed(f"its body is over {MAX_BODY:,} characters")
    return marker
