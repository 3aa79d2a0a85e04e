"""A lesson's cause is told with the advice that it was written for, and with no other."""

from tests.support.guards import before
from tests.support.lessons import LESSON, save


def test_new_advice_silences_the_old_cause_until_it_has_a_new_one(project, afterword):
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})
    afterword("lessons", "edit", "pnpm", "--title", "Use pnpm here")
    assert f"Why: {LESSON['why']}" in before("npm ci").reason

    afterword("lessons", "edit", "pnpm", "--avoid", "Use bun.")
    told = before("npm ci").reason
    assert "Use bun." in told
    assert "Why:" not in told
    assert LESSON["why"] in afterword("lessons", "show", "pnpm").out

    afterword("lessons", "edit", "pnpm", "--avoid", "**Why it happened:** We moved to bun.")
    assert "Use bun. Why: We moved to bun." in before("npm ci").reason
