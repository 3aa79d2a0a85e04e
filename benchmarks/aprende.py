"""A warm `propose` and `apply`, and an entry in each of the corpus's instruction files."""

from __future__ import annotations

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import AFTERWORD, Figure, Process, new_project, ratios
from learning.base.encoding import read_text
from learning.documents.statements import is_generated
from learning.hosts.project import Project
from learning.text.markdown import blocks, sections
from tests.support.lessons import DOC, LESSON, MEMORY, draft
from tests.support.transcripts import Conversation


def run(corpus: Path | None) -> Iterator[Figure]:
    yield from _speed()
    if corpus:
        cases = defaultdict(list)
        for entry in json.loads((corpus / "agent-docs" / "index.json").read_text()):
            cases[entry["case"]].append(entry)
        failed = [case for case, entries in cases.items() if not _takes_an_entry(corpus, case, entries)]
        name = "Instruction files: cases that take an entry cleanly"
        yield Figure(name, len(cases) - len(failed), at_least=len(cases), note=" ".join(failed))


def _speed() -> Iterator[Figure]:
    root = new_project()
    (root / "CLAUDE.md").write_text("# Shop\n\n## Commands\n\n" + "- A line about the build.\n" * 100)
    talk = Conversation(root)
    talk.bash("npm test", "Missing script", failed=True)
    talk.user("no, this project uses pnpm")
    path = root.parent / "draft.json"
    shutil.move(draft({**LESSON, "guard": {"command": "npm", "action": "deny"}}, DOC, MEMORY), path)
    env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": talk.session}
    propose = Process([AFTERWORD, "propose", path, "--json"], env=env, cwd=root)
    argv = [AFTERWORD, "apply", ""]

    def agree() -> None:
        if argv[2]:
            _afterword(root, "undo")
        proposal = json.loads(propose.run()[1].stdout)
        talk.assistant(proposal["listing"])
        talk.user("all")
        argv[2] = proposal["plan"]

    processes = {"propose": propose, "apply": Process(argv, env=env, cwd=root, before=agree)}
    for name, ratio in ratios(processes, rounds=15).items():
        yield Figure(f"A warm {name} / python -c pass", ratio, at_most=30)


def _takes_an_entry(corpus: Path, case: str, entries: list[dict[str, str]]) -> bool:
    """Under a real heading, with the file otherwise unchanged, and back to the byte after an undo."""
    root = new_project(case)
    memory = Project.at(root).memory
    memory.mkdir(parents=True)
    paths = []
    for entry in entries:
        path = (root if entry["real_name"] in ("CLAUDE.md", "AGENTS.md") else memory) / entry["real_name"]
        if entry["symlink_to"]:
            path.symlink_to(entry["symlink_to"])
        else:
            paths.append(Path(shutil.copy(corpus / "agent-docs" / entry["file"], path)))
            path.chmod(0o644)
    before = {path: path.read_bytes() for path in paths}
    plan = _afterword(root, "propose", str(draft(DOC, LESSON, MEMORY)))["plan"]
    _afterword(root, "apply", plan, "--select", "all")
    # A file that a tool generates would lose the entry. If that leaves no CLAUDE.md, it goes among the rules.
    generated = [path for path in root.glob("*.md") if is_generated(read_text(path))]
    has_room = not generated or root / "CLAUDE.md" in set(root.glob("*.md")) - set(generated)
    places = root.glob("*.md" if has_room else ".claude/rules/*.md")
    holders = [path for path in places if "<!-- /aprende" in read_text(path)]
    clean = all(_only_grew(old, path.read_bytes()) for path, old in before.items())
    placed = bool(holders) and all(map(_is_under_a_heading, holders)) and set(holders).isdisjoint(generated)
    _afterword(root, "undo")
    return clean and placed and all(path.read_bytes() == old for path, old in before.items())


def _only_grew(old: bytes, new: bytes) -> bool:
    lines = iter(new.split(b"\n"))
    return all(line in lines for line in old.removesuffix(b"\n").split(b"\n"))


def _is_under_a_heading(path: Path) -> bool:
    text = read_text(path)
    line = text.count("\n", 0, text.index("<!-- /aprende"))
    fenced = any(block.kind == "fence" and block.start <= line < block.end for block in blocks(text))
    return not fenced and any(section.body <= line < section.own_end for section in sections(text))


def _afterword(root: Path, *arguments: str) -> dict[str, str]:
    return json.loads(Process([AFTERWORD, *arguments, "--json"], cwd=root).run()[1].stdout)
