import pytest

from learning.outcomes.assessment import chance_of_fall, judge
from learning.outcomes.outcome import Period


@pytest.mark.parametrize(
    ("before", "since", "blocked", "status"),
    [
        (Period(10, 10), Period(0, 0), 0, "too-early"),
        (Period(10, 10), Period(4, 0), 0, "too-early"),
        (Period(10, 10), Period(5, 0), 0, "working"),
        (Period(40, 1), Period(30, 0), 0, "too-early"),
        (Period(0, 0), Period(9, 0), 0, "unseen"),
        (Period(10, 5), Period(1, 0), 1, "guarded"),
        (Period(10, 5), Period(1, 1), 7, "recurring"),
        (Period(10, 5), Period(10, 4), 0, "recurring"),
        (Period(10, 8), Period(20, 1), 0, "rarer"),
        (Period(0, 0), Period(9, 1), 0, "recurring"),
    ],
)
def test_status(before, since, blocked, status):
    assert judge(before, since, blocked)[0] == status


def test_the_chance_is_that_of_the_tea_tasting_experiment():
    assert chance_of_fall(Period(4, 4), Period(4, 0)) == pytest.approx(1 / 70)
    assert chance_of_fall(Period(4, 3), Period(4, 1)) == pytest.approx(17 / 70)
