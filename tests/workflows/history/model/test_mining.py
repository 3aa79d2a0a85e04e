"""`afterword scan --model`, with an API key."""

import json

import pytest

from tests.support.secrets import SECRETS, leaks, leaks_under
from tests.support.transcripts import Conversation
from tests.workflows.history.talks import said


@pytest.fixture
def history(api, project):
    """Two turns that share no word and have no cue, and one rule."""
    api.teaches = {"lockfile": "Use pnpm", "yarn?": "Use pnpm here", "floats": "Keep prices in cents"}
    texts = ("the lockfile says otherwise", "yarn?", "never use floats for money")
    return [said(project, text) for text in texts]


@pytest.mark.parametrize("reply", ["n\n", "\n", ""])
def test_nothing_is_sent_without_a_yes(afterword, api, history, reply):
    shown = afterword("scan", "--model", input=reply)
    assert (shown.code, api.requests) == (1, [])
    assert "Estimate: " in shown.err
    assert "Nothing was sent" in shown.err


def test_it_ends_in_a_plan_and_applies_nothing(afterword, api, history, home):
    afterword("config", "model", "my-model")
    shown = afterword("scan", "--model", input="y\n")
    assert " 1. [lesson]      Use pnpm" in shown.out
    assert " 2. [lesson]      Keep prices in cents" in shown.out
    assert [request["model"] for request in api.requests] == ["my-model"]
    assert not list(home.rglob("lesson_*"))
    assert afterword("apply", shown.out.split()[-1], "--select", "2").code == 0
    assert [path.stem for path in home.rglob("lesson_*")] == ["lesson_keep-prices-in-cents"]

    again = afterword("scan", "--model", "--json").json  # nothing is left to send, so nothing is asked
    assert [candidate["title"] for candidate in again["candidates"]] == ["Keep prices in cents"]
    assert (again["tokens"], len(api.requests)) == (0, 1)


def test_what_the_model_gives_one_title_is_one_candidate(afterword, history):
    first, _ = afterword("scan", "--model", "--yes", "--json").json["candidates"]
    assert set(first["refs"]) == {history[0].ref, history[1].ref}


def test_several_projects_make_it_global_and_one_other_leaves_it_there(afterword, api, history, tmp_path):
    api.teaches["tabs"] = "Indent with spaces"
    said(tmp_path / "blog", "the lockfile is for something else")
    said(tmp_path / "blog", "never use tabs")
    found = afterword("scan", "--all", "--model", "--yes", "--json").json["candidates"]
    assert [candidate["scope"] for candidate in found] == ["global", "project"]
    assert f"1 candidate for {tmp_path / 'blog'}" in afterword("scan", "--all", "--model").out


def test_a_large_history_keeps_the_budget_and_names_the_item_that_always_fails(afterword, api, project):
    poison = Conversation(project)
    poison.ref = poison.user("never mention the poison")
    for number in range(400):
        poison.user(f"add page {number}")
    api.respond = lambda sent: api.message("", "refusal") if "poison" in str(sent) else api.judge(sent)
    shown = afterword("scan", "--model", "--yes", "--budget", "200000")
    assert shown.code == 0
    assert f"spent {api.billed:,} of 200,000 tokens" in shown.out
    assert api.billed <= 200_000
    assert f'Skipped {poison.ref} ("never mention the poison"): the model refused it.' in shown.out
    assert "The budget left" in afterword("scan", "--model", "--yes", "--budget", "9").out


def test_a_bad_key_is_one_line(afterword, api, history):
    api.script = [api.error(401)]
    shown = afterword("scan", "--model", "--yes")
    assert shown.code == 1
    assert shown.err.splitlines()[-1].startswith("afterword: The API refused the key (401")


def test_no_secret_or_transcript_path_is_sent_and_none_in_a_reply_is_kept(afterword, api, project, home):
    for secret in SECRETS:
        talk = said(project, f"{secret.kind}: never print {secret.text}")
    api.script = [api.lessons([api.lesson([1], "Hide keys", why=SECRETS[0].text)])]
    shown = afterword("scan", "--model", "--yes")
    assert "Hide keys" in shown.out
    assert leaks(json.dumps(api.requests) + shown.out) == []
    assert talk.session not in json.dumps(api.requests)
    assert leaks_under(home / ".afterword") == {}


def test_it_sends_the_pages_of_aprende_and_drafts_guards(afterword, api, history):
    history[0].bash("yarn add left-pad")
    lessons = [
        api.lesson([1], "Keep prices in cents", guard="{command: [], colour: red}"),
        api.lesson([3, 4], "Use pnpm", guard="{command: yarn, action: deny}"),
        api.lesson([77], "Something made up"),
    ]
    api.script = [api.lessons(lessons)]
    shown = afterword("scan", "--model", "--yes").out
    assert api.sent == [line for line in afterword("history").out.split("\n") if line[:1].isdigit()]
    assert "# Write a guard" in api.requests[0]["system"]
    assert "yarn add left-pad" in shown
    assert '"Keep prices in cents" has no guard' in shown
    assert "Something made up" not in shown
