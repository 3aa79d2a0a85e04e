import pytest

from tests.support.transcripts import Conversation


@pytest.fixture
def readme(project):
    return project / "README.md"


def changes(afterword, file, text):
    file.write_text(text)
    found = afterword("prose", "diff", file, "--json").json
    assert found["source"] == "transcripts"
    return [(edit["before"], edit["after"]) for edit in found["edits"]]


def test_writes_and_edits_are_replayed_across_conversations_and_projects(afterword, project, home, readme):
    Conversation(project, days_ago=3).call(
        "Write", {"file_path": str(readme), "content": "Cats purr. Cats nap."}
    )
    edits = [
        {"old_string": "Cats", "new_string": "Dogs", "replace_all": True},
        {"old_string": "purr", "new_string": "bark"},
    ]
    Conversation(home, days_ago=2).call("MultiEdit", {"file_path": str(readme), "edits": edits})
    Conversation(project).edit("README.md", "nap", "dig")
    assert changes(afterword, readme, "Dogs howl. Dogs dig.") == [("bark", "howl")]


def test_failed_and_refused_calls_and_namesakes_do_not_count(afterword, project, readme):
    talk = Conversation(project)
    talk.call("Write", {"file_path": str(readme), "content": "Cats purr."})
    talk.call("Write", {"file_path": str(readme), "content": "Failed."}, "Error", failed=True)
    talk.reject("Write", {"file_path": str(readme), "content": "Refused."})
    talk.call("Write", {"file_path": str(project / "docs" / "README.md"), "content": "Another."})
    Conversation(project)
    assert changes(afterword, readme, "Cats hiss.") == [("purr", "hiss")]


def test_an_edit_to_the_users_file_starts_from_the_clients_copy(afterword, project, readme):
    edit = {"file_path": str(readme), "old_string": "Mine.", "new_string": "Mine. Cats purr."}
    Conversation(project).call("Edit", edit, toolUseResult={"originalFile": "Title\r\n\r\nMine.\r\n"})
    assert changes(afterword, readme, "Title\n\nMine. Cats hiss.") == [("purr", "hiss")]


def test_a_read_gives_the_start_but_never_the_end(afterword, project, readme):
    talk = Conversation(project)

    def read(content, total=1):
        file = {"content": content, "startLine": 1, "numLines": 1, "totalLines": total}
        talk.call("Read", {"file_path": str(readme)}, toolUseResult={"file": file})

    read("Mine. Cats nap.")
    read("Only a part.", total=9)
    talk.edit(readme, "nap", "purr")
    read("Mine. Cats hiss.")
    assert changes(afterword, readme, "Mine. Cats hiss.") == [("purr", "hiss")]


def test_a_version_that_cannot_be_known_is_not_guessed(afterword, project, readme):
    talk = Conversation(project)
    talk.call("Write", {"file_path": str(readme), "content": "Cats purr."})
    talk.edit(readme, "text from elsewhere", "more")
    readme.write_text("Cats hiss.")
    assert "do not hold enough" in afterword("prose", "diff", readme).err


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat > README.md <<'EOF'\nCats growl.\nEOF", "growl"),
        ("cd docs && cat > README.md <<'EOF'\nCats growl.\nEOF", "purr"),
        ("sed -n 1p README.md > copy.md", "purr"),
        ("sed -i s/purr/hiss/ README.md", None),
        ("cat >> README.md <<'EOF'\nMore.\nEOF", None),
    ],
)
def test_what_claude_wrote_through_the_shell_is_not_the_users(afterword, project, readme, command, expected):
    Conversation(project, days_ago=1).call("Write", {"file_path": str(readme), "content": "Cats purr."})
    Conversation(project).bash(command)
    if expected:
        assert changes(afterword, readme, "Cats hiss.") == [(expected, "hiss")]
    else:
        readme.write_text("Cats hiss.")
        assert "do not hold enough" in afterword("prose", "diff", readme).err


def test_a_subagent_and_a_name_outside_ascii(afterword, project):
    file, parent = project / "año.txt", Conversation(project)
    agent = Conversation(project, path=parent.path.with_suffix("") / "subagents" / "agent-1.jsonl")
    agent.call("Write", {"file_path": str(file), "content": "Cats purr."})
    assert changes(afterword, file, "Cats hiss.") == [("purr", "hiss")]
