"""The whole loop in the real client, with the commands that the skills' own pages give."""

import json
import re
import textwrap

import pytest

from tests.support.client import Session, allow, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.markers import definition, journal, leave, marker, put, snapshot
from tests.support.picking import stand_in_from
from tests.support.plugin import REPO, skill_command, skill_commands

FIVE = [
    marker("auth-refresh", "decision", "Refresh weekly, because logins annoy.", "readme"),
    marker("imports", "convention", "Imports are absolute, so that files can move."),
    marker("proxy", "discovery", "The proxy drops idle sockets after 30 s."),
    marker("cold-cache", "discovery", "The cache is cold after a deploy."),
    marker("retries", "pattern", "Retry with jitter, to spread the load."),
]


def save_commands(arguments):
    """The skill's dry run, its save with a draft, and its save without."""
    given = [command for command in skill_commands("save-learnings") if command.startswith("afterword save")]
    return [command.replace("$ARGUMENTS", arguments) for command in given]


def examples(skill):
    page = (REPO / "skills" / skill / "SKILL.md").read_text()
    return [textwrap.dedent(block) for block in re.findall(r"```yaml\n(.*?) *```", page, re.S)]


def draft_then(host, content, command):
    """Write to the draft path that the last command printed, and pass it to the next."""
    paths = []

    def write_it(output):
        paths.append(host.home / re.search(r"Draft: ~/(\S+)", output)[1])
        return write(paths[0], content)

    return then(write_it), then(lambda _: bash(command.replace("DRAFT", str(paths[0]))))


def ask_then_apply(skill):
    plans = []

    def ask(output):
        plans.append(re.search(r"Plan (\w+)", output)[1])
        return call("AskUserQuestion", stand_in_from(output))

    return then(ask), then(lambda _: bash(skill_command(skill, "apply", PLAN=plans[0])))


def choosing(answer="Yes"):
    def decide(request):
        answers = {question["question"]: answer for question in request["input"].get("questions", ())}
        return allow({"input": {**request["input"], **({"answers": answers} if answers else {})}})

    return decide


@pytest.mark.parametrize("sandbox", [False, True])
def test_five_markers_are_reported_saved_once_and_then_forgotten(host, project, home, sandbox):
    host.install()
    host.set_up(sandbox=sandbox)
    host.ask("Build it", say("Done.\n\n" + "\n\n".join(FIVE)))

    with Session(host, decide=deny) as second:
        second.turn("Something else", say("Done."))
        told = json.dumps(host.api.turns[-1], ensure_ascii=False)
        assert "5 unprocessed markers across 1 transcript" in told
        assert "by kind: 1 convention, 1 decision, 2 discovery, 1 pattern" in told
        arguments = re.search(r"Run: /save-learnings (.*?)\\n", told)[1]
        look, _, save = save_commands(arguments)
        result = second.turn(f"/save-learnings {arguments}", bash(look), bash(save), then(say))["result"]
    assert second.prompts == []
    assert "Saved 5 learnings" in result
    assert "Docs to update: README (auth-refresh)" in result
    assert len(list(project.glob(".claude/wiki/*.md"))) == journal(project).count("\n- **") == 5

    before = snapshot(project, home / ".claude/state")
    with Session(host, decide=deny) as third:
        third.turn("Hello", say("Hello."))
        assert "learning-capture" not in json.dumps(host.api.turns[-1])
        assert len(host.api.turns) - 1 in host.api.turns_with("[proxy](.claude/wiki/proxy.md)")
        again = third.turn(f"/save-learnings {arguments}", bash(save), then(say))["result"]
    assert [event["output"] for event in third.events if event.get("subtype") == "hook_response"] == [""]
    assert again == "No new learnings."
    assert snapshot(project, home / ".claude/state") == before


def test_the_model_can_start_the_save_for_the_current_conversation(host, project):
    leave(project, marker("elsewhere"))
    host.install()
    host.set_up()
    with Session(host, decide=deny) as talk:
        talk.turn("Build it", say(marker("here")))
        invoke = call("Skill", {"skill": "afterword:save-learnings", "args": "--from-markers"})
        talk.turn("Go on", invoke, bash(save_commands("--from-markers")[2]), then(say))
    assert talk.prompts == []
    assert [path.stem for path in project.glob(".claude/wiki/*")] == ["here"]


@pytest.mark.parametrize(("layout", "sandbox"), [("api-agent.md", False), ("api-agent/agent.md", True)])
def test_what_one_question_creates_loads_and_a_child_page_is_no_agent(host, project, layout, sandbox):
    host.install()
    host.set_up(sandbox=sandbox)
    put(project / ".claude/agents" / layout, definition("api-agent", "You own the endpoints.\n"))
    learnings, proposals = examples("save-learnings")
    content = re.sub(r"  - marker:.*?(?=  - topic)", "", learnings, flags=re.S) + proposals
    content += (
        "  - {change: new-agent, name: db, description: 'For: schemas', text: Own them., why: Nobody does.}\n"
    )
    content += "  - {change: new-rule, name: rest, rule: Never work on Sunday., why: Rest.}\n"
    look, save, _ = save_commands("api-agent")
    with Session(host, decide=choosing("skip 5")) as talk:
        steps = (bash(look), *draft_then(host, content, save), *ask_then_apply("save-learnings"), then(say))
        result = talk.turn("/save-learnings api-agent", *steps)["result"]
    assert [prompt["tool_name"] for prompt in talk.prompts] == ["AskUserQuestion"]
    assert result.count("written to") == 4
    assert "Declined: New rule: rest" in journal(project)
    assert (project / ".claude/agents/api-agent/children/query-timeouts.md").exists()

    delegate = {"subagent_type": "api-agent", "description": "d", "prompt": "p", "run_in_background": False}
    events = host.ask("Hello", call("Agent", delegate), say("Done."), say("Done."))
    (start,) = (event for event in events if event.get("subtype") == "init")
    assert {"api-agent", "db"} <= set(start["agents"])
    assert not [name for name in start["agents"] if "timeouts" in name or "children" in name]
    assert "release" in start["skills"]
    assert host.api.turns_with("**Rule:** Never force-push main.")
    subagent = json.dumps(host.api.turns[-2]["system"])
    assert "and their caching" in subagent
    assert "Why long queries fail" in subagent


@pytest.mark.parametrize("sandbox", [False, True])
def test_rule_and_wiki(host, project, sandbox):
    host.install()
    host.set_up(sandbox=sandbox)
    put(
        project / ".claude/wiki/proxy.md", "# Proxy\n\n> Last updated: 2020-01-01\n\nIt drops idle sockets.\n"
    )
    listing, propose = [command for command in skill_commands("rule") if command.startswith("afterword rule")]
    with Session(host, decide=choosing()) as talk:
        steps = (
            bash(listing),
            *draft_then(host, examples("rule")[0], propose),
            *ask_then_apply("rule"),
            then(say),
        )
        assert "no-raw-sql.md" in talk.turn("/rule never join SQL", *steps)["result"]
        query = bash(skill_command("wiki", "wiki query", WORDS="idle socket"))
        assert "proxy.md" in talk.turn("/wiki why do sockets drop?", query, then(say))["result"]
        found = talk.turn("/wiki lint", bash(skill_command("wiki", "wiki lint")), then(say))["result"]
    assert "stale" in found
    assert [prompt["tool_name"] for prompt in talk.prompts] == ["AskUserQuestion"]

    host.ask("Hello", say("Hello."))
    assert "**Rule:** Never build SQL" not in json.dumps(host.api.turns[-1])
    host.ask(
        "Read it", call("Read", {"file_path": str(put(project / "src/db/a.py", "x = 1\n"))}), say("Read.")
    )
    assert "**Rule:** Never build SQL" in json.dumps(host.api.turns[-1])
