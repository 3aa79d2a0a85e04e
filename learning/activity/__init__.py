"""What lessons did, in a project and in one conversation."""
