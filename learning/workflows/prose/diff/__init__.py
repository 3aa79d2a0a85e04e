"""What a writer changed between two versions of a text, in whole words."""
