"""Our home folder, errors, small files and git."""
