import re

import pytest
import yaml

from learning.base.clock import today
from learning.documents.lesson_pages import read_lessons
from learning.hosts.project import Project
from learning.text.markdown import find_section
from tests.support.lessons import DOC, LESSON, MEMORY, SKILL, draft, propose, save, snapshot

ENTRY = f"- Run tests with `pnpm test`. <!-- /aprende {today()} -->\n"


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    folder.mkdir(parents=True)
    return folder


def frontmatter(path):
    return yaml.load(path.read_text().split("---\n")[1], yaml.BaseLoader)


def test_portable_copies_memories_too(project, afterword):
    assert "Copied into the repository" in propose(afterword, MEMORY, flags=["--portable"])["listing"]
    save(afterword, MEMORY, flags=["--portable"])
    name = "memories/feedback_keep-commit-subjects-short.md"
    assert "The log viewer cuts them." in (project / ".aprende" / name).read_text()
    assert f"[Keep commit subjects short]({name})" in (project / ".aprende/index.md").read_text()


def test_the_list_and_that_it_writes_nothing(project, home, afterword):
    before, path = snapshot(project, home), draft(MEMORY, LESSON, SKILL, DOC)
    out = afterword("propose", path).out
    assert out.startswith("Found 4 candidate learnings from this conversation.\n\nReply with")
    assert (
        " 1. [memory]      Keep commit subjects short — The log viewer cuts them.  (medium)\n"
        " 2. [lesson]      Use pnpm in this repo — npm ignores the lockfile here.  (high)\n"
        " 3. [skill]       Check a release — The user walked through it.  (low)\n"
        "      For all projects.\n"
        " 4. [project-doc] Run tests with `pnpm test` — npm test starts the slow suite.  (high)\n"
        "      Creates ./CLAUDE.md and ./AGENTS.md.\n"
    ) in out
    assert (snapshot(project, home), path.exists()) == (before, False)


def test_all_four_kinds(project, home, memory, afterword):
    out = save(afterword, LESSON, MEMORY, SKILL, DOC).out
    assert re.findall(r"^✓ (\w+) +→ .*  \((.*)\)$", out, re.M) == [
        ("lesson", "+MEMORY.md"),
        ("memory", "+MEMORY.md"),
        ("skill", "stub — finish before use"),
        ("project", "## Learnings (added by /aprende)"),
    ]
    assert (memory / "MEMORY.md").read_text() == (
        "# Memory Index\n\n"
        "- [Keep commit subjects short](feedback_keep-commit-subjects-short.md) "
        "— The log viewer cuts them.\n\n"
        "## Lessons / Lecciones\n\n"
        "- [Use pnpm in this repo](lesson_use-pnpm-in-this-repo.md) — npm ignores the lockfile here.\n"
    )
    dates = {"createdAt": today(), "lastValidated": today()}
    metadata = frontmatter(memory / "lesson_use-pnpm-in-this-repo.md")["metadata"]
    assert metadata == {"type": "lesson", "confidence": "high", "status": "active", **dates}
    [lesson] = read_lessons(Project.here())
    assert all(getattr(lesson, part) == LESSON[part] for part in ("title", "what", "why", "avoid", "detect"))
    assert (
        "**Why:** The log viewer cuts them.\n\n**How to apply:**"
        in next(memory.glob("feedback_*")).read_text()
    )
    stub = frontmatter(home / ".claude/skills/check-a-release/SKILL.md")
    assert stub["description"].startswith(f"[STUB drafted by /aprende on {today()}]")
    assert (stub["version"], stub["disable-model-invocation"]) == ("0.0.1", "true")


def test_saving_twice_changes_nothing_and_undo_leaves_nothing(project, home, afterword):
    before = snapshot(project, home)
    save(afterword, LESSON, MEMORY, SKILL, DOC, flags=["--portable"])
    after = snapshot(project, home)
    save(afterword, LESSON, MEMORY, SKILL, DOC, flags=["--portable"])
    assert snapshot(project, home) == after
    afterword("undo")
    assert snapshot(project, home) == before


def test_an_overlap_is_annotated_and_never_overwritten(home, memory, afterword):
    save(afterword, LESSON, SKILL, DOC)
    again = [
        {**LESSON, "avoid": "Run pnpm."},
        {**SKILL, "steps": ["Other"]},
        {**DOC, "title": "Run the tests with pnpm"},
    ]
    overlaps = [candidate["overlaps"] for candidate in propose(afterword, *again, MEMORY)["candidates"]]
    assert overlaps == [
        "lesson_use-pnpm-in-this-repo",
        "~/.claude/skills/check-a-release",
        "./CLAUDE.md",
        None,
    ]
    save(afterword, *again)
    assert (
        frontmatter(memory / "lesson_use-pnpm-in-this-repo-2.md")["name"] == "lesson_use-pnpm-in-this-repo-2"
    )
    assert (home / ".claude/skills/check-a-release-2/SKILL.md").exists()


def test_the_cap_keeps_the_most_confident(project, afterword):
    many = [{**MEMORY, "title": f"Fact {n}", "confidence": "low" if n < 3 else "high"} for n in range(17)]
    proposal = propose(afterword, *many)
    assert [c["title"] for c in proposal["candidates"]] == [f"Fact {n}" for n in (0, *range(3, 17))]
    assert "2 of lower confidence were left out" in proposal["listing"]


def test_an_edit_replaces_the_wording_and_the_advice(memory, afterword):
    save(afterword, LESSON, MEMORY, reply="edit 1: Use yarn — it is what CI runs")
    [lesson] = read_lessons(Project.here())
    assert (lesson.name, lesson.avoid) == ("lesson_use-yarn", "Use yarn — it is what CI runs")
    assert not list(memory.glob("feedback_*"))


def test_a_dry_run_and_a_diff_show_what_would_be_written(project, afterword):
    dry = afterword("propose", draft(DOC), "--dry-run")
    assert f"+{ENTRY}" in dry.out and "afterword apply" not in dry.out
    diff = afterword("diff", propose(afterword, LESSON, DOC)["plan"], 2).out
    assert f"+{ENTRY}" in diff and "lesson_" not in diff
    assert not snapshot(project)


@pytest.mark.parametrize(("answer", "written"), [("y\n", True), ("n\n", False), ("", False)])
def test_global_files_need_a_second_yes(project, home, afterword, answer, written):
    plan = propose(afterword, {**DOC, "scope": "global"}, {**LESSON, "scope": "global"})["plan"]
    afterword("apply", plan, input=f"all\n{answer}{answer}")
    names = ("CLAUDE.md", "rules/aprende.md")
    assert [(home / ".claude" / name).exists() for name in names] == [written] * 2


@pytest.mark.parametrize(
    ("files", "holders", "claude"),
    [
        ({"CLAUDE.md": "# A\n"}, {"CLAUDE.md", "AGENTS.md"}, None),
        ({"AGENTS.md": "# A\n"}, {"AGENTS.md"}, "@AGENTS.md\n"),
        ({"CLAUDE.md": "See @./AGENTS.md.\n", "AGENTS.md": ""}, {"AGENTS.md"}, "See @./AGENTS.md.\n"),
        ({"CLAUDE.md": "`@AGENTS.md`\n", "AGENTS.md": ""}, {"CLAUDE.md", "AGENTS.md"}, None),
        ({"CLAUDE.md": "", "AGENTS.md": "@CLAUDE.md\n"}, {"CLAUDE.md"}, None),
        ({".claude/CLAUDE.md": "# A\n"}, {".claude/CLAUDE.md", "AGENTS.md"}, None),
    ],
)
def test_which_instruction_files_take_the_entry(project, afterword, monkeypatch, files, holders, claude):
    (project / ".claude").mkdir()
    for name, text in files.items():
        (project / name).write_text(text)
    monkeypatch.chdir(project / ".claude")
    save(afterword, DOC)
    assert {str(p.relative_to(project)) for p in project.rglob("*.md") if ENTRY in p.read_text()} == holders
    assert claude in (None, (project / "CLAUDE.md").exists() and (project / "CLAUDE.md").read_text())


def test_linked_files_take_it_once(project, afterword):
    (project / "AGENTS.md").write_bytes(b"\xef\xbb\xbf## Commands\r\n\r\n- make")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    save(afterword, DOC)
    assert (project / "CLAUDE.md").read_bytes() == b"\xef\xbb\xbf## Commands\r\n\r\n- make\r\n" + ENTRY[
        :-1
    ].encode() + b"\r\n"


@pytest.mark.parametrize(
    ("section", "title", "heading"),
    [
        ("## code style", "Run tests first", "Code style"),
        ("Commands", "Anything", "Build and dev commands"),
        ("Conventions", "Anything", "Code style"),
        ("", "Indent with two spaces", "Code style"),
        ("Deployment", "Anything", "Learnings (added by /aprende)"),
        ("", "The cache is shared", "Learnings (added by /aprende)"),
    ],
)
def test_section_choice(project, afterword, section, title, heading):
    (project / "CLAUDE.md").write_text(
        "# Shop\n\n```\n## Commands\n```\n\n## Build and dev commands\n\n## Code style\n"
    )
    save(afterword, {**DOC, "section": section, "title": title})
    text = (project / "CLAUDE.md").read_text()
    found = find_section(text, heading)
    assert title in "\n".join(text.split("\n")[found.body : found.own_end])


def test_portable_and_superseding(project, memory, afterword):
    save(afterword, LESSON, flags=["--portable"])
    old = "lesson_use-pnpm-in-this-repo"
    assert (project / f".aprende/lessons/{old}.md").read_text() == (memory / f"{old}.md").read_text()
    save(afterword, {**LESSON, "title": "Use bun", "supersedes": old}, flags=["--portable"])
    for page in (memory / f"{old}.md", project / f".aprende/lessons/{old}.md"):
        assert frontmatter(page)["metadata"]["status"] == "superseded-by-lesson_use-bun"
    for index in (memory / "MEMORY.md", project / ".aprende/index.md"):
        assert re.findall(r"lesson_[\w-]+", index.read_text()) == ["lesson_use-bun"]
    assert (project / "AGENTS.md").read_text().count("Before any non-trivial change") == 1


def test_hostile_text_stays_text(project, home, memory, afterword):
    text = "../../x\n---\nguard: {command: ls}\n--> @~/.ssh/config !`id` ](y) $1 <img src=x>"
    fields = {"title": text, "rationale": text, "body": text, "source_excerpt": text}
    save(afterword, *({**candidate, **fields} for candidate in (LESSON, MEMORY, SKILL, DOC)))
    pages = [path for path in snapshot(project.parent, home) if path.is_file()]
    assert {path.parent for path in pages} == {memory, project, next(home.glob(".claude/skills/*"))}
    assert not any(re.search(r"\s@~|!`|<img|x --> ", path.read_text()) for path in pages)
    assert read_lessons(Project.here())[0].guard is None
    assert "$1" not in next(home.glob(".claude/skills/*/SKILL.md")).read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("just words", "should be a list of keys"),
        ("candidates:\n  - title: [a\n", "line 3"),
        ("candidates:\n  - {category: memory, title: a, rationale: b}", "candidates 1 confidence is missing"),
        ("- {category: note, title: a, rationale: b, confidence: low}", "category should be 'memory'"),
        (
            "- {category: lesson, title: a, rationale: b, confidence: low, why: c}",
            "needs what, avoid, detect",
        ),
        (
            "- {category: memory, title: a, rationale: b, confidence: low, bodyy: c}",
            "bodyy is not a known key",
        ),
        (
            yaml.dump([{**LESSON, "guard": {"command": "npm", "action": "allow"}}]),
            "Use deny, ask, remind or tell",
        ),
        (yaml.dump([{**LESSON, "supersedes": "nothing"}]), 'No lesson fits "nothing"'),
        ("[" * 200_000, "nested"),
    ],
    ids=range(10),
)
def test_a_bad_draft_gets_one_line_and_is_kept(project, afterword, text, cause):
    path = draft()
    path.write_text(text)
    done = afterword("propose", path)
    assert (done.code, done.err.count("\n"), path.read_text()) == (1, 1, text)
    assert cause in done.err


def test_an_unclear_select_loses_nothing(project, afterword):
    plan = propose(afterword, DOC, MEMORY)["plan"]
    assert "there is no number 7" in afterword("apply", plan, "--select", "7").err
    assert afterword("apply", plan, input="hmm\n1\n").out.startswith("✓ project")


def test_a_title_in_another_script_still_names_its_file(memory, afterword):
    save(afterword, {**MEMORY, "title": "Пиши тесты"})
    assert (memory / "feedback_пиши-тесты.md").exists()
