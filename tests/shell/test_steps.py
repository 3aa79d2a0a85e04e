"""What a step knows of its place in the line."""

import pytest

from learning.shell.steps import steps


def step_of(program, script, cwd="/srv/shop"):
    return next(step for step in steps(script, cwd) if step.program == program)


@pytest.mark.parametrize(
    "script",
    [
        "pytest | tail -5",
        "pytest 2>&1 |\n tail && echo done",
        "pytest; echo done",
        "pytest && echo ok\necho done",
        "pytest || true",
        "(cd api && timeout 9 pytest) | tail",
        "bash -c 'pytest; true'",
        "if pytest; then echo ok; fi",
        'echo "$(pytest)"',
        "pytest &",
    ],
)
def test_a_line_that_hides_an_exit_code(script):
    assert step_of("pytest", script).hides_exit_code


@pytest.mark.parametrize(
    "script",
    [
        "pytest;\n\n# done\n",
        "ls | head; pytest &&\n echo ok | cat",
        "(cd api; pytest) && echo ok",
        "yes | pytest > log 2>&1",
        "set -euo pipefail; pytest | tail",
        "serve & pytest",
    ],
)
def test_a_line_that_fails_with_its_step(script):
    assert not step_of("pytest", script).hides_exit_code


def test_what_is_sent_to_the_background():
    found = steps("a; nohup b && c & d", "/")
    assert [step.program for step in found if step.in_background] == ["nohup", "b", "c"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest && git push | tail", True),
        ("(pytest && git push) 2>&1 | tail", True),
        ("set -o pipefail; pytest | tail && git push", True),
        ("pytest | tail && git push", False),
        ("bash -c 'pytest | tail' && git push", False),
        ("pytest; git push", False),
    ],
)
def test_a_step_that_runs_only_after_a_success(script, expected):
    found = {step.program: step for step in steps(script, "/")}
    assert found["git"].follows(found["pytest"]) is expected
