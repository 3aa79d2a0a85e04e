"""The API, the budget and the judging, through the real SDK."""

import sys
from email.utils import formatdate

import pytest

from learning.base.errors import AfterwordError
from learning.workflows.history.history_cache import open_cache
from learning.workflows.history.model import routes
from learning.workflows.history.model.account import Budget
from learning.workflows.history.model.judging import FAILURES_IN_A_ROW, Judging
from learning.workflows.history.prompt_pages import NumberedLine


def notes(number, first=1):
    return [
        NumberedLine(first + n, f"ref{n}", f"{first + n}. note {n}: use pnpm.", "# Monday")
        for n in range(number)
    ]


def judge(*sittings, budget=10**7, model="some-model"):
    with open_cache() as cache:
        judging, allowance = Judging(model, "Judge this.", [], cache), Budget(budget)
        for sitting in sittings:
            judging.add(sitting)
        judging.run(routes.Api(model, allowance), allowance, lambda done, total: None)
        return judging


def cited(judging):
    return [lesson.cites for answer in judging.found() for lesson in answer.candidates]


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(routes, "sleep", slept.append)
    monkeypatch.setattr(routes, "time", lambda: 1000)
    return slept


def test_a_sitting_is_one_request_with_the_schema_and_no_tool(api):
    api.script = [api.lessons([api.lesson([2, 300, 999], "Use pnpm")])]
    assert cited(judge(notes(300))) == [[2, 300]]
    (request,) = api.requests
    assert set(request) == {"model", "max_tokens", "system", "messages", "output_config"}
    assert request["output_config"]["format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("status", "headers", "expected"),
    [
        (429, {"retry_after": 7}, [7, 7]),
        (429, {"retry_after": 7, "retry_after_ms": 250}, [0.25, 0.25]),
        (429, {"retry_after": formatdate(1009, usegmt=True)}, [9, 9]),
        (529, {}, [1, 2]),
        (408, {}, [1, 2]),
        (409, {}, [1, 2]),
        (400, {"x_should_retry": "true"}, [1, 2]),
        (500, {"retry_after": "soon"}, [1, 2]),
    ],
)
def test_a_busy_api_is_tried_again(api, waits, status, headers, expected):
    api.script = [api.error(status, **headers)] * 2
    assert judge(notes(3)).judged == 3
    assert waits == expected


@pytest.mark.parametrize(
    ("status", "headers", "requests", "advice"),
    [
        (401, {}, 1, "ANTHROPIC_API_KEY"),
        (404, {}, 1, "afterword config model"),
        (429, {"retry_after": 86_400}, 1, "resumes"),
        (529, {"x_should_retry": "false"}, 1, "resumes"),
        (529, {}, routes.ATTEMPTS, "resumes"),
    ],
)
def test_a_fault_that_no_excerpt_can_pass_stops_the_run(api, waits, status, headers, requests, advice):
    api.respond = lambda lines: api.error(status, **headers)
    with pytest.raises(AfterwordError, match=advice):
        judge(notes(50))
    assert len(api.requests) == requests


def test_a_cut_reply_gets_more_room_for_the_same_excerpts(api):
    api.script = [api.message('{"candidates": [', "max_tokens")]
    assert judge(notes(30)).judged == 30
    first, second = api.requests
    assert second["max_tokens"] > first["max_tokens"]
    assert second["messages"] == first["messages"]


EMPTY = '{"language": "en", "candidates": []}'


@pytest.mark.parametrize(
    ("fail", "reason"),
    [
        (lambda api: api.message("", "refusal"), "refused"),
        (lambda api: api.message(EMPTY, "schema_enforcement_failed"), "did not fit the schema"),
        (lambda api: api.message(EMPTY, "model_context_window_exceeded"), "context"),
        (lambda api: api.message('{"candidates": [', "max_tokens"), "cut at max_tokens"),
        (lambda api: api.message("Sure! Here they are."), "did not fit the schema"),
        (lambda api: api.message('{"candidates": [{"cites": 1}]}'), "did not fit the schema"),
        (lambda api: api.error(400), "rejected"),
    ],
)
def test_an_excerpt_that_always_fails_costs_only_itself(api, fail, reason):
    api.respond = lambda sent: fail(api) if any("note 5:" in line for line in sent) else api.judge(sent)
    judging = judge(notes(12))
    ((excerpt, why),) = judging.skipped.items()
    assert (excerpt.ref, judging.judged, judging.waiting) == ("ref5", 11, [])
    assert reason in why
    api.requests.clear()
    assert judge(notes(12)).judged == 11
    assert all("note 5:" in line for line in api.sent)


def test_when_everything_fails_the_run_stops_and_the_next_sends_the_sitting_whole(api):
    api.respond = lambda lines: api.error(400)
    with pytest.raises(AfterwordError, match="in a row"):
        judge(notes(200))
    assert len(api.requests) < 4 * FAILURES_IN_A_ROW
    api.requests.clear()
    api.respond = api.judge
    assert (judge(notes(200)).judged, len(api.requests)) == (200, 1)


@pytest.mark.parametrize("budget", [100, 15_000, 60_000])
def test_the_budget_is_kept_even_when_every_reply_is_as_long_as_it_can_be(api, budget):
    judging = judge(notes(4_000), budget=budget)
    assert api.billed <= budget
    assert bool(judging.judged) == (budget > 100)
    assert judging.judged + judging.unjudged() == 4_000
    api.requests.clear()
    assert judge(notes(4_000)).judged == 4_000
    assert len(api.sent) == judging.unjudged()


def test_an_answer_holds_under_new_numbers_and_another_model_starts_afresh(api):
    api.teaches = {"note 1:": "Use pnpm"}
    assert cited(judge(notes(3))) == [[2]]
    assert (cited(judge(notes(3, first=41))), len(api.requests)) == ([[42]], 1)
    judge(notes(3), model="another-model")
    assert len(api.requests) == 2


def test_a_new_prompt_is_judged_beside_the_old_ones(api):
    judge(notes(3))
    judge(notes(4))
    assert len(api.sent) == 3 + 4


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
