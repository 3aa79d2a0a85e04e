"""In the real client: what each workflow saves reaches a later conversation only when it applies."""

import json
from pathlib import Path

import pytest

from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say
from tests.support.lessons import LESSON, save
from tests.support.markers import draft, leave, marker, put
from tests.support.plugin import git
from tests.workflows.learn_plan import landed

FIX = 'The build fails with "libvips is not installed". Run make native first.'
RULE = {"name": "migrations", "rule": "Never edit a migration that has shipped.", "why": "It has run."}
DOC = {"title": "Coupons stack last", "read_when": "changing how coupons apply", "body": "Tax comes first."}
PHRASES = ["add a dependency", "install lodash", "update the packages"]


def recalled(request):
    """What hooks added to a request. The client itself loads titles, rules and the wiki's index."""
    parts = json.dumps(request["messages"]).split("may apply to this")[1:]
    return " ".join(part.partition('"}')[0] for part in parts)


@pytest.fixture
def saved(afterword, project, home):
    def apply(*command):
        assert afterword("apply", afterword(*command, "--json").json["plan"], "--select", "1").code == 0

    landed.start_branch(project)
    landed.merge(project)
    bundle = Path(afterword("evidence", "--json").json["bundle_dir"]).name
    afterword(
        "reconcile", bundle, *(put(home / f"{name}.json", text) for name, text in landed.REPORTS.items())
    )
    apply("decide", draft(bundle=bundle, decision="NEW_DOC", rationale="Seen twice.", docs=[DOC]))
    apply("rule", draft(**RULE))
    leave(
        project, marker("image-build", "bug-fix", FIX), marker("session-expiry", "decision", "Expire weekly.")
    )
    afterword("save", "--from-markers")
    save(afterword, {**LESSON, "applies_when": PHRASES})
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Keep what was learned")


def test_each_comes_back_when_it_applies_and_not_otherwise(host, saved):
    host.install()
    host.configure(permissions={"allow": ["Bash"]})
    steps = [
        ("what does the footer say?", [bash("echo 2 tests failed; exit 1")], ""),
        ("add zod as a dependency", [], LESSON["avoid"]),
        ("when does a session expire?", [], "Expire weekly."),
        ("edit the shipped migration", [], RULE["rule"]),
        ("change how coupons apply", [], DOC["body"]),
        ("go ahead", [bash("echo libvips is not installed; exit 1")], "Run make native first."),
    ]
    everything, so_far = {said for *_, said in steps if said}, set()
    with Session(host) as session:
        for prompt, calls, said in steps:
            session.turn(prompt, *calls, say("Done."))
            so_far |= {said} - {""}
            assert {each for each in everything if each in recalled(host.api.turns[-1])} == so_far, prompt


@pytest.mark.parametrize("kind", ["Explore", "Plan"])
def test_a_subagent_gets_what_fits_its_task_and_nobody_is_asked(host, afterword, kind):
    save(afterword, {**LESSON, "applies_when": PHRASES})
    host.install()

    def agent(task):
        return call(
            "Agent",
            {"description": "Look", "prompt": task, "subagent_type": kind, "run_in_background": False},
        )

    with Session(host, decide=deny) as session:
        fits, other = "Read the web folder. Say how to add a dependency.", "Find the footer."
        session.turn("Delegate it.", agent(fits), say("Ok."), agent(other), say("Ok."), say("Done."))
    assert (host.api.turns_with(LESSON["avoid"]), session.prompts) == ([1], [])
    assert "Delegate it." not in json.dumps(host.api.turns[1])
