import os

import pytest

from tests.support.plugin import git, run_hook
from tests.support.transcripts import Conversation

TEXT = "Cats purr all day long. Then the dogs bark at night.\n"


@pytest.fixture
def piece(afterword, project):
    path = project / "post.md"
    path.write_text(TEXT)
    afterword("prose", "snapshot", "post-review", path)
    return path


def hook(tool, arguments, **more):
    done = run_hook("PostToolUse", {"tool_name": tool, "tool_input": arguments, "tool_use_id": "t", **more})
    assert (done.code, done.out, done.err) == (0, "", "")


def change(path, old, new):
    before = path.read_text()
    path.write_text(before.replace(old, new))
    return before


def model_edits(path, old, new, *, with_original=True):
    before = change(path, old, new)
    response = {"originalFile": before if with_original else None}
    hook("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, tool_response=response)


def learned(afterword):
    return [(edit["before"], edit["after"]) for edit in afterword("prose", "diff", "--json").json["edits"]]


@pytest.mark.parametrize("fixed", [False, True])
def test_the_models_edit_is_not_the_users(afterword, piece, home, fixed):
    if fixed:
        afterword("prose", "snapshot", "post-fixes", piece)
    model_edits(piece, "purr", "sleep")
    change(piece, "bark", "howl")
    assert learned(afterword) == [("bark", "howl")]
    assert next((home / ".afterword").rglob("*-post-review.md")).read_text() == TEXT


@pytest.mark.parametrize("with_original", [True, False])
def test_hand_edits_survive_a_later_edit_by_the_model(afterword, piece, with_original):
    change(piece, "bark", "howl")
    model_edits(piece, "purr", "sleep", with_original=with_original)
    change(piece, "night", "dawn")
    assert learned(afterword) == [("bark", "howl"), ("night", "dawn")]


def test_hand_edits_survive_a_second_review(afterword, piece):
    change(piece, "bark", "howl")
    model_edits(piece, "purr", "sleep")
    afterword("prose", "snapshot", "post-review", piece)
    assert learned(afterword) == [("bark", "howl")]


def test_a_write_through_a_link_is_followed(afterword, piece, project):
    (project / "link.md").symlink_to(piece)
    piece.write_text("All new.")
    hook("Write", {"file_path": "link.md", "content": "All new."})
    assert learned(afterword) == []


@pytest.mark.parametrize(
    ("command", "age", "is_models"),
    [
        ("sed -i s/purr/sleep/ post.md", 0, True),
        ("echo more >> post.md", 0, True),
        ("cat post.md | wc -w", 0, False),
        ("afterword prose diff post.md", 0, False),
        ("make test", 0, False),
        ("git add post.md", 600, False),
    ],
)
def test_a_shell_command_counts_only_if_it_can_have_written_the_piece(
    afterword, piece, command, age, is_models
):
    change(piece, "purr", "sleep")
    os.utime(piece, (0, piece.stat().st_mtime - age))
    hook("Bash", {"command": command}, duration_ms=60_000, tool_response={"stdout": ""})
    assert learned(afterword) == ([] if is_models else [("purr", "sleep")])


def test_another_file_leaves_the_snapshots_alone(piece, project, home):
    (project / "other.md").write_text("Other.")
    hook("Write", {"file_path": str(project / "other.md"), "content": "Other."})
    assert not list((home / ".afterword").rglob("*-post-fixes.md"))


def test_hand_edits_survive_a_command_that_writes_the_piece(afterword, piece):
    change(piece, "bark", "howl")
    run_hook("UserPromptSubmit", {"prompt": "Say that the cats sleep."})
    for old, new in (("purr", "sleep"), ("long", "through")):
        change(piece, old, new)
        hook("Bash", {"command": f"sed -i s/{old}/{new}/ post.md"}, tool_response={"stdout": ""})
    change(piece, "night", "dawn")
    assert learned(afterword) == [("bark", "howl"), ("night", "dawn")]


@pytest.mark.parametrize("stage", ["post-fixes", "post-review"])
def test_hand_edits_made_while_the_advisories_are_open_are_learned_once(afterword, project, piece, stage):
    Conversation(project).call("Write", {"file_path": str(piece), "content": TEXT})
    change(piece, "bark", "howl")
    for _ in range(2):
        afterword("prose", "snapshot", stage, piece)
    assert learned(afterword) == [("bark", "howl")]


def test_a_fix_that_no_hook_saw_is_still_the_models(afterword, project, piece):
    talk = Conversation(project)
    talk.call("Write", {"file_path": str(piece), "content": TEXT})
    talk.edit("post.md", "purr", "sleep")
    change(piece, "purr", "sleep")
    afterword("prose", "snapshot", "post-fixes", piece)
    assert learned(afterword) == []


def test_a_renamed_piece_keeps_its_snapshots(afterword, piece):
    change(piece, "bark", "howl")
    renamed = piece.rename(piece.with_name("pets.md"))
    edits = afterword("prose", "diff", renamed, "--json").json["edits"]
    assert [(edit["before"], edit["after"]) for edit in edits] == [("bark", "howl")]


def test_what_another_author_commits_is_not_the_users(afterword, piece, project):
    git(project, "add", "post.md")
    git(project, "commit", "-qm", "Draft")
    change(piece, "purr", "sleep")
    git(project, "commit", "-qam", "Theirs", "--author=Other <other@example.invalid>")
    change(piece, "bark", "howl")
    git(project, "commit", "-qam", "On the site", "--author=Test <noreply@example.invalid>")
    change(piece, "night", "dawn")
    assert learned(afterword) == [("bark at night", "howl at dawn")]
