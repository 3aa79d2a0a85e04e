"""`afterword scan --model` with no API key: the pinned client, on a PATH that holds no other."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.client import CLIENT
from tests.support.fake_api import call, say
from tests.support.plugin import REPO
from tests.workflows.history.conftest import ModelApi
from tests.workflows.history.talks import said


@pytest.fixture
def scan(host, tmp_path):
    (programs := tmp_path / "programs").mkdir()
    (programs / "claude").symlink_to(CLIENT)
    (programs / "git").symlink_to(shutil.which("git"))
    del host.env["ANTHROPIC_API_KEY"]
    host.env.update(PATH=str(programs), PYTHONPATH=str(REPO), CLAUDE_CODE_OAUTH_TOKEN="dummy")

    def run(*args, typed=""):
        command = [sys.executable, "-m", "learning", "scan", "--model", *args]
        return subprocess.run(
            command, input=typed, cwd=host.project, env=host.env, capture_output=True, text=True, check=False
        )

    return run


def test_it_asks_and_then_sends_the_history_and_nothing_else(host, scan):
    (host.config / "CLAUDE.md").write_text("Private instructions.")
    (host.home / "diary.txt").write_text("Private thoughts.")
    said(host.project, "yarn?")
    said(host.project, "read @~/diary.txt and the lockfile")
    transcripts = host.transcripts()

    refused = scan(typed="n\n")
    assert "programs/claude, on the account that it is signed in to" in refused.stderr
    assert (refused.returncode, host.api.turns, host.api.other) == (1, [], [])

    lesson = ModelApi.lesson([2, 3], "Use pnpm", guard="{command: yarn, action: deny}")
    host.api.script[:] = [call("StructuredOutput", {"language": "en", "candidates": [lesson]})]
    done = scan("--json", typed="y\n")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout[done.stdout.index("{") :])
    (candidate,) = result["candidates"]
    assert (candidate["guard"], len(candidate["refs"])) == ({"command": "yarn", "action": "deny"}, 2)
    assert result["plan"] and result["tokens"] > 0
    sent = json.dumps(host.api.turns)
    assert "the lockfile" in sent and "# Judge a history" in sent
    assert "Private" not in sent and str(host.project) not in sent
    assert host.transcripts() == transcripts


def test_a_model_that_only_talks_has_not_answered(host, scan):
    said(host.project, "Add a page.")
    host.api.script[:] = [say("Nothing to see."), say("Really.")]
    result = json.loads(scan("--yes", "--json").stdout)
    assert [failed["reason"] for failed in result["failed"]] == ["the reply did not fit the schema"]


def test_a_client_that_is_not_signed_in_is_named(host, scan):
    said(host.project, "yarn?")
    del host.env["CLAUDE_CODE_OAUTH_TOKEN"]
    done = scan("--yes")
    assert done.returncode == 1
    assert "Not logged in" in done.stderr.splitlines()[-1]


def test_on_bedrock_the_client_gives_the_model_its_name_there(host, scan):
    said(host.project, "yarn?")
    host.env.update(
        CLAUDE_CODE_USE_BEDROCK="1",
        CLAUDE_CODE_SKIP_BEDROCK_AUTH="1",
        ANTHROPIC_BEDROCK_BASE_URL=host.api.url,
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        CLAUDE_CODE_MAX_RETRIES="0",
    )
    scan(typed="y\n")  # the scripted API does not speak Bedrock's protocol, so only the request counts
    asked = [path for path, body in host.api.other if "yarn?" in json.dumps(body)]
    assert asked and "anthropic.claude-haiku" in asked[0]
