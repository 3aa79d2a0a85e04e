"""Registers, each of which describes one voice, and the measures of a writer's samples for a new one.

The user's own file hides a shipped one of the same name.
"""

from __future__ import annotations

import re
from pathlib import Path
from statistics import median, quantiles

from learning.base.encoding import read_text
from learning.base.errors import AfterwordError
from learning.base.strings import short_path, slugify
from learning.changes.applying import Change, apply_change
from learning.changes.workspace import Workspace
from learning.hosts.project import Project
from learning.text.frontmatter import split_frontmatter
from learning.text.inert import visible
from learning.text.markdown import sections
from learning.workflows.prose.diff.tokens import Tokens
from learning.workflows.prose.locations import SHIPPED, data_path

MAX_BYTES = 256 * 1024
_HEADINGS = ("Vocabulary", "Sentence Structure", "Rhetorical Techniques", "Voice Qualities")
_FEWEST_WORDS = 100
_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|^```.*?^```|^#+ [^\n]*", re.S | re.M)
_HABITS = {
    "contractions": r"\w['’](?:t|re|ve|ll|d|m)\b|\b(?:it|that|there|what|here|he|she|let)['’]s\b",
    "I, me, my": r"\b(?:I|me|my)\b",
    "you, your": r"\byour?\b",
    "we, our": r"\b(?:we|our)\b",
    "questions": r"\?",
    "exclamations": r"!",
    "dashes": r"—|(?<=\w) (?:–|--?) ",
    "semicolons": r";",
    "brackets": r"(?<!\])\(",
}


def registers() -> dict[str, Path]:
    """Each register's file by name, the most recently changed first."""
    own = sorted(markdown_in(data_path("registers")), key=lambda path: -path.stat().st_mtime_ns)
    found: dict[str, Path] = {}
    for path in [*own, *markdown_in(SHIPPED / "registers")]:
        found.setdefault(path.stem.lower(), path)
    return found


def markdown_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".md" and path.is_file())


def choose_register(name: str | None) -> str:
    """The name as we spell it; with none, the register changed last."""
    known = registers()
    wanted = name.strip().lower().removesuffix(".md") if name else next(iter(known))
    if wanted not in known:
        raise AfterwordError(
            f'There is no register "{name}" in {short_path(data_path("registers"))}',
            f"Pass --register with one of {', '.join(known)}, or make it with /prose-craft register.",
        )
    return wanted


def own_path(name: str) -> Path:
    """The file that a change to this register goes to. The starter is copied there on its first change."""
    path = registers().get(name)
    if path and not path.is_relative_to(SHIPPED):
        return path
    return data_path("registers", f"{name}.md")


def register_text(name: str) -> str:
    return read_text(registers()[choose_register(name)], MAX_BYTES)


def triggers(name: str) -> str:
    """The occasions that a register is for, on one line."""
    try:
        fields, _ = split_frontmatter(register_text(name))
    except (AfterwordError, ValueError):
        return "(its file or frontmatter cannot be read)"
    listed = next((value for key, value in fields.items() if key.lower() == "triggers"), None)
    if isinstance(listed, list):
        return "; ".join(map(str, listed))
    return str(listed or "")


def template() -> str:
    return read_text(SHIPPED / "register-template.md")


def add_register(project: Project, name: str, draft: Path) -> tuple[Path, Change]:
    """Save a new register. It never replaces one of the user's."""
    if name != slugify(name):
        raise AfterwordError(f'"{name}" cannot name a register', f"Try {slugify(name)}.")
    text = visible(read_text(draft, MAX_BYTES)).strip() + "\n"
    _check(text, short_path(draft))
    path = own_path(name)

    def stage(files: Workspace) -> None:
        if files.read(path) not in (None, text):
            raise AfterwordError(f"{short_path(path)} exists", "Choose another name, or edit that file.")
        files.write(path, text)

    return path, apply_change(f"add the register {name}", project, stage)


def _check(text: str, source: str) -> None:
    """Refuse a register that lacks a section of the template, or still holds one of its blanks."""
    titles = {section.title.casefold() for section in sections(text)}
    if missing := [heading for heading in _HEADINGS if heading.casefold() not in titles]:
        raise AfterwordError(f"{source} has no section {', '.join(missing)}", "Add it and run this again.")
    if left := [blank for blank in re.findall(r"[A-Z][A-Z ,;]{20,}", template()) if blank in text]:
        raise AfterwordError(f'{source} still holds the template\'s "{left[0]}"', "Fill it in.")


def measure(samples: list[str]) -> list[str]:
    """The countable side of a writer's style, for the model that describes the rest."""
    text = "\n\n".join(_NOT_PROSE.sub("", sample) for sample in samples)
    tokens = Tokens(text)
    lengths = [length for sentence in tokens.sentences if (length := len(tokens.words(sentence)))]
    words = sum(lengths)
    if words < _FEWEST_WORDS or len(lengths) < 2:
        raise AfterwordError(
            f"The samples hold {words} words of prose, too little to show a voice",
            f"Give at least {_FEWEST_WORDS} words in several sentences; 1,000 is better.",
        )
    short, *_, long = quantiles(lengths, n=10, method="inclusive")
    paragraphs = len(re.split(r"\n\s*\n", text.strip()))
    rates = (
        f"{name} {len(re.findall(form, text, re.I)) * 1000 / words:.0f}" for name, form in _HABITS.items()
    )
    return [
        f"Words: {words:,}",
        f"Words a sentence: median {median(lengths):.0f}, most between {short:.0f} and {long:.0f}",
        f"Sentences a paragraph: {len(lengths) / paragraphs:.1f}",
        f"In 1,000 words: {'; '.join(rates)}",
    ]
