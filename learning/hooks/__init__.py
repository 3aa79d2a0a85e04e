"""What each hook event does. Standard library only, and quick to import."""
