"""What the agent did around a prompt decides whether `afterword scan` lists it."""

import pytest

from tests.support.transcripts import Conversation
from tests.workflows.history.talks import mended, said


def listed(afterword, part="recurring"):
    return [item["summary"] for item in afterword("scan", "--json").json[part] if not item["routine"]]


def worked(project, path="src/cart.py"):
    talk = Conversation(project)
    talk.user("Round the total.")
    talk.edit(project / path, "1", "2")
    talk.assistant("Done.")
    return talk


@pytest.mark.parametrize("text", ["build what you described", "setze diesen Vorschlag jetzt um"])
@pytest.mark.parametrize("follows_edits", [False, True])
def test_a_go_ahead_is_not_a_reminder(afterword, project, text, follows_edits):
    for _ in range(3):
        talk = worked(project) if follows_edits else said(project, "ok")
        talk.assistant("Here is a plan.")
        talk.user(text)
        talk.edit(project / "src/cart.py", "2", "3")
    assert listed(afterword) == [text] * follows_edits


@pytest.mark.parametrize("makes_it_edit", [False, True])
def test_a_question_that_gets_only_an_answer_is_not_a_reminder(afterword, project, makes_it_edit):
    for _ in range(3):
        talk = worked(project)
        talk.user("is that thread safe?")
        if makes_it_edit:
            talk.edit(project / "src/cart.py", "2", "3")
        talk.assistant("It is.")
        talk.user("thanks")
    assert bool(listed(afterword)) is makes_it_edit


@pytest.mark.parametrize(("at_hand", "is_listed"), [("web/invoiceTable.tsx", False), ("web/cart.tsx", True)])
def test_the_name_of_the_work_at_hand_is_no_theme(afterword, project, at_hand, is_listed):
    for text in ("and the invoice?", "the invoice too", "what about the invoice"):
        talk = worked(project, at_hand)
        talk.user(text)
        talk.edit(project / "web/invoiceTable.tsx", "2", "3")
    assert bool(listed(afterword)) is is_listed


def test_prompts_that_name_one_step_are_one_theme_whatever_it_was_for(afterword, project):
    for subject, command in [("coupons", "ruff check"), ("refunds", "npx eslint ."), ("taxes", "mypy")]:
        talk = worked(project)
        talk.user(f"lint {subject}")
        talk.bash(command)
    assert [item["conversations"] for item in afterword("scan", "--json").json["recurring"]] == [3]


@pytest.mark.parametrize(
    ("text", "command", "part"),
    [("deploy the preview", "vercel deploy", "habitual"), ("the tests are red", "pytest", "recurring")],
)
def test_an_opening_request_is_a_habit_unless_a_check_was_left_failing(
    afterword, project, text, command, part
):
    for _ in range(3):
        talk = Conversation(project)
        talk.user(text)
        talk.bash(command)
    assert listed(afterword, part) == [text]


def test_a_word_that_is_said_of_anything_is_no_manner_of_committing(afterword, project):
    for _ in range(3):
        talk = worked(project)
        talk.user("commit jetzt")
        talk.bash("git commit -m x")
    assert listed(afterword) == ["commit jetzt"]
    for text in ("jetzt den Knopf rot färben", "jetzt Preise sortieren", "zeig mir jetzt alle Kunden"):
        said(project, text)
    assert listed(afterword) == []


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ("don't reformat untouched lines", True),
        ("no, that's not what I expected. Try again.", False),
        ("don't round the cart", False),
    ],
)
def test_a_correction_that_was_seen_once_has_to_state_a_way_to_work(afterword, project, text, is_shown):
    worked(project).user(text)
    assert (text in afterword("scan").out) is is_shown


def test_failures_that_any_work_has_are_left_to_the_model(afterword, project):
    for _ in range(3):
        mended(project, "cat lib/a.py", "lib/a.py: No such file", "cat src/a.py")
        Conversation(project).bash("git merge main", "Automatic merge failed", failed=True)
    assert listed(afterword) == []
    pages = afterword("history").out
    assert "lib/a.py" in pages and "git merge main" in pages
