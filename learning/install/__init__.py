"""Setting afterword up, checking it and removing it."""
