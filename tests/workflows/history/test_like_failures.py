import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.signals.signals import UNSANDBOXED
from learning.workflows.history.like_failures import telling_parts

REST = "echo '--- a; b ---'; git log --oneline --decorate --graph --all -n 20 2>&1 | head -5"


@pytest.mark.parametrize(
    ("failed", "error", "fix", "shown"),
    [
        ("make && pytest", "pytest: not found", "uv run pytest", ("make && pytest", "uv run pytest")),
        (
            f"git status; pytest -k 'a|b' 2>&1; {REST}",
            "pytest: not found",
            f"git status; uv run pytest -k 'a|b' 2>&1; {REST}",
            ("… pytest -k 'a|b' 2>&1 …", "… uv run pytest -k 'a|b' 2>&1 …"),
        ),
        (
            f"npm test; {REST}",
            "npm: no script",
            f"cd web && npm test; {REST}",
            ("npm test …", "cd web; npm test …"),
        ),
        (f"cd web\nnpm test; {REST}", "npm: no script", "npm test", ("cd web; npm test …", "npm test")),
        (f"make; {REST}", "make: denied", f"make; {REST}{UNSANDBOXED}", ("make …", f"make …{UNSANDBOXED}")),
        (f"make; {REST}", "make: no", f"make; {REST}; date", (f"make; {REST}", f"make; {REST}; date")),
    ],
)
def test_a_long_command_is_cut_to_what_failed_and_what_changed(failed, error, fix, shown):
    assert telling_parts(failed, error, fix) == shown


@given(st.text("ab ;&|'\"\\\n", max_size=120), st.text("ab ;&|'\"\\\n", max_size=120))
def test_no_command_is_cut_to_nothing(failed, fix):
    assert [bool(part) for part in telling_parts(failed, "a", fix)] == [bool(failed), bool(fix)]
