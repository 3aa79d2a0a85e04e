"""Whether a prompt says that the work is over, which is the last moment to keep what it taught."""

from __future__ import annotations

from learning.base.strings import fold

_LONGEST = 120  # characters; a longer prompt has more work in it
_ENDINGS = frozenset((
    "ship it", "we are done", "were done", "all done", "thats all", "thats it", "wrap up",
    "wrap it up", "call it a day", "merge it", "commit push", "push it", "open a pr", "create a pr",
    "ya terminamos", "terminamos", "eso es todo", "subelo", "commit y push",
))  # fmt: skip
_PADDING = frozenset((
    "ok", "okay", "good", "great", "lgtm", "thanks", "please", "now", "just", "lets", "and", "then", "can",
    "you", "i", "think", "here", "for", "today", "listo", "vale", "perfecto", "gracias", "haz", "por", "hoy",
))  # fmt: skip
_MARKS = {**dict.fromkeys(map(ord, "'’")), **dict.fromkeys(map(ord, ",.;:!?¡¿\n"), "|")}


def wraps_up(prompt: str) -> bool:
    """A whole clause has to say so: "don't ship it" and "once we're done" do not."""
    if len(prompt) > _LONGEST:
        return False
    clauses = fold(prompt).translate(_MARKS).split("|")
    return any(
        " ".join(word for word in clause.split() if word not in _PADDING) in _ENDINGS for clause in clauses
    )
