"""Transcripts and payloads with text that a terminal would obey, or that cannot be encoded."""

import json

import pytest

from tests.faults.jobs import EVERYTHING
from tests.faults.process import Hook
from tests.faults.user import User, assert_explained

PLACE = "ODD-TEXT"
ODD = json.dumps("half an emoji \ud83d, \x1b[2J \0 \u2028 \u202e")[1:-1]


class Marking(User):
    def line(self, text):
        return f"{text} {PLACE}"

    text = line


@pytest.mark.parametrize("name", EVERYTHING)
def test_odd_characters_break_no_job_and_reach_no_terminal(user, name):
    job = EVERYTHING[name](Marking(user.home, user.project))
    transcripts = list(user.config.glob("projects/*/*.jsonl"))
    for path in transcripts:
        path.write_text(path.read_text("utf-8").replace(PLACE, ODD), "utf-8")
    if isinstance(job, Hook):
        job = Hook(job.event, json.loads(json.dumps(job.payload).replace(PLACE, ODD)))
    done = user.run(job)
    assert_explained(done)
    assert done.code == 0, done.err
    assert not {"\x1b", "\0", "\u202e"} & set(done.out)
    assert [log.read_text() for log in user.home.rglob("*faults.log")] == []
