"""SQLite for hooks, which cannot afford `sqlite3`: it imports `datetime`, `functools` and `collections`.

Its C half does all that they need. Commands never load this; see `recall.store`.
"""

from __future__ import annotations

import sys

# Since Python 3.11 the C half fetches `functools.lru_cache` as it loads, to keep compiled statements.
# A hook runs each statement once, so for that moment a cache that keeps nothing stands in.
_stand_in = type(sys)("functools")
_stand_in.lru_cache = lambda size: lambda compile_statement: compile_statement  # type: ignore[attr-defined]
sys.modules.setdefault("functools", _stand_in)
try:
    from _sqlite3 import DatabaseError, OperationalError, connect
finally:
    if sys.modules["functools"] is _stand_in:
        del sys.modules["functools"]

__all__ = ["DatabaseError", "OperationalError", "connect"]
