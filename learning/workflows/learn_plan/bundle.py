"""The folder of an evidence bundle, and the conversations rendered into it."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from learning.base.store import write_private
from learning.base.strings import slugify
from learning.hosts.transcript import Transcript
from learning.workflows.learn_plan.chunks import chunks, entry
from learning.workflows.learn_plan.conversations import own_work, subagent_id
from learning.workflows.learn_plan.manifest import FILE_NAME, RenderedSession, Role
from learning.workflows.learn_plan.sources import Stretch


class Bundle:
    """The manifest is written last and removed first, so a folder that has one is whole."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._taken_from: dict[str, Path] = {}  # by a record's uuid, since a fork repeats its parent's
        self._subagents: set[str] = set()  # those started in the stretch being rendered

    def clear(self) -> None:
        (self.folder / FILE_NAME).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def write(self, name: str, text: str) -> str:
        write_private(self.folder / name, (text.rstrip("\n") + "\n").encode(errors="replace"))
        return str(self.folder / name)

    def render(self, stretch: Stretch) -> list[RenderedSession]:
        """The stretch, then each subagent that it started."""
        self._subagents = set()
        sessions = [self._render(stretch.role, stretch.conversation.path, stretch.start, stretch.end)]
        for path in stretch.conversation.subagents:
            if any(path.stem.endswith(f"-{agent}") for agent in self._subagents):
                sessions.append(self._render(stretch.role, path, 0, None))
        return [session for session in sessions if session.chunk_paths]

    def _render(self, role: Role, path: Path, start: int, end: int | None) -> RenderedSession:
        transcript, kept = Transcript(path), set()

        def entries() -> Iterator[str]:
            for position, event in own_work(transcript):
                uuid = event.place.uuid or f"{path}:{transcript.records}"
                in_range = start <= position and (end is None or position < end)
                if in_range and self._taken_from.setdefault(uuid, path) == path:
                    kept.add(uuid)
                    self._subagents.add(subagent_id(event))
                    yield entry(event)

        paths = [
            self.write(f"chunks/{role}-{slugify(path.stem)}-{number}.md", text)
            for number, text in enumerate(chunks(entries(), role, path.stem), 1)
        ]
        return RenderedSession(
            role=role,
            source=path.stem,
            entries_read=transcript.records,
            entries_kept=len(kept),
            malformed_lines=transcript.skipped_lines,
            chunk_paths=paths,
        )
