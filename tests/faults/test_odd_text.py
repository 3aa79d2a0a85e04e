"""Transcripts, payloads, drafts and pages with text that a terminal would obey, or that cannot be encoded."""

import json
from pathlib import Path

import pytest

from tests.faults.jobs import EVERYTHING
from tests.faults.process import Hook
from tests.faults.user import User, assert_explained

PLACE = "ODD-TEXT"
CONTROLS = "\x1b[2J \u2028 \u202e"
IN_A_DRAFT = json.dumps(f"\0 {CONTROLS}")[1:-1]  # a draft with half an emoji is refused
IN_A_RECORD = json.dumps(f"half an emoji \ud83d, \0 {CONTROLS}")[1:-1]
# These take no text from the user, or refuse a file that has changed since they read it.
OUT_OF_REACH = ("config", "hooks_off", "log", "apply_rule", "undo", "trust")


class Marking(User):
    def line(self, text):
        return f"{text} {PLACE}"

    text = line


def plant(user, job):
    """Put the odd text in each marked place. Returns the job, and how many files or payloads got it."""
    planted = 0
    for name, data in user.files().items():
        path = Path(name)
        is_ours = user.ours in path.parents and path.parent.name != "drafts"
        if data and PLACE.encode() in data and not is_ours:
            odd = {".json": IN_A_DRAFT, ".jsonl": IN_A_RECORD}.get(path.suffix, CONTROLS)
            path.write_bytes(data.replace(PLACE.encode(), odd.encode()))
            planted += 1
    if isinstance(job, Hook) and PLACE in (payload := json.dumps(job.payload)):
        return Hook(job.event, json.loads(payload.replace(PLACE, IN_A_RECORD))), planted + 1
    return job, planted


@pytest.mark.parametrize("name", [name for name in EVERYTHING if name not in OUT_OF_REACH])
def test_odd_characters_break_no_job_and_reach_no_terminal(user, name):
    job, planted = plant(user, EVERYTHING[name](Marking(user.home, user.project)))
    assert planted
    done = user.run(job)
    assert_explained(done)
    assert done.code == 0, done.err
    assert not {"\x1b", "\0", "\u202e"} & set(done.out)
    assert [log.read_text() for log in user.home.rglob("*faults.log")] == []
