"""What was parsed from the files of a large folder, so that only those that change are parsed again."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from learning.base.home import check_format, home_path, project_key
from learning.base.store import read_json, write_json
from learning.documents.places import file_stamp

_WORTH_IT = 100  # files


class ParsedFiles:
    """`parser` is the file of the code that parses, so that an update drops what the old code found."""

    def __init__(self, folder: Path, names: list[str], parser: str) -> None:
        self._path = home_path("cache", f"parsed-{project_key(folder)}.json")
        self.is_kept = len(names) >= _WORTH_IT
        version = file_stamp(parser)
        # Taken before any file is read, so that no edit is missed.
        self.stamps = {name: str(version + file_stamp(f"{folder}{os.sep}{name}")) for name in names}

    @cached_property
    def _stored(self) -> dict[str, Any]:
        with suppress(OSError):
            return dict(read_json(self._path, {}))
        return {}

    @cached_property
    def _current(self) -> dict[str, Any]:
        return {name: found for name, found in self._stored.items() if found[0] == self.stamps.get(name)}

    def get(self, name: str) -> dict[str, Any] | None:
        return self._current[name][1] if name in self._current else None

    def put(self, name: str, fields: dict[str, Any]) -> None:
        self._current[name] = [self.stamps[name], fields]

    def save(self) -> None:
        if self._current != self._stored:
            with suppress(OSError):  # as in a sandbox: it is only slower
                if not self.is_kept:
                    Path(self._path).unlink(missing_ok=True)
                elif check_format():
                    write_json(self._path, self._current)
