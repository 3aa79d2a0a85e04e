import shutil

from learning.guards import replay as replay_module
from learning.guards.language import parse_guard
from learning.guards.messages import DENIAL
from learning.guards.replay import replay
from learning.hosts.project import Project
from tests.support.transcripts import Conversation

NPM = {"command": "npm", "action": "deny"}


def replayed(project, raw=NPM):
    (result,) = replay([parse_guard(raw)], Project.at(project))
    return result


def test_each_hit_says_how_the_call_went(project):
    past = Conversation(project)
    past.bash("npm test")
    past.user("Thanks. Add a column for the price.")
    past.bash("cd web && npm ci", "no lockfile", failed=True)
    past.reject("Bash", {"command": "npm publish"})
    past.call("Bash", {"command": "npm ls"}, f"{DENIAL} says to deny it", failed=True)
    past.bash("grep npm README.md")
    past.bash("npm install")
    past.user("no, that's wrong, this project uses pnpm")
    result = replayed(project)
    assert [(hit.example, hit.outcome) for hit in result.hits] == [
        ("npm test", "ok"),
        ("cd web && npm ci", "failed"),
        ("npm publish", "rejected"),
        ("npm ls", "blocked"),
        ("npm install", "corrected"),
    ]
    summary, first, *_, warning = result.lines()
    assert "5 calls, in 1 of 1 past conversation" in summary
    assert first.endswith("npm test  (went well)")
    assert warning.startswith("Warning: it hits 1 call that went well")


def test_it_warns_of_a_guard_that_hits_nothing(project):
    assert replayed(project).lines() == ["Replay: there is no past conversation to try it on."]
    Conversation(project).bash("pnpm install")
    assert "Warning: it hits nothing" in replayed(project).lines()[1]


def test_a_fork_counts_once_a_subagent_counts_and_another_project_does_not(project, tmp_path):
    past = Conversation(project)
    past.bash("npm install")
    shutil.copy(past.path, past.path.with_name("fork.jsonl"))
    agent = past.path.with_suffix("") / "subagents" / "agent-1.jsonl"
    Conversation(project, path=agent, session=past.session).bash("npm test")
    Conversation(tmp_path / "other").bash("npm ci")
    result = replayed(project)
    assert (sorted(hit.example for hit in result.hits), result.conversations) == (
        ["npm install", "npm test"],
        1,
    )


def test_an_example_is_redacted_and_shows_the_match(project):
    token = "ghp_" + "aB3" * 12
    Conversation(project).bash(f"echo {'x' * 200} && npm login --token {token}")
    (hit,) = replayed(project).hits
    assert "npm login" in hit.example
    assert token[:10] not in hit.example


def test_edits_and_errors_replay_in_the_same_pass(project):
    past = Conversation(project)
    past.edit(project / "a.py", "x", "print(x)")
    rewrite = {"file_path": str(project / "b.py"), "content": "print(y)"}
    past.call("Write", rewrite, toolUseResult={"originalFile": "print(x)"})
    past.bash("echo ENOSPC", "ENOSPC")
    past.bash("make", "ENOSPC", failed=True)
    results = replay([parse_guard({"text": "print("}), parse_guard({"error": "ENOSPC"})], Project.at(project))
    assert [[hit.example for hit in result.hits] for result in results] == [["Edit ./a.py"], ["make"]]


def test_a_long_history_is_cut_to_its_newest_part_and_says_so(project, monkeypatch):
    past = Conversation(project)
    past.bash("npm run old", "x" * 5000)
    past.bash("npm run new")
    monkeypatch.setattr(replay_module, "MAX_BYTES", 3000)
    result = replayed(project)
    assert [hit.example for hit in result.hits] == ["npm run new"]
    assert "recent conversation" in result.lines()[0]
