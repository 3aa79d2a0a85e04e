"""Path globs as `.gitignore` reads them. `fnmatch` would import `re`, which a hook cannot afford."""

from __future__ import annotations


def glob_matches(pattern: str, path: str) -> bool:
    """Whether `path`, or a folder above it, matches. A pattern with no inner slash matches at any depth."""
    wanted = [part for part in pattern.split("/") if part not in ("", ".")]
    if "/" not in pattern.rstrip("/"):
        wanted.insert(0, "**")
    names = [name for name in path.split("/") if name]
    reached = {0}  # how many names the parts so far can account for
    for part in wanted:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and name_matches(part, names[at])}
        if not reached:
            return False
    return True


def glob_reaches_into(pattern: str, folder: str) -> bool:
    """Whether the pattern spells out a place inside `folder`, which may hold a shell's wildcards."""
    wanted = [part for part in pattern.split("/") if part not in ("", ".")]
    names = [name for name in folder.split("/") if name]
    if "/" not in pattern.rstrip("/") or len(names) > len(wanted) or "**" in wanted[: len(names)]:
        return False
    return all(name_matches(part, name) or name_matches(name, part) for part, name in zip(wanted, names))


def name_matches(pattern: str, name: str) -> bool:
    """`*` is any run and `?` any character. Brackets are themselves, as in `app/[id]/page.tsx`."""
    first, *rest = pattern.split("*")
    if not rest:
        return len(name) == len(first) and _fits(first, name, 0)
    *middle, last = rest
    at, end = len(first), len(name) - len(last)
    if at > end or not _fits(first, name, 0) or not _fits(last, name, end):
        return False
    for piece in middle:
        at = next((n for n in range(at, end - len(piece) + 1) if _fits(piece, name, n)), end + 1) + len(piece)
    return at <= end


def _fits(piece: str, name: str, start: int) -> bool:
    return all(wanted in ("?", name[start + at]) for at, wanted in enumerate(piece))
