import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from learning.base.strings import split_lines
from learning.text.frontmatter import render_frontmatter, set_key, split_frontmatter
from learning.text.markdown import add_entry, add_section, find_section, sections
from learning.text.yaml_text import BadYaml, load_yaml

BLOCKS = ["# A", "## B", "C\n---", "text", "- x", "* y\n  more", "1. z", "```\n## no\n```", "```",
          "<!-- c -->", "<!--", "---", "| a |\n|---|", "    code", "> q", "", "a\u2028b",
          "<pre>", "<!r"]  # fmt: skip
documents = st.lists(st.sampled_from(BLOCKS), max_size=8).flatmap(
    lambda blocks: st.sampled_from(["\n".join(blocks), "\n\n".join(blocks) + "\n"])
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## B\n\n* x\n\n## C\n", "## B\n\n* x\n* new\n\n## C\n"),
        ("## B\ntext", "## B\ntext\n\n- new\n"),
        ("## B\n## C\n", "## B\n\n- new\n\n## C\n"),
        ("## B\n\n- x\n\n### Sub\n\n- y\n", "## B\n\n- x\n- new\n\n### Sub\n\n- y\n"),
        ("## B\n\n- x\n\n---\n\n## C\n", "## B\n\n- x\n- new\n\n---\n\n## C\n"),
        ("```\n## B\n```\n\nB\n-\n", "```\n## B\n```\n\nB\n-\n\n- new\n"),
        (
            "## B\n\n<!-- x:start -->\n## C\n<!-- x:end -->\n",
            "## B\n\n- new\n\n<!-- x:start -->\n## C\n<!-- x:end -->\n",
        ),
        ("## B\n\n```\nopen\n", "## B\n\n- new\n\n```\nopen\n"),
    ],
)
def test_where_an_entry_goes(before, after):
    assert add_entry(before, "- new", find_section(before, "b")) == after


def test_a_numbered_step_joins_a_numbered_list_only():
    assert add_entry("1. Build.\n", "2. Ship.") == "1. Build.\n2. Ship.\n"
    assert add_entry("- Build.\n", "2. Ship.") == "- Build.\n\n2. Ship.\n"


def test_frontmatter_and_generated_blocks_are_not_places_for_an_entry():
    text = "---\nname: x\n---\n# A\n\n<!-- BEGIN index -->\n## B\n<!-- END index -->\n"
    assert [(section.title, section.generated) for section in sections(text)] == [("A", False), ("B", True)]


@given(documents)
def test_adding_keeps_every_line_and_every_heading(text):
    grown = add_section(text, "## New", "- entry")
    grown = add_entry(grown, "- second", find_section(grown, "New"))
    remaining = iter(grown.split("\n"))
    assert all(line.rstrip("\n") in remaining for line in split_lines(text))
    assert [s.title for s in sections(grown)] == [*(s.title for s in sections(text)), "New"]
    assert "- entry\n- second\n" in grown


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "metadata:\n  status: active   # or retired\nz: no\n",
            "metadata:\n  status: retired   # or retired\nz: no\n",
        ),
        ("Metadata:\n    Status: 'active'\n", "Metadata:\n    Status: retired\n"),
        (
            "metadata:\n  a: |\n    x\n# note\nz: 1\n",
            "metadata:\n  a: |\n    x\n  status: retired\n# note\nz: 1\n",
        ),
        ("metadata: {type: lesson, status: active}\n", "metadata: {type: lesson, status: retired}\n"),
        ("metadata: {type: lesson}\n", "metadata: {status: retired, type: lesson}\n"),
        ("metadata:\n  status:\nz: 1\n", "metadata:\n  status: retired\nz: 1\n"),
        ("about: Fix: it\n", "about: Fix: it\nmetadata:\n  status: retired\n"),
    ],
)
def test_setting_a_key_changes_nothing_else(before, after):
    assert set_key(f"---\n{before}---\nBody", ("metadata", "status"), "retired") == f"---\n{after}---\nBody"


@given(st.text(), st.text())
def test_no_value_can_add_a_key(first, second):
    page = set_key(
        render_frontmatter({"a": first, "m": {"b": first}, "c": [first]}) + "Body\n", ("m", "b"), second
    )
    expected = {"a": first, "m": {"b": second}, "c": [first]}
    assert split_frontmatter(page) == (expected, "Body\n")
    assert yaml.safe_load(page[4 : -len("---\nBody\n")]) == expected


def test_scalars_stay_text():
    assert load_yaml("a: no\nb: 1.10\ne:\n") == {"a": "no", "b": "1.10", "e": None}


@pytest.mark.parametrize("value", ["Fix: it", "`npm` first", "**/*.sql", "[STUB] Deploy", '"No" means no'])
def test_only_frontmatter_may_lack_its_quotes(value):
    keys = f"a: 1\nb:\n  c: {value}\n"
    assert split_frontmatter(f"---\n{keys}---\n")[0] == {"a": "1", "b": {"c": value}}
    with pytest.raises(BadYaml, match=r"line 3: .*check the quotes"):
        load_yaml(keys)


def test_missing_quotes_on_one_line_change_no_other():
    text = "---\na: Fix: it\nb: |\n  Note: this: stays\nc: *.py\nd: {x: y,\n  z: w}\n---\n"
    expected = {"a": "Fix: it", "b": "Note: this: stays\n", "c": "*.py", "d": {"x": "y", "z": "w"}}
    assert split_frontmatter(text)[0] == expected
    assert set_key(text, ["e"], "new") == text.replace("w}\n", "w}\ne: new\n")


@pytest.mark.parametrize("value", ["[1, 2", '"open', "{a: b"])
def test_damage_in_frontmatter_is_not_taken_for_text(value):
    with pytest.raises(BadYaml):
        split_frontmatter(f"---\na: {value}\n---\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\na: 2", 'line 2: "a" appears twice'),
        ("a: [1, 2\nb: 3", "line 2"),
        ("a: " + "[" * 100_000, "nest(ed|ing)"),
        ("a: &a [*a]", "expands"),
        ("k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12)), "expands"),
    ],
    ids=range(5),
)
def test_bad_yaml_names_its_cause(text, cause):
    with pytest.raises(BadYaml, match=cause):
        load_yaml(text)


def test_a_draft_keeps_an_issue_number_but_not_a_comment():
    text = "a: Fix é #12 first  # why\nb:\n  - See #4\nc: 'x' #note\nd: |\n  y #5\ne: z # note"
    expected = {"a": "Fix é #12 first", "b": ["See #4"], "c": "x", "d": "y #5\n", "e": "z"}
    assert load_yaml(text, keep_hashes=True) == expected


@pytest.mark.parametrize("keys", ["e:\nmetadata:\n\u2028b: c\nz:", "metadata:\u2028t:"])
def test_a_splice_that_would_disturb_another_key_is_refused(keys):
    with pytest.raises(BadYaml):
        set_key(f"---\n{keys}\n---", ("metadata", "status"), "retired")
