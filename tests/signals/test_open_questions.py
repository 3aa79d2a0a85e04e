"""A turn is a reply to afterword only while one of its questions is open."""

import pytest

from learning.hosts.transcript import Transcript
from learning.signals.detect import Detector
from tests.hooks.test_signals import Hooked
from tests.support.transcripts import Conversation

ASKS = "1. [lesson] Use pnpm\nPlan 0a1b2c3d. Show the list. Then run: afterword apply 0a1b2c3d"


def ran(*calls):
    def play(talk):
        for command, output in calls:
            talk.bash(f"afterword {command}", output)

    return play


def interrupted_rule(talk):
    talk.command("afterword:rule")
    talk.bash("afterword rule", "This project has no rules yet.")
    talk.reject("Write", {"file_path": "/.afterword/drafts/1.yaml"})
    talk.interrupt()


@pytest.mark.parametrize("words", ["もう一度ドライランして", "just run the tests", "no"])
@pytest.mark.parametrize(
    ("play", "is_reply"),
    [
        (ran(("lessons list", "Use pnpm  (lesson_pnpm)")), False),
        (interrupted_rule, False),
        (ran(("propose d.yaml", ASKS), ("apply 0a1b2c3d", "✓ lesson")), False),
        (ran(("propose d.yaml --dry-run", "Dry run: nothing will be saved.")), False),
        (ran(("propose d.yaml", ASKS)), True),
        (ran(("propose d.yaml", ASKS), ("lessons list", "None.")), True),
        (ran(("propose d.yaml", ASKS), ("apply 0a1b2c3d", ASKS)), True),
        (ran(("diff 0a1b2c3d 1", "+ Use pnpm")), True),
    ],
)
def test_only_an_open_question_has_a_reply(project, play, is_reply, words):
    talk = Conversation(project)
    play(talk)
    talk.user(words)
    detector = Detector()
    *_, last = map(detector.feed, Transcript(talk.path))
    assert (last == []) == is_reply


@pytest.mark.parametrize(
    "words", ["No, don't use tabs. This project uses spaces.", "違う、タブは使わないで。"]
)
def test_a_correction_after_a_look_at_the_lessons_brings_the_reminder(project, words):
    talk = Hooked(project)
    talk.says("/afterword:lessons")
    listing = {"tool_input": {"command": "afterword lessons list"}, "tool_response": {"stdout": "None."}}
    talk.hook("PostToolUse", tool_name="Bash", tool_use_id="t1", **listing)
    talk.says(words)
    assert words in talk.hook("Stop").json["systemMessage"]
