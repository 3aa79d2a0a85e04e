import json
import os
import shutil
import sys

import pytest

from learning.hosts.project import Project
from tests.support.plugin import REPO
from tests.workflows.learn_plan.landed import candidate, report

FAKE_GH = """
import json, pathlib, sys
store = pathlib.Path(__file__).with_name("issues.json")
issues, arguments = json.loads(store.read_text()), sys.argv[1:]
if store.with_name("logged-out").exists():
    sys.exit("To get started, run gh auth login")
if arguments[:2] == ["label", "create"]:
    sys.exit("label already exists")
if arguments[:2] == ["issue", "list"]:
    print(json.dumps(issues))
else:
    url = f"https://github.example/o/r/issues/{len(issues) + 1}"
    options = dict(zip(arguments[2::2], arguments[3::2]))
    store.write_text(json.dumps([*issues, {"url": url, "body": sys.stdin.read(), **options}]))
    print(url)
"""


@pytest.fixture
def tools(home, monkeypatch):
    """A PATH with git alone, so that no real `gh` can be reached."""
    folder = home / "bin"
    folder.mkdir()
    os.symlink(shutil.which("git"), folder / "git")
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def issues(tools):
    (tools / "gh").write_text(f"#!{sys.executable}{FAKE_GH}")
    (tools / "gh").chmod(0o755)
    (tools / "issues.json").write_text("[]")
    return lambda: json.loads((tools / "issues.json").read_text())


def test_a_plan_gets_one_labelled_issue(decide, afterword, bundle, issues, merged):
    decide()
    assert afterword("issue", bundle).out == "Filed https://github.example/o/r/issues/1\n"
    assert afterword("issue", bundle, "--label", "other").out.startswith("Already filed")
    Project.at(merged).state("issues.json").unlink()  # as in a teammate's clone
    assert afterword("issue", bundle, "--json").json["created"] is False
    (issue,) = issues()
    assert (issue["--title"], issue["--label"]) == ("Learnings: Take a percentage off", "afterword:learn")
    assert "- [ ] `SHOULD_BE_CODE` Reject a percent over 100" in issue["body"]
    assert "Skipped angles: validation-risk" in issue["body"]


def test_a_dry_run_sends_nothing_and_shows_no_mention_or_local_path(
    decide, afterword, bundle, issues, merged
):
    decide(reports={"a": report("existing-docs", candidate("NEW_DOC", f"Ask @ana on {merged}/src/cart.py"))})
    assert "Ask @\u200bana on src/cart.py" in afterword("issue", bundle, "--dry-run").out
    assert issues() == []


def test_a_failure_can_be_tried_again(decide, afterword, bundle, issues, tools):
    decide()
    (tools / "logged-out").touch()
    assert "gh auth login" in afterword("issue", bundle).err
    (tools / "logged-out").unlink()
    assert afterword("issue", bundle, "--json").json["created"] is True


def test_what_is_missing_is_named(decide, afterword, bundle, tools):
    assert "Run `afterword decide` first" in afterword("issue", bundle).err
    decide(decision="SKIP", docs=[])
    assert "nothing to file" in afterword("issue", bundle).err
    decide()
    assert "cannot be a label" in afterword("issue", bundle, "--label=--web").err
    assert "is not installed" in afterword("issue", bundle).err


def test_filing_is_never_pre_approved():
    heads = [path.read_text().split("\n---\n")[0] for path in REPO.glob("skills/*/SKILL.md")]
    assert any("afterword evidence" in head for head in heads)
    assert not any("afterword issue" in head for head in heads)
