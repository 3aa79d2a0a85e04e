"""Where learnings are kept. Every host shares one store, in Claude Code's folders, where it loads them."""

from learning.hosts.claude.paths import (
    config_path,
    old_slug,
    project_folder,
    transcript_folders,
    transcripts_in,
)
from learning.hosts.claude.settings import memory_folder, memory_folders, memory_is_loaded, note_memory_folder

__all__ = [
    "config_path", "memory_folder", "memory_folders", "memory_is_loaded", "note_memory_folder", "old_slug",
    "project_folder", "transcript_folders", "transcripts_in",
]  # fmt: skip
