"""Where an entry goes in CLAUDE.md and AGENTS.md, so that each agent reads it, once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from learning.base.clock import today
from learning.base.encoding import text_or_nothing
from learning.base.errors import AfterwordError
from learning.base.strings import clip, one_line, short_path
from learning.changes.edits import AddEntry, Effect, ReplacePassage, WritePage, times_said
from learning.changes.workspace import Workspace
from learning.documents.links import resolve
from learning.documents.statements import instruction_files, is_generated
from learning.documents.written_rules import files_that_apply, imports_of, is_note
from learning.hosts.installation import AgentsFiles, global_agents_files, project_agents_files
from learning.hosts.layout import AGENTS, INSTRUCTIONS, OWN_FOLDER, config_path
from learning.hosts.project import Project
from learning.lessons.candidate import Candidate
from learning.lessons.new_pages import sentence
from learning.lessons.phrases import Phrases
from learning.text.inert import inert_line
from learning.text.markdown import Section, find_section, sections
from learning.text.words import word_set

OWN_HEADING = "Learnings (added by /aprende)"
INSTEAD = "learnings.md"  # among the rules, which the client loads as it does CLAUDE.md

# Where an entry goes when the draft names no heading, or one that the file words differently:
# the words that suggest a subject, and the headings that hold it, best first.
_SUBJECTS = (
    ("test tests pytest prueba pruebas", "testing pruebas commands comandos"),
    ("run build install lint command commands script ejecuta comando", "commands comandos scripts build"),
    ("commit branch merge rebase git", "commits git conventions"),
    ("indent naming format style convention prefer estilo", "conventions convenciones style estilo"),
    ("gotcha pitfall trap caveat", "gotchas pitfalls caveats"),
)


def save_instruction(candidate: Candidate, files: Workspace) -> tuple[list[Path], str]:
    """Add the entry. Returns the files that gained it (none if it was there already), and where."""
    words = _wording(candidate)
    entry = f"- {words} <!-- /aprende {today()} -->"
    written = []
    first: AddEntry | None = None
    is_moved = False
    main, _ = _places(candidate, files.project)
    main_is_new = files.read(main) is None
    for path in _lasting_targets(files, candidate):
        text = files.read(path) or ""
        if re.search(rf"^\s*[-*+] {re.escape(words)}\s*(<!--|$)", text, re.MULTILINE):
            continue
        if section := _choose_section(text, candidate):
            edit = AddEntry(path, entry, section.title, section.level)
        elif first and not text:  # a new file follows the one beside it, so that the two stay alike
            edit = replace(first, path=path)
        else:
            edit = AddEntry(path, entry, OWN_HEADING)
        if edit.stage(files) is Effect.MADE_AT_THE_TOP:
            is_moved = True
        else:
            first = first or edit
        written.append(path)
    if written and main_is_new and files.exists(main) and main not in written:
        written.insert(0, main)
    places = [f"{'#' * first.level} {first.section}"] if first else []
    if is_moved:
        places.append(f"at the top, for {project_agents_files(files.project).reader}")
    return written, "; ".join(places)


def name_in_agents(files: Workspace, say: Phrases) -> list[str]:
    """Point other tools at the shared lessons. Returns the files that do: a generated one would lose it."""
    lasting = []
    for path in project_agents_files(files.project).paths:
        if ".aprende/index.md" not in (files.read(path) or ""):
            if _is_generated(files, path):
                continue
            AddEntry(path, say("pointer")).stage(files)
        lasting.append(path.relative_to(files.project.worktree).as_posix())
    return lasting


def generated_files(candidate: Candidate, project: Project) -> list[Path]:
    """The instruction files that would have taken the entry, if some tool did not overwrite them."""
    files = Workspace(project)
    return [path for path in _targets(files, *_places(candidate, project)) if _is_generated(files, path)]


def global_names() -> str:
    """The files that a global entry is for."""
    paths = [Path(config_path(INSTRUCTIONS))]
    if agents := global_agents_files():
        paths += agents.paths
    return " and ".join(map(short_path, paths))


def _places(candidate: Candidate, project: Project) -> tuple[Path, AgentsFiles | None]:
    """Where Claude Code reads instructions, and where the other hosts do."""
    if candidate.is_global:
        return Path(config_path(INSTRUCTIONS)), global_agents_files()
    return instruction_files(project.worktree)[0], project_agents_files(project)


def _is_generated(files: Workspace, path: Path) -> bool:
    return is_generated(files.read(path) or "")


def _lasting_targets(files: Workspace, candidate: Candidate) -> list[Path]:
    main, agents = _places(candidate, files.project)
    if not generated_files(candidate, files.project):
        return _targets(files, main, agents)
    # The tool may come to own a file that is not there yet, so none is created.
    both = [main]
    if agents:
        both += agents.paths
    kept = [path for path in both if files.exists(path) and not _is_generated(files, path)]
    if main in kept:
        return kept
    folder = Path(config_path()) if candidate.is_global else files.project.worktree / OWN_FOLDER
    return [folder / "rules" / INSTEAD, *kept]


def _wording(candidate: Candidate) -> str:
    title = inert_line(candidate.title)
    body = inert_line(candidate.body)
    if body.startswith(title.rstrip("…")):
        return sentence(body)
    return f"{sentence(title)} {body}".rstrip()


def _targets(files: Workspace, main: Path, agents: AgentsFiles | None) -> list[Path]:
    """The files of both agents, less one that only links to or imports the other."""
    if not agents:
        return [main]
    shared, *override = agents.paths
    if resolve(main) == resolve(shared):
        real = shared if resolve(main).name == shared.name else main
        return [real, *override]
    if shared == main.with_name(AGENTS) and files.read(main) is None and files.read(shared) is not None:
        # Any CLAUDE.md stops the client from loading AGENTS.md, so the new one imports it.
        WritePage(main, "@AGENTS.md\n").stage(files)
    if _imports(files, main, shared):
        return agents.paths
    if _imports(files, shared, main):
        return [main, *override]
    return [main, *agents.paths]


def _imports(files: Workspace, source: Path, other: Path) -> bool:
    return resolve(other) in imports_of(source, files.read(source) or "")


def _choose_section(text: str, candidate: Candidate) -> Section | None:
    """The section that the draft names, or else one on the same subject, or else our own."""
    usable = [section for section in sections(text) if not section.generated]
    asked = candidate.section.lstrip("# ")
    for section in usable:
        if asked and section.title.casefold() == asked.casefold():
            return section
    for words in _fitting_headings(asked, candidate.title):
        fitting = []
        for section in usable:
            heading = word_set(section.title)
            # A heading with many other words is about something narrower.
            if section.level > 1 and words <= heading and len(heading - words) <= 2:
                fitting.append(section)
        if fitting:
            return min(fitting, key=lambda section: (section.level, len(word_set(section.title))))
    return find_section(text, OWN_HEADING)


def _fitting_headings(asked: str, title: str) -> Iterator[frozenset[str]]:
    """The words of each heading that would suit an entry, best first."""
    subject = word_set(asked or title)
    if asked and subject:
        yield subject
    for cues, headings in _SUBJECTS:
        if subject & word_set(cues) or (asked and subject & word_set(headings)):
            yield from map(word_set, headings.split())


def mending(words: str, new: str, project: Project) -> list[ReplacePassage]:
    """Replace the words in each of the project's files that holds them or, if none does, the user's."""
    notes = filter(is_note, files_that_apply(project))
    found = [path for path in notes if times_said(text_or_nothing(path), words)]
    if not found:
        raise AfterwordError(
            f'No instruction file holds "{clip(one_line(words), 80)}"',
            "Copy `replaces` letter for letter, in whole words, with its backticks and asterisks.",
        )
    in_project = [path for path in found if path.is_relative_to(project.worktree)]
    return [ReplacePassage(path, words, new) for path in in_project or found]
