import json
import re

import pytest

from tests.support.transcripts import Conversation
from tests.workflows.prose.story import DRAFT, EDITED, files_in

FINDINGS = """
hard_fails:
  - {line: 1, pattern: Stock word, current: a tapestry, fix: a mix}
advisories:
  - {line: 3, pattern: Hedge, current: "I rather | think", fix: ""}
  - {line: 5, pattern: Formal word, current: utilise, fix: use}
  - {line: 9, pattern: Summary, current: "In summary,\\nbread", fix: Cut it.}
"""


def changes(afterword, *file):
    return [
        (edit["before"], edit["after"]) for edit in afterword("prose", "diff", *file, "--json").json["edits"]
    ]


def test_both_stages_use_the_documented_names_and_keys(afterword, project, snapshots):
    piece = project / "my-post.md"
    piece.write_bytes(b"\xef\xbb\xbfFirst.\r\n")
    first = afterword(
        "prose", "snapshot", "post-review", "my-post.md", "--register", "Personal", "--json"
    ).json
    piece.write_text("Second.")
    entry = afterword("prose", "snapshot", "post-fixes", piece, "--json").json["entry"]

    stem = f"my-post-{entry['timestamp']}"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d-\d{4}", entry["timestamp"])
    assert entry == {**first["entry"], "postFixes": f"{stem}-post-fixes.md"}
    assert first["entry"] == {
        "piece": "my-post",
        "timestamp": entry["timestamp"],
        "register": "personal",
        "postReview": f"{stem}-post-review.md",
        "reviewFindings": f"{stem}-review-findings.md",
        "file": str(piece),
    }
    assert json.loads((snapshots / "manifest.json").read_text()) == {"snapshots": [entry]}
    assert (snapshots / entry["postReview"]).read_bytes() == b"\xef\xbb\xbfFirst.\r\n"
    assert (snapshots / entry["postFixes"]).read_text() == "Second."
    assert (snapshots / entry["postFixes"]).stat().st_mode & 0o077 == 0


def test_namesakes_and_snapshots_in_one_minute_do_not_collide(afterword, reviewed, snapshots):
    reviewed("a/index.md", "An early draft.")
    first, second = reviewed("a/index.md", "Cats purr."), reviewed("b/index.md", "Dogs bark.")
    first.write_text("Cats hiss.")
    second.write_text("Dogs howl.")
    assert len(list(snapshots.glob("index-*"))) == 9
    assert changes(afterword, first) == [("purr", "hiss")]
    assert changes(afterword, second) == changes(afterword) == [("bark", "howl")]


def test_a_namesake_never_borrows_a_snapshot_but_a_moved_file_keeps_its_own(afterword, reviewed, project):
    piece = reviewed("a/index.md", "Cats purr.")
    (project / "index.md").write_text("Cats hiss.")
    assert "has no snapshot" in afterword("prose", "diff", "index.md").err
    piece.unlink()
    assert changes(afterword, "index.md") == [("purr", "hiss")]
    (project / "index.md").write_text("A new piece, on dogs.")
    assert "has no snapshot" in afterword("prose", "diff", "index.md").err


def test_an_advisory_names_the_line_that_has_its_words_now(afterword, project):
    (project / "a.md").write_text("We utilise it.\n\nIn summary,\nbread. We\nutilise it.\n")
    (project / "found.yaml").write_text(FINDINGS)
    table = afterword("prose", "snapshot", "post-review", "a.md", "--findings", "found.yaml").out
    assert re.findall(r"(?m)^\| \d \| (\d)", table) == ["3", "5", "3"]


@pytest.mark.parametrize("command", [["review"], ["snapshot", "post-review"]])
@pytest.mark.parametrize("name", ["app.cfg", "../notes.md"])
def test_the_model_cannot_read_through_the_gate_what_it_has_not_seen(
    afterword, project, monkeypatch, command, name
):
    file = (project / name).resolve()
    file.write_text("Private.")
    talk = Conversation(project).go_live(monkeypatch)
    talk.call("Read", {"file_path": str(file)}, "Denied.", failed=True)
    assert "nor one that the agent has handled" in afterword("prose", *command, name).err
    talk.call("Write", {"file_path": str(file), "content": "Private."})
    assert afterword("prose", *command, name).code == 0


def test_the_post_review_snapshot_stands_in_for_a_skipped_stage(afterword, project):
    (project / "a.md").write_text("Cats purr.")
    afterword("prose", "snapshot", "post-review", "a.md")
    (project / "a.md").write_text("Cats hiss.")
    assert changes(afterword) == [("purr", "hiss")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_saving_in_another_form_is_not_an_edit(afterword, reviewed, encoding):
    piece = reviewed(text="Café — “so”.\n\nMore.\n")
    piece.write_bytes("Café —\r\n“so”.\r\n\r\nMore.".encode(encoding))
    assert changes(afterword) == []


def test_each_advisory_decision_is_recorded_and_outlives_cleanup(afterword, project, data, propose, decide):
    (project / "post.md").write_text(DRAFT)
    (project / "findings.yaml").write_text(FINDINGS)
    shown = afterword("prose", "snapshot", "post-review", "post.md", "--findings", "findings.yaml").out
    assert "| # | Line | Pattern | Current | Proposed fix |\n" in shown
    assert "| 1 | 3 | Hedge | I rather \\| think | (cut) |\n" in shown

    def post_fixes(*flags):
        return afterword("prose", "snapshot", "post-fixes", "post.md", *flags)

    assert "no advisory row 4" in post_fixes("--accepted", "4").err
    assert post_fixes("--accepted", "1-2", "--rejected", "2").code == 2
    assert post_fixes("--accepted", "all").code == 2
    assert "no decision: 3." in post_fixes("--accepted", "1", "--rejected", "2").out
    assert "no decision" not in post_fixes("--modified", "3").out

    (project / "post.md").write_text(EDITED)
    decide(propose(), "approve", "reject", "skip")
    assert (data / "learning" / "decisions.md").read_text().split("\n")[4:-1] == [
        '- Advisory "Hedge": accepted',
        '- Advisory "Formal word": rejected',
        '- Advisory "Summary": modified',
        '- Rule "Drops softeners": approved',
        '- Rule "Shortens verbs": rejected',
        '- Rule "Cuts the closing summary": deferred',
    ]


def test_only_the_newest_sets_are_kept(reviewed, snapshots, monkeypatch):
    monkeypatch.setattr("learning.workflows.prose.snapshots.MAX_SETS", 2)
    for name in "abc":
        reviewed(f"{name}.md")
    assert sorted({path.name[0] for path in snapshots.glob("*.md")}) == ["b", "c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prepare", "other.md"], "has no snapshot, and no transcript"),
        (["prepare", "gone.md"], "does not exist"),
        (["prepare", "."], "not a regular file"),
        (["diff", "photo.png"], "is binary"),
        (["diff", "huge.md"], "larger than"),
        (["snapshot", "post-review", "photo.png"], "is binary"),
        (["snapshot", "post-review", "other.md", "--register", "../x"], 'no register "../x"'),
        (["snapshot", "post-fixes", "other.md"], "no post-review snapshot"),
        (["propose", "../../x", "other.md"], "no case"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(afterword, reviewed, project, data, arguments, message):
    reviewed()
    (project / "other.md").write_text("Mine.")
    (project / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81")
    (project / "huge.md").write_text("word " * 300_000)
    before = files_in(data)
    done = afterword("prose", *arguments)
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert message in done.err
    assert files_in(data) == before


def test_an_emptied_file_teaches_nothing(afterword, edited):
    edited.write_text("")
    assert "is empty" in afterword("prose", "prepare").err


def test_no_piece_at_all(afterword):
    assert "no snapshot of any piece" in afterword("prose", "prepare").err


@pytest.mark.parametrize(
    "damage",
    [
        "",
        '{"snapshots": [',
        "[]",
        '{"snapshots": [{"piece": "post"}]}',
        '{"snapshots": [{"piece": "a", "timestamp": "1", "register": "a", "postReview": "../../x"}]}',
    ],
)
@pytest.mark.parametrize("command", [["prepare"], ["snapshot", "post-review"], ["snapshot", "post-fixes"]])
def test_a_damaged_manifest_is_named_and_left_alone(afterword, edited, snapshots, damage, command):
    (snapshots / "manifest.json").write_text(damage)
    before = files_in(snapshots)
    assert "manifest.json is damaged" in afterword("prose", *command, edited).err
    assert files_in(snapshots) == before


def test_a_lost_last_snapshot_is_not_replaced_by_the_first(afterword, edited, snapshots):
    next(snapshots.glob("*-post-fixes.md")).unlink()
    assert "post-fixes.md is missing" in afterword("prose", "diff").err


def test_a_register_deleted_since_writing_is_named(afterword, reviewed, data):
    (data / "registers").mkdir(parents=True)
    (data / "registers" / "work.md").write_text("# Work\n")
    reviewed().write_text(EDITED)
    (data / "registers" / "work.md").unlink()
    assert 'no register "work"' in afterword("prose", "prepare").err
    assert afterword("prose", "prepare", "--register", "personal").code == 0
