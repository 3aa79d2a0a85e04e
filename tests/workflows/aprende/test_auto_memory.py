"""A lesson takes the place of the auto memory that says the same."""

import pytest

from learning.documents.lesson_pages import read_lessons
from learning.hosts.project import Project
from tests.support.lessons import LESSON, propose, save, snapshot
from tests.support.transcripts import Conversation

GUARDED = {"improves": "feedback_pnpm", "guard": {"command": "npm", "action": "deny"}}


def remember(name, description, body, kind="feedback"):
    folder = Project.here().memory
    folder.mkdir(parents=True, exist_ok=True)
    page = folder / f"{name}.md"
    page.write_text(
        f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"
    )
    with open(folder / "MEMORY.md", "a") as index:
        index.write(f"- [{description}]({page.name}) — noted\n")
    return page


@pytest.fixture
def memory(project):
    body = "Use pnpm in this repo.\n\n**Why:** The release job reads its lockfile.\n**How to apply:** Always."
    return remember("feedback_pnpm", "This repo uses pnpm, not npm", body)


def index_lines(memory):
    return [line for line in (memory.parent / "MEMORY.md").read_text().splitlines() if line.startswith("- ")]


@pytest.mark.parametrize("drafted", [LESSON, GUARDED])
def test_one_line_is_left_with_the_memorys_words_and_undo_restores_every_byte(afterword, memory, drafted):
    before = snapshot(memory.parent)
    assert "Takes the place of the memory feedback_pnpm" in propose(afterword, drafted)["listing"]
    save(afterword, drafted)
    (lesson,) = read_lessons(Project.here())
    (line,) = index_lines(memory)
    assert lesson.path.name in line and not memory.exists()
    assert "The release job reads its lockfile." in lesson.body
    assert afterword("undo").code == 0
    assert snapshot(memory.parent) == before


def test_a_memory_that_is_superseded_leaves_no_words_and_can_be_restored(afterword, memory):
    save(afterword, {**LESSON, "title": "Use bun", "supersedes": "feedback_pnpm"})
    (lesson,) = read_lessons(Project.here())
    assert not memory.exists() and "release job" not in lesson.body
    assert "feedback_pnpm, retired memory" in afterword("lessons", "list").out


@pytest.mark.parametrize(
    ("title", "description"),
    [("Run the api tests first", "Run the web tests first"), ("Use pnpm, not npm", "Use npm, not pnpm")],
)
def test_a_memory_that_says_something_else_stays(afterword, project, title, description):
    other = remember("feedback_other", description, f"{description}.")
    save(afterword, {**LESSON, "title": title})
    assert other.exists() and len(index_lines(other)) == 2


def test_a_memory_that_changed_since_the_list_is_not_taken(afterword, memory):
    plan = propose(afterword, GUARDED)["plan"]
    memory.write_text(memory.read_text() + "Except in docs/.\n")
    assert "has changed since" in afterword("apply", plan, "--select", "all", "--yes").err
    assert memory.exists() and not read_lessons(Project.here())


def test_the_digest_lists_advice_until_a_guard_for_it_is_refused(afterword, project, memory):
    remember("user_role", "Is a data engineer", "Is a data engineer.", kind="user")
    Conversation(project).user("add a page")
    digest = afterword("digest").out
    assert "- feedback_pnpm: This repo uses pnpm, not npm" in digest and "user_role" not in digest
    save(afterword, GUARDED, reply="none")
    assert "feedback_pnpm" not in afterword("digest").out


def test_the_lesson_keeps_the_memorys_hook_and_comes_back_without_the_memory(afterword, memory):
    def do(*words):
        assert afterword("lessons", *words).code == 0

    save(afterword, GUARDED)
    (lesson,) = read_lessons(Project.here())
    assert memory.name not in lesson.body and index_lines(memory)[0].endswith("— noted")
    do("retire", lesson.name)
    assert index_lines(memory) == []
    do("restore", lesson.name)
    assert len(index_lines(memory)) == 1 and not memory.exists()
    do("restore", "feedback_pnpm")
    assert memory.exists()
