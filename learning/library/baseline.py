"""What things were like before a lesson. It is stored at once, since transcripts expire."""

from __future__ import annotations

from collections.abc import Sequence

from learning.host.project import Project
from learning.library.lessons import Lesson
from learning.library.occurrences import count_occurrences


def record_baseline(project: Project, lessons: Sequence[Lesson]) -> None:
    """Note that these lessons were saved just now, with each earlier mistake and the conversations read."""
    if lessons:
        count_occurrences(project, lessons, just_saved=True)
