"""Where prose data lives: what we ship, and what the user has taught, which no update touches."""

from __future__ import annotations

from pathlib import Path

from learning.base.home import home_path

SHIPPED = Path(__file__).parent / "shipped"


def data_path(*parts: str) -> Path:
    return Path(home_path("prose", *parts))


def accumulator_path() -> Path:
    return data_path("learning", "accumulator.md")
