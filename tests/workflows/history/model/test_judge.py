"""The client, the budget and the judging, through the real SDK."""

import sys

import pytest

from learning.base.errors import AfterwordError
from learning.workflows.history.cache import open_cache
from learning.workflows.history.model import client
from learning.workflows.history.model.budget import Budget
from learning.workflows.history.model.judge import BATCH, FAILURES_IN_A_ROW, Judging
from learning.workflows.history.model.question import Excerpt


def notes(number):
    return [Excerpt(f"note {n}: use pnpm.") for n in range(number)]


def judge(excerpts, budget=10**6, model="some-model"):
    with open_cache() as cache:
        judging = Judging(model, cache)
        judging.add(excerpts)
        judging.run(client.Client(model, Budget(budget)))
        return judging


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(client, "sleep", slept.append)
    return slept


def test_a_request_holds_the_excerpts_and_the_schema_and_no_tool(api):
    api.teaches = {"use pnpm": "Use pnpm"}
    found = judge([Excerpt("no, use pnpm", "I ran npm.", 2), Excerpt("thanks")]).found
    assert [[finding.quote for finding in findings] for findings in found.values()] == [["use pnpm"], []]
    (request,) = api.requests
    assert set(request) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert request["output_config"]["format"]["type"] == "json_schema"
    assert api.excerpts(request)[0] == {
        "id": 1,
        "text": "no, use pnpm",
        "before": "I ran npm.",
        "conversations": 2,
    }


@pytest.mark.parametrize(
    ("status", "retry_after", "expected"),
    [(429, 7, [7, 7]), (529, None, [1, 2]), (500, "soon", [1, 2])],
)
def test_a_busy_api_is_tried_again(api, waits, status, retry_after, expected):
    api.script = [api.error(status, retry_after)] * 2
    assert len(judge(notes(3)).found) == 3
    assert waits == expected


@pytest.mark.parametrize(
    ("status", "retry_after", "requests", "advice"),
    [
        (401, None, 1, "ANTHROPIC_API_KEY"),
        (404, None, 1, "afterword config model"),
        (429, 86_400, 1, "resumes"),
        (529, None, client.ATTEMPTS, "resumes"),
    ],
)
def test_a_fault_that_no_excerpt_can_pass_stops_the_run(api, waits, status, retry_after, requests, advice):
    api.respond = lambda excerpts: api.error(status, retry_after)
    with pytest.raises(AfterwordError, match=advice):
        judge(notes(50))
    assert len(api.requests) == requests


@pytest.mark.parametrize(
    ("fail", "reason"),
    [
        (lambda api: api.message("", "refusal"), "refused"),
        (lambda api: api.message('{"findings": [', "max_tokens"), "cut at max_tokens"),
        (lambda api: api.message("Sure! Here they are."), "did not fit the schema"),
        (lambda api: api.message('{"findings": [{"id": 1}]}'), "did not fit the schema"),
        (lambda api: api.findings([api.finding(99, "use pnpm", "Use pnpm")]), "not sent"),
        (lambda api: api.error(400), "rejected"),
    ],
)
def test_an_excerpt_that_always_fails_costs_only_itself(api, fail, reason):
    api.respond = lambda sent: fail(api) if any("note 5:" in e["text"] for e in sent) else api.judge(sent)
    judging = judge(notes(30))
    assert list(judging.skipped) == [Excerpt("note 5: use pnpm.")]
    assert reason in judging.skipped[Excerpt("note 5: use pnpm.")]
    assert (len(judging.found), judging.waiting) == (29, [])


def test_when_everything_fails_the_run_stops_and_the_next_tries_others_first(api):
    api.respond = lambda excerpts: api.error(400)
    with pytest.raises(AfterwordError, match="in a row"):
        judge(notes(200))
    assert len(api.requests) < 4 * FAILURES_IN_A_ROW
    api.requests.clear()
    api.respond = api.judge
    assert len(judge(notes(200)).found) == 200
    assert api.sent[0].startswith(f"note {FAILURES_IN_A_ROW}:")


@pytest.mark.parametrize("quote", ["use yarn", "note 1", "", " "])
def test_a_quote_must_come_from_the_excerpt_that_it_cites(api, quote):
    api.script = [api.findings([api.finding(1, quote, "Use yarn"), api.finding(2, "use\n pnpm", "Use pnpm")])]
    first, second = notes(2)
    judging = judge([first, second])
    assert (list(judging.skipped), list(judging.found)) == ([first], [second])


@pytest.mark.parametrize("budget", [100, 9_000, 20_000, 60_000])
def test_the_budget_is_kept_even_when_every_reply_is_as_long_as_it_can_be(api, budget):
    judging = judge(notes(2_000), budget)
    assert api.billed <= budget
    assert bool(judging.found) == (budget > 100)
    assert len(judging.found) + len(judging.waiting) == 2_000


def test_an_interrupted_run_resumes_and_another_model_starts_afresh(api):
    api.script = [api.findings([]), api.error(401)]
    with pytest.raises(AfterwordError):
        judge(notes(BATCH + 5))
    api.requests.clear()
    assert len(judge(notes(BATCH + 5)).found) == BATCH + 5
    assert len(api.sent) == 5
    judge(notes(3), model="another-model")
    assert len(api.sent) == 8


def test_a_server_that_is_not_the_api_is_named(api):
    api.script = [(200, {}, {"hello": "there"})]
    with pytest.raises(AfterwordError, match="ANTHROPIC_BASE_URL"):
        judge(notes(1))


def test_a_dropped_connection_is_not_sent_again(api):
    api.script = [(None, {}, {})]
    with pytest.raises(AfterwordError, match="No answer from"):
        judge(notes(1))
    assert len(api.requests) == 1


def test_without_a_key_or_the_sdk_it_says_what_to_do(api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(AfterwordError, match="no API key"):
        judge(notes(1))
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(AfterwordError, match="not installed"):
        judge(notes(1))
