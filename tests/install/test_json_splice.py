import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.install.json_splice import append, discard, drop, put

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a{}[],:"\\\n é', max_size=6),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3)
        | st.dictionaries(st.text('xy"', max_size=2), inner, min_size=1, max_size=3)
    ),
    max_leaves=8,
)
layouts = st.fixed_dictionaries(
    {
        "indent": st.sampled_from([None, 0, 2, 4, "\t"]),
        "separators": st.sampled_from([(",", ":"), (", ", ": "), (" ,", " : ")]),
        "ensure_ascii": st.booleans(),
    }
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{\n  "a": {\n    "b": [\n      "new"\n    ]\n  }\n}'),
        ('{"a":{"b":["x"]}}', '{"a":{"b":["x","new"]}}'),
        ('{"z": 1.50, "y": "\\u00e9"}\n', '{"z": 1.50, "y": "\\u00e9", "a": {"b": ["new"]}}\n'),
        ('{\n\t"a": {\n\t\t"b": []\n\t}\n}', '{\n\t"a": {\n\t\t"b": [\n\t\t\t"new"\n\t\t]\n\t}\n}'),
        ('{"a": {"b": [1]}, "a": {"b": [2]}}', '{"a": {"b": [1]}, "a": {"b": [2,"new"]}}'),
    ],
)
def test_an_item_is_laid_out_like_its_neighbours(before, after):
    assert append(before, ("a", "b"), "new") == after


@given(st.lists(values, max_size=3), values, layouts)
def test_discard_undoes_append(items, other, layout):
    text = json.dumps({"other": other, "a": {"b": items}}, **layout)
    grown = append(text, ("a", "b"), "new")
    assert json.loads(grown) == {"other": other, "a": {"b": [*items, "new"]}}
    assert discard(grown, ("a", "b"), "new") == text


@given(values, values, layouts)
def test_drop_undoes_put(other, value, layout):
    text = json.dumps({"other": other}, **layout)
    grown = put(text, ("a", "b"), value)
    assert json.loads(grown) == {"other": other, "a": {"b": value}}
    assert drop(grown, ("a",)) == text


@pytest.mark.parametrize(
    ("item", "left"), [(1, "[ 2,  3 ]"), (2, "[ 1,  3 ]"), (3, "[ 1, 2 ]"), (4, "[ 1, 2,  3 ]")]
)
def test_an_item_is_taken_from_any_position(item, left):
    assert discard('{"a": [ 1, 2,  3 ]}', ("a",), item) == f'{{"a": {left}}}'


def test_put_replaces_a_value_in_place():
    assert put('{"a" : false , "b": 1}', ("a",), True) == '{"a" : true , "b": 1}'
