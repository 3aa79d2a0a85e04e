"""/prose-craft-learn: from a writer's own edits to writing rules."""
