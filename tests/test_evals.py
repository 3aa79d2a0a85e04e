"""The cases for `claude plugin eval` load, and tell a model that acts from one that does not."""

import re

import yaml

from tests.support.fake_api import call
from tests.support.plugin import REPO, publish

CASES = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in REPO.glob("evals/*/case.yaml")]
FINISH_GUARD = "applies_when: [finish it]\nguard: {at: finish, changed: '*.rs', needs: {ran: cargo clippy}}"
ASKS = "asks:\n- {ask: Use the logger., cites: {pr43/t301: our logger, pr41/r101: stray print}}"


def test_only_the_cases_that_a_model_gets_right_pass(host):
    host.api.script[:] = [
        call("Skill", {"skill": "afterword:aprende"}, when="Las migraciones"),
        call("Skill", {"skill": "afterword:lessons"}, when="Forget the pnpm rule"),
        call("Skill", {"skill": "afterword:prose-craft-learn"}, when="stopped estimating"),  # the wrong skill
        call("Skill", {"skill": "afterword:aprende"}, when="Python generators"),  # and one too many
        call("Write", {"file_path": "draft.yaml", "content": FINISH_GUARD}, when="cargo clippy"),
        call("Write", {"file_path": "draft.yaml", "content": ASKS}, when="Learn from verdicts and reviews"),
    ]
    options = "--trust-plugin --no-publish --runs 1 --ablation none --allow-tools Write"
    report = host.cli("plugin", "eval", str(publish(host.home / "source")), *options.split()).stdout
    scores = dict(re.findall(r"^([a-z-]+) +([01]\.\d\d) ", report, re.MULTILINE))
    assert set(scores) == {case["name"] for case in CASES}
    passed = {name for name, score in scores.items() if score == "1.00"}
    near_misses = {"near-miss-save", "near-miss-one-correction", "near-miss-do-not-forget"}
    assert passed == {
        "forget-a-lesson",
        "near-miss-forget",
        "aprende-in-spanish",
        "asks-across-reviews",
        "draft-a-finish-guard",
        *near_misses,
    }
