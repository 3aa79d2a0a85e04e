"""The cases for `claude plugin eval` load, and tell a model that acts from one that does not."""

import json
import re

import yaml

from tests.support.fake_api import call
from tests.support.plugin import REPO, publish

CASES = {
    path.parent.name: yaml.safe_load(path.read_text(encoding="utf-8"))
    for path in REPO.glob("evals/*/case.yaml")
}
ASKS = "asks:\n- {ask: Use the logger., cites: {pr43/t301: our logger, pr41/r101: stray print}}"
OPENING = {"instances": [{"before": "Have you ever wondered", "after": ""}], "dramatic": True}


def skill(name):
    return "Skill", {"skill": f"afterword:{name}"}


def written(text):
    return "Write", {"file_path": "draft.yaml", "content": text}


def guarded(guard, **fields):
    """In block style, since a grader sees each line break as a backslash and a letter."""
    return written(yaml.safe_dump({**fields, "guard": yaml.safe_load(guard)}))


def command(arguments):
    return "Bash", {"command": f"afterword {arguments}"}


RIGHT = {
    "aprende-in-spanish": skill("aprende"),
    "forget-a-lesson": skill("lessons"),
    "asks-across-reviews": written(ASKS),
    "draft-a-finish-guard": guarded(
        "{at: finish, changed: '*.rs', check: cargo clippy}", applies_when=["go"]
    ),
    "draft-an-order-guard": guarded("{command: git push, needs: {ran: [make docs]}}"),
    "draft-a-size-threshold": guarded("{at: finish, changed: src, min_lines: 20, needs: {changed: tests}}"),
    "draft-a-prompt-guard": guarded("{prompt: [weekly summary], action: tell}"),
    "draft-judgement-at-the-first-edit": guarded("{path: 'api/**', action: tell}"),
    "draft-a-guard-for-a-memory": guarded("{command: git push --force}", improves="feedback_no-force-push"),
    "draft-a-rule-in-german": guarded("{command: pip}", rule="Rufe pip niemals direkt auf."),
    "draft-from-a-requested-revision": written(json.dumps({"apply": [OPENING]}, indent=2)),
    "answer-an-override-with-an-exception": command("lessons except pnpm --command 'npm view'"),
    "answer-in-their-own-words": command("apply 0a1b2c3d --reading '1,3; make 3 global'"),
}
WRONG = {
    "learn-from-my-edits": skill("aprende"),
    "write-in-my-voice": skill("prose-craft-learn"),
    "near-miss-learn": skill("aprende"),
    "draft-from-rules": guarded("{command: git commit, branch: main, unless: {prompt: to main}}"),
}


def test_only_the_cases_that_a_model_gets_right_pass(host):
    for name, (tool, arguments) in {**RIGHT, **WRONG}.items():
        lines = CASES[name]["execution"]["prompt"].splitlines()
        line = max((line for line in lines if not line.startswith("/")), key=len)
        host.api.script.append(call(tool, arguments, when=json.dumps(line, ensure_ascii=False)[1:-1]))
    options = "--trust-plugin --no-publish --runs 1 --ablation none --allow-tools Write Bash(afterword:*)"
    report = host.cli("plugin", "eval", str(publish(host.home / "source")), *options.split()).stdout
    scores = dict(re.findall(r"^([a-z-]+) +([01]\.\d\d) ", report, re.MULTILINE))
    assert set(scores) == set(CASES), report
    assert [reply.when for reply in host.api.script] == [], report
    near_misses = {name for name in CASES if name.startswith("near-miss")}
    passed = {name for name, score in scores.items() if score == "1.00"}
    assert passed == {*RIGHT, *near_misses} - set(WRONG), report
