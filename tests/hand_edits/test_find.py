import pytest

from learning.hand_edits.find import find_hand_edits
from tests.support.plugin import git
from tests.support.secrets import leaks, planted
from tests.support.transcripts import Conversation

START = "import os\nimport sys\n\ndef load(path):\n    text = read(path)\n    return text\n"
AGENT = START.replace("    return text", "    print('loaded', path)\n    return parse(text)")
USER = AGENT.replace("print('loaded', path)", "log.info('loaded %s', path)")
FOUND = [("app.py", "print('loaded', path)", "log.info('loaded %s', path)")]


@pytest.fixture
def file(project):
    (project / "app.py").write_text(START)
    commit(project)
    return project / "app.py"


@pytest.fixture
def talk(project, file):
    """The agent has just edited the file."""
    talk = Conversation(project)
    talk.user("parse it too")
    edit = {"old_string": "    return text", "new_string": AGENT[AGENT.index("    print") : -1]}
    talk.call("Edit", {"file_path": str(file), **edit}, toolUseResult={"originalFile": START})
    file.write_text(AGENT)
    return talk


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Work")


def edits(talk, *others):
    found = find_hand_edits([talk.path], [other.path for other in others])
    return [(edit.path, edit.before, edit.after) for edit in found]


def notice(talk, file, text):
    listing = "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 1))
    attachment = {"type": "edited_text_file", "filename": str(file), "snippet": listing}
    talk.record("attachment", attachment=attachment)


@pytest.mark.parametrize("committed", [False, True])
def test_an_edit_on_disk(talk, file, project, committed):
    assert edits(talk) == []
    file.write_text(USER)
    if committed:
        commit(project)
    assert edits(talk) == FOUND


def test_an_edit_that_the_client_noticed_needs_no_file(talk, file):
    talk.user("I changed the logging")
    notice(talk, file, USER)
    file.unlink()
    assert edits(talk) == FOUND


def test_an_edit_is_given_once_however_often_it_is_seen(talk, file):
    file.write_text(USER)
    talk.user("go on")
    notice(talk, file, USER)
    notice(talk, file, USER)
    assert edits(talk) == FOUND


def test_added_and_deleted_lines(talk, file):
    file.write_text(AGENT.replace("    return", "    check(text)\n    return"))
    assert edits(talk) == [("app.py", "", "check(text)")]
    file.write_text(AGENT.replace("    print('loaded', path)\n", ""))
    assert edits(talk) == [("app.py", "print('loaded', path)", "")]


@pytest.mark.parametrize(
    "text",
    [
        AGENT.replace("print('loaded', path)", 'print(\n        "loaded",\n        path,\n    );'),
        AGENT.replace("    ", "\t").replace("\n", "\r\n"),
        AGENT.replace("import os\nimport sys", "import sys\nimport os"),
        AGENT.replace("read(path)", "read_all(path)"),
        AGENT.replace("    print('loaded', path)", "<<<<<<< ours\n    a()\n=======\n    b()\n>>>>>>> theirs"),
        START,
    ],
    ids=["wrapped", "tabs", "imports", "not the agent's line", "conflict", "restored"],
)
def test_other_changes_are_not_the_users_edits(talk, file, text):
    file.write_bytes(text.encode())
    assert edits(talk) == []


@pytest.mark.parametrize(
    "move", [("checkout", "-q", "other"), ("merge", "-q", "other"), ("checkout", "other", "--", "app.py")]
)
def test_nor_is_what_git_brings(talk, file, project, move):
    commit(project)
    git(project, "checkout", "-qb", "other")
    file.write_text(USER)
    commit(project)
    git(project, "checkout", "-q", "main")
    git(project, *move)
    assert file.read_text() == USER
    assert edits(talk) == []


@pytest.mark.parametrize(
    "command", ["ruff check --fix", "sed -i s/a/b/ app.py", "git pull", "python x.py app.py"]
)
def test_nor_what_the_agents_commands_may_have_done(talk, file, command):
    talk.bash(command)
    file.write_text(USER)
    assert edits(talk) == []


def test_nor_what_changed_within_the_agents_turn(talk, file):
    talk.bash("make tidy")
    file.write_text(USER)
    notice(talk, file, USER)
    assert edits(talk) == []


def test_nor_what_another_conversation_wrote(talk, file, project):
    other = Conversation(project)
    other.edit(file, *FOUND[0][1:])
    file.write_text(USER)
    assert edits(talk, other) == []


def test_a_part_of_a_file_is_not_taken_for_a_part_that_looks_like_it(talk, file):
    talk.user("go on")
    notice(
        talk, file, "def save(path):\n    text = read(path)\n    lock()\n    return parse(text)\na()\nb()\n"
    )
    assert edits(talk) == []


def test_secrets_are_redacted(talk, file):
    file.write_text(AGENT.replace("print('loaded', path)", "\n".join(planted().split("\n")[:5])))
    assert leaks(file.read_text())
    [(_, _, after)] = edits(talk)
    assert not leaks(after)
