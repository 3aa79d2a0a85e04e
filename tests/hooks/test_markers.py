import json
import os
import shlex
import shutil

import pytest

from learning.base.switches import set_switch
from learning.markers import comments
from learning.markers.marker_index import MarkerIndex
from tests.support.markers import leave, marker
from tests.support.plugin import git, run_hook
from tests.support.transcripts import Conversation


@pytest.fixture(autouse=True)
def _past_the_welcome(project):
    start()


def start(source="startup", **payload):
    """What the model and the user are told."""
    done = run_hook("SessionStart", {"source": source, **payload})
    assert (done.code, done.err) == (0, "")
    reply = done.json if done.out else {}
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")


def topics(afterword):
    return [found["topic"] for found in afterword("markers", "--json").json["markers"]]


def test_the_report_counts_by_kind_and_gives_the_command(project):
    first = leave(project, marker("a", "discovery"), marker("b", "convention"), session="1")
    second = leave(project, marker("c", "discovery"), session="2")
    leave(project, "Nothing here.")
    model, user = start()
    assert model.startswith(
        "🧠 learning-capture: 3 unprocessed markers across 2 transcripts\n"
        "  by kind: 1 convention, 2 discovery\n\n"
        f"→ Run: /save-learnings --from-markers --transcripts {first.path},{second.path}\n"
    )
    assert "request is done" in model
    assert "3 learning markers" in user
    assert "\n" not in user


@pytest.mark.parametrize(
    ("source", "told"), [("clear", True), ("resume", False), ("compact", False), ("fork", False)]
)
def test_only_a_new_conversation_is_told(project, source, told):
    leave(project, marker())
    assert any(start(source)) == told


def test_it_is_quiet_with_nothing_to_say_and_when_switched_off(project):
    leave(project, "Plain talk.")
    assert start() == ("", "")
    leave(project, marker())
    set_switch("reminders", False, project)
    assert start() == ("", "")


def test_dismissed_markers_are_gone_until_that_is_undone(project, afterword):
    leave(project, marker())
    assert "Dismissed 1 marker" in afterword("markers", "--dismiss").out
    assert start() == ("", "")
    assert not (project / ".claude").exists()
    assert afterword("undo").code == 0
    assert topics(afterword) == ["auth-refresh"]


def test_the_report_stays_small_however_many_markers_there_are(project, afterword):
    for number in range(300):
        leave(project, marker(f"t{number}", "bug-fix"), "<!-- learning\n")
    model, user = start()
    assert "300 unprocessed markers across 300 transcripts" in model
    assert len(model) + len(user) < 2000
    assert afterword("save", *model.split("/save-learnings ")[1].split("\n")[0].split()).code == 0
    assert topics(afterword) == []


def test_the_command_works_in_a_folder_with_a_space_and_a_comma(project, home, afterword, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "Ana, María"))
    leave(project, marker("a"))
    leave(project, marker("b"))
    arguments = shlex.split(start()[0].split("/save-learnings ")[1].split("\n")[0])
    assert "Saved 2 learnings" in afterword("save", *arguments).out


def test_only_the_assistants_own_text_counts(project, afterword):
    talk = Conversation(project)
    talk.user(marker("pasted"))
    talk.bash("cat notes", marker("tool-result"))
    talk.call("Write", {"content": marker("tool-input")})
    talk.assistant([{"type": "thinking", "thinking": marker("thought")}])
    talk.assistant(f"```\n{marker('fenced')}\n```")
    talk.record("api-request-blob", message={"role": "assistant", "content": marker("blob")})
    talk.compact(marker("summary"))
    talk.assistant(marker("real"))
    assert topics(afterword) == ["real"]


def test_a_fork_doubles_nothing_and_a_malformed_marker_is_reported_once(project, afterword):
    talk = leave(project, "Hello.", "<!-- learning\ntopic: cut\n" + marker("good"))
    shutil.copy(talk.path, talk.path.with_name("fork.jsonl"))
    model, user = start()
    assert "1 unprocessed marker " in model
    assert user.count(".jsonl:3: it is never closed") == 1
    assert "malformed" not in start()[1] + afterword("markers").out + afterword("save", "--from-markers").out
    assert (project / ".claude/wiki/good.md").exists()


def test_a_huge_line_and_an_unreadable_transcript_hide_no_other_marker(project, afterword):
    talk = leave(project, "x" * 9_000_000, marker("after"), "y" * 9_000_000 + "\n" + marker("within"))
    talk.path.with_name("dangling.jsonl").symlink_to("nowhere")
    os.mkfifo(talk.path.with_name("pipe.jsonl"))
    talk.path.with_name("junk.jsonl").write_bytes(b'\xff\0{"type":"assistant" <!-- learning\n')
    model, user = start()
    assert "2 unprocessed markers" in model
    assert "dangling.jsonl, which cannot be read" in user
    assert "cannot be read" not in start()[1]
    assert topics(afterword) == ["after", "within"]


def test_subfolders_and_worktrees_count_even_once_removed(project, afterword, monkeypatch):
    git(project, "commit", "-qm", "First", "--allow-empty")
    (project / "api").mkdir()
    leave(project / "api", marker("sub"))
    for name in ("deleted", "removed"):
        git(project, "worktree", "add", "-q", f"../{name}")
    leave(project.with_name("deleted"), marker("deleted"))
    shutil.rmtree(project.with_name("deleted"))
    with monkeypatch.context() as there:
        there.chdir(project.with_name("removed"))
        talk = Conversation(project.with_name("removed"))
        start(transcript_path=str(talk.path))
        talk.assistant(marker("removed"))
    git(project, "worktree", "remove", "../removed")
    project.with_name("shop-v2").mkdir()
    leave(project.with_name("shop-v2"), marker("neighbour"))
    assert topics(afterword) == ["sub", "deleted", "removed"]


def test_a_subagents_marker_goes_in_its_own_journal(project, afterword):
    parent = leave(project, "Delegating.")
    path = parent.path.with_suffix("") / "subagents" / "agent-1.jsonl"
    Conversation(project, path=path).assistant(marker(), isSidechain=True)
    path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "team:api"}))
    assert str(parent.path) in start()[0]
    afterword("save", "--transcripts", parent.path)
    assert len(list(project.glob(".claude/journal/*_team-api.md"))) == 1


def test_only_what_is_new_is_read(project, monkeypatch):
    talk = leave(project, marker("a"))
    MarkerIndex(project).survey()
    read, parse = [], comments.markers_on
    monkeypatch.setattr(comments, "markers_on", lambda line: read.append(line) or parse(line))
    assert len(MarkerIndex(project).survey()) == 1
    assert read == []
    talk.assistant(marker("b"))
    assert len(MarkerIndex(project).survey()) == 2
    assert len(read) == 1


def test_a_half_written_line_is_read_when_whole_and_a_rewritten_file_afresh(project, afterword):
    talk = leave(project, marker("a"), marker("b"))
    whole = talk.path.read_bytes()
    for size, expected in ((-30, ["a"]), (-1, ["a", "b"]), (None, ["a", "b"])):
        talk.path.write_bytes(whole[:size])
        assert topics(afterword) == expected
    talk.path.write_bytes(b"")
    leave(project, marker("c"), marker("d"), marker("e"), path=talk.path)
    assert topics(afterword) == ["c", "d", "e"]


def test_a_survey_that_runs_out_of_time_goes_on_later(project):
    leave(project, marker())
    assert MarkerIndex(project).survey(seconds=-1) == []
    assert len(MarkerIndex(project).survey(seconds=60)) == 1
