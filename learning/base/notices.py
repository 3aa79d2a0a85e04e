"""Tell the user of a trouble once: not in each conversation, but again if it goes away and comes back."""

from __future__ import annotations

import os

from learning.base.home import home_path, project_state
from learning.base.store import locked, read_json, write_json


def unheard(root: str, topic: str, facts: list[str]) -> list[str]:
    """Those of `facts` that are news in this project. From now on they count as heard.

    `facts` is all that is now true of `topic`, so pass an empty list when all is well.
    """
    path = project_state(root, "heard.json")
    if read_json(path, {}).get(topic, []) == facts:
        return []
    with locked(path + ".lock"):
        heard = read_json(path, {})
        write_json(path, {**heard, topic: facts})
    return [fact for fact in facts if fact not in heard.get(topic, [])]


def claim_welcome() -> bool:
    """True for the first caller only, even of several at once."""
    try:
        os.close(os.open(home_path("welcomed"), os.O_CREAT | os.O_EXCL, 0o600))
    except FileExistsError:
        return False
    return True
