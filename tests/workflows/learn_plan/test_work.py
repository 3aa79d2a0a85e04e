from pathlib import Path

import pytest

from learning.workflows.learn_plan.landed_work import MAX_PER_FILE
from tests.support.plugin import git
from tests.workflows.learn_plan.landed import commit, merge

THE_WORK = ["src/cart.py", "tests/test_cart.py"]


def changed(manifest):
    assert manifest["pr"]["status"] == "found", manifest["pr"]
    lines = Path(manifest["pr"]["artifact"]).read_text().split("\n")
    return [line.removeprefix("+++ b/") for line in lines if line.startswith("+++ ")]


@pytest.mark.parametrize(
    "arguments",
    [(), ("discounts",), ("--base", "main"), ("main..discounts",), ("main...",), ("--base", "main..HEAD")],
)
def test_an_open_branch(branch, evidence, arguments):
    assert changed(evidence(*arguments)) == THE_WORK


@pytest.mark.parametrize(
    "arguments", [(), ("discounts",), ("HEAD",), ("--base", "HEAD~1"), ("discounts", "--base", "main")]
)
def test_a_merged_branch(merged, evidence, arguments):
    manifest = evidence(*arguments)
    assert changed(manifest) == THE_WORK
    assert manifest["pr"]["label"].endswith("of discounts")


def test_a_branch_that_was_merged_a_while_ago_and_deleted(merged, evidence):
    git(merged, "branch", "-d", "discounts")
    commit(merged, "Later", {"later.txt": "x"})
    assert changed(evidence("discounts")) == THE_WORK


def test_the_id_does_not_change_when_the_branch_is_merged(branch, evidence):
    before = evidence()["plan_id"]
    merge(branch)
    assert evidence()["plan_id"] == before


@pytest.mark.parametrize("message", [("--no-edit",), ("-m", "Add discounts (#12)")])
def test_a_squash(branch, evidence, message):
    git(branch, "checkout", "-q", "main")
    git(branch, "merge", "--squash", "discounts")
    git(branch, "commit", "-q", *message)
    assert changed(evidence()) == changed(evidence("discounts")) == THE_WORK


def test_a_fast_forward_is_found_by_the_reflog_or_not_at_all(branch, evidence):
    git(branch, "branch", "-f", "main", "discounts")
    assert changed(evidence()) == THE_WORK
    git(branch, "reflog", "expire", "--expire=now", "--all")
    assert evidence()["pr"]["status"] == "ambiguous"


def test_a_local_main_that_lags_adds_nothing(branch, evidence):
    git(branch, "rebase", "-q", "main")
    git(branch, "update-ref", "refs/remotes/origin/main", "main")
    git(branch, "branch", "-f", "main", "main~1")
    assert changed(evidence()) == THE_WORK


def test_a_plain_commit_on_main_is_taken_only_when_named(project, evidence):
    commit(project, "Start", {"a.txt": "a\n"})
    assert evidence()["pr"]["status"] == "ambiguous"
    assert changed(evidence("HEAD")) == ["a.txt"]


def test_a_repository_with_no_commit(project, evidence, afterword):
    manifest = evidence()
    assert manifest["skipped"]
    assert {source["status"] for source in manifest["sources"]} == {"missing"}
    assert "no plan, diff or conversation" in afterword("evidence").out


def test_a_huge_file_does_not_crowd_out_the_rest(branch, evidence):
    files = {
        "a.lock": "entry\n" * 100_000,
        "a.min.js": "x=1;" * 300_000,
        "b.bin": b"\0\xff",
        "ñ.txt": b"\xe9\n",
    }
    commit(branch, "More", files)
    manifest = evidence()
    assert changed(manifest) == ["a.lock", "a.min.js", *THE_WORK, "ñ.txt"]
    assert Path(manifest["pr"]["artifact"]).stat().st_size < MAX_PER_FILE * 1.1
    assert "1 long file shortened" in manifest["pr"]["detail"]


def test_the_repository_cannot_run_a_program_or_restyle_the_diff(branch, evidence):
    for setting in (("diff.external", "touch ran"), ("diff.noprefix", "true"), ("color.ui", "always")):
        git(branch, "config", *setting)
    assert changed(evidence()) == THE_WORK
    assert not (branch / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nope"], "Unknown ref 'nope'"),
        (["--base", "nope"], "Unknown ref 'nope'"),
        (["--base", ""], "Unknown ref ''"),
        (["main..nope"], "Unknown ref 'nope'"),
        (["--base=--output=x"], "not the name of a commit"),
        (["--", "--output=x"], "not the name of a commit"),
        (["main..--output=x"], "not the name of a commit"),
        (["main..HEAD", "--base", "main"], "Leave out --base"),
        (["--plan", "nope.md"], "nope.md does not exist"),
        (["--plan", "src/cart.py"], "not a text document"),
        (["--session", "abc"], "matches 0 conversations"),
    ],
)
def test_bad_input_gets_one_line(branch, afterword, home, arguments, cause):
    result = afterword("evidence", *arguments)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert cause in result.err
    assert git(branch, "status", "--porcelain") == ""
    assert not (home / ".afterword" / "bundles").exists()


def test_outside_a_repository(afterword):
    result = afterword("evidence", "--json")
    assert (result.code, result.json["success"], result.json["error_type"]) == (1, False, "input")
    assert "is not a git repository" in result.err
