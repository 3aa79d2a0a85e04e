"""The client: its folders, settings, hook I/O and transcripts. Standard library only."""
