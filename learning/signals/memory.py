"""The shape of what the detector remembers of a conversation. Only type checkers import this."""

from __future__ import annotations

from typing import TypedDict


class RecentTurn(TypedDict):
    ref: str
    text: str
    via: str
    words: list[str]
    score: float


class RecentEdit(TypedDict):
    path: int  # fingerprints: the texts themselves are never kept
    before: int
    after: int
    turn: int


class Failure(TypedDict):
    id: str
    tool: str
    subject: str
    error: str
    cause: str
    core: list[str]  # the words of the command that failed, out of all those in its script
    setting: list[str]  # the folders that the script entered and the variables that it set
    alongside: list[str]  # calls that were already under way, and so cannot be an answer to it
    turn: int
    age: int  # how many calls have been made since
    edited: bool  # whether a file has been edited since
    prepared: str  # the first command since then that changed something
    tries: int


class Memory(TypedDict):
    turns: list[RecentTurn]
    turn: int
    stopped: bool  # the user has just interrupted the model or refused a call
    listed: bool  # afterword has just run, so the next turn may be a reply to its list
    steps_due: int
    edits: list[RecentEdit]
    streak: int  # edits in a row to one file
    failures: list[Failure]
