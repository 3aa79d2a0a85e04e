"""Entries in CLAUDE.md and AGENTS.md."""

from __future__ import annotations

import re
from pathlib import Path

from learning.base.clock import today
from learning.changes.workspace import Workspace
from learning.documents.links import resolve
from learning.documents.statements import instruction_files, is_generated
from learning.documents.written_rules import imports_of
from learning.hosts.folders import config_path
from learning.hosts.project import Project
from learning.text.inert import inert_line
from learning.text.markdown import Section, add_entry, add_section, find_section, sections
from learning.text.words import word_set
from learning.workflows.aprende.candidates import Candidate
from learning.workflows.aprende.pages import sentence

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
    """Returns the files that now carry the entry (none if it was there already), and the heading."""
    words = _wording(candidate)
    entry = f"- {words} <!-- /aprende {today()} -->"
    written, heading = [], ""
    claude, agents = _pair(candidate, files.project)
    claude_is_new = files.read(claude) is None
    for path in _lasting_targets(files, candidate):
        text = files.read(path) or ""
        if re.search(rf"^\s*[-*+] {re.escape(words)}\s*(<!--|$)", text, re.MULTILINE):
            continue
        section = _choose_section(text, candidate)
        if section:
            files.write(path, add_entry(text, entry, section))
            heading = heading or f"{'#' * section.level} {section.title}"
        else:
            # A new file follows the one beside it, so that the two stay alike.
            new_heading = heading if heading and not text else f"## {OWN_HEADING}"
            files.write(path, add_section(text, new_heading, entry))
            heading = heading or new_heading
        written.append(path)
    return [claude, agents] if claude_is_new and written == [agents] else written, heading


def generated_files(candidate: Candidate, project: Project) -> list[Path]:
    """The instruction files that would have taken the entry, if some tool did not overwrite them."""
    files = Workspace(project)
    return [path for path in _targets(files, *_pair(candidate, project)) if _is_generated(files, path)]


def _pair(candidate: Candidate, project: Project) -> tuple[Path, Path]:
    return instruction_files(Path(config_path()) if candidate.is_global else project.worktree)


def _is_generated(files: Workspace, path: Path) -> bool:
    return is_generated(files.read(path) or "")


def _lasting_targets(files: Workspace, candidate: Candidate) -> list[Path]:
    claude, agents = _pair(candidate, files.project)
    if not generated_files(candidate, files.project):
        return _targets(files, claude, agents)
    # The tool may come to own a file that is not there yet, so neither is created.
    kept = [path for path in (claude, agents) if files.exists(path) and not _is_generated(files, path)]
    if claude in kept:
        return [claude]
    folder = Path(config_path()) if candidate.is_global else files.project.worktree / ".claude"
    return [folder / "rules" / INSTEAD, *kept]


def _wording(candidate: Candidate) -> str:
    title, body = inert_line(candidate.title), inert_line(candidate.body)
    return sentence(body) if body.startswith(title.rstrip("…")) else f"{sentence(title)} {body}".rstrip()


def _targets(files: Workspace, claude: Path, agents: Path) -> list[Path]:
    """Both files, or just the one that the other links to or imports."""
    if resolve(claude) == resolve(agents):
        return [agents if resolve(claude).name == agents.name else claude]
    if files.read(claude) is None and files.read(agents) is not None:
        # Any CLAUDE.md stops the client from loading AGENTS.md, so the new one imports it.
        files.write(claude, "@AGENTS.md\n")
    if _imports(files, claude, agents):
        return [agents]
    return [claude] if _imports(files, agents, claude) else [claude, agents]


def _imports(files: Workspace, source: Path, other: Path) -> bool:
    return resolve(other) in imports_of(source, files.read(source) or "")


def _choose_section(text: str, candidate: Candidate) -> Section | None:
    usable = [section for section in sections(text) if not section.generated]
    asked = candidate.section.lstrip("# ")
    if exact := next((s for s in usable if asked and s.title.casefold() == asked.casefold()), None):
        return exact
    subject = word_set(asked or candidate.title)
    wanted = [subject] if asked and subject else []
    for cues, headings in _SUBJECTS:
        if subject & word_set(f"{cues} {headings}" if asked else cues):
            wanted += map(word_set, headings.split())
    for words in wanted:
        # A heading with many other words is about something narrower.
        fitting = [
            s
            for s in usable
            if s.level > 1 and words <= word_set(s.title) and len(word_set(s.title) - words) <= 2
        ]
        if fitting:
            return min(fitting, key=lambda section: (section.level, len(word_set(section.title))))
    return find_section(text, OWN_HEADING)
