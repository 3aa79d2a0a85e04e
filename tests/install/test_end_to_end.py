"""A user's first day, through the real launchers. TEST_PYTHON names the interpreter that they have."""

import sys

import pytest

from learning.workflows.history.scanning import WORTH_WORKERS
from tests.support.guards import REMEDY, before, prompt, start, write_lesson
from tests.support.lessons import LESSON, draft
from tests.support.machine import LAUNCHER, REAL_PYTHON, run
from tests.support.plugin import REPO
from tests.support.transcripts import Conversation

CORRECTION = "No, don't use npm here, use pnpm."


def write_large_history(project):
    """Three conversations with one correction, which together are read by several processes."""
    for _ in range(3):
        conversation = Conversation(project)
        conversation.user("Run the tests.")
        for _ in range(8):
            conversation.bash("npm test", "ok\n" * (WORTH_WORKERS // 80))
        conversation.user(CORRECTION)


def test_install_save_deny_recall_scan_and_doctor(unaided, home, project):
    def afterword(*arguments):
        done = unaided.run(LAUNCHER, *arguments)
        assert done.code == 0, done
        return done

    assert "afterword is installed" in start().message
    assert (home / ".afterword" / "python").read_text() == f"{REAL_PYTHON}\n"

    lesson = {**LESSON, "guard": {"command": "npm", "action": "deny"}}
    proposed = afterword("propose", draft(lesson), "--json")
    assert "installing its libraries" in proposed.err
    afterword("apply", proposed.json["plan"], "--select", "all", "--yes")

    denial = before("cd web && npm install")
    assert denial.decision == "deny" and REMEDY in denial.reason
    assert before("pnpm install").decision is None
    assert REMEDY in prompt("is it npm or pnpm in this repo?", session_id="later").context

    (saved,) = home.glob(".claude/projects/*/memory/lesson_*.md")
    write_lesson(saved.parent, "lesson_no-yarn", "{command: yarn, action: deny}")
    prompt()
    assert before("yarn install").decision == "deny"

    write_large_history(project)
    scan = afterword("scan")
    assert CORRECTION in scan.out and "Traceback" not in scan.err

    assert "✓ hooks" in unaided.run(LAUNCHER, "doctor").out
    assert not (home / ".afterword" / "faults.log").exists()


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_scan_works_where_workers_are_not_forked(project, method):
    write_large_history(project)
    as_on_macos = (
        f"import multiprocessing, runpy; multiprocessing.set_start_method({method!r});"
        f"runpy.run_path({str(REPO / 'scripts' / 'bootstrap')!r}, run_name='__main__')"
    )
    scan = run(sys.executable, "-c", as_on_macos, "scan")
    assert scan.code == 0 and CORRECTION in scan.out
    assert all(line.startswith("Reading") for line in scan.err.splitlines())
