import os
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.base.errors import AfterwordError
from learning.changes.applying import apply_change
from learning.changes.reverting import undo
from learning.hosts.project import Project
from tests.support.lessons import DOC, propose, save, snapshot


def change(stage):
    return apply_change("Test", Project.here(), stage)


def append(path, text="more\n", **options):
    return change(lambda files: files.write(path, (files.read(path) or "") + text, **options))


def test_a_link_and_a_mode_are_kept(project):
    (project / "AGENTS.md").write_text("a\n")
    (project / "AGENTS.md").chmod(0o640)
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    append(project / "CLAUDE.md")
    assert (project / "CLAUDE.md").is_symlink()
    assert snapshot(project)[project / "AGENTS.md"] == (b"a\nmore\n", 0o100640)


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: path.write_text("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"), "merge-conflict"),
        (lambda path: (path.write_text("a"), path.chmod(0o444)), "read-only"),
        (lambda path: path.mkdir(), "not a regular file"),
        (lambda path: path.symlink_to("../outside.md"), "leads through a link"),
        (lambda path: path.symlink_to(".git/config"), "leads through a link"),
        (lambda path: path.symlink_to("build.sh"), "leads through a link"),
        (lambda path: path.symlink_to(Path.home() / ".claude" / "CLAUDE.md"), "leads through a link"),
    ],
)
def test_one_bad_target_stops_the_whole_change(project, home, prepare, cause):
    prepare(project / "b.md")
    before = snapshot(project.parent, home)
    with pytest.raises(AfterwordError, match=cause):
        change(lambda files: [files.write(project / name, "new\n") for name in ("a.md", "b.md")])
    assert snapshot(project.parent, home) == before


def test_a_conflict_in_a_fence_is_an_example(project):
    (project / "a.md").write_text("```\n<<<<<<< HEAD\n=======\n>>>>>>> x\n```\n")
    assert append(project / "a.md").written == [project / "a.md"]


def test_a_linked_folder_is_followed_once_the_user_allows_it(project, afterword):
    (project.parent / "shared").mkdir()
    (project / "wiki").symlink_to("../shared")
    with pytest.raises(AfterwordError, match="config allowed-link"):
        append(project / "wiki" / "a.md")
    afterword("config", "allowed-link", project.parent / "shared")
    assert append(project / "wiki" / "a.md").written == [project.parent / "shared" / "a.md"]


def test_a_file_saved_during_the_change_is_not_overwritten(project):
    def stage(files):
        files.write(project / "a.md", "ours")
        files.write(project / "b.md", "ours")
        (project / "b.md").write_text("theirs")

    with pytest.raises(AfterwordError, match="changed just now"):
        change(stage)
    assert {path.name: content for path, (content, _) in snapshot(project).items()} == {"b.md": b"theirs"}


NAMES = st.sampled_from(["a", "b", "d/c", "d/e/f"])


@settings(max_examples=30)
@given(
    st.dictionaries(NAMES, st.binary(max_size=5)),
    st.lists(st.dictionaries(NAMES, st.none() | st.binary(max_size=5)), max_size=3),
)
def test_undo_restores_every_byte(tmp_path_factory, start, changes):
    root = tmp_path_factory.mktemp("undo").resolve()
    for name, data in start.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
        (root / name).chmod(0o604)
    project, history = Project(root, root), []
    for edits in changes:

        def stage(files, edits=edits):
            for name, data in edits.items():
                files.delete(root / name) if data is None else files.write_bytes(root / name, data)

        before = snapshot(root)
        if apply_change("Test", project, stage).id:
            history.append(before)
        assert apply_change("Again", project, stage).id is None
    for before in reversed(history):
        undo(project, None)
        assert snapshot(root) == before


def test_undo_refuses_to_discard_a_hand_edit(project, afterword):
    save(afterword, DOC)
    (project / "AGENTS.md").write_text("mine")
    before, done = snapshot(project), afterword("undo")
    assert (done.code, snapshot(project)) == (1, before)
    assert "AGENTS.md has changed since" in done.err


def test_bookkeeping_never_blocks_an_undo(project):
    change(
        lambda files: (
            files.write(project / "a", "1"),
            files.write(project / "log", "1", undo="if-untouched"),
        )
    )
    (project / "log").write_text("2")
    undo(Project.here(), None)
    assert [path.name for path in snapshot(project)] == ["log"]


def test_log_lists_changes_and_an_undo_can_be_undone(project, afterword):
    first = append(project / "a").id
    reversal = afterword("undo", "--json").json["change"]
    assert [(c["change"], c["undone"]) for c in afterword("log", "--json").json["changes"]] == [
        (reversal, False),
        (first, True),
    ]
    assert "already undone" in afterword("undo", first).out
    assert "nothing to undo" in afterword("undo").err
    afterword("undo", reversal)
    assert (project / "a").read_text() == "more\n"


def test_an_edit_is_redone_on_text_that_changed_after_the_plan(project, afterword):
    plan = propose(afterword, DOC)["plan"]
    (project / "CLAUDE.md").write_text("## Commands\n\n- make\n")
    afterword("apply", plan, "--select", "1")
    assert (project / "CLAUDE.md").read_text().startswith("## Commands\n\n- make\n- Run tests")


def test_old_working_files_are_swept(project, home, afterword):
    save(afterword, DOC)
    ours, long_ago = home / ".afterword", time.time() - 31 * 86400
    for path in ours.rglob("*"):
        os.utime(path, (long_ago, long_ago))
    latest = append(project / "a").id
    assert [path.name for path in (*ours.glob("changes/*"), *ours.glob("plans/*"))] == [latest]


def test_a_home_of_a_newer_format_is_refused_untouched(project, home, afterword):
    (home / ".afterword").mkdir()
    (home / ".afterword" / "format").write_text("2\n")
    done = afterword("config", "model", "x")
    assert (done.code, os.listdir(home / ".afterword")) == (1, ["format"])
    assert "Update afterword" in done.err
