"""Which conversations belong to the work, and what the bundle tells of the repository's history."""

from pathlib import Path

import pytest

from tests.support.plugin import git
from tests.workflows.learn_plan.landed import OnBranch, commit

STOCK = "raise NotImplementedError\nlogger = logging.getLogger(__name__)\nreturn super().__init__()\n"
RARE = "".join(f"discount_{name} = price * {rate}\n" for rate, name in enumerate("abcde"))
ONE_RARE, ONE_STOCK = RARE.partition("\n")[0], STOCK.partition("\n")[0]
ELSEWHERE = "".join(f"unrelated_setting_{number} = True\n" for number in range(9))


@pytest.fixture
def tied(project, evidence):
    commit(project, "Start", {"base.py": STOCK, "cart.py": ""})
    git(project, "checkout", "-qb", "fix")
    commit(project, "Discount", {"cart.py": STOCK + RARE})
    return lambda: [session["source"] for session in evidence()["render"]["sessions"]]


@pytest.mark.parametrize(
    ("days_ago", "written", "belongs"),
    [
        (0, ONE_RARE, True),
        (0, ONE_STOCK, False),
        (0, STOCK, True),  # it moved code
        (0, STOCK + ELSEWHERE, False),
        (9, ONE_STOCK, False),
        (9, STOCK, False),
        (9, ONE_RARE, False),
        (9, RARE, True),  # left uncommitted, or squashed
        (-2, RARE, False),
    ],
)
def test_lines_tie_by_their_rarity_and_their_time(project, tied, days_ago, written, belongs):
    talk = OnBranch(project, "main", days_ago=days_ago)
    talk.edit(project / "cart.py", "", written)
    assert tied() == ([talk.session] if belongs else [])


def test_a_line_that_many_conversations_wrote_is_not_rare(project, tied):
    for days_ago in (0, 5, 9):
        OnBranch(project, "main", days_ago=days_ago).edit(project / "cart.py", "", ONE_RARE)
    assert tied() == []


def test_rewriting_a_file_does_not_claim_the_lines_that_it_had(project, tied):
    arguments = {"file_path": str(project / "cart.py"), "content": RARE + ELSEWHERE}
    OnBranch(project, "main").call("Write", arguments, toolUseResult={"originalFile": RARE})
    assert tied() == []


def test_an_earlier_branch_of_the_same_name_is_offered_and_not_taken(project, tied, evidence):
    OnBranch(project, "fix", days_ago=20).user("Fix the logo")
    assert tied() == []
    assert "ran on an earlier fix" in evidence()["implementation-session"]["detail"]


def test_the_bundle_holds_what_an_analyst_would_ask_git(project, evidence):
    commit(project, "Start", {"README.md": "See `src/old.py::pay`.\n", "src/old.py": "def pay(): ...\n"})
    commit(project, "Round down\n\nThe bank does.", {"src/cart.py": "floor\n"})
    git(project, "mv", "src/old.py", "src/pay.py")
    commit(project, "Rename payments", {})
    git(project, "checkout", "-qb", "fix")
    commit(project, "Try ceil", {"src/cart.py": "ceil\n"})
    commit(project, "Use round", {"src/cart.py": "round\n", "logo.png": b"\0\1", "src/new.py": "new\n"})
    git(project, "checkout", "-q", "main")

    folder = Path(evidence("fix")["bundle_dir"], "history")
    found = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")}
    assert found["steps.diff"].index("Try ceil") < found["steps.diff"].index("-ceil\n+round")
    assert "Round down\n    The bank does." in found["earlier.txt"]
    assert "## src/new.py\n\nNew in this work." in found["earlier.txt"]
    assert "Rename payments\n  R100\tsrc/old.py\tsrc/pay.py" in found["gone.txt"]
    assert found["landed/src/cart.py.txt"] == "round\n" and "landed/logo.png.txt" not in found
