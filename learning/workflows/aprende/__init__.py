"""/aprende: from a conversation to memories, lessons, skill stubs and instructions."""
