"""The old name of `applying`."""

from learning.changes.applying import INDEX_LATER, Change, after_change, apply_change, preview

__all__ = ["INDEX_LATER", "Change", "after_change", "apply_change", "preview"]
