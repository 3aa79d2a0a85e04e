"""What a change writes that an agent will not read."""

from __future__ import annotations

from learning.changes.workspace import Workspace
from learning.documents.links import resolve
from learning.hosts.agents_md import project_agents_files


def size_warnings(files: Workspace) -> list[str]:
    """That Codex does not read all of a file that was changed. It says nothing of this itself."""
    agents = project_agents_files(files.project)
    sizes = {edit.path: len(edit.after or b"") for edit in files.edits()}
    if agents.limit is None or sizes.get(resolve(agents.read), 0) <= agents.limit:
        return []
    return [
        f"Codex reads only the first {agents.limit:,} bytes of {files.project.show(agents.read)}. "
        "For the rest, raise project_doc_max_bytes in its config.toml."
    ]
