"""A writer's own edits become rules for the next piece."""
