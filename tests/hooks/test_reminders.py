"""When the reminder comes, and what it says."""

import os
import time
from pathlib import Path

import pytest

from learning.activity.backlog import ENOUGH, Backlog, open_backlog
from learning.base.clock import DAY
from learning.base.faults import read_faults
from learning.base.home import home_path, project_state
from learning.hooks.reminding import make_offer
from learning.hosts.project import Project
from learning.signals.signals import CORRECTED, Finding
from tests.hooks.test_signals import SILENT, Hooked


@pytest.fixture
def talk(project):
    yield Hooked(project)
    assert read_faults(home_path()) == []


def reminder(talk):
    return talk.hook("Stop").json["systemMessage"]


def test_one_correction_is_quoted_on_one_line(talk):
    talk.says("add a page")
    assert talk.hook("Stop") == SILENT
    talk.says("no, that's wrong,\nuse \x1b[31mpnpm")
    assert "“no, that's wrong, use pnpm”. Run /aprende to" in reminder(talk)


def test_a_long_prompt_is_quoted_from_the_sentence_that_matched(talk):
    talk.says("add a page")
    talk.says("The export looks good. Next add the totals to the last page. From now on, always use pnpm.")
    assert "“From now on, always use pnpm.”" in reminder(talk)


@pytest.mark.parametrize(
    ("kind", "in_memory", "reminded"),
    [("feedback", True, True), ("user", True, False), ("feedback", False, False)],
)
def test_a_correction_saved_as_an_auto_memory(talk, project, kind, in_memory, reminded):
    page = (Project.here().memory if in_memory else project) / "pnpm.md"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(f"---\nname: pnpm\nmetadata:\n  type: {kind}\n---\nUse pnpm.\n")
    talk.hook(
        "PostToolUse", tool_name="Write", tool_input={"file_path": str(page), "content": page.read_text()}
    )
    assert ("noted a correction in pnpm.md" in talk.hook("Stop").out) == reminded


def test_the_prompts_from_before_installing_count_towards_the_backlog(talk, project):
    earlier = Hooked(project, days_ago=3)
    for number in range(ENOUGH - 1):
        earlier.user(f"add page {number}")
    assert talk.hook("Stop") == SILENT
    talk.says("add a footer")
    assert "/aprende --history" in reminder(talk)


@pytest.mark.parametrize(
    ("typed", "left"),
    [("/aprende", 1), ("/afterword:aprende --history", 0), ("/aprende --history --dry-run", 2)],
)
def test_aprende_answers_the_reminders_and_reads_its_part_of_the_backlog(talk, project, typed, left):
    with open_backlog(project) as backlog:
        backlog.add_prompt("another", time.time())
        backlog.ignored = 3
    talk.says("add a page")
    talk.says(typed)
    with open_backlog(project) as backlog:
        assert (backlog.prompts, backlog.ignored) == (left, 0)


def test_ignored_reminders_come_less_and_less_often():
    backlog = Backlog()
    days = [-100]
    for day in range(60):
        if make_offer(backlog, Finding(CORRECTED, "you corrected the agent"), (day - days[-1]) * DAY):
            days.append(day)
    assert days[1:] == [0, 1, 3, 7, 15, 31, 47]


def test_the_wait_holds_from_one_conversation_to_the_next(talk, project):
    for hours, reminded in ((0, True), (25, True), (25, False)):
        if hours:
            os.utime(project_state(project, "reminded"), (time.time() - hours * 3600,) * 2)
        later = Hooked(project)
        later.says("no, that's wrong, use pnpm")
        assert bool(later.hook("Stop").out) == reminded


def test_a_damaged_backlog_starts_afresh(talk, project):
    talk.says("no, that's wrong, use pnpm")
    Path(project_state(project, "backlog.json")).write_text('{"unread": [1], "ignored": "x"}')
    assert "/aprende" in reminder(talk)
