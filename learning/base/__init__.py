"""Our home folder, errors, text and redaction. Standard library only."""
