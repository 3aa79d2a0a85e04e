"""The coding agents that afterword works in: their folders, hook calls and transcripts."""
