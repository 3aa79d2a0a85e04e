"""What a model is given to judge: numbered items, in pages, and the check of what it then cites."""
