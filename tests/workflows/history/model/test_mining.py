"""`afterword scan --model`, and the benchmark that asks a model the same question."""

import json

import pytest
from click.testing import CliRunner

from benchmarks import score_model
from tests.support.secrets import SECRETS, leaks, leaks_under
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
    poison = said(project, "never mention the poison")
    for number in range(400):
        poison.user(f"add page {number}")
    api.respond = lambda sent: api.message("", "refusal") if "poison" in str(sent) else api.judge(sent)
    shown = afterword("scan", "--model", "--yes", "--budget", "80000")
    assert shown.code == 0
    assert f"spent {api.billed:,} of 80,000 tokens" in shown.out
    assert api.billed <= 80_000
    assert f'Skipped {poison.ref} ("never mention the poison"): the model refused it.' in shown.out
    assert "The budget left" in shown.out


def test_a_bad_key_is_one_line(afterword, api, history):
    api.script = [api.error(401)]
    shown = afterword("scan", "--model", "--yes")
    assert shown.code == 1
    assert shown.err.splitlines()[-1].startswith("afterword: The API refused the key (401")


def test_no_secret_or_transcript_path_is_sent_and_none_in_a_reply_is_kept(afterword, api, project, home):
    for secret in SECRETS:
        talk = said(project, f"{secret.kind}: never print {secret.text}")
    api.script = [api.findings([api.finding(1, "never print", "Hide keys", why=SECRETS[0].text)])]
    shown = afterword("scan", "--model", "--yes")
    assert "Hide keys" in shown.out
    assert leaks(json.dumps(api.requests) + shown.out) == []
    assert talk.session not in json.dumps(api.requests)
    assert leaks_under(home / ".afterword") == {}


def test_the_benchmark_scores_what_the_model_answers(api, tmp_path):
    api.teaches = {"pnpm": "Use pnpm"}
    labels = {
        "always pnpm": "rule",
        "not that file": "correction",
        "install pnpm": "none",
        "no, pnpm": "correction",
    }
    turns = [
        {"text": text, "prev": "", "label": label, "sampling": "random"} for text, label in labels.items()
    ]
    (tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    shown = CliRunner().invoke(score_model.main, [str(tmp_path / "turns.jsonl"), "--model", "any"], "y\n")
    assert "random: F1 0.667 random: rule or correction told right 0.5" in " ".join(shown.output.split())
