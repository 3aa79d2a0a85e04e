import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.plugin import git
from tests.support.secrets import leaks, leaks_under, planted
from tests.workflows.learn_plan.landed import NEW, OLD, PLAN, OnBranch, commit, work_on_it


def text_of(manifest, role):
    sessions = (session for session in manifest["render"]["sessions"] if session["role"] == role)
    return "".join(Path(path).read_text() for session in sessions for path in session["chunk_paths"])


def plan_of(manifest):
    return Path(manifest["plan"]["artifact"]).read_text().strip()


def test_every_source_is_found(merged, evidence, afterword):
    talk = work_on_it(merged)
    with talk.path.open("a") as file:
        file.write("{cut off\n")
    OnBranch(merged, "other").user("Something unrelated")
    manifest = evidence()
    assert [source["status"] for source in manifest["sources"]] == ["found"] * 5
    assert plan_of(manifest) == PLAN
    planning, implementation = text_of(manifest, "planning"), text_of(manifest, "implementation")
    assert "Plan how to add" in planning and "Plan how to add" not in implementation
    assert "899.1 is not" in implementation and "899.1 is not" not in planning
    assert "unrelated" not in planning + implementation
    counts = [
        (s["entries_read"], s["entries_kept"], s["malformed_lines"]) for s in manifest["render"]["sessions"]
    ]
    assert counts == [(8, 3, 1), (8, 5, 1)]
    assert {stale["pointer"] for stale in manifest["docs_findings"]["stale_pointers"]} == {
        "src/pay.py",
        "src/coupons.py::redeem",
    }
    folder = Path(manifest["bundle_dir"])
    assert json.loads((folder / "manifest.json").read_text()) == afterword("evidence", "--json").json
    assert list(folder.parent.iterdir()) == [folder]
    assert git(merged, "status", "--porcelain") == ""


def test_missing_sources_do_not_fail_the_command(merged, evidence):
    statuses = [source["status"] for source in evidence()["sources"]]
    assert statuses == ["missing", "found", "missing", "missing", "found"]


def test_with_no_branch_to_go_by_the_lines_written_tie_a_conversation(merged, evidence):
    work_on_it(merged, branch="main")
    assert "wrote lines that the diff adds to src/cart.py" in evidence()["implementation-session"]["detail"]


def test_a_commit_made_ties_a_conversation(merged, evidence):
    short = git(merged, "rev-parse", "--short", "discounts").strip()
    OnBranch(merged, "main").bash("git commit -am 'Test it'", f"[discounts {short}] Test it\n 1 file changed")
    OnBranch(merged, "main").bash("git log --oneline", f"{short} Test it")
    assert len(evidence()["render"]["sessions"]) == 1


def test_touching_the_same_file_is_only_a_suspicion(merged, evidence):
    talk = OnBranch(merged, "main")
    talk.edit(merged / "src/cart.py", OLD, "an attempt that was thrown away")
    OnBranch(merged, "main", days_ago=9).edit(merged / "src/cart.py", "", "long before this work")
    manifest = evidence()
    assert manifest["implementation-session"]["status"] == "ambiguous"
    assert manifest["implementation-session"]["detail"].startswith(talk.session[:8])
    assert manifest["render"]["sessions"] == []
    assert "thrown away" in text_of(evidence("--session", talk.session[:8]), "implementation")


def test_work_known_only_by_its_conversation_has_an_id_of_its_own(project, evidence):
    talks = [OnBranch(project, "main"), OnBranch(project, "main")]
    for talk in talks:
        talk.user("Tidy up")
    assert len({evidence("--session", talk.session)["plan_id"] for talk in talks}) == 2


def test_two_approved_plans_are_listed_and_either_can_be_chosen(merged, evidence):
    work_on_it(merged)
    OnBranch(merged, "discounts").approve("# Another way")
    manifest = evidence()
    assert (manifest["plan"]["status"], manifest["plan"]["artifact"]) == ("ambiguous", None)
    other = re.search(r'(\S+) \("Another way"\)', manifest["plan"]["detail"])[1]
    assert '("Add discounts")' in manifest["plan"]["detail"]
    assert plan_of(evidence("--plan", other)) == "# Another way"


def test_rejected_plans_and_plans_for_other_work_do_not_count(merged, evidence):
    talk = OnBranch(merged, "main")
    talk.approve("# Earlier work")
    talk.reject("ExitPlanMode", {"plan": "# Too big"})
    talk.approve(PLAN)
    talk.edit(merged / "src/cart.py", OLD, NEW)
    talk.approve("# Later work")
    assert plan_of(evidence()) == PLAN


def test_a_plan_carried_into_a_fresh_conversation(merged, evidence):
    planning = OnBranch(merged, "main")
    planning.user("Think about discounts")
    planning.reject("ExitPlanMode", {"plan": PLAN})
    OnBranch(merged, "discounts").user(f"Implement the following plan:\n\n{PLAN}")
    manifest = evidence()
    assert plan_of(manifest) == PLAN
    assert [session["role"] for session in manifest["render"]["sessions"]] == ["planning", "implementation"]


def test_a_plan_that_nothing_ties_to_the_work_is_not_assumed(merged, evidence):
    OnBranch(merged, "main").approve("# About the logo")
    assert evidence()["plan"]["status"] == "missing"
    OnBranch(merged, "main").approve(PLAN)
    assert evidence()["plan"]["status"] == "ambiguous"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_file_and_the_conversation_that_wrote_it(branch, evidence, encoding):
    commit(branch, "Plan", {"docs/plans/discounts.md": PLAN.replace("\n", "\r\n").encode(encoding)})
    talk = OnBranch(branch, "discounts")
    talk.call("Write", {"file_path": str(branch / "docs/plans/discounts.md"), "content": PLAN})
    talk.assistant("The plan is written.")
    assert "docs/plans/discounts.md" in evidence()["plan"]["detail"]
    manifest = evidence("--plan", "docs/plans/discounts.md")
    assert plan_of(manifest) == PLAN
    assert [session["role"] for session in manifest["render"]["sessions"]] == ["planning"]


def test_the_model_cannot_pull_in_a_file_from_elsewhere(merged, afterword, home, monkeypatch):
    (home / "diary.md").write_text("Private")
    (merged / "plan.md").symlink_to(home / "diary.md")
    assert afterword("evidence", "--plan", "plan.md").code == 0
    OnBranch(merged, "main").go_live(monkeypatch)
    assert "outside the project" in afterword("evidence", "--plan", "plan.md").err


def test_a_fork_is_rendered_once(merged, evidence):
    talk = work_on_it(merged)
    fork = OnBranch(merged, "discounts")
    shutil.copy(talk.path, fork.path)
    fork.assistant("Only in the fork.")
    text = text_of(evidence(), "implementation")
    assert (text.count("cents all along"), text.count("Only in the fork")) == (1, 1)


def test_a_subagent_is_part_of_the_conversation_that_started_it(merged, evidence):
    talk = OnBranch(merged, "main")
    talk.call("Agent", {"prompt": "Do it"}, "Done", toolUseResult={"agentId": "a1"})
    subagent = OnBranch(merged, "main", path=talk.path.with_suffix("") / "subagents" / "agent-a1.jsonl")
    subagent.edit(merged / "src/cart.py", OLD, NEW)
    assert [session["source"] for session in evidence()["render"]["sessions"]] == [talk.session, "agent-a1"]


def test_a_run_of_learn_plan_is_not_evidence(branch, evidence):
    for talk in (work_on_it(branch), OnBranch(branch, "discounts")):
        talk.command("afterword:learn-plan")
        talk.assistant("An earlier verdict.")
        talk.user("none")
    manifest = evidence()
    assert len(manifest["render"]["sessions"]) == 2
    assert "earlier verdict" not in text_of(manifest, "implementation")


def test_no_secret_reaches_the_bundle(branch, afterword, home):
    commit(branch, f"Keys\n\n{planted()}", {"keys.txt": planted(), "docs/keys.md": planted("\n\n")})
    talk = OnBranch(branch, "discounts")
    talk.user(planted())
    talk.approve(planted())
    talk.bash(planted(), planted(), failed=True)
    talk.call("MultiEdit", {"edits": [{"new_string": planted()}]})
    result = afterword("evidence", "--json")
    assert [source["status"] for source in result.json["sources"]] == ["found"] * 5
    assert (leaks(result.out), leaks_under(home / ".afterword")) == ([], {})


def test_plans_that_only_name_the_same_file_leave_the_plan_missing(merged, evidence):
    OnBranch(merged, "main", days_ago=9).approve("# Long ago\n\nRename things in cart.py.")
    other = "# Taxes\n\nAdd a module, and call it from cart.py."
    OnBranch(merged, "main").approve(other)
    talk = OnBranch(merged, "taxes")
    talk.user(f"Implement the following plan:\n\n{other}")
    talk.edit(merged / "src/tax.py", "", "RATE = 19")
    manifest = evidence()
    assert (manifest["plan"]["status"], manifest["planning-session"]["status"]) == ("missing", "missing")


def test_plans_made_after_leaving_the_branch_are_for_other_work(merged, evidence):
    talk = OnBranch(merged, "discounts")
    talk.user("Run the tests")
    talk.branch = "logo"
    talk.approve("# A new logo")
    talk.approve("# A newer logo")
    assert evidence()["plan"]["status"] == "missing"
