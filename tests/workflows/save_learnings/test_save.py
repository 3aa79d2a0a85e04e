import itertools
import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learning.base.clock import today
from learning.text.frontmatter import split_frontmatter
from learning.text.markdown import sections
from tests.support.markers import definition, draft, journal, leave, marker, put, snapshot
from tests.support.plugin import REPO, git
from tests.support.secrets import SECRETS, leaks, leaks_under, planted

HEADINGS = [
    "Summary",
    "Learnings",
    "Auto-Created",
    "User-Approved Structural Changes",
    "Notes for Other Agents",
]
FACT = {"topic": "cache", "kind": "discovery", "body": "It is cold after a deploy."}


def waiting(afterword):
    return afterword("markers", "--json").json["markers"]


def pages(project):
    return sorted(path.stem for path in project.glob(".claude/wiki/*.md"))


def test_a_drafted_choice_is_read_in_any_letter_case(project, afterword):
    learning = {**FACT, "kind": "Bug_Fix", "to": "Wiki", "doc-impact": "README"}
    assert afterword("save", "--draft", draft(learnings=[learning])).code == 0
    assert pages(project) == ["cache"]


def test_markers_are_routed_by_kind_and_a_second_save_changes_no_byte(project, home, afterword):
    kinds = ["anti-pattern", "bug-fix", "convention", "decision", "discovery", "pattern"]
    leave(
        project, *(marker(kind, kind, "Always so.") for kind in kinds), "<!-- learning: A loose thought. -->"
    )
    done = afterword("save", "--from-markers", "--json").json
    assert pages(project) == [kind for kind in kinds if kind != "bug-fix"]
    path = project / f".claude/journal/{today()}_main.md"
    assert str(path) in done["written"]
    text = path.read_text()
    assert split_frontmatter(text)[0] == {
        "date": today(),
        "agent": "main",
        "tags": ["learning", *sorted([*kinds, "note"])],
    }
    assert [section.title for section in sections(text)] == HEADINGS
    assert "A loose thought." in text
    before = snapshot(project, home)
    again = afterword("save", "--from-markers", "--json").json
    assert (again["change"], again["written"]) == (None, [])
    assert snapshot(project, home) == before


def test_doc_impact_shows_as_docs_to_update(project, afterword):
    leave(
        project, *(marker(impact, impact=impact) for impact in ("none", "readme", "docs", "both", "breaking"))
    )
    expected = "Docs to update: README (readme, both); docs (docs, both); breaking change (breaking)"
    assert expected in afterword("save", "--from-markers").out


def test_markers_outside_the_chosen_transcripts_are_reported_next_time(project, afterword, monkeypatch):
    older, newer, live = (leave(project, marker(topic)) for topic in ("older", "newer", "live"))
    afterword("save", "--from-markers", "--transcripts", newer.path)
    newer.assistant(marker("late"))
    live.go_live(monkeypatch)
    afterword("save", "--from-markers")
    assert [found["topic"] for found in waiting(afterword)] == ["older", "late"]
    done = afterword("save", "--from-markers", "--transcripts", f"gone.jsonl,{older.session}")
    assert "gone.jsonl, which is missing" in done.out
    assert pages(project) == ["live", "newer", "older"]


def test_a_manual_save_leaves_the_state_alone_and_is_idempotent(project, home, afterword):
    leave(project, marker())
    fields = {"summary": "Tuned it.", "learnings": [{**FACT, "body": "First."}, FACT], "notes": ["Warm it."]}
    path = draft(**fields)
    afterword("save", "api-agent", "--draft", path)
    text = (project / f".claude/journal/{today()}_api-agent.md").read_text()
    assert "## Summary\n\n- Tuned it." in text
    assert "## Notes for Other Agents\n\n- Warm it." in text
    assert not path.exists()
    assert not (home / ".claude/state").exists()
    assert len(waiting(afterword)) == 1
    assert afterword("save", "api-agent", "--draft", draft(**fields), "--json").json["change"] is None


def test_a_draft_refines_the_route(project, afterword):
    leave(project, marker("a"), marker("b", "bug-fix"), "<!-- learning: Ports clash. -->")
    a, b, note = (found["hash"] for found in waiting(afterword))
    entries = [
        {"marker": a, "to": "journal"},
        {"marker": b, "page": "The merged truth."},
        {"marker": note, "topic": "ports", "to": "wiki"},
    ]
    afterword("save", "--from-markers", "--draft", draft(learnings=entries))
    assert pages(project) == ["b", "ports"]
    assert "The merged truth." in (project / ".claude/wiki/b.md").read_text()
    assert (
        afterword("save", "--from-markers", "--draft", draft(learnings=entries), "--json").json["change"]
        is None
    )


def test_a_dry_run_shows_what_a_draft_needs_and_writes_nothing(project, afterword):
    afterword("save", "--draft", draft(learnings=[FACT]))
    put(project / ".claude/agents/api.md", definition("api"))
    leave(project, marker("cache", body="It is warm."))
    before = snapshot(project)
    shown = afterword("save", "--from-markers", "--dry-run").out
    for part in (
        waiting(afterword)[0]["hash"],
        "-> wiki",
        f"now says: {FACT['body']}",
        "Agent api",
        "Draft: ~/",
    ):
        assert part in shown
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({**FACT, "topic": "../../x"}, "kebab-case"),
        ({**FACT, "agent": "../x"}, "agent"),
        ({**FACT, "agent": "ghost"}, "no agent named ghost"),
        ({**FACT, "to": "skill"}, "needs `skill`"),
        ({**FACT, "colour": "red"}, "not a known key"),
        ({"topic": "a"}, "needs `marker`"),
        ({"marker": "0" * 16}, "not in the chosen transcripts"),
    ],
)
def test_a_bad_draft_gets_one_line_and_nothing_is_lost(project, afterword, entry, cause):
    leave(project, marker())
    path = draft(learnings=[entry])
    done = afterword("save", "--from-markers", "--draft", path)
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert cause in done.err
    assert path.exists()
    assert not snapshot(project)
    assert len(waiting(afterword)) == 1


@pytest.mark.parametrize("arguments", [[], ["../x", "--all"], ["--all", "--transcripts", "a"]])
def test_wrong_usage(project, afterword, arguments):
    assert afterword("save", *arguments).code == 2


def test_a_journal_that_another_tool_began_is_added_to(project, afterword):
    old = "---\ntags: [x]\nmood: fine\n---\n\n## Learnings\n\n* auth-refresh (decision): Weekly.\n"
    old += "\n## Mine\n\nKeep.\n"
    path = put(project / f".claude/journal/{today()}_main.md", old.replace("\n", "\r\n"))
    leave(project, marker(body="Weekly."), marker("b", "bug-fix", "Second."))
    assert "1 was already in the journal" in afterword("save", "--from-markers").out
    data = path.read_bytes()
    assert b"Weekly.\r\n* **b** (bug-fix): Second." in data
    assert b"mood: fine" in data
    assert b"## Mine\r\n\r\nKeep." in data
    assert data.count(b"\n") == data.count(b"\r\n")


def test_undo_restores_the_files_and_the_markers(project, afterword):
    put(project / "CLAUDE.md", "# Shop\r\n")
    leave(project, marker())
    before = snapshot(project)
    afterword("undo", afterword("save", "--from-markers", "--json").json["change"])
    assert snapshot(project) == before
    assert len(waiting(afterword)) == 1


def test_a_worktree_gets_the_files_and_the_project_gets_the_state(project, afterword, monkeypatch):
    git(project, "commit", "-qm", "First", "--allow-empty")
    git(project, "worktree", "add", "-q", "../side")
    leave(project, marker())
    monkeypatch.chdir(project.with_name("side"))
    afterword("save", "--from-markers")
    monkeypatch.chdir(project)
    assert (pages(project), pages(project.with_name("side"))) == ([], ["auth-refresh"])
    assert waiting(afterword) == []


def test_a_link_in_the_repository_cannot_lead_the_wiki_elsewhere(project, tmp_path, afterword):
    (tmp_path / "outside").mkdir()
    (project / ".claude").mkdir()
    (project / ".claude/wiki").symlink_to(tmp_path / "outside")
    leave(project, marker())
    assert "leads through a link" in afterword("save", "--from-markers").err
    assert not snapshot(tmp_path / "outside")


def test_no_secret_is_written_or_printed(project, home, afterword):
    put(project / ".claude/skills/ship/SKILL.md", definition("ship"))
    lower = "xox" + "b-123456789012-abcdefghij1234567890abcd"
    leave(
        project,
        marker(lower),
        *(marker(f"t{n}", "convention", f"Always use {s.text}") for n, s in enumerate(SECRETS)),
    )
    proposal = {"change": "skill-core", "name": "ship", "text": planted(), "why": planted()}
    entry = {**FACT, "body": planted(), "skill": "ship", "summary": planted()}
    path = draft(learnings=[entry], notes=[planted()], summary=planted(), proposals=[proposal])
    said = (
        afterword("markers").out
        + afterword("markers", "--json").out
        + afterword("save", "--all", "--dry-run").out
    )
    done = afterword("save", "--from-markers", "--draft", path, "--json")
    applied = afterword("apply", done.json["plan"], "--select", "all")
    assert applied.code == 0
    assert leaks(said + done.out + applied.out) == []
    assert leaks_under(project) == leaks_under(home / ".afterword") == {}
    assert lower not in said + journal(project) + " ".join(pages(project))


def test_marker_text_is_inert_wherever_it_lands(project, afterword):
    skill = put(project / ".claude/skills/ship/SKILL.md", definition("ship"))
    leave(
        project,
        marker(body="See @~/.ssh/config and !`id` with $ARGUMENTS <script>\n## Sources\n---\nname: x"),
    )
    (found,) = waiting(afterword)
    entries = [{"marker": found["hash"], "to": "wiki"}, {"marker": found["hash"], "skill": "ship"}]
    afterword("save", "--from-markers", "--draft", draft(learnings=entries))
    for path, data in snapshot(project).items():
        assert b".ssh/config" in data
        assert not re.search(rb"\s@~|!`|<script", data), path
    assert "$ARGUMENTS" not in skill.read_text()


PIECES = [
    "\n",
    "\n\n",
    "## Sources",
    "# x",
    "```",
    "---",
    "- ",
    "> ",
    "===",
    "word",
    "    ",
    "<div>",
    "[a]: b",
    "~~~",
]
bodies = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "".join(pieces) + "\nend")


@settings(max_examples=40)
@given(st.lists(bodies, min_size=1, max_size=3))
def test_no_body_changes_the_shape_of_a_file_and_saving_it_again_does_nothing(project, afterword, texts):
    agent = put(project / ".claude/agents/api.md", definition("api"))
    for body in texts:
        entries = [{**FACT, "body": body}, {**FACT, "body": body, "agent": "api"}]
        assert afterword("save", "--draft", draft(learnings=entries)).code == 0
        assert afterword("save", "--draft", draft(learnings=entries), "--json").json["change"] is None
    shapes = {
        project / ".claude/wiki/cache.md": ["Cache", "Current state", "Sources"],
        project / f".claude/journal/{today()}_main.md": HEADINGS,
        project / "CLAUDE.md": ["Wiki"],
        agent: ["Knowledge Base", "Cache"],
    }
    for path, titles in shapes.items():
        assert [section.title for section in sections(path.read_text())] == titles


def killed_at(step, run):
    """Run in a child that dies before its `step`-th write. True if it did."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        return code == 9
    writes = itertools.count()

    def audit(event, arguments):
        creates = event == "open" and arguments[2] & os.O_CREAT
        if (creates or event in ("os.rename", "os.remove", "os.mkdir", "os.chmod")) and next(writes) == step:
            os._exit(9)

    try:
        sys.addaudithook(audit)
        os._exit(run().code)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_save_killed_at_any_step_loses_no_marker_and_doubles_none(tmp_path, home, afterword, monkeypatch):
    for step in itertools.count():
        project = tmp_path.resolve() / f"p{step}"
        put(project / "CLAUDE.md", "# Shop\n")
        agent = put(project / ".claude/agents/api.md", definition("api"))
        monkeypatch.chdir(project)
        leave(
            project,
            marker("a", body="Alpha."),
            marker("b", "convention", "Never beta."),
            marker("c", body="Gamma."),
        )
        entries = [{"marker": waiting(afterword)[2]["hash"], "agent": "api"}]
        path = put(tmp_path / "draft.json", json.dumps({"learnings": entries}))
        died = killed_at(step, lambda path=path: afterword("save", "--from-markers", "--draft", path))

        left = len(waiting(afterword))
        assert (left, pages(project), bool(journal(project))) in ((3, [], False), (0, ["a", "b"], True))
        done = afterword("save", "--from-markers", "--draft", path, "--json").json
        assert [journal(project).count(f"): {body}") for body in ("Alpha.", "Never beta.", "Gamma.")] == [
            1,
            1,
            1,
        ]
        assert agent.read_text().count("Gamma.") == (project / "CLAUDE.md").read_text().count("Alpha.") == 1
        assert "New rule: b" in done["questions"][0]["question"]
        assert waiting(afterword) == []
        assert len(snapshot(project)) == 7
        if not died:
            break
    assert step > 20


def test_the_state_file_is_written_last(project, home, afterword, monkeypatch):
    leave(project, marker("a", "convention", "Never so."))
    renamed, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: renamed.append(str(new)) or replace(old, new))
    afterword("save", "--from-markers")
    theirs = [path for path in renamed if "/.afterword/" not in path]
    assert len(theirs) == 4
    assert theirs[-1].endswith("learning-capture-state.json")


def test_saves_at_once_lose_and_double_nothing(project, afterword):
    talks = [
        leave(project, marker(f"t{n}", body=f"Fact {n}."), marker("all", body="Shared.")) for n in range(4)
    ]
    selections = [["--transcripts", talk.path] for talk in talks] + [["--all"]]
    env = {**os.environ, "PYTHONPATH": str(REPO)}
    command = [sys.executable, "-m", "learning", "save"]
    saves = [subprocess.Popen([*command, *each], env=env, stdout=subprocess.DEVNULL) for each in selections]
    assert [save.wait() for save in saves] == [0] * 5
    assert (
        sorted(re.findall(r"\*\*(\w+)\*\*", journal(project)))
        == pages(project)
        == ["all", "t0", "t1", "t2", "t3"]
    )
    assert waiting(afterword) == []
