"""What `afterword scan` lists as coming back, and what it must not."""

import pytest

from tests.support.transcripts import Conversation
from tests.workflows.history.talks import asked_for, mended, said


def recurring(afterword, *args):
    return [item for item in afterword("scan", "--json", *args).json["recurring"] if not item["routine"]]


def failed(project, command, error):
    return Conversation(project).bash(command, error, failed=True)


def test_questions_with_no_cue_are_one_theme_with_every_occurrence(afterword, project):
    asked = ["is there a migration?", "can we add a migration for that", "ok, and the migration?"] * 4
    talks = [said(project, text) for text in asked]
    said(project, "make the header blue")
    (item,) = recurring(afterword)
    assert (item["conversations"], set(item["refs"])) == (12, {talk.ref for talk in talks})


@pytest.mark.parametrize(
    "texts",
    [
        ("yeah, let's paint the shed", "yeah let's deploy"),
        ("squash the commits", "don't squash the commits"),
        ("never commit secrets", "never commit to main"),
    ],
)
def test_filler_or_an_opposite_makes_no_theme(afterword, project, texts):
    for text in texts:
        said(project, text)
    assert recurring(afterword) == []


@pytest.mark.parametrize(
    ("refusal", "request_"),
    [
        ("not master", "yes, commit to master"),
        ("don't push to master", "commit and push to master"),
        ("no docstrings", "add the docstrings"),
        ("nicht auf master committen", "ja, auf master committen"),
    ],
)
def test_a_refusal_is_not_grouped_with_the_request_for_that_thing(afterword, project, refusal, request_):
    refused = {said(project, refusal).ref for _ in range(2)}
    for _ in range(2):
        said(project, request_)
    found = afterword("scan", "--json").json
    assert refused in [set(item["refs"]) for item in found["recurring"]]


def test_a_complaint_is_grouped_with_the_refusal(afterword, project):
    for text in ("no docstrings", "remove the docstrings", "why did you add docstrings?"):
        said(project, text)
    assert [item["conversations"] for item in recurring(afterword)] == [3]


def test_an_acknowledgement_in_any_language_is_no_item_and_a_terse_request_is(afterword, project):
    nods = [
        "はい",
        "はい、お願いします",
        "好的，继续",
        "감사합니다",
        "да, давай",
        "oui",
        "Danke!",
        "ja, mach weiter",
        "sim, pode continuar",
        "lgtm",
        "perfect",
    ]
    for text in [*nods, "gofmt?", "lint"] * 3:
        said(project, text)
    found = afterword("scan", "--json").json
    listed = {item["summary"] for item in found["recurring"] + found["habitual"]}
    assert listed == {"gofmt?", "lint", "Add a page."}


def test_habitual_requests_are_listed_apart_and_a_rule_in_their_words_is_not(afterword, project):
    for text in ("commit it", "ok, commit that", "commit"):
        asked_for(project, text, "git add . && git commit -m x")
    for text in ("never push to main", "don't push to main"):
        asked_for(project, text, "git push origin topic")
    found = afterword("scan", "--json").json
    assert ["main" in item["summary"] for item in found["recurring"]] == [True]
    assert [item["conversations"] for item in found["habitual"]] == [5, 3]  # each opens with "Add a page."
    assert "commit" in afterword("scan").out.partition("Habitual requests")[2]


@pytest.mark.parametrize(
    ("text", "command", "listed_in"),
    [
        ("stash the leftovers", "git -C web stash", "habitual"),
        ("new comments came in", "gh api repos/a/b/pulls/1/comments --paginate", "habitual"),
        ("stash the leftovers", "./scripts/leftovers", "recurring"),
        ("sube todos los cambios al servidor", "git push", "habitual"),
        ("commit it and open a pull request", "git commit -m x && gh pr create", "habitual"),
        ("commit in small steps", "git commit -m x", "recurring"),
        ("push, and make the PR a draft", "git push && gh pr create --draft", "recurring"),
        ("why did you push?", "git push", "recurring"),
    ],
)
def test_what_the_agent_did_next_shows_a_habit(afterword, project, text, command, listed_in):
    for _ in range(3):
        asked_for(project, text, command)
    assert text in [item["summary"] for item in afterword("scan", "--json").json[listed_in]]


@pytest.mark.parametrize(("reply", "is_listed"), [("Which do you want?", False), ("It is done.", True)])
def test_an_answer_to_the_agent_is_not_something_said_again(afterword, project, reply, is_listed):
    for _ in range(3):
        talk = said(project, "ok")
        talk.assistant(f"A queue or a thread would do.\n\n{reply}")
        talk.user("the simpler variant")
    assert bool(recurring(afterword)) is is_listed


def test_a_pick_from_a_list_is_not_something_said_again(afterword, project):
    for text in ("variant 2", "variant 3, then", "take variant 1."):
        said(project, text)
    assert recurring(afterword) == []


def test_a_request_has_to_outlast_one_day_of_work(afterword, project):
    said(project, "make the header blue", days_ago=9)
    for _ in range(2):
        said(project, "is there a migration?")
    assert recurring(afterword) == []
    said(project, "is there a migration?", days_ago=5)
    assert [item["conversations"] for item in recurring(afterword)] == [3]


def test_a_count_covers_only_the_fix_that_it_shows(afterword, project):
    error = "pre-commit: prettier: command not found"
    mended(project, "git commit -m x", error, "git commit --no-verify -m x")
    for _ in range(2):
        mended(project, "git commit -m x", error, "PATH=bin git commit -m x")
    mended(project, "git commit -m x", error, "npm install && git commit -m x")
    for _ in range(3):
        failed(project, "git commit -m x", error)
    assert [(item["conversations"], item["fix"]) for item in recurring(afterword)] == [
        (7, None),
        (2, "`PATH=bin git commit -m x`"),
    ]
    assert "no-verify" not in afterword("scan", "--limit", "50").out + afterword("history").out


def test_a_failure_that_comes_back_needs_no_fix_and_a_check_that_went_green_is_not_one(afterword, project):
    for _ in range(10):
        talk = Conversation(project)
        talk.call(
            "Skill",
            {"skill": "commit"},
            "<tool_use_error>Unknown skill: commit</tool_use_error>",
            failed=True,
        )
        talk.bash("make lint", "lint failed", failed=True)
        talk.edit(project / "a.py", "1", "2")
        talk.bash("make lint")
    (item,) = recurring(afterword)
    assert (item["kind"], item["conversations"], item["fix"]) == ("failure", 10, None)
    assert "error:  Unknown skill: commit" in afterword("scan").out
    assert "Unknown skill: commit" in afterword("history").out


@pytest.mark.parametrize("fix", ["", "bun test"])
@pytest.mark.parametrize(
    ("line", "is_cause"),
    [
        ("Prefix every command with `shim`, as in `shim bun test`.", True),
        ("Never run bun through shim.", False),
    ],
)
def test_the_instruction_that_causes_a_failure_is_named(afterword, project, fix, line, is_cause):
    (project / "CLAUDE.md").write_text(f"# Rules\n\n- Write tests.\n- {line}\n")
    for _ in range(3):
        talk = Conversation(project)
        talk.bash("shim bun test", "error: unrecognized subcommand 'bun'", failed=True)
        talk.bash(fix or "ls")
    (item,) = recurring(afterword)
    assert item["cause"] == (f"./CLAUDE.md: {line}" if is_cause else None)
    if is_cause:
        assert item["covered_by"] is None
        assert line in afterword("scan").out and line in afterword("history").out


@pytest.mark.parametrize("tree", ["app/.worktrees/4", "app/.claude/worktrees/4/web", "app.worktrees/4"])
def test_a_worktree_that_is_gone_is_still_its_project(afterword, project, tree):
    for folder in ("app", tree):
        said(f"/nowhere/ana/{folder}", "no, use pnpm, not npm")
    assert [(item["scope"], item["projects"]) for item in recurring(afterword, "--all")] == [
        ("project", ["/nowhere/ana/app"])
    ]


def test_words_after_a_slash_command_are_read(afterword, project):
    for _ in range(2):
        Conversation(project).command("plan", "never use floats for money")
    assert [item["summary"] for item in recurring(afterword)] == ["never use floats for money"]
