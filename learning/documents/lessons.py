"""The old name of `lesson_pages`."""

from learning.documents.lesson_pages import Lesson, read_lessons, read_shelf

__all__ = ["Lesson", "read_lessons", "read_shelf"]
