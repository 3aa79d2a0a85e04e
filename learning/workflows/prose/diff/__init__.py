"""What a writer changed between two versions of a text, in whole words."""

from learning.workflows.prose.diff.edits import ProseEdit, find_edits

__all__ = ["ProseEdit", "find_edits"]
