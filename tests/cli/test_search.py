import pytest

from learning.documents.places import global_folder
from learning.hosts.project import Project
from tests.support.guards import write_lesson

TOKEN = "ghp_" + "aB3" * 12


@pytest.fixture(autouse=True)
def pages(project):
    memory = Project.at(project).memory
    write_lesson(memory)
    write_lesson(memory, "lesson_yarn", None, title="Use yarn", avoid="Call yarn.", status="retired")
    write_lesson(global_folder(), "lesson_tabs", None, title="Never indent with tabs", avoid="Two spaces.")
    texts = {
        memory / "MEMORY.md": "- [Use pnpm](lesson_use-pnpm.md) — packages\nThe office is in Lisbon.\n",
        memory / "user_ana.md": "---\ndescription: Ana's habits\n---\nPrefiere la migración en español.\n",
        project / ".claude/wiki/cache.md": f"# Caching\n\nRedis holds sessions. Token {TOKEN}. 缓存会过期\n",
        project
        / ".claude/journal/2026-01-05.md": "# Monday\n\nCaching broke, so we restarted the workers.\n",
    }
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("query", "kinds"),
    [
        ("pnpm", ["lesson"]),
        ("yarn", ["retired lesson"]),
        ("tabs", ["lesson"]),
        ("lisbon", ["memory"]),
        ("MIGRACION", ["memory"]),
        ("caches", ["wiki", "journal"]),
        ("why did we restart the cache", ["journal"]),
        ("redis zebra", ["wiki"]),
        ('redis" OR (NEAR*', ["wiki"]),
        ("过期", ["wiki"]),
        ("zebra", []),
    ],
)
def test_search_covers_every_store(afterword, query, kinds):
    assert [found["kind"] for found in afterword("search", query, "--json").json["results"]] == kinds


def test_results_are_redacted_and_an_unreadable_page_is_named(afterword, project):
    (project / ".claude/wiki/blob.md").write_bytes(b"\x00\x01\x02\xff" * 9 + b"\x00\x00")
    result = afterword("search", "redis")
    assert "./.claude/wiki/cache.md" in result.out and TOKEN not in result.out
    assert "blob.md" in result.err


def test_a_page_that_links_out_of_the_project_is_not_quoted(afterword, project, home):
    (home / "diary.md").write_text("Redis and my private thoughts.")
    (project / ".claude/journal/notes.md").symlink_to(home / "diary.md")
    result = afterword("search", "redis")
    assert "cache.md" in result.out and "private" not in result.out
    assert "notes.md is a link out of the project" in result.err


def test_the_subheads_that_every_lesson_has_are_not_searched(afterword):
    assert afterword("search", "detection", "--json").json["results"] == []


def test_a_query_needs_a_word(afterword):
    assert afterword("search", "?!").code == 1
