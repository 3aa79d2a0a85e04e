"""Codex CLI."""

import os

from learning.hosts.loose_json import Json, string

TITLE = "Codex"
ROLLOUT_PREFIX = "rollout-"  # of a transcript's name


def sent(payload: Json) -> bool:
    return os.path.basename(string(payload.get("transcript_path"))).startswith(ROLLOUT_PREFIX)
