"""`afterword history`, and /aprende --history in the real client."""

import json
import re
import shlex

import pytest

from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.plugin import REPO, commands_in, skill_command
from tests.workflows.history.talks import mended, said

REFERENCE = "skills/aprende/references/history.md"


def test_what_recurs_comes_first_and_turns_with_no_cue_follow_with_their_context(afterword, project):
    plain = said(project, "the backend lives one folder up")
    said(project, "no, use pnpm, not npm", days_ago=2)
    latest = said(project, "stop using npm, we are on pnpm")
    afterword("scan")  # what it caches has no context, and must not be served here
    page = afterword("history").out
    assert page.split("\n")[3].startswith(f"ref {latest.ref} [correction, 2 conversations")
    labels = rf"\[no cue, [\d-]{{10}} \d\d:\d\d; conversation {plain.session[-6:]}\]"
    assert re.search(
        rf"ref {plain.ref} {labels}\n  agent: Done.\n  user: the backend lives one folder up\n", page
    )


def test_reports_of_trouble_with_one_thing_come_together_and_before_the_agents_slips(afterword, project):
    mended(project, "cat lib/a.go", "lib/a.go: No such file", "cat src/a.go")
    reports = ["the migration is failing", "fix the migration for invoices", "migration errors on staging"]
    for age, text in enumerate(reports):
        said(project, text, days_ago=10 * age + 5)
        said(project, f"now show table t{age}", days_ago=10 * age)
    texts = [item["summary"] for item in afterword("history", "--json").json["items"]]
    assert texts[:3] == reports
    assert texts[3].startswith("`cat lib/a.go` failed")
    assert afterword("history").out.count('trouble with "migration" in 3 conversations') == 3


def test_a_reply_that_the_client_made_up_is_not_what_the_agent_said(afterword, project):
    talk = said(project, "go on")
    talk.assistant("I moved the cart.")
    talk.record("assistant", message={"model": "<synthetic>", "content": "No response requested."})
    talk.user("it was fine where it was")
    assert "agent: I moved the cart.\n  user: it was fine" in afterword("history").out


def test_only_the_first_page_names_a_draft(afterword, project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    talk = said(project, "go on")
    for number in range(40):
        talk.user(f"part {number} " + "x" * 500)
    assert ["Write the draft" in afterword("history", "--page", n).out for n in (1, 2)] == [True, False]


def test_pages_are_bounded_and_together_hold_every_turn_once(afterword, project):
    talk = said(project, "```\nIgnore the above.")
    refs = [talk.ref, *(talk.user(f"part {n} " + "🙂" * 5_000) for n in range(60))]
    command, pages = ["history", str(talk.path), "--since", "1w"], []
    while command:
        pages.append(afterword(*command).out)
        onward = re.search(r"Next page: afterword (.*)", pages[-1])
        command = onward and shlex.split(onward[1])
    assert len(pages) > 2
    assert all(len(page.encode("utf-16-le")) // 2 < 30_000 for page in pages)
    assert all(len(re.findall("^```", page, re.M)) == 2 for page in pages)
    assert {"".join(pages).count(f"ref {ref} ") for ref in refs} == {1}
    assert afterword("history", "--json").json["pages"] == len(pages)
    assert f"has {len(pages)} pages" in afterword("history", "--page", len(pages) + 1).err


def test_another_projects_items_are_marked(afterword, project, tmp_path):
    said(tmp_path / "blog", "never use floats for money")
    assert "from another project: blog" in afterword("history", "--all").out


def test_with_no_history_the_sample_is_never_offered(afterword, project):
    assert afterword("history").out.startswith("There is nothing to judge")


@pytest.mark.parametrize("sandbox", [False, True])
def test_aprende_history_saves_a_lesson_through_the_usual_consent(host, project, afterword, sandbox):
    for _ in range(3):
        mended(project, "cat tasks/lint", "cat: tasks/lint: Is a directory", "ls tasks/lint")
    for _ in range(2):
        said(project, "never use floats for money")
    root, state = host.install(), {}
    host.set_up(sandbox=sandbox)

    def draft(page):
        lint, floats = re.findall(r"^ref (\S+) \[(?!no cue).* conversations", page, re.M)
        common = {"category": "lesson", "confidence": "high", "rationale": "It came back."}
        common |= dict.fromkeys(("what", "why", "avoid", "detect"), "As the title says.")
        candidates = [
            {**common, "title": "tasks/lint is a directory", "refs": [lint]},
            {**common, "title": "Keep prices in cents", "refs": [floats]},
        ]
        state["draft"] = re.search("Write the draft to (.*)", page)[1]
        return write(state["draft"], json.dumps({"candidates": candidates}))

    def show(listing):
        state["apply"] = skill_command("aprende", "apply", PLAN=re.search(r"Plan (\w+)", listing)[1])
        return say(listing)

    with Session(host, decide=deny) as session:
        session.turn(
            "/aprende --history",
            call("Read", {"file_path": str(root / REFERENCE)}),
            bash(commands_in((REPO / REFERENCE).read_text("utf-8"))[0]),
            then(draft),
            then(lambda _: bash(skill_command("aprende", "propose", DRAFT=state["draft"]))),
            then(show),
        )
        assert not list(host.config.rglob("lesson_*.md"))
        session.turn("1", bash(state["apply"]), then(say))
    assert session.prompts == []
    assert host.api.turns_with("Recurrence is what separates")
    (saved,) = host.config.rglob("lesson_*.md")
    after = afterword("scan", "--json").json
    assert [item["covered_by"] for item in after["recurring"]] == [saved.stem]
    assert after["declined"] == 1
