import pytest

from learning.hosts.project import Project

STALE = "See `src/gone.py`.\n"


@pytest.fixture
def docs(project, afterword):
    def run(files, *arguments):
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return afterword("docs", *arguments)

    return run


def lesson(status):
    return f"---\nmetadata:\n  type: lesson\n  status: {status}\n---\n{STALE}"


def test_what_is_covered(docs, project, home):
    memory = Project.at(project).memory
    covered = ["CLAUDE.md", ".claude/wiki/a.md", "docs/learned/b/c.md", "README.md", "skills/d/SKILL.md"]
    left_out = ["CHANGELOG.md", "vendor/e/README.md", ".claude/journal/f.md", "build/g.md"]
    (home / "private.md").write_text(STALE)
    (project / "outside.md").symlink_to(home / "private.md")
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    files = {
        **dict.fromkeys(covered + left_out, STALE),
        ".gitignore": "build\nCLAUDE.md\n.claude/wiki\n",
        memory / "lesson_a.md": lesson("active"),
        memory / "lesson_b.md": lesson("retired"),
    }
    found = {each["doc"] for each in docs(files, "--json").json["stale_pointers"]}
    assert found == {*covered, str(memory / "lesson_a.md")}


def test_the_inventory(docs, afterword):
    files = {
        "docs/learned/a.md": "---\nTitle: Cents\nread_when:\n  - prices\n  - totals\n---\nBody",
        "docs/b.md": "```\n# Not this\n```\nGuide\n=====\n\nFirst\nwords.",
        ".claude/skills/c/SKILL.md": "---\nname: deploy\ndescription: To ship\n---\n",
        ".claude/wiki/d.md": "> Last updated: 2026-01-01\n\nState.",
    }
    docs(files)
    assert sorted(tuple(doc.values()) for doc in afterword("evidence", "--json").json["existing_docs"]) == [
        ("learned", ".claude/wiki/d.md", "d", "State."),
        ("learned", "docs/learned/a.md", "Cents", "prices; totals"),
        ("skill", ".claude/skills/c/SKILL.md", "deploy", "To ship"),
        ("user-doc", "docs/b.md", "Guide", "First words."),
    ]


@pytest.mark.parametrize(
    ("first", "second", "title", "collide"),
    [
        ("docs/learned/a.md", "docs/learned/b/a.md", "Cache", True),
        ("docs/learned/a.md", "docs/b.md", "Cache", True),
        ("docs/a.md", "docs/b.md", "Cache", True),
        ("docs/a.md", "guide/b.md", "Cache rules", True),
        ("docs/a.md", "guide/b.md", "Overview", False),
        ("docs/v1/a.md", "docs/v2/a.md", "Cache rules", False),
        ("README.md", "README.zh-CN.md", "The shop", False),
        ("README.md", "docs/index.md", "The shop", False),
        ("CLAUDE.md", "AGENTS.md", "The shop", False),
    ],
)
def test_duplicate_titles(docs, first, second, title, collide):
    files = {first: f"# {title}\n", second: f"---\ntitle: {title.upper()}\n---\n"}
    group = {"basis": "title", "key": title.lower(), "docs": sorted(files)}
    assert docs(files, "--json").json["duplicate_groups"] == ([group] if collide else [])


def test_duplicate_cues(docs):
    files = {f"docs/learned/{name}.md": f"---\ntitle: {name}\nread_when: Prices\n---\n" for name in "ab"}
    assert [group["basis"] for group in docs(files, "--json").json["duplicate_groups"]] == ["read_when"]


def test_the_output_and_the_exit_code(docs):
    files = {"a.md": f"# A\n\n{STALE}[x](b.md)", "bad.md": b"\0\xff\0\0\xfe", "c.md": "---\n[\n---\n"}
    result = docs(files)
    lines = result.out.splitlines()
    assert (result.code, lines[:2]) == (0, ["a.md:3: no such file: src/gone.py", "a.md:4: broken link: b.md"])
    assert "bad.md is binary" in lines[2] and "c.md has invalid frontmatter" in lines[3]
    assert lines[4] == "2 docs: 1 stale pointer, 1 broken link, 0 duplicates."
    assert (docs({}, "--check").code, docs({}, "--check", "c.md").code) == (1, 0)


@pytest.mark.parametrize(("path", "cause"), [("nope", "does not exist"), ("empty", "holds no Markdown")])
def test_bad_input(docs, project, path, cause):
    (project / "empty").mkdir()
    result = docs({}, path)
    assert result.code == 1
    assert f"{path} {cause}" in result.err


def test_records_of_one_moment_are_checked_only_when_named(docs):
    records = ["docs/reports/a.md", "docs/2026-03-04-cache.md", "CACHE_PLAN.md", "docs/v2/a.md"]
    current = ["docs/plan-mode.md", "docs/review.md", "reports/CLAUDE.md", "docs/learned/cache-plan.md"]
    files = {
        **dict.fromkeys(records + current, STALE),
        "docs/b.md": f"# B\n\n**Status:** Implemented\n\n{STALE}",
        "docs/c.md": f"---\ndate: 2026-03-04\n---\n{STALE}",
    }
    assert {each["doc"] for each in docs(files, "--json").json["stale_pointers"]} == set(current)
    assert "Left unchecked: 6 dated plans" in docs({}).out
    assert len(docs({}, "docs/reports", "--json").json["stale_pointers"]) == 1
