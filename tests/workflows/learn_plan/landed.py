"""A small repository with landed work, and the reports that analysts might give on it."""

import json

from tests.support.plugin import git
from tests.support.transcripts import Conversation

PLAN = "# Add discounts\n\n1. Take a percentage off in cart.py.\n2. Test the rounding."
OLD = "def total(prices):\n    return sum(prices)\n"
NEW = "def total(prices, percent=0):\n    return sum(prices) * (100 - percent) // 100\n"
PAYMENTS = (
    "# Payments\n\nCharges are made in `src/pay.py`.\n\n## Rounding\n\n- Round down.\n\n## Other\n\nText.\n"
)
GHOST = "---\ntitle: Coupons\nread_when: coupons\n---\n# Coupons\nSee `src/coupons.py::redeem`.\n"


def commit(project, message, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    git(project, "add", "-A")
    git(project, "commit", "-qm", message)
    return git(project, "rev-parse", "HEAD").strip()


def start_branch(project):
    """Leaves `discounts` checked out, two commits ahead of a main that has moved on."""
    docs = {"docs/payments.md": PAYMENTS, "docs/learned/coupons.md": GHOST}
    commit(project, "Start", {"src/cart.py": OLD, **docs})
    git(project, "checkout", "-qb", "discounts")
    commit(project, "Take a percentage off", {"src/cart.py": NEW})
    commit(project, "Test it", {"tests/test_cart.py": "assert total([999], 10) == 899\n"})
    git(project, "checkout", "-q", "main")
    commit(project, "Unrelated", {"other.txt": "x\n"})
    git(project, "checkout", "-q", "discounts")


def merge(project):
    git(project, "checkout", "-q", "main")
    git(project, "merge", "-q", "--no-ff", "--no-edit", "discounts")


class OnBranch(Conversation):
    def __init__(self, cwd, branch, **options):
        super().__init__(cwd, **options)
        self.branch = branch

    def record(self, kind, **fields):
        return super().record(kind, gitBranch=self.branch, **fields)

    def approve(self, plan):
        self.call("ExitPlanMode", {"plan": plan}, "User has approved your plan.")


def work_on_it(project, branch="discounts"):
    talk = OnBranch(project, branch)
    talk.user("Plan how to add discounts")
    talk.approve(PLAN)
    talk.bash("pytest", "AssertionError: 899.1 is not 899", failed=True)
    talk.edit(project / "src/cart.py", OLD, NEW)
    talk.assistant("Prices were cents all along.")
    return talk


def candidate(decision, summary, target=None):
    return {"decision": decision, "summary": summary, "target": target, "evidence": "diff"}


def report(angle, *candidates, **changes):
    verdict = "actionable" if any(each["decision"] != "SKIP" for each in candidates) else "clean"
    return json.dumps({"angle": angle, "verdict": verdict, "candidates": candidates, "fyi": [], **changes})


CENTS = candidate("CAPTURE_LEARN", "Prices are stored as integer cents, not floats")
REPORTS = {
    "plan-vs-implementation": report(
        "plan-vs-implementation",
        CENTS,
        candidate("SHOULD_BE_CODE", "Reject a percent over 100", "src/cart.py"),
    ),
    "session-deviations": report(
        "session-deviations", candidate("NEW_DOC", "Prices are integer cents, never floats"), fyi=["A note"]
    ),
    "validation-risk": "All looks fine to me!",
    "existing-docs": report(
        "existing-docs", candidate("STALE_DOC", "Its code is gone", "docs/learned/coupons.md")
    ),
}
DOC = {"title": "Prices are cents", "read_when": "changing prices", "body": "See `src/cart.py::total`."}
