import re

import pytest

from tests.support.client import Session, deny
from tests.support.fake_api import bash, call, say, then, write
from tests.support.github import comment, serving, thread
from tests.support.plugin import skill_command, skill_commands
from tests.support.verdicts import finding


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_skill_runs_from_records_to_a_saved_report_without_a_prompt(host, verdicts, project, sandbox):
    digests = [verdicts.add("FAIL", finding("No test.", f"r{hour}.no-test"), hour=hour) for hour in range(2)]
    host.install()
    host.set_up(sandbox=sandbox)
    commands = skill_commands("learn-verdicts")
    drafts = []

    def propose(output):
        drafts.append(re.search(r"Draft for proposed checks: (.+)", output)[1])
        cites = ", ".join([*re.findall(r"`(\w{12}/.+?)`", output), "0123456789ab/invented"])
        return write(drafts[0], f"checks:\n  - check: Fail on an untested route.\n    cites: [{cites}]\n")

    with Session(host, decide=deny) as session:
        result = session.turn(
            "/learn-verdicts and save it",
            bash(commands[0]),
            then(propose),
            then(lambda _: bash(commands[-1].replace("DRAFT", drafts[0]))),
            then(say),
        )
    assert session.prompts == []
    assert host.api.turns_with("The user's request: and save it")
    assert "0123456789ab/invented: no such verdict" in result["result"]
    (saved,) = (project / ".agents" / "scratch" / "learn").iterdir()
    proposal = saved.read_text("utf-8").split("### For observation 1")[1]
    assert all(digest[:12] in proposal for digest in digests)


def test_the_skill_runs_from_pull_requests_to_a_report_without_a_prompt(host, project):
    with serving(host.home) as github:
        github.remote(project)
        for _ in range(2):
            github.pull(thread(comment("Please use the logger here.")))
        host.env["PATH"] = f"{github.programs}:{host.env['PATH']}"
        host.install()
        host.set_up(sandbox=False)
        drafts = []

        def propose(output):
            drafts.append(re.search(r"Draft for proposed checks: (.+)", output)[1])
            cites = "".join(f"\n      {cited}: use the logger" for cited in re.findall(r"`(pr.+?)`", output))
            return write(drafts[0], f"asks:\n  - ask: Log, do not print.\n    cites:{cites}\n")

        with Session(host, decide=deny) as session:
            result = session.turn(
                "/learn-verdicts reviews",
                bash(skill_command("learn-verdicts", "verdicts --reviews")),
                then(propose),
                then(lambda _: bash(skill_command("learn-verdicts", "verdicts --checks", DRAFT=drafts[0]))),
                then(say),
            )
    assert session.prompts == []
    assert "R1. Log, do not print.\n\nAsked in 2 pull requests, by ben." in result["result"]


def test_the_model_cannot_start_the_skill(host):
    host.install()
    host.ask("go", call("Skill", {"skill": "afterword:learn-verdicts"}), say("ok"))
    assert "disable-model-invocation" in host.api.results[-1]
    assert not host.api.turns_with("Learn from verdicts")
