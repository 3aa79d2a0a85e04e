"""The one error that reaches the user."""

from __future__ import annotations


class AfterwordError(Exception):
    """A refusal or failure that the user can act on. It prints as one line."""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause.rstrip()
        self.next_step = next_step

    def __str__(self) -> str:
        stop = "" if self.cause.endswith((".", "?", "!")) else "."
        return " ".join(f"{self.cause}{stop} {self.next_step}".split())
