"""Learning from advisories, settling a contradiction, and taking a rule back."""

import json
from pathlib import Path

import pytest

from learning.hosts.project import Project
from learning.outcomes.repeats import read_repeats
from tests.support.markers import put
from tests.support.transcripts import Conversation
from tests.workflows.prose.story import (
    ANCHOR,
    ASIDE,
    DRAFT,
    EDITED,
    FLAT,
    PLAIN,
    SOFTENERS,
    VERBS,
    adding,
    pattern,
    report,
)

ADVICE = [
    {"pattern": "Long verb", "current": "utilise", "fix": "use"},
    {"pattern": "Stock ending", "current": "In summary, bread is a journey."},
    {"pattern": "Hedge", "current": "It seems to me that yeast", "fix": "Yeast"},
    {"pattern": "Undecided", "current": "two days", "fix": "ages"},
]


@pytest.fixture
def advised(afterword, project, home):
    piece, findings = (
        put(project / "post.md", DRAFT),
        put(home / "f.json", json.dumps({"advisories": ADVICE})),
    )
    afterword("prose", "snapshot", "post-review", piece, "--findings", findings)
    fixed = DRAFT.replace("utilise", "use").replace("It seems to me that", "Frankly,")
    piece.write_text(fixed.replace("neighbour", "aunt"))
    afterword("prose", "snapshot", "post-fixes", piece, "--accepted=1", "--rejected=2", "--modified=3")


def test_decisions_on_advice_are_evidence_without_a_hand_edit(afterword, advised):
    assert "no edits since its last snapshot.\nAnd 3 decisions" in afterword("prose", "prepare").out
    (part,) = afterword("prose", "prepare", "--json").json["bundle"]
    edits = Path(part).read_text().partition("## Aligned Edits")[2]
    assert "1. advice accepted, line 5\n   Before:  utilise\n   After:   use\n" in edits
    assert "2. advice rejected" in edits and 'Advisory "Stock ending", rejected. It proposed: a cut' in edits
    assert "3. advice reworded, line 5\n   Before:  It seems to me that\n   After:   Frankly,\n" in edits
    assert "aunt" not in edits and "ages" not in edits


def test_rejected_advice_can_become_a_rule_for_the_reviewers(afterword, advised, propose, decide):
    ending, rule = ADVICE[1]["current"], "- A closing summary is this writer's choice."
    change = adding(rule, "- A sentence that restates the one before it.")
    kept = pattern("Keeps summaries", (ending, ending), target="rules/review.md", dramatic=True, **change)
    decide(propose(report(apply=[kept], reinforce=[pattern("Plain words", ("utilise", "use"))])), "approve")
    assert rule in afterword("prose", "rules").out
    assert read_repeats(Project.here()) == {}  # the reviewer caught it, so the writer did not have to


@pytest.mark.parametrize("named", [{}, {"old_text": "Humour is dry"}])
@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ("approve", "- Adds an aside, whatever another rule says.\n"),
        ("modify: Asides are fine.", "- Asides are fine.\n"),
        ("reject", ""),
    ],
)
def test_a_contradiction_with_no_fix_is_put_to_the_user(
    afterword, edited, propose, decide, named, reply, added
):
    proposed = propose(report(apply=[SOFTENERS], contradictions=[{**ASIDE, **named}]))
    assert "Contradicts a rule" in proposed.json["candidates"][1]["detail"]
    assert decide(proposed, "approve", reply).code == 0
    assert f"without comment.\n{added}{ANCHOR}\n{FLAT}" in afterword("prose", "rules").out


def test_a_rule_is_undone_after_the_next_piece_was_learned(afterword, reviewed, edited, propose, decide):
    decide(propose(report(apply=[SOFTENERS, VERBS], hold=[ASIDE])), "approve", "approve")
    first = afterword("log", "--json").json["changes"][0]["change"]
    reviewed("next.md", f"# Next\n\n{DRAFT}").write_text(f"# Next\n\n{EDITED}")
    later = [
        {**SOFTENERS, "pattern": "Opens bluntly", **adding("- Opens bluntly.", ANCHOR)},
        {**VERBS, "pattern": "No Latin", **adding("- No Latin verbs.", VERBS["old_text"])},
    ]
    decide(propose(report(apply=later)), "approve", "approve")
    reviewed("pending.md", "Still under review.")

    done = afterword("undo", first)
    assert done.code == 0, done.err
    rules = afterword("prose", "rules").out
    assert FLAT not in rules and PLAIN not in rules
    assert f"{ANCHOR}\n- Opens bluntly." in rules and "in the verb.\n- No Latin verbs." in rules
    assert "pending.md" in afterword("prose", "diff").out


@pytest.mark.parametrize(
    ("name", "text", "is_code"),
    [
        ("cart.py", "a = 1", True),
        ("Makefile", "a", True),
        ("run", "#!/bin/sh a", True),
        ("README", "a", False),
    ],
)
def test_code_is_sent_to_aprende(afterword, project, name, text, is_code):
    Conversation(project).call("Write", {"file_path": str(project / name), "content": text})
    done = afterword("prose", "prepare", put(project / name, text + " more"))
    assert (done.code, "Use /aprende" in done.err) == (int(is_code), is_code)
