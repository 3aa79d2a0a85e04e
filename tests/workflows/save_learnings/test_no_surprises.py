"""A save asks nothing, so it must lose no fact, say what it does, and publish nothing private."""

import pytest

from tests.support.markers import draft, journal, leave, marker, put
from tests.support.plugin import git

COLD = "It is cold after a deploy."
SMALL = "It holds 500 keys."
FIRST = "first save of markers"


@pytest.fixture
def save(project, afterword):
    def run(*topics):
        leave(project, *(marker(topic, body=f"About {topic}.") for topic in topics))
        return afterword("save", "--from-markers").out

    return run


@pytest.fixture
def two(project, afterword):
    """The hashes of two markers on one topic."""
    leave(project, marker("cache", body=COLD), marker("cache", body=SMALL))
    return [found["hash"] for found in afterword("markers", "--json").json["markers"]]


def text_of(path):
    return path.read_text() if path.exists() else ""


def test_two_facts_on_one_topic_both_stay(project, afterword, two):
    assert "cache gets several learnings" in afterword("save", "--from-markers", "--dry-run").out
    assert "check that they agree: cache" in afterword("save", "--from-markers").out
    assert f"{SMALL}\n\n{COLD}" in text_of(project / ".claude/wiki/cache.md")
    assert f"cache.md) — {SMALL} · {COLD}\n" in text_of(project / "CLAUDE.md")


@pytest.mark.parametrize(("entry", "truth"), [({"to": "journal"}, SMALL), ({"page": "Both."}, "Both.")])
def test_a_draft_can_drop_one_or_merge_them(project, afterword, two, entry, truth):
    afterword("save", "--from-markers", "--draft", draft(learnings=[{"marker": two[0], **entry}]))
    assert f"## Current state\n\n{truth}\n\n## Sources" in text_of(project / ".claude/wiki/cache.md")
    assert COLD in journal(project)


def test_setup_and_the_first_save_say_what_markers_lead_to(project, afterword, save):
    put(project / ".claude/journal/2026-01-05_main.md", "A teammate's.\n")
    offers = {offer["name"]: offer for offer in afterword("setup", "--json").json["offers"]}
    for said in (offers["markers"]["detail"], save("a")):
        for part in ("without asking", "journal", "wiki", "CLAUDE.md", offers["private"]["title"]):
            assert part in said
    assert FIRST not in save("b")


@pytest.mark.parametrize(
    ("ignored", "index"),
    [
        (".claude/wiki/\nCLAUDE.local.md\n", "CLAUDE.local.md"),
        (".claude/\n", ".claude/rules/wiki-index.md"),
        (".claude/wiki/\nCLAUDE.md\n", "CLAUDE.md"),
    ],
)
def test_an_ignored_page_is_listed_only_in_an_ignored_file(project, save, ignored, index):
    put(project / ".gitignore", ignored)
    save("plans")
    assert "plans.md" in text_of(project / index)
    assert git(project, "status", "--porcelain", "--", "*CLAUDE*", "*wiki*") == ""


def test_with_no_ignored_file_to_list_it_in_the_user_is_told(project, afterword, save):
    put(project / ".gitignore", ".claude/wiki/\n")
    for said in (save("plans"), afterword("wiki", "index").out):
        assert "Have git ignore CLAUDE.local.md" in said
    assert not list(project.glob("CLAUDE*"))


def test_an_ignored_link_to_a_tracked_file_is_not_private(project, save):
    put(project / ".gitignore", ".claude/\nCLAUDE.md\n")
    (project / "CLAUDE.md").symlink_to(put(project / "AGENTS.md", "# Shop\n"))
    save("plans")
    assert text_of(project / "AGENTS.md") == "# Shop\n"


def test_a_wiki_that_is_partly_ignored_has_two_indexes(project, afterword, save):
    put(project / ".gitignore", "mine-*.md\nCLAUDE.local.md\n")
    save("ours", "mine-a")
    save("mine-b")
    shared = text_of(project / "CLAUDE.md")
    local = text_of(project / "CLAUDE.local.md")
    assert "ours.md" in shared and "mine" not in shared
    assert "mine-a.md" in local and "mine-b.md" in local and "ours" not in local
    assert afterword("wiki", "lint", "--json").json["findings"] == []


def test_making_the_wiki_private_moves_its_index(project, afterword, save):
    put(project / "CLAUDE.md", "# Shop\n")
    save("plans")
    listed = afterword("setup", "--json").json
    (number,) = (offer["number"] for offer in listed["offers"] if offer["name"] == "private")
    assert afterword("setup", "--apply", listed["plan"], "--select", number).code == 0
    assert text_of(project / "CLAUDE.md").strip() == "# Shop"
    assert "plans.md" in text_of(project / "CLAUDE.local.md")
