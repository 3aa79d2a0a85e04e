"""Noticing what may be worth learning: signals and markers. Standard library only."""
