"""What a conversation shows of a file's text. Line numbers are in the records, so a part is known for one."""

import re
from typing import NamedTuple, Optional

from learning.hosts.events import Kind, ToolResult
from learning.hosts.loose_json import field, objects, table
from learning.hosts.tools import PATCH, ToolUse, patch_sections

_NUMBERED = re.compile(r"^ *(\d+)[\t→](.*)$", re.MULTILINE)
_CONTEXT = 3  # lines that the client keeps on each side of an edit


class Replacement(NamedTuple):
    """One of an edit's replacements. A text that the call does not show is None."""

    old: Optional[str]
    new: Optional[str]
    everywhere: bool


class Excerpt(NamedTuple):
    """Lines that follow one another in a file."""

    text: str
    at_start: bool = False
    at_end: bool = False

    @property
    def is_whole(self) -> bool:
        return self.at_start and self.at_end

    @classmethod
    def whole(cls, text: str) -> "Excerpt":
        return cls(text.replace("\r\n", "\n"), at_start=True, at_end=True)


def numbered(text: str) -> list[Excerpt]:
    """The excerpts in a numbered listing. The last line of each may have been cut, and is left out."""
    runs: list[list[tuple[int, str]]] = []
    for number, line in _NUMBERED.findall(text):
        if not runs or runs[-1][-1][0] + 1 != int(number):
            runs.append([])
        runs[-1].append((int(number), line))
    excerpts = []
    for run in runs:
        first_number, _ = run[0]
        excerpts.append(Excerpt("\n".join(line for _, line in run[:-1]), at_start=first_number == 1))
    return excerpts


def read_in(result: ToolResult) -> list[Excerpt]:
    """What a read showed."""
    read = table(result.details, "file")
    if not isinstance(read.get("content"), str):
        return numbered(result.text)
    if read.get("startLine") == 1 and read.get("numLines") == read.get("totalLines"):
        return [Excerpt.whole(read["content"])]
    return [Excerpt(read["content"], at_start=read.get("startLine") == 1)]


def before_edit(result: ToolResult) -> list[Excerpt]:
    """The file that an edit started from. The client keeps no copy of a large one."""
    return [Excerpt.whole(result.original)] if result.original else []


def after_edit(result: ToolResult) -> list[Excerpt]:
    """The changed lines, with those around them."""
    excerpts = []
    for hunk in objects(field(result.details, "structuredPatch")):
        if isinstance(hunk.get("lines"), list):
            lines = [line for line in map(str, hunk["lines"]) if line[:1] in (" ", "+")]
            at_end = any(line[0] == "+" for line in lines[-_CONTEXT:])
            excerpts.append(Excerpt("\n".join(line[1:] for line in lines), hunk.get("newStart") == 1, at_end))
    return excerpts


def replacements(use: ToolUse) -> list[Replacement]:
    """What an edit of one file replaces, in order, with plain line ends."""
    found = []
    for edit in use.edits:
        old = _lines(edit.get("old_string"))
        new = _lines(edit.get("new_string"))
        found.append(Replacement(old, new, bool(edit.get("replace_all"))))
    return found


def text_after(use: ToolUse, result: ToolResult, path: str, text: Optional[str]) -> Optional[str]:
    """The whole file after a call that read or changed it, if it held `text`. None is for not known."""
    if use.tool == PATCH:
        return _after_patch(use, path, text)
    if use.kind is Kind.SHELL:
        last = [change for change in use.changes if change.path == path][-1]
        return _lines(last.new) if last.whole else None
    if use.kind is Kind.WRITE:
        return _lines(use.arguments.get("content"))
    if use.kind is Kind.READ:
        for excerpt in read_in(result):
            if excerpt.is_whole and excerpt.text:
                return excerpt.text
        return text
    # The client's copy of the file is the better start: it has what happened between two calls.
    text = _lines(result.original) or text
    for replacement in replacements(use):
        text = _replaced(text, replacement, result)
    return text


def _replaced(text: Optional[str], replacement: Replacement, result: ToolResult) -> Optional[str]:
    old, new, everywhere = replacement
    if old == "":
        return new
    if text is None or old is None or new is None:
        return None
    if old not in text:
        old = _lines(field(result.details, "oldString"))  # the client matches curly quotes to straight ones
    if old is None or old not in text:
        return None
    return text.replace(old, new, -1 if everywhere else 1)


def _after_patch(use: ToolUse, path: str, text: Optional[str]) -> Optional[str]:
    for named, action, lines in patch_sections(_lines(use.arguments.get("command")) or "", use.cwd):
        if named != path:
            continue
        if action == "Add":
            text = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
        elif action == "Update" and lines and text is not None:  # with no lines, it moves away
            text = _with_hunks(text, lines)
        else:
            text = None
    return text


def _with_hunks(text: str, patch: list[str]) -> Optional[str]:
    """The text with each hunk at the first place after the last one that has its old lines."""
    done = ""
    rest = "\n" + text.removesuffix("\n") + "\n"
    hunks = re.split(r"(?m)^@@.*\n", "\n".join(patch).partition("\n*** End")[0])
    for hunk in filter(str.strip, hunks):
        lines = [line or " " for line in hunk.rstrip("\n").split("\n")]
        old = "".join(f"\n{line[1:]}" for line in lines if line[0] in " -")
        new = "".join(f"\n{line[1:]}" for line in lines if line[0] in " +")
        at = rest.find(f"{old}\n") if old else len(rest) - 1
        if at < 0:
            return None
        done += rest[:at] + new
        rest = rest[at + len(old) :]
    return (done + rest)[1:]


def _lines(value: object) -> Optional[str]:
    """The value with plain line ends, if it is text."""
    return value.replace("\r\n", "\n") if isinstance(value, str) else None
