"""Claude Code."""

from learning.hosts.loose_json import Json

TITLE = "Claude Code"


def sent(payload: Json) -> bool:
    return True
