"""What was built for Claude Code's history serves someone who works in Codex."""

import pytest

from learning.hosts.codex.rollout_files import codex_home
from tests.support.rollouts import CodexSession
from tests.support.transcripts import Conversation

ADDED = "*** Add File: post.md\n+Cats purr.\n+\n+They nap.\n+\n+They nap.\n+The end."


def patch(session, body):
    text = f"*** Begin Patch\n{body}\n*** End Patch\n"
    session.call("apply_patch", {"input": text}, "Success.")


@pytest.mark.parametrize(
    ("hunks", "written"),
    [
        ("@@\n-Cats purr.\n+Dogs bark.", "Dogs bark.\n\nThey nap.\n\nThey nap.\nThe end.\n"),
        (
            "@@ -5,2 +5,2 @@\n-They nap.\n+They dig.\n The end.",
            "Cats purr.\n\nThey nap.\n\nThey dig.\nThe end.\n",
        ),
        ("@@\n\n-They nap.\n+They eat.\n@@\n-They nap.", "Cats purr.\n\nThey eat.\n\nThe end.\n"),
        ("@@\n+Yours.\n*** End of File", "Cats purr.\n\nThey nap.\n\nThey nap.\nThe end.\nYours.\n"),
    ],
)
def test_a_piece_is_rebuilt_from_its_patches(afterword, project, hunks, written):
    session = CodexSession(project)
    patch(session, ADDED)
    patch(session, f"*** Update File: post.md\n{hunks}")
    (project / "post.md").write_text(written.replace("The end", "The close"))
    edits = afterword("prose", "diff", "post.md", "--json").json["edits"]
    assert [(edit["before"], edit["after"]) for edit in edits] == [("end", "close")]


def test_a_patch_that_does_not_fit_gives_no_guess(afterword, project):
    session = CodexSession(project)
    patch(session, ADDED)
    patch(session, "*** Update File: post.md\n@@\n-purr.\n+hiss.")
    (project / "post.md").write_text("Cats hiss.\n")
    assert "do not hold enough to rebuild" in afterword("prose", "diff", "post.md").err


def test_scan_sends_the_user_to_the_host_that_they_last_used(afterword, project, tmp_path):
    Conversation(project, days_ago=3).user("no, use pnpm")
    CodexSession(project).user("no, use pnpm")
    assert "in Claude Code, run `/aprende --history`" in afterword("scan").out  # Codex lacks the skill
    (tmp_path / codex_home("skills", "aprende")).mkdir(parents=True)
    assert "in Codex, run `$aprende --history`" in afterword("scan").out
