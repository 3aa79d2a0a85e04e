"""Which learnings come back, and when; and search."""
