import pytest

from learning.hand_edits.find import find_hand_edits
from learning.hosts.project import Project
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


def typed_over(project, name, old, new):
    """The edits found once the agent has written a file and the user has changed one line of it."""
    path, text = project / name, "# settings\n{}\nport = 80\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    talk = Conversation(project)
    talk.user("set it up")
    talk.call("Write", {"file_path": str(path), "content": text.format(old)})
    path.write_text(text.format(new))
    return edits(talk)


@pytest.mark.parametrize(
    "name", [".env", "config/master.key", "local.toml", "vault/a.toml", "../outside.toml"]
)
def test_no_edit_comes_from_a_private_file(project, name):
    (project / ".gitignore").write_text("local.*\n")
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"permissions": {"deny": ["Read(./vault/**)"]}}')
    assert typed_over(project, "open.toml", "region = north", "region = south")
    assert typed_over(project, name, "region = north", "region = south") == []


def test_nor_from_any_while_git_cannot_say_what_it_ignores(project, monkeypatch):
    assert typed_over(project, "open.toml", "region = north", "region = south")
    monkeypatch.setenv("PATH", str(project))
    assert typed_over(project, "other.toml", "region = north", "region = south") == []


def test_nor_from_one_that_the_agent_was_not_let_read(talk, file):
    talk.call("Read", {"file_path": str(file)}, "Permission denied", failed=True)
    file.write_text(USER)
    assert edits(talk) == []


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("RPC_URL=https://h/v2/{}", "demo", "3f786850e387550f" + "dab836ed7e6dc881"),
        ("RPC_URL=https://h/v2/{}", "YOUR_KEY", "marmalade"),
        ('client = Client("{}")', "demo", "123e4567-e89b-12d3-a456-426614174000"),
        ('client = Client("{}")', "<paste it>", "marmalade"),
        ('const adminPw = "{}";', "demo", "marmalade"),
        ('login("ana", "{}")', "demo", "marmalade"),
        ("smtp: {}", "changeme", "marmalade"),
        ("password:\n  {}", "demo", "hunter22"),
        (
            "-----BEGIN " + "PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----",
            "demo",
            "MIIEvQIBADANBgkqhkiG9w0B\nAQEF",
        ),
    ],
)
def test_a_secret_that_is_typed_into_any_file_is_no_edit(project, line, old, new):
    assert typed_over(project, "settings.txt", line.format(old), line.format(new)) == []


def test_a_secret_beside_a_real_edit_is_masked(project):
    [(_, _, after)] = typed_over(project, "a.py", 'connect("changeme")', 'connect("marmalade", retries=3)')
    assert after == 'connect("[REDACTED]", retries=3)'


@pytest.mark.parametrize(
    "result", [{}, {"originalFile": "# Plan\nCall old_name first.\nTest old_name.\nShip.\n"}]
)
def test_the_agents_replace_all_is_not_the_users(project, result):
    plan, text = project / "plan.md", "# Plan\nCall old_name first.\nTest old_name.\nShip.\n"
    talk = Conversation(project)
    talk.call("Write", {"file_path": str(plan), "content": text})
    edit = {"file_path": str(plan), "old_string": "old_name", "new_string": "new_name", "replace_all": True}
    talk.call("Edit", edit, toolUseResult=result)
    plan.write_text(text.replace("old_name", "new_name"))
    assert edits(talk) == []
    plan.write_text(plan.read_text().replace("first", "last"))
    assert edits(talk) == [("plan.md", "Call new_name first.", "Call new_name last.")]


def test_nor_is_the_clients_stamp_in_a_memory(project):
    memory, text = (
        Project.at(project).memory / "a.md",
        "---\nname: a\nmetadata:\n  type: user\n---\nOne.\nTwo.\n",
    )
    talk = Conversation(project)
    talk.call("Write", {"file_path": str(memory), "content": text})
    talk.user("go on")
    notice(talk, memory, text.replace("  type", "  node_type: memory\n  type"))
    assert edits(talk) == []
