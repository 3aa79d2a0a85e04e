"""Where the client keeps things."""

from __future__ import annotations

import os
from contextlib import suppress

from learning.base.store import parse_json
from learning.hosts.moves import former_roots
from learning.hosts.roots import composed, is_within, linked_worktrees, main_root

_SLUG_LIMIT = 200


def config_path(*parts: str) -> str:
    config = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))
    if not os.path.isabs(config):
        config = _from_launch_folder(config)
    return os.path.join(os.path.normpath(config), *parts)


def _from_launch_folder(relative: str) -> str:
    """Resolve a path as the client does: with no `~`, from the launch folder, which the model may leave."""
    if launch := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.join(launch, relative)
    folder = os.getcwd()
    while not os.path.isdir(os.path.join(folder, relative)):
        parent = os.path.dirname(folder)
        if parent == folder:
            return os.path.abspath(relative)
        folder = parent
    return os.path.join(folder, relative)


def slug(path: str | os.PathLike[str]) -> str:
    """The client's folder name for a path."""
    return literal_slug(composed(os.fspath(path)))


def literal_slug(path: str) -> str:
    """The folder name for exactly these characters. It works on UTF-16 units, as JavaScript does."""
    units = memoryview(path.encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= _SLUG_LIMIT:
        return name
    number = 0
    for unit in units:
        number = (number * 31 + unit) & 0xFFFFFFFF
    number = min(number, 2**32 - number)
    digits = ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_SLUG_LIMIT]}-{digits or 0}"


def old_slug(path: str | os.PathLike[str]) -> str:
    """The name that the original tools used, which replaces only the separators."""
    return os.fspath(path).replace("\\", "/").replace(":", "-").replace("/", "-")


def project_folder(root: str | os.PathLike[str]) -> str:
    """The client's folder for the project with this main root."""
    return config_path("projects", os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME") or slug(root))


def transcript_folders(root: str | os.PathLike[str]) -> list[str]:
    """The client's folders for conversations begun in the project, its subfolders or its worktrees."""
    checkouts = [os.fspath(root), *linked_worktrees(root), *former_roots(root)]
    exact = {os.path.basename(project_folder(root)), *map(slug, checkouts), *map(old_slug, checkouts)}
    prefixes = tuple(slug(checkout)[: _SLUG_LIMIT - 1] for checkout in checkouts)
    return [
        entry.path
        for entry in entries_of(config_path("projects"))
        if entry.name in exact or (entry.name.startswith(prefixes) and _begun_in(entry.path, checkouts))
    ]


def transcripts_in(folder: str | os.PathLike[str], *, subagents: bool = False) -> list[str]:
    found = []
    for entry in entries_of(folder):
        if entry.name.endswith(".jsonl"):
            if subagents or not entry.name.startswith("agent-"):
                found.append(entry.path)
        elif subagents:
            found += subagents_in(entry.path)
    return found


def subagents_in(folder: str) -> list[str]:
    """The transcripts of one conversation's subagents. Those of a workflow lie a few folders down."""
    walk = os.walk(os.path.join(folder, "subagents"))
    return sorted(
        os.path.join(at, name) for at, _, names in walk for name in names if name.endswith(".jsonl")
    )


def launch_folder(transcript: str | os.PathLike[str]) -> str:
    """The folder in which a conversation began, or to which `/cd` last moved it; "" if it does not say."""
    folder = ""
    with suppress(OSError), open(transcript, "rb") as file:
        for _ in range(200):
            line = file.readline(4 * 1024 * 1024)
            if b'"cwd"' in line and (folder := _folder_in(line, "cwd")):
                break
        if not _is_filed_under(transcript, folder):
            for line in file:
                if line.startswith(b'{"type":"relocated"'):
                    folder = _folder_in(line, "relocatedCwd") or folder
    return folder


def folder_in_use(transcript: str, started_in: str, cwd: str) -> str:
    """The folder that a live conversation is about. `cwd` alone would follow the model's `cd`.

    `/cd` leaves CLAUDE_PROJECT_DIR as it was, but files the transcript under the new folder.
    """
    if not transcript or _is_filed_under(transcript, started_in):
        return started_in
    folder = cwd
    while folder != os.path.dirname(folder):
        if _is_filed_under(transcript, folder):
            return folder
        folder = os.path.dirname(folder)
    return started_in


def _is_filed_under(transcript: str | os.PathLike[str], folder: str) -> bool:
    return os.path.basename(os.path.dirname(transcript)) == slug(folder)


def _folder_in(line: bytes, key: str) -> str:
    try:
        record = parse_json(line)
    except ValueError:
        return ""
    folder = record.get(key) if isinstance(record, dict) else None
    return folder if isinstance(folder, str) else ""


def _begun_in(folder: str, checkouts: list[str]) -> bool:
    """Whether a folder of transcripts is the project's. `api/v2` and `api-v2` have one slug."""
    cwd = next(filter(None, map(launch_folder, transcripts_in(folder))), "")
    if not any(is_within(cwd, checkout) for checkout in checkouts):
        return False
    # A repository nested in this one is another project; a plain subfolder of a plain folder is not.
    owner = main_root(cwd)
    return owner == checkouts[0] or not os.path.exists(os.path.join(owner, ".git"))


def entries_of(folder: str | os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(os.fspath(folder)) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []
