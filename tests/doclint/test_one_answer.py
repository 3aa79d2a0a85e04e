"""Every command that checks a learning for what is gone gives the same answer."""

import pytest

from tests.support.lessons import LESSON, save
from tests.support.markers import put
from tests.support.plugin import git


@pytest.mark.parametrize(
    ("said", "gone"),
    [
        ("Look in src/old.py first.", "src/old.py"),
        ("Call `old_total()` for sums.", "old_total()"),
        ("Run `make bundle` first.", "make bundle"),
    ],
)
def test_review_docs_and_wiki_lint_agree(afterword, project, said, gone):
    put(project / "src/old.py", "def old_total(): ...\n")
    put(project / "Makefile", "bundle:\n")
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Start")
    git(project, "rm", "-q", "src/old.py", "Makefile")
    git(project, "commit", "-qm", "Remove")
    save(afterword, {**LESSON, "avoid": said})
    put(project / ".claude/wiki/sums.md", f"# Sums\n\n{said}\n")

    assert f"Points at what is gone: {gone}" in afterword("review", "--json").out
    assert [each["pointer"] for each in afterword("docs", "--json").json["stale_pointers"]] == [gone, gone]
    assert "2 stale pointers" in afterword("docs").out
    assert gone in afterword("wiki", "lint").out
