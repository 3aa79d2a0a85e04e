"""Lessons that act on what the agent does."""
