"""What a writer changed between two versions of a text, in whole words."""

from learning.prose.diff.edits import Edit, find_edits

__all__ = ["Edit", "find_edits"]
