"""Reading Bash without running it."""
