"""Lessons: saving, finding and changing them."""
