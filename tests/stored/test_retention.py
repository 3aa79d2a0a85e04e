"""Nothing that we keep for ourselves grows for ever."""

import os
import time

import pytest

from tests.faults import jobs
from tests.faults.process import kill

WORKING = ("bundles", "cache", "changes", "drafts", "plans", "sessions")


def grow_old(user, days):
    then = time.time() - days * 24 * 60 * 60
    for path in user.ours.rglob("*"):
        os.utime(path, (then, then))


def working_files(user):
    return {path for name in WORKING for path in (user.ours / name).glob("*")}


@pytest.mark.parametrize("occasion", ["a change", "a new conversation"])
def test_working_files_go_after_thirty_days_and_no_sooner(user, occasion):
    user.do(*jobs.apply_prose(user))
    user.run(jobs.prompt(user))
    user.do("scan")
    user.draft(candidates=[])
    user.do("hooks", "on", "recall")
    user.run(("hooks", "off", "recall"), fault=kill, at=0)
    assert list(user.ours.rglob("*.tmp"))
    old, kept = working_files(user), user.kept()
    assert {path.parent.name for path in old} == set(WORKING)

    for days, left in [(29, old), (31, set())]:
        grow_old(user, days)
        if occasion == "a change":
            user.do("config", "model", f"model-{days}")
        else:
            user.run(user.hook("SessionStart", source="startup", session_id=f"day-{days}"))
        assert working_files(user) & old == left
    assert not list(user.ours.rglob("*.tmp"))
    assert kept.items() <= user.kept().items()
