"""The process dies, or the disk fills, at each write step of each job."""

import json
from pathlib import Path

import pytest

from tests.faults.jobs import HOOKS, WRITERS
from tests.faults.process import fill_disk, kill
from tests.faults.user import assert_explained

# What the guard on npm decides, before the job and after it.
GUARDS = {
    "apply_lessons": (None, "deny"),
    "undo": ("deny", None),
    "apply_review": ("deny", None),
    "trust": (None, "deny"),
    "trust_revoke": ("deny", None),
    "guard_off": ("deny", None),
}
each_fault = pytest.mark.parametrize("fault", [kill, fill_disk])


def struck(user, job, fault):
    """Yields how the job ended for each step at which the fault can strike, from the same start."""
    start = user.files()
    steps = user.run(job).steps
    assert steps
    for number, (event, path) in enumerate(steps):
        if fault is kill or event in ("write", "os.mkdir"):
            user.restore(start)
            print("at step", number, event, path)
            yield user.run(job, fault=fault, at=number)


def outcomes(user, job):
    start, old = user.files(), user.kept()
    done = user.run(job)
    assert (done.code, "Unexpected" in done.err) == (0, False), done.err
    new = user.kept()
    user.restore(start)
    return old, new


@each_fault
@pytest.mark.parametrize("name", WRITERS)
def test_files_end_wholly_old_or_wholly_new(user, name, fault):
    job = WRITERS[name](user)
    old, new = outcomes(user, job)
    seen = []
    for done in struck(user, job, fault):
        if fault is kill:
            assert done.code < 0 or done.steps[-1][1].endswith("last-sweep")  # which has no bytes to die in
        else:
            assert_explained(done)
        left = user.kept()
        said = user.do("log").err
        now = user.kept()
        assert now in (old, new)
        assert now == left or "rolled back" in said
        assert now == new or done.code != 0
        if fault is fill_disk and now != old:
            assert done.code == 0, f"it was done, yet says: {done.err}"
        if left in seen and left == old:
            continue
        seen.append(left)
        if now == old:
            user.do(*job)
            assert user.kept() == new


@each_fault
@pytest.mark.parametrize("name", GUARDS)
def test_guards_agree_with_the_lessons_by_the_next_prompt(user, name, fault):
    job = WRITERS[name](user)
    assert user.decision_on("npm i") == GUARDS[name][0]
    _, new = outcomes(user, job)
    tried = []
    for _ in struck(user, job, fault):
        user.do("log")
        state = (user.kept(), {path: data for path, data in user.files().items() if "/index/" in path})
        if state not in tried:
            tried.append(state)
            assert user.decision_on("npm i") == GUARDS[name][state[0] == new]


@each_fault
@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_leaves_nothing_that_trips_the_next_one(user, name, fault):
    hook = HOOKS[name](user)
    for done in struck(user, hook, fault):
        assert (done.code if fault is fill_disk else 0, done.err) == (0, "")
        for log in user.home.rglob("*faults.log"):
            log.unlink()
        again = user.run(hook)
        for log in (Path(path) for _, path in again.steps if path.endswith(".jsonl")):
            assert not log.exists() or json.loads(log.read_text().splitlines()[-1])
        assert (again.code, again.err) == (0, "")
        assert [log.read_text() for log in user.home.rglob("*faults.log")] == []
