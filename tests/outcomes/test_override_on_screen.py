"""From an override to an exception or a pause, on the real client's screen."""

import pytest

from learning.guards.engine import ASK_MARK
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.fake_api import bash, call, say, then
from tests.support.needs import need_programs
from tests.support.outcomes import save_lesson
from tests.support.picking import stand_in_from
from tests.support.terminal import Terminal


@pytest.fixture
def terminal(host, project):
    need_programs("tmux")
    host.install()
    host.set_up()
    save_lesson(project, "lesson_no-touch", "Do not touch", guard={"command": "touch", "action": "deny"})
    refresh_index(Project.at(project))
    with Terminal(host, "--permission-mode", "manual", "--allowedTools", "Bash(touch *)") as opened:
        opened.wait_for("❯")
        yield opened


def turn(terminal, words, *script):
    terminal.host.api.script[:] = script
    terminal.submit(words)


@pytest.mark.parametrize(
    ("language", "words", "phrase", "again"),
    [
        ("en", "touch the stamp, a release needs it", "release", "cut the next release"),
        ("ja", "リリースなので stamp を touch して", "リリース", "次のリリースをお願い"),
    ],
)
def test_an_override_becomes_an_exception_for_one_message_and_one_key(
    terminal, project, afterword, language, words, phrase, again
):
    turn(terminal, words, bash("touch one"), bash(f"{ASK_MARK}\ntouch one"), say("FIRST END"))
    terminal.wait_for("make that an exception")
    terminal.keys("Enter")
    assert "you let a call past lesson_no-touch" in terminal.wait_for("FIRST END")

    asked = []

    def ask(output):
        asked.append(output.partition("afterword:")[2][:8])
        return call("AskUserQuestion", stand_in_from(output, language))

    turn(
        terminal,
        "make that an exception",
        call("Skill", {"skill": "afterword:lessons"}),
        bash(f"afterword lessons except touch --prompt '{phrase}'"),
        then(ask),
        then(lambda _: bash(f"afterword apply {asked[0]}")),
        say("SECOND END"),
    )
    screen = terminal.wait_for("enter to select")
    assert f"except when the last prompt says `{phrase}`" in screen
    assert "It would no longer stop:" in screen
    terminal.keys("Enter")
    terminal.wait_for("SECOND END")

    turn(terminal, again, bash("touch two"), say("THIRD END"))
    terminal.wait_for("THIRD END")
    turn(terminal, "carry on", bash("touch three"), say("FOURTH END"))
    terminal.wait_for("FOURTH END")
    assert [(project / name).exists() for name in ("one", "two", "three")] == [True, True, False]
    (lesson,) = afterword("report", "--json").json["lessons"]
    assert [lesson[key] for key in ("overridden", "after", "status")] == [1, 0, "guarded"]
    assert lesson["overrides"][0]["words"] == words


def test_not_in_this_conversation_takes_one_message_and_one_key(terminal, project, afterword):
    pause = "afterword guard off lesson_no-touch --conversation"
    turn(terminal, "make the stamp", bash("touch one"), say("FIRST END"))
    terminal.wait_for("FIRST END")
    turn(terminal, "not in this conversation", bash(pause), bash("touch one"), say("SECOND END"))
    terminal.wait_for("Do you want to proceed?")
    terminal.keys("Enter")
    terminal.wait_for("SECOND END")
    assert (project / "one").exists()
    (lesson,) = afterword("report", "--json").json["lessons"]
    assert (lesson["after"], lesson["paused"]) == (0, False)
    assert lesson["overrides"][0]["words"] == "make the stamp … not in this conversation"
