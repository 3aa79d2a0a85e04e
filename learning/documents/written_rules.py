"""The rules that people have written down for the agent, and whether one still reads as it did."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from learning.base.clock import timestamp
from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.git import git
from learning.base.strings import clip, fold, one_line, short_path, split_lines
from learning.documents.lesson_pages import Lesson, parse_lesson
from learning.documents.links import resolve
from learning.documents.places import global_folder
from learning.hosts.access import Access
from learning.hosts.installation import global_agents_files, project_agents_files
from learning.hosts.layout import (
    AGENTS,
    INSTRUCTION_FILES,
    INSTRUCTIONS,
    LOCAL_INSTRUCTIONS,
    OVERRIDE,
    OWN_FOLDER,
    RULES_FOLDER,
    config_path,
)
from learning.hosts.project import Project
from learning.text.frontmatter import set_key
from learning.text.inert import visible
from learning.text.markdown import parse

_IMPORT = re.compile(r"(?:^|\s)[*_]*@((?:\\ |[^\s#*]){1,300})")
_NOT_PROSE = re.compile(r"`[^`]*`|<!--.*?-->", re.DOTALL)
_NOTES = ("", ".md", ".txt", ".rst", ".adoc", ".org")
# The client imports text by its ending, and so neither a picture nor a key.
_CONFIG_AND_CODE = """
.bash .c .cfg .conf .cpp .cs .css .csv .dart .ex .go .graphql .h .html .ini .java .js .json .jsx .kt .lua .mjs
.php .proto .py .rb .rs .scala .scss .sh .sql .svelte .swift .toml .ts .tsx .vue .xml .yaml .yml
"""
_IMPORTED = frozenset((*_NOTES, *_CONFIG_AND_CODE.split()))
_MARKER = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+|<!--.*?-->")


class WrittenRule(NamedTuple):
    """A paragraph, list item, table row or code block of an instruction file."""

    path: Path
    line: int  # from 1
    text: str  # redacted, on one line

    def pointer(self, project: Project) -> dict[str, str]:
        """What a lesson keeps of it, to notice a change. See `rule_has_changed`."""
        return {"file": project.show(self.path).removeprefix("./"), "says": self.text}


def files_that_apply(project: Project) -> list[Path]:
    """The project's instruction files, the user's own, and what they import. Links are followed.

    They are read for the model, so one that it may not read is left out.
    """
    worktree = project.worktree
    config = Path(config_path())
    shared = [*_in_folder(worktree), *project_agents_files(project).paths, *_in_subfolders(worktree)]
    own = [path for folder in project.root.parents for path in _in_folder(folder)]
    own += [config / INSTRUCTIONS, *_rules(config)]
    if agents := global_agents_files():
        own += agents.paths
    # What came with a clone may not lead us to read a file outside it.
    found = [*_with_imports(shared, within=resolve(worktree)), *_with_imports(own)]
    return list(filter(Access(project.launch).allows, dict.fromkeys(found)))


def is_note(path: Path) -> bool:
    """Whether it holds words for the agent, and is not code or config that a note imports."""
    return path.suffix.lower() in (*_NOTES, ".mdc")


def imports_of(path: Path, text: str) -> list[Path]:
    """The text files that `text` names with `@`, outside code and comments."""
    if "@" not in text:
        return []
    prose = [_NOT_PROSE.sub("", token.content) for token in parse(text) if token.type == "inline"]
    imports = []
    for written in _IMPORT.findall("\n".join(prose)):
        name = written.replace("\\ ", " ").rstrip(".,;:!?)_")
        imported = path.parent / os.path.expanduser(name)
        if imported.suffix.lower() in _IMPORTED:
            imports.append(resolve(imported))
    return imports


def rules_in(path: Path) -> list[WrittenRule]:
    text = text_or_nothing(path)
    lines = split_lines(text)
    blocks = (token.map for token in parse(text) if token.type in ("inline", "fence", "code_block"))
    spans = dict.fromkeys((span[0], span[1]) for span in blocks if span)
    rules = []
    for start, end in spans:
        words = _MARKER.sub("", "".join(lines[start:end]))
        rules.append(WrittenRule(path, start + 1, one_line(visible(words))))
    return rules


def rule_quoted(quote: str, rules: list[WrittenRule]) -> WrittenRule:
    """The shortest rule that holds these words, whatever the markup around them."""
    words = _words(quote)
    holding = [rule for rule in rules if words.strip() and words in _words(rule.text)]
    if not holding:
        raise AfterwordError(
            f'No instruction file says "{clip(quote, 80)}"',
            "Copy the words from one paragraph or list item; `afterword instructions` shows them all.",
        )
    return min(holding, key=lambda rule: len(rule.text))


def rule_files(lesson: Lesson, project: Project) -> list[Path]:
    """Where the rule that a lesson enforces may stand: in this checkout, or in the main one."""
    name = (lesson.rule or {}).get("file")
    if not isinstance(name, str) or not name.isprintable():
        return []
    if lesson.path.parent == Path(global_folder()) and not os.path.isabs(os.path.expanduser(name)):
        return []  # it does not say which project's file that is
    return list({resolve(folder / os.path.expanduser(name)) for folder in (project.worktree, project.root)})


def rule_place(name: str, project: Project, *, is_global: bool) -> str:
    """How a lesson names its rule's file. A global one names the project too, since each has a CLAUDE.md."""
    path = Path(os.path.expanduser(name))
    if not is_global:
        for checkout in (project.worktree, project.root):
            if path.is_relative_to(checkout):
                return name if checkout == Path.home() else path.relative_to(checkout).as_posix()
        return name
    # The main checkout outlasts a worktree.
    return short_path(project.root / path if (project.root / path).exists() else project.worktree / path)


def with_rule_placed(text: str, project: Project, *, is_global: bool) -> str:
    """The text of a page that moves into this project, or out to all of them. See `rule_place`."""
    lesson = parse_lesson(Path(), text)
    name = lesson and (lesson.rule or {}).get("file")
    if not isinstance(name, str) or (place := rule_place(name, project, is_global=is_global)) == name:
        return text
    return set_key(text, ("rule", "file"), place)


def rule_has_changed(lesson: Lesson, project: Project) -> str:
    """A sentence for the user if that rule was reworded or removed, else ""."""
    paths = rule_files(lesson, project)
    if not (paths and lesson.rule):
        return ""
    name = one_line(visible(str(lesson.rule["file"])))
    says = one_line(visible(str(lesson.rule.get("says", ""))))
    if any(_words(rule.text) == _words(says) for path in paths for rule in rules_in(path)):
        return ""
    return f'{name} no longer says "{clip(says, 120)}"'


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+[+#]*", fold(text)), ""])


def _rules(folder: Path) -> list[Path]:
    return sorted(resolve(folder / "rules").rglob("*.md"))


def _in_folder(folder: Path) -> list[Path]:
    return [*(folder / name for name in INSTRUCTION_FILES), *_rules(folder / OWN_FOLDER)]


def _in_subfolders(worktree: Path) -> list[Path]:
    """The instruction files below the top, committed or not, unless their whole folder is ignored."""
    wanted = (INSTRUCTIONS, LOCAL_INSTRUCTIONS, AGENTS, OVERRIDE, f"{RULES_FOLDER}/*.md")
    patterns = [f"*/{name}" for name in wanted]
    names = []
    with suppress(AfterwordError):  # outside a repository there is no cheap way to find them
        for which in (["--cached"], ["--ignored", "--directory"]):
            listed = git(
                worktree, "ls-files", "-z", "--others", "--exclude-standard", *which, "--", *patterns
            )
            names += listed.split("\0")
    return [worktree / name for name in sorted(filter(None, names))]


def _with_imports(paths: list[Path], within: Path | None = None) -> Iterator[Path]:
    waiting = [resolve(path) for path in paths]
    seen = set()
    while waiting:
        path = waiting.pop(0)
        if path not in seen and os.path.isfile(path) and (not within or path.is_relative_to(within)):
            seen.add(path)
            yield path
            if is_note(path):  # in code, @ starts a decorator
                waiting[:0] = imports_of(path, text_or_nothing(path))


def written_at(path: Path, line: int) -> str:
    """The time of the commit that gave a line its words, or "" if git cannot say.

    A line that is not committed, or that was in the first commit, may be of any age.
    """
    try:
        blame = git(
            path.parent, "blame", "--porcelain", "-w", "-M", "-C", f"-L{line},{line}", "--", path.name
        )
    except AfterwordError:
        return ""
    time = re.search(r"^author-time (\d+)$", blame, re.MULTILINE)
    if not time or blame.startswith("0" * 40) or "\nboundary\n" in blame:
        return ""
    return timestamp(int(time[1]))
