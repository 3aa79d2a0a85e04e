"""The fuzzer runs outside CI. This keeps its targets working."""

import pytest

from scripts.fuzz import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_for_its_own_examples(name):
    check, examples = TARGETS[name]
    assert examples
    for example in examples:
        check(example)
