import json

import pytest

from learning.changes.reverting import revert_json


@pytest.mark.parametrize(
    ("before", "after", "now", "expected"),
    [
        (None, {"a": [1]}, {"a": [1, 2], "b": [3]}, {"a": [2], "b": [3]}),
        (None, {"a": [1]}, {"a": [1], "b": None}, {"b": None}),
        ({"a": [{"n": 1}]}, None, {"a": [{"n": 2}]}, {"a": [{"n": 1}, {"n": 2}]}),
        ({"a": [1, 2]}, {"a": [2]}, None, {"a": [1]}),
        ({"at": 1, "by": 1}, {"at": 2, "by": 2}, {"at": 3, "by": 2}, {"at": 3, "by": 1}),
    ],
)
def test_only_the_changes_own_entries_are_taken_back(before, after, now, expected):
    texts = ("" if value is None else json.dumps(value) for value in (before, after, now))
    assert json.loads(revert_json(*texts)) == expected
