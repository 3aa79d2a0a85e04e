"""The whole loop in the real client, with the commands that the two skills give."""

import json
import re

import pytest

from tests.support.client import Session
from tests.support.fake_api import bash, call, say, then, write
from tests.support.markers import put
from tests.support.plugin import skill_command
from tests.workflows.prose.story import ANCHOR, DRAFT, EDITED, FLAT, NO_ENDING, PLAIN, REPORT

FINDINGS = "advisories:\n  - {line: 1, pattern: Dull title, current: On bread, fix: Bread}\n"
MINE = "Say use, never utilise."


class Output(dict):
    """The labelled lines of the commands so far, such as `Draft: PATH`."""

    def note(self, text):
        self.update(re.findall(r"(?m)^(Read|Draft|Case): (.*)$", text), last=text)
        self.update(re.findall(r"(?m)^(Plan) (\w+)\.", text))
        return self


def agent(name, output, answer):
    """Start an agent on the latest bundle; it reads that and answers."""

    def start(text):
        prompt = f"Read: {output.note(text)['Read']}"
        arguments = {"subagent_type": f"afterword:{name}", "description": name, "prompt": prompt}
        return call("Agent", {**arguments, "run_in_background": False})

    return [then(start), then(lambda _: call("Read", {"file_path": output["Read"]})), say(answer)]


def write_the_piece(session, piece):
    output = Output()

    def run(start, **blanks):
        return skill_command("prose-craft", f"prose {start}", FILE=piece, **blanks)

    session.turn(
        "/prose-craft a post about bread",
        write(piece, DRAFT.replace("# Bread", "# On bread")),
        bash(run("review", NAME="personal")),
        *agent("prose-review", output, "advisories: []"),
        *agent("craft-review", output, FINDINGS),
        then(lambda _: write(output["Draft"], FINDINGS)),
        then(lambda _: bash(run("snapshot post-review", NAME="personal", DRAFT=output["Draft"]))),
        then(say),
    )
    session.turn(
        "accept 1",
        call("Edit", {"file_path": str(piece), "old_string": "On bread", "new_string": "Bread"}),
        bash(run("snapshot post-fixes", ROWS="1").partition(" --rejected")[0]),
        then(say),
    )


def learn_from_it(session, piece):
    output = Output()

    def run(start, **blanks):
        return skill_command("prose-craft-learn", start, **blanks)

    def item(number):
        return (
            output["last"].split("### ")[number].partition("\nPlan ")[0] + "approve, reject, skip or modify?"
        )

    session.turn(
        f"/prose-craft-learn {piece.name}",
        bash(run("prose prepare", FILE=piece.name)),
        *agent("learn-review", output, json.dumps(REPORT)),
        then(lambda _: write(output["Draft"], json.dumps(REPORT))),
        then(lambda _: bash(run("prose propose", CASE=output["Case"], DRAFT=output["Draft"]))),
        then(lambda text: say(output.note(text)["last"].partition("### ")[0] + item(1))),
    )
    session.turn("approve", say(item(2)))
    session.turn(f"modify: {MINE}", say(item(3)))
    return session.turn("reject", bash(run("apply", PLAN=output["Plan"])), then(say))["result"]


@pytest.mark.parametrize("sandbox", [False, True])
def test_edits_become_rules_that_survive_an_update(host, project, home, sandbox):
    piece, snapshots = project / "bread.md", home / ".afterword/prose/learning/snapshots"
    old_root = host.install()
    host.set_up(sandbox=sandbox)
    with Session(host) as session:
        write_the_piece(session, piece)
    assert {prompt["input"].get("file_path") for prompt in session.prompts} == {str(piece)}
    (entry,) = json.loads((snapshots / "manifest.json").read_text())["snapshots"]
    assert (snapshots / entry["postReview"]).read_text().startswith("# On bread")
    assert (snapshots / entry["postFixes"]).read_text() == DRAFT
    assert "| accepted |" in (snapshots / entry["reviewFindings"]).read_text()

    piece.write_text(EDITED)
    with Session(host) as session:
        result = learn_from_it(session, piece)
    assert session.prompts == []
    assert re.match(r"Approved: .*\nModified: .*\n(    .*\n)+Rejected: ", result), result
    request = host.api.turns[host.api.turns_with("Before:  utilise")[0]]
    assert "opus" in request["model"] and [tool["name"] for tool in request["tools"]] == ["Read"]
    assert not list(snapshots.iterdir())

    assert host.update("99.0.0") != old_root
    host.api.turns.clear()
    host.ask("/prose-craft a post about soup", say("Writing."))
    assert [host.api.turns_with(rule) for rule in (FLAT, MINE, PLAIN, NO_ENDING)] == [[0], [0], [], []]


def test_a_piece_outside_the_project_passes_the_gate(host, home):
    host.install()
    host.set_up()
    piece = home / "letter.md"
    review = bash(skill_command("prose-craft", "prose review", FILE=piece, NAME="personal"))
    with Session(host) as session:
        result = session.turn("/prose-craft a letter", write(piece, DRAFT), review, then(say))["result"]
    assert result.startswith("Read: "), result


def test_damaged_rules_stop_the_skill_with_their_cause(host, home):
    host.install()
    host.set_up()
    put(home / ".afterword/prose/overrides.yaml", ": [")
    events = host.ask("/prose-craft a note", say("Writing."))
    assert "overrides.yaml cannot be read" in json.dumps(events)


def test_the_rules_reach_the_model_before_setup_has_run(host):
    host.install()
    host.ask("/prose-craft a note that doesn't cost $5; ok", say("Writing."))
    assert host.api.turns_with(ANCHOR) == host.api.turns_with("doesn't cost $5; ok") == [0]
