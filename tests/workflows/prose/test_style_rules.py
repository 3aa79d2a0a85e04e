import shutil

import pytest

from learning.workflows.prose.locations import SHIPPED
from learning.workflows.prose.registers import template
from learning.workflows.prose.rule_book import RuleBook
from tests.support.markers import put
from tests.support.plugin import REPO
from tests.workflows.prose.story import ANCHOR, FLAT, PLAIN, SOFTENERS, VERBS, report

REGISTER = (
    "# Work\n\n## Vocabulary\n## Sentence Structure\n## Rhetorical Techniques\n## Voice Qualities\n- Brisk.\n"
)


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """The shipped writing rules, in a copy that a test may update."""
    folder = shutil.copytree(SHIPPED, tmp_path / "shipped")
    monkeypatch.setattr("learning.workflows.prose.style_rules.SHIPPED", folder)
    return folder / "rules" / "writing.md"


@pytest.mark.parametrize(
    "update",
    [
        lambda text: text + "\n- A new shipped rule.\n",
        lambda text: text.replace(VERBS["old_text"], "- A new shipped rule."),
        lambda text: text.replace(VERBS["old_text"], VERBS["new_text"] + "\n- A new shipped rule."),
    ],
    ids=["added to", "reworded", "adopted"],
)
def test_a_learned_rule_and_an_update_both_hold(afterword, edited, shipped, propose, decide, update):
    original = shipped.read_text()
    decide(propose(report(apply=[VERBS])), "approve")
    assert shipped.read_text() == original
    shipped.write_text(update(original))
    rules = afterword("prose", "rules").out
    assert (rules.count(PLAIN), rules.count("A new shipped rule")) == (1, 1)


@pytest.mark.parametrize("folder", [".", "afterword"])
def test_a_source_checkout_gets_the_change_too(edited, project, propose, decide, folder):
    source = shutil.copytree(SHIPPED, project / folder / SHIPPED.relative_to(REPO))
    proposed = propose(report(apply=[{**VERBS, "target": "skills/prose-craft/SKILL.md"}]))
    assert "shipped/rules/writing.md" in proposed.json["candidates"][0]["detail"]
    decide(proposed, "approve")
    assert VERBS["new_text"] in (source / "rules" / "writing.md").read_text()


@pytest.mark.parametrize(
    ("new_text", "typed", "expected"),
    [
        (f"{ANCHOR}\n{FLAT}", "- Mine.", f"{ANCHOR}\n- Mine.\n"),
        (f"{ANCHOR}\n{FLAT}", f"{ANCHOR}\n- Mine.", f"{ANCHOR}\n- Mine.\n"),
        (f"{FLAT}\n{ANCHOR}", "Mine.", f"- Mine.\n{ANCHOR}\n"),
        (FLAT, "Mine.", "- Mine.\n"),
    ],
)
def test_the_users_wording_replaces_only_the_new_text(
    edited, data, propose, decide, new_text, typed, expected
):
    decide(propose(report(apply=[{**SOFTENERS, "new_text": new_text}])), f"modify: {typed}")
    assert (data / "registers" / "personal.md").read_text().endswith("without comment.\n" + expected)


def test_a_register_keeps_its_encoding(edited, data, propose, decide):
    path = data / "registers" / "Personal.MD"
    path.parent.mkdir()
    path.write_bytes(f"# Café\r\n{ANCHOR}\r\n".encode("utf-16"))
    decide(propose(report(apply=[SOFTENERS])), "approve")
    assert path.read_bytes() == f"# Café\r\n{ANCHOR}\r\n{FLAT}\r\n".encode("utf-16")


def test_a_damaged_layer_is_named(afterword, data):
    data.mkdir(parents=True)
    (data / "overrides.yaml").write_text("- target: rules/writing.md\n")
    assert "overrides.yaml cannot be read: 1 old is missing" in afterword("prose", "rules").err


def test_a_register_is_made_from_samples(afterword, project):
    (project / "sample.md").write_text("# Title\n\n" + "I don't mind the rain; do you? " * 20)
    shown = afterword("prose", "samples", "sample.md").out
    assert "Words: 140\nWords a sentence: median 7" in shown and "semicolons 143" in shown
    draft = shown.split("Draft: ")[1].strip()
    with open(draft, "w") as file:
        file.write("---\ntriggers: [memos, reports]\n---\n" + REGISTER)
    assert afterword("prose", "register", "work", draft).code == 0

    rules = afterword("prose", "rules").out
    assert "- work: memos; reports\n- personal: blog posts" in rules and "- Brisk." in rules
    assert "- Brisk." not in afterword("prose", "rules", "--register", "personal").out


def test_too_small_a_sample_is_refused(afterword, project):
    (project / "sample.md").write_text("Hello there.")
    assert "2 words" in afterword("prose", "samples", "sample.md").err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("../escape", REGISTER, "cannot name a register"),
        ("other", "# Only a title\n", "has no section Vocabulary"),
        ("other", template(), "still holds the template's"),
        ("work", REGISTER + "- Changed.\n", "work.md exists"),
    ],
)
def test_a_bad_register_is_refused(afterword, project, data, name, text, message):
    (project / "draft.md").write_text(REGISTER)
    afterword("prose", "register", "work", "draft.md")
    (project / "draft.md").write_text(text)
    assert message in afterword("prose", "register", name, "draft.md").err
    assert [path.read_text() for path in data.rglob("*.md")] == [REGISTER]


def test_a_rule_is_found_when_touched_up_and_a_deleted_check_is_not_taken_for_another(home):
    opening = 'Anything that goes against this rule, listed under "Voice Qualities": '
    touched = "Never hedge a claim, unless the reader asks for it in so many words."
    put(home / ".afterword/prose/registers/mine.md", f"- {touched}\n- {opening}No puns.\n")
    book = RuleBook([])
    assert book.standing("registers/mine.md", "Never hedge a claim, unless the reader asks.") == touched
    assert book.standing("registers/mine.md", f"{opening}No lists.") == ""
