"""Which lessons may act, and their compiled form, which hooks read."""
