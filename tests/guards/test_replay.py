import os
import re
import shutil
import time

import pytest

from learning.consent.drafts import load_draft
from learning.guards import past as past_module
from learning.guards.language import parse_guard
from learning.guards.messages import DENIAL
from learning.guards.replay import Taught, replay, replay_lessons
from learning.hosts.project import Project
from learning.workflows.aprende import proposing
from learning.workflows.aprende.lesson_draft import Draft
from tests.support.lessons import LESSON, draft, propose, save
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
    assert "5 times, in 1 of 1 past conversation" in summary
    assert first.endswith("npm test  (went well)")
    assert warning.startswith("Warning: it hits 1 call that went well")


def test_no_hit_in_little_history_shows_nothing(project):
    assert replayed(project).lines() == ["Replay: there is no past conversation to try it on."]
    Conversation(project).bash("pnpm install")
    assert "too thin to tell" in replayed(project).lines()[1]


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
    monkeypatch.setattr(past_module, "MAX_BYTES", 3000)
    result = replayed(project)
    assert [hit.example for hit in result.hits] == ["npm run new"]
    assert "recent conversation" in result.lines()[0]


LINT = {"at": "finish", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"}
PUSH = {"command": "git push", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"}


def test_a_finish_is_the_agents_last_words_before_the_user_speaks(project):
    past = Conversation(project)
    past.user("Add a column.")
    past.edit(project / "a.go", "a", "b")
    past.assistant("Now the linter.")
    past.bash("make lint")
    past.assistant("Done.")
    past.user("And another.")
    past.edit(project / "b.go", "a", "b")
    past.assistant("Next I will")
    past.interrupt()
    past.user("Go on.")
    past.assistant("Done.")
    past.user("The linter fails.")
    past.edit(project / "c.go", "a", "b")
    past.assistant("Done.")
    result = replayed(project, LINT)
    assert [(hit.example, hit.asked_for) for hit in result.firings] == [
        ("finished after changing b.go", True),
        ("finished after changing c.go", False),
    ]
    assert (result.prompts, result.rate, result.asked_after) == (4, 50, 1)
    assert "After 1 of those, you mentioned its subject, perhaps for another reason." in result.lines()
    result = in_its_lesson(project, LINT, "Lint first", "The linter fails.")
    assert "After 1 of those, you had to say it yourself." in result.lines(examples=0)
    taught = "\n".join(result.lines())
    assert "After 1" not in taught and "mentioned" not in taught
    assert "b.go  (you then had to step in)" in taught


def test_a_batch_of_changes_is_one_firing(project):
    past = Conversation(project)
    for _ in range(2):
        past.edit(project / "a.go", "a", "b")
        for _ in range(5):
            past.bash("git push")
    result = replayed(project, PUSH)
    assert (len(result.hits), len(result.firings)) == (10, 2)
    assert "too broad" not in "".join(result.lines())


def test_what_a_workflows_subagent_did_counts_in_its_place(project):
    past = Conversation(project)
    path = past.path.with_suffix("") / "subagents" / "workflows" / "w1" / "agent-1.jsonl"
    agent = Conversation(project, path=path, session=past.session)
    past.bash("git push origin early")
    time.sleep(0.002)
    agent.call("Edit", {"file_path": str(project / "a.go")}, isSidechain=True)
    time.sleep(0.002)
    past.bash("git push origin late")
    assert [hit.example for hit in replayed(project, PUSH).firings] == ["git push origin late"]


def test_a_history_from_another_machine_brings_its_root_and_branches(project, tmp_path):
    past = Conversation("/Users/ana/shop", path=tmp_path / "theirs.jsonl")
    for branch in ("topic", "main"):
        call = {"type": "tool_use", "id": branch, "name": "Write", "input": {"file_path": f"src/{branch}.go"}}
        past.assistant([call], gitBranch=branch)
    guard = parse_guard({"path": "src/*", "branch": "main", "action": "deny"})
    (result,) = replay([guard], Project.at(project), [past.path])
    assert [hit.example for hit in result.firings] == ["Write src/main.go"]


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("cat -A f | head", "cat: illegal option -- A\nusage: cat [-belnstuv]", "failed"),
        ("cat -A f; make", "Error: no rule", "failed"),
        ("cat -A log | head", "error: disk full$", "ok"),
    ],
)
def test_a_failure_that_a_pipe_hid_did_not_go_well(project, command, output, outcome):
    Conversation(project).bash(command, output)
    result = replayed(project, {"command": "cat -A", "action": "deny"})
    assert [hit.outcome for hit in result.hits] == [outcome]
    assert ("Warning" in "".join(result.lines())) == (outcome == "ok")


@pytest.mark.parametrize(
    ("raw", "missed"),
    [
        (LINT, {"golangci-lint run": 2, "make lint-go": 1}),
        ({"command": "pytest"}, {"uv run pytest": 1}),
        ({"command": "git push --force"}, {"git push --force-with-lease": 1}),
    ],
)
def test_it_lists_the_spellings_that_a_guard_misses(project, raw, missed):
    past = Conversation(project)
    past.bash("golangci-lint run ./... | tail; grep lint Makefile; git commit -m lint")
    past.bash("cd web && golangci-lint run && make lint-go && make lint")
    past.bash("uv run pytest -q; pytest; git push -f; git push --force-with-lease")
    assert replayed(project, raw).near_misses == missed


@pytest.mark.parametrize(("turns", "nags"), [(14, True), (15, False)])
def test_it_warns_of_a_guard_that_would_nag(project, turns, nags):
    past = Conversation(project)
    for turn in range(turns):
        past.user("Go on.")
        if turn < 3:
            past.edit(project / "a.go", "a", "b")
        past.assistant("Done.")
    result = replayed(project, LINT)
    assert result.nags == ("narrower glob" in result.lines()[-1]) == nags


def in_its_lesson(project, raw, advice, *tellings):
    ((result,),) = replay_lessons([Taught([parse_guard(raw)], advice, tellings)], Project.at(project))
    return result


@pytest.mark.parametrize("words", ["we're a pnpm shop", "このリポジトリは pnpm です"])
def test_the_call_that_taught_the_lesson_counts_for_its_guard(project, words):
    past = Conversation(project)
    past.bash("npm install")
    for _ in range(8):
        past.bash("ls")
    past.user(words)
    result = in_its_lesson(project, NPM, "Use pnpm", words)
    assert [hit.outcome for hit in result.hits] == ["corrected"]
    assert "too broad" not in "".join(result.lines())


def test_so_does_one_just_before_an_interrupt(project):
    past = Conversation(project)
    past.bash("npm install")
    past.interrupt()
    past.user("hmm")
    assert replayed(project).lines()[-1].endswith("npm install  (you interrupted the agent)")


@pytest.mark.parametrize(
    ("command", "advice", "missed"),
    [
        ("pytest", "Run the tests with `uv run pytest`", {"poetry run pytest"}),
        ("pytest", "Run the tests through uv", {"poetry run pytest"}),
        ("git push --force", "Push with --force-with-lease", set()),
        ("git push --force", "Never rewrite what was pushed", {"git push --force-with-lease"}),
    ],
)
def test_the_remedy_is_never_offered_as_a_spelling(project, command, advice, missed):
    Conversation(project).bash("uv run pytest; poetry run pytest; git push --force-with-lease")
    assert set(in_its_lesson(project, {"command": command, "action": "deny"}, advice).near_misses) == missed


def test_no_hit_is_put_down_to_a_misfit_or_to_prevention(project):
    past = Conversation(project)
    for _ in range(40):
        past.user("Go on.")
    past.bash("yarn add left-pad")
    past.user("No, that's wrong, use pnpm.")
    assert "preventive" in in_its_lesson(project, NPM, "Use pnpm").lines()[-1]
    assert "misses the very mistake" in in_its_lesson(project, NPM, "Use pnpm", "use pnpm").lines()[-1]


def test_the_picker_has_one_example_for_each_of_several_guards(project):
    past = Conversation(project)
    past.user("Go on.")
    for command in ("npm ci", "npm test", "npm audit"):
        past.bash(command)
    drafted = [{**LESSON, "guard": NPM}, {**LESSON, "title": "Sign every commit"}]
    plan = proposing.propose(load_draft(draft(*drafted), Draft), Project.at(project)).plan
    assert len(re.findall(r"\d  npm ", plan.listing)) == 3
    assert len(re.findall(r"\d  npm ", plan.bare_listing)) == 1


def test_guards_that_are_each_quiet_enough_may_nag_together(afterword, project):
    past = Conversation(project)
    for turn in range(20):
        past.user("Go on.")
        if turn < 3:
            past.edit(project / "a.go", "a", "b")
            past.bash("npm ci")
        past.assistant("Done.")
    drafted = [{**LESSON, "guard": NPM}, {**LESSON, "title": "Lint first", "guard": LINT}]
    warning = "Warning: together, these 2 guards would have spoken 6 times: 30 for each 100 prompts."
    assert warning in propose(afterword, *drafted)["listing"]
    check = {"at": "finish", "changed": "*.go", "check": "make test", "action": "deny"}
    with_a_check = propose(afterword, *drafted, {**LESSON, "title": "Leave it green", "guard": check})
    assert "the 2 guards that can hold up the work would have spoken 6" in with_a_check["listing"]
    telling = {**LESSON, "title": "Mind the Go style", "guard": {"path": "*.go", "action": "tell"}}
    assert "would have spoken 6" in propose(afterword, *drafted, telling)["listing"]
    save(afterword, *drafted)
    assert warning in afterword("guard", "test").out
    assert warning in afterword("review").out
    report = afterword("guard", "test", "--json").json
    assert (report["prompts"], report["per_100_prompts"]) == (20, 30)
    kinds = {row["lesson"]: {each["sends_back"] for each in row["firings"]} for row in report["guards"]}
    assert kinds == {"lesson_lint-first": {True}, "lesson_use-pnpm-in-this-repo": {False}}
    assert not any(row["nags"] for row in report["guards"])


def test_a_prompt_and_the_other_keys_are_each_an_exception(project):
    past = Conversation(project)
    past.user("Use npm this once.")
    past.bash("npm install a")
    past.user("Go on.")
    past.bash("npm view b")
    past.bash("npm install c")
    result = replayed(project, {**NPM, "unless": {"command": "npm view", "prompt": "use npm"}})
    assert [hit.example for hit in result.hits] == ["npm install c"]


def test_a_space_at_the_end_of_a_text_can_be_seen(afterword, project):
    lesson = {**LESSON, "guard": {"path": "*.go", "text": "func ", "action": "tell"}}
    assert 'adds `"func "` to' in propose(afterword, lesson)["listing"]


def test_a_replay_held_to_some_conversations_still_leaves_out_what_a_fork_copied(project):
    past = Conversation(project)
    past.bash("npm install")
    other = Conversation(project)
    other.bash("pnpm install")
    whole = replayed(project)
    assert whole.met_in == {past.session}

    copied = past.path.read_text().replace(past.session, "fork")
    past.path.with_name("fork.jsonl").write_text(copied)
    os.utime(past.path, (1, 1))
    guards = [parse_guard(NPM)]
    (held,) = replay(guards, Project.at(project), only_in=whole.met_in)
    assert held.hits == whole.hits
    (elsewhere,) = replay(guards, Project.at(project), only_in={other.session, "fork"})
    assert elsewhere.hits == []
