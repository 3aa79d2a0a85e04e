import pytest

from learning.hosts.project import Project
from learning.text.frontmatter import split_frontmatter
from learning.text.markdown import sections
from tests.support.plugin import git
from tests.support.secrets import leaks, leaks_under, planted
from tests.workflows.learn_plan.landed import DOC, GHOST, PAYMENTS, candidate, report

UPDATE = {"title": "Refunds", "target": "docs/payments.md", "body": "- Refunds round per line."}


@pytest.fixture
def capture(decide, afterword):
    def run(*choice, **fields):
        return afterword("apply", decide("--json", **fields).json["plan"], "--select", *choice)

    return run


def test_deciding_writes_nothing_and_shows_everything(decide, merged):
    out = decide().out
    for words in (
        "Decision: NEW_DOC. Seen twice.",
        "Skipped angle: validation-risk",
        "1. Write docs/learned/prices-are-cents.md: Prices are cents",
        DOC["body"],
        "2. Flag docs/learned/coupons.md as stale",
        "> **Stale:** Its code is gone",
        "3. Remove docs/learned/coupons.md\n    Only after a second yes",
        "- A note (session-deviations)",
        "4. Keep 1 follow-up in docs/learned/follow-ups.md\n    - Reject a percent over 100 (src/cart.py)",
    ):
        assert words in out
    assert git(merged, "status", "--porcelain") == ""


def test_a_new_doc_is_written_once_and_can_be_undone(capture, merged, afterword):
    assert "which were not saved:\n  - Reject a percent over 100" in capture("1").out
    fields, body = split_frontmatter((merged / "docs/learned/prices-are-cents.md").read_text())
    assert fields == {"title": "Prices are cents", "read_when": "changing prices"}
    assert body == f"\n# Prices are cents\n\n{DOC['body']}\n"
    assert "already says this" in capture("1").out
    afterword("undo")
    assert git(merged, "status", "--porcelain") == ""


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_an_update_leaves_every_other_byte(capture, merged, encoding, end):
    path = merged / "docs/payments.md"
    path.write_bytes(PAYMENTS.replace("\n", end).encode(encoding))
    doc = {**UPDATE, "title": "rounding", "replace": [{"old": "src/pay.py", "new": "src/cart.py"}]}
    expected = PAYMENTS.replace("pay.py", "cart.py").replace("down.\n", f"down.\n{UPDATE['body']}\n")
    for _ in range(2):
        assert capture("1", decision="UPDATE_EXISTING_DOC", docs=[doc]).code == 0
        assert path.read_bytes() == expected.replace("\n", end).encode(encoding)


@pytest.mark.parametrize(
    ("title", "shown"),
    [("Refunds", 'Add a new section "Refunds"'), ("## Rounding", 'Add to the section "Rounding"')],
)
def test_the_list_says_where_an_update_lands(decide, title, shown):
    assert shown in decide(docs=[{**UPDATE, "title": title}]).out


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("One. Gone. Two.\n", "One. Two.\n"),
        ("One. Gone.\n", "One.\n"),
        ("Gone. Two.\n", "Two.\n"),
        ("One.\nGone.\nTwo.\n", "One.\nTwo.\n"),
        ("One.\n\nGone.\n\nTwo.\n", "One.\n\nTwo.\n"),
        ("One.\n\nGone.\n", "One.\n"),
        ("- One.\n- Gone.\n- Two.\n", "- One.\n- Two.\n"),
    ],
)
def test_a_deleted_sentence_leaves_no_gap(capture, merged, before, after):
    (merged / "docs/payments.md").write_text(before)
    doc = {"target": "docs/payments.md", "replace": [{"old": "Gone.", "new": ""}]}
    capture("1", decision="UPDATE_EXISTING_DOC", docs=[doc])
    assert (merged / "docs/payments.md").read_text() == after


def test_an_update_is_made_on_the_text_as_it_is_by_then(decide, afterword, merged):
    plan = decide("--json", docs=[UPDATE]).json["plan"]
    (merged / "docs/payments.md").write_text("# Edited")
    afterword("apply", plan, "--select", "1")
    assert (merged / "docs/payments.md").read_text() == f"# Edited\n\n## Refunds\n\n{UPDATE['body']}\n"


def test_a_stale_doc_is_flagged_and_removed_only_on_its_own_yes(capture, merged):
    ghost = merged / "docs/learned/coupons.md"
    for _ in range(2):
        capture("2")
        assert ghost.read_text() == GHOST.replace(
            "# Coupons\n", "# Coupons\n\n> **Stale:** Its code is gone\n\n"
        )
    capture("all")
    assert ghost.exists()
    assert "Removed docs/learned/coupons.md" in capture("all", "--yes").out
    assert not ghost.exists()


def test_a_decision_with_nothing_to_write_has_no_plan(decide):
    result = decide("--json", docs=[], decision="SKIP").json
    assert (result["plan"], result["follow_ups"]) == (None, [])


def test_follow_ups_are_kept_in_the_repository_once(capture, merged):
    path, task = merged / "docs/learned/follow-ups.md", "Reject a percent over 100 (src/cart.py)"
    assert "not saved" not in capture("yes", docs=[], decision="SHOULD_BE_CODE", drop=[3]).out
    assert path.read_text().endswith(f"\n\n## Take a percentage off\n\n- [ ] {task}\n")
    path.write_text(path.read_text().replace("[ ]", "[x]"))
    assert "already says this" in capture("yes", docs=[], decision="SHOULD_BE_CODE", drop=[3]).out
    assert path.read_text().count(task) == 1


@pytest.mark.parametrize(
    "fields", [{"decision": "CAPTURE_LEARN"}, {"docs": [{"title": DOC["title"], "body": DOC["body"]}]}]
)
def test_a_learning_that_bears_on_all_work_becomes_a_rule(capture, merged, fields):
    for _ in range(2):
        capture("1", **fields)
        rule = (merged / ".claude/rules/prices-are-cents.md").read_text()
        assert rule == f"### Prices are cents\n\n**Rule:** {DOC['body']}\n"
    assert not (merged / "docs/learned/prices-are-cents.md").exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"decision": "MAYBE"}, "decision should be"),
        ({"bundle": "nope"}, "no evidence bundle"),
        ({"docs": []}, "needs an entry under `docs`"),
        ({"decision": "SKIP"}, "yet it has docs"),
        ({"decision": "UPDATE_EXISTING_DOC"}, "whose `target` exists"),
        ({"decision": "STALE_DOC", "drop": [3]}, "no learning that it keeps"),
        ({"drop": [9]}, "drops learning 9"),
        ({"drop": [1, 2, 3]}, "can only be SKIP"),
        ({"docs": [{**DOC, "read_when": None, "target": "docs/new.md"}]}, "needs `title`, `read_when`"),
        (
            {"decision": "CAPTURE_LEARN", "docs": [{**DOC, "body": "word " * 200}]},
            "a longer text is a NEW_DOC",
        ),
        ({"docs": [{**DOC, "title": ""}]}, "needs `title`, `read_when`"),
        ({"docs": [{**UPDATE, "title": ""}]}, "to name its section"),
        ({"docs": [{**UPDATE, "body": ""}]}, "neither `body` nor `replace`"),
        ({"docs": [{**UPDATE, "replace": [{"old": "## ", "new": "x"}]}]}, "2 times"),
        ({"docs": [{**UPDATE, "replace": [{"old": "nowhere", "new": "else"}]}]}, "is not in"),
        ({"docs": [{**UPDATE, "target": "docs/learned/coupons.md"}]}, "calls stale"),
        ({"docs": [{**DOC, "target": "../out.md"}]}, "outside the repository"),
        ({"docs": [{**DOC, "target": ".git/a.md"}]}, "outside the repository"),
        ({"docs": [{**DOC, "target": "link/a.md"}]}, "outside the repository"),
        ({"docs": [{**DOC, "target": ".claude/commands/a.md"}]}, "tool's own folder"),
        ({"docs": [{**DOC, "target": "src/cart.py"}]}, "not a Markdown file"),
    ],
)
def test_a_bad_draft_is_refused(decide, merged, home, fields, cause):
    (merged / "link").symlink_to(home)
    result = decide(**fields)
    assert result.code == 1
    assert cause in result.err


def test_a_stale_lesson_is_left_to_the_review(decide, afterword, merged):
    lesson = Project.at(merged).memory / "lesson_old.md"
    lesson.parent.mkdir(parents=True)
    lesson.write_text("---\nmetadata: {type: lesson}\n---\nSee `src/gone.py`.")
    afterword("evidence")
    reports = {"a": report("existing-docs", candidate("STALE_DOC", "Gone", str(lesson)))}
    result = decide("--json", reports=reports, decision="STALE_DOC", docs=[]).json
    assert result["follow_ups"] == ["Retire lesson_old.md with /aprende --review: Gone"]
    afterword("apply", result["plan"], "--select", "all", "--yes")
    assert "src/gone.py" in lesson.read_text() and "Stale" not in lesson.read_text()


def test_what_is_written_is_inert_and_holds_no_secret(capture, merged, home):
    doc = {
        "title": "A\n---\nevil: 1",
        "read_when": ["x\nevil: 1"],
        "body": f"# H\n@~/.ssh/config\n{planted()}",
    }
    reports = {
        "a": report("existing-docs", candidate("SHOULD_BE_CODE", planted()[:1990]), fyi=[planted()[:900]])
    }
    result = capture("1", docs=[doc], reports=reports)
    text = (merged / "docs/learned/a-evil-1.md").read_text()
    assert list(split_frontmatter(text)[0]) == ["title", "read_when"]
    assert len(sections(text)) == 1 and "`@~/.ssh/config`" in text
    assert (leaks(text + result.out), leaks_under(home / ".afterword")) == ([], {})


@pytest.mark.parametrize("old", ["npm test", "yarn"])
def test_part_of_a_word_is_not_replaced(decide, merged, old):
    (merged / "docs/payments.md").write_text("Run pnpm test, and commit yarn.lock.\n")
    doc = {"target": "docs/payments.md", "replace": [{"old": old, "new": "bun"}]}
    assert "only as part of a longer word" in decide(decision="UPDATE_EXISTING_DOC", docs=[doc]).err


def test_an_update_is_written_as_it_was_shown(decide, capture, merged):
    (merged / "docs/payments.md").write_text("```\nyarn\nyarn test\n```\n")
    replace = [{"old": "yarn\nyarn test", "new": "pnpm i\npnpm test <file>"}]
    doc = {**UPDATE, "body": "Return Money<Cents>.", "replace": replace}
    fields = {"decision": "UPDATE_EXISTING_DOC", "docs": [doc]}
    shown = decide(**fields).out
    assert "+ pnpm i\n      + pnpm test <file>" in shown and "Return `Money<Cents>`." in shown
    capture("1", **fields)
    expected = "```\npnpm i\npnpm test <file>\n```\n\n## Refunds\n\nReturn `Money<Cents>`.\n"
    assert (merged / "docs/payments.md").read_text() == expected
