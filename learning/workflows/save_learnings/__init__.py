"""/save-learnings: from markers to a journal, a wiki and agent knowledge."""
