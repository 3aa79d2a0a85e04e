import pytest

from learning.base.clock import today
from tests.support.markers import draft, journal, leave, marker, put, snapshot

START, END = "<!-- wiki:index:start -->", "<!-- wiki:index:end -->"
ENTRY = "- [auth](.claude/wiki/auth.md) — New truth.\n"


@pytest.fixture
def save(project, afterword):
    def run(topic="auth", body="New truth."):
        return afterword(
            "save", "--draft", draft(learnings=[{"topic": topic, "kind": "decision", "body": body}])
        )

    return run


def page(body, day=None):
    return f"# T\n\n> Last updated: {day or today()}\n\n## Current state\n\n{body}\n"


@pytest.mark.parametrize(
    "old",
    [
        "# Auth\n\n> Last updated: 2025-01-01\n\n## Current State\n\nOld truth.\n\n## Related\n\nKeep.\n",
        "# Auth\n> **Last updated:** 1 March 2025\n## 📌 Current truth\nOld truth.\n"
        "### More\nx\n\n---\n## Related\nKeep.",
        "# Auth\n\n> Last updated: 2025-01-01\n\nOld truth.\n\n## Related\n\nKeep.\n",
        "# Auth\n\nLast updated: 2025-01-01\nOld truth.\n\n## Related\n\nKeep.\n",
        "# Auth\n> Last updated: 2025-01-01\nOld truth.\n\n## Related\n\nKeep.\n",
        "# Auth\n\n> Last updated: 2025-01-01\n\n## Summary\n\nOld truth.\n\n## Related\n\nKeep.\n",
        "# Auth\n## Summary\nOld truth.\n## Current state\nOld truth. At length.\n## Related\nKeep.\n",
        "# Keep.\n\n## Current state\n\nx\n\n## Summary\n\nOld truth.",
        "---\nowner: Keep.\n---\nOld truth.",
        "# Keep.\n\n```\n## Current state\nOld truth.\n```\n",
    ],
)
def test_a_page_is_replaced_and_its_old_truth_is_journalled(project, save, old):
    path = put(project / ".claude/wiki/Auth.md", old)
    assert "Wiki, replaced" in save().out
    text = path.read_text()
    assert "Old truth." not in text
    assert "> Old truth." in journal(project)
    assert text.count("New truth.") == text.count("Keep.") == text.count("Last updated") == 1
    assert "2025" not in text
    assert f"## Sources\n\n- [journal](../journal/{today()}_main.md)" in text
    assert "(.claude/wiki/Auth.md) — New truth." in (project / "CLAUDE.md").read_text()
    assert list(path.parent.iterdir()) == [path]


def test_a_page_that_says_so_already_keeps_its_summary(project, save):
    old = page("New truth.") + "\n## Summary\n\nIn short.\n"
    path = put(project / ".claude/wiki/auth.md", old)
    save()
    assert path.read_text() == old


def test_sections_that_may_contradict_the_new_truth_are_named(project, save):
    put(project / ".claude/wiki/auth.md", page("Old.") + "\n## Details\n\nOld too.\n\n## Related\n\nx\n")
    assert "check that it still holds: Details\n" in save().out


def test_an_older_marker_saved_later_does_not_undo_a_newer_truth(project, afterword):
    leave(project, marker(kind="convention", body="Older. Never else."), days_ago=3)
    afterword("save", "--transcripts", leave(project, marker(body="Newer.")).path)
    said = afterword("save", "--all").out
    assert "kept, being newer: auth-refresh" in said
    assert "New rule" not in said
    assert "Older." not in (project / ".claude/wiki/auth-refresh.md").read_text()
    assert "Older." in journal(project)


def test_within_one_save_the_latest_marker_wins(project, afterword):
    leave(project, marker(body="Newer."), session="a")
    leave(project, marker(body="Older."), session="b", days_ago=3)
    afterword("save", "--all")
    assert "\nNewer.\n" in (project / ".claude/wiki/auth-refresh.md").read_text()


@pytest.mark.parametrize("topic", ["claude", "index", "readme", "nul", "con.txt"])
def test_a_topic_never_names_a_special_file(project, save, topic):
    save(topic)
    assert [path.name for path in project.glob(".claude/wiki/*")] == [f"about-{topic}.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_index_is_rebuilt_in_place_and_the_rest_keeps_its_bytes(project, save, encoding, newline):
    above, below = f"# Café\n\n```\n{START}\n```\n\n", "\nThe end, with no newline"
    old = f"{above}{START}\n- [gone](.claude/wiki/gone.md) — x\n{END}\n{below}"
    path = put(project / "CLAUDE.md", old.replace("\n", newline).encode(encoding))
    put(project / ".claude/wiki/a b.md", "See [this](x.md) @import.\n")
    save()
    text = path.read_bytes().decode(encoding)
    assert text.startswith(f"{above}{START}".replace("\n", newline))
    listed = "\n\n- [a b](.claude/wiki/a%20b.md) — See this \\@import.\n"
    assert text.endswith(f"{listed}{ENTRY}{END}\n{below}".replace("\n", newline))


@pytest.mark.parametrize(
    ("old", "cause"),
    [(f"{START}\nMy notes.\n", "near line 1"), ("<<<<<<< a\nx\n=======\n>>>>>>> b\n", "conflict")],
)
def test_a_broken_claude_md_is_refused(project, save, old, cause):
    put(project / "CLAUDE.md", old)
    before = snapshot(project)
    assert cause in save().err
    assert snapshot(project) == before


def test_a_new_claude_md_keeps_agents_md_loaded(project, save):
    put(project / "AGENTS.md", "Be brief.\n")
    save()
    assert (project / "CLAUDE.md").read_text().startswith(f"@AGENTS.md\n\n{START}")


def test_the_index_stays_in_a_nested_claude_md(project, save):
    nested = put(project / ".claude/CLAUDE.md", "Mine.\n")
    save("first")
    top = put(project / "CLAUDE.md", "Added later.\n")
    save()
    assert "- [auth](wiki/auth.md)" in nested.read_text()
    assert top.read_text() == "Added later.\n"


def test_a_page_that_links_to_a_private_file_is_never_quoted(project, save, afterword, tmp_path):
    save()
    (project / ".claude/wiki/diary.md").symlink_to(put(tmp_path / "diary.md", "Unmentionable."))
    printed = "".join(afterword("wiki", *run).out for run in (["index"], ["list"], ["query", "diary"]))
    assert "diary.md is a link out of the project" in printed
    assert "Unmentionable" not in printed + (project / "CLAUDE.md").read_text()


def test_a_wiki_kept_out_of_git_is_not_summarised_in_a_tracked_file(project, save):
    put(project / ".git/info/exclude", "/.claude/wiki/\n/CLAUDE.local.md\n")
    save()
    assert ENTRY in (project / "CLAUDE.local.md").read_text()
    assert not (project / "CLAUDE.md").exists()


def test_a_project_that_keeps_its_wiki_in_atl_goes_on_doing_so(project, save):
    put(project / ".atl/wiki/old.md", page("Old."))
    save()
    assert (project / ".atl/wiki/auth.md").exists()
    assert not (project / ".claude").exists()


def test_query_puts_pages_before_the_journal(project, save, afterword):
    save("tokens", "Tokens rotate weekly.")
    save("ports", "The proxy listens on 8080.")
    results = afterword("wiki", "query", "rotating tokens", "--json").json["results"]
    assert [result["kind"] for result in results] == ["wiki", "journal"]
    assert results[0]["excerpt"] == "Tokens rotate weekly."
    assert results[0]["updated"] == today()
    assert results[1]["excerpt"] == "**tokens** (decision): Tokens rotate weekly."
    assert "Nothing matches" in afterword("wiki", "query", "zebra").out
    assert (
        afterword("wiki", "list").out
        == "ports — The proxy listens on 8080.\ntokens — Tokens rotate weekly.\n"
    )


def test_lint_finds_stale_pages_orphans_and_broken_links(project, save, afterword):
    wiki = project / ".claude/wiki"
    put(project / "src/app.py", "def run(): ...\n")
    put(wiki / "old.md", page("Fine.", "3 January 2020"))
    put(wiki / "vague.md", page("Fine.", "03/04/2026"))
    put(
        wiki / "links.md",
        page("[a](nope.md), [[Nowhere]], [[linked|it]], `[[code]]` and `src/app.py::stop`."),
    )
    put(wiki / "gone.md", page("Fine."))
    save()
    (wiki / "gone.md").unlink()
    put(wiki / "linked.md", page("Fine."))
    put(wiki / "alone.md", page("[Me](alone.md)."))
    put(wiki / "binary.md", b"\0\1\2\3\xff\0\0")

    def findings():
        found = afterword("wiki", "lint", "--json").json["findings"]
        return sorted((finding["path"].rpartition("/")[2], finding["kind"]) for finding in found)

    lasting = [
        *[("links.md", "broken-link")] * 2,
        ("links.md", "stale"),
        ("old.md", "stale"),
        ("vague.md", "undated"),
        ("wiki", "unreadable"),
    ]
    assert findings() == [("CLAUDE.md", "broken-link"), ("alone.md", "orphan"), *lasting]
    afterword("wiki", "index")
    assert findings() == lasting


def test_an_empty_wiki_says_so_and_writes_nothing(project, afterword):
    assert "no pages yet" in afterword("wiki", "lint").out
    assert afterword("wiki", "index", "--json").json["change"] is None
