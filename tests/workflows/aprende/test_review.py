import pytest

from learning.base.clock import today
from learning.documents.lesson_pages import read_lessons
from learning.documents.memory_index import fullness
from learning.hosts.project import Project
from tests.support.lessons import LESSON, save
from tests.support.transcripts import Conversation


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    folder.mkdir(parents=True)
    return folder


def by_hand(memory, name, validated="2026-01-01", avoid=""):
    checked = f"  lastValidated: {validated}\n" if validated else ""
    (memory / f"lesson_{name}.md").write_text(
        f"---\nname: lesson_{name}\ndescription: About {name}: a rule\nmetadata:\n  type: lesson\n"
        f"  confidence: low\n  status: active  # mine\n"
        f"  createdAt: 2025-01-01\n{checked}  node_type: memory\n---\n\n"
        f"**What happened / Qué pasó:** Something.\n\n**How to avoid / Cómo evitar:** {avoid or name}\n"
    )
    with (memory / "MEMORY.md").open("a") as index:
        index.write(f"- [{name.title()}](lesson_{name}.md) — hook\n")


def order(afterword):
    return [
        lesson["name"].removeprefix("lesson_") for lesson in afterword("review", "--json").json["lessons"]
    ]


def answer(afterword, *replies, flags=()):
    plan = afterword("review", "--json", *flags).json["plan"]
    return afterword("apply", plan, *(f"--select={reply}" for reply in replies))


def test_the_longest_unchecked_come_first(memory, afterword):
    for name, validated in [("alpha", "2026-03-01"), ("bravo", "2 Feb 2026"), ("delta", "")]:
        by_hand(memory, name, validated)
    assert order(afterword) == ["delta", "bravo", "alpha"]


def test_but_not_before_those_with_a_concern(project, memory, afterword):
    (project / "src").mkdir()
    (project / "src" / "kept.py").touch()
    by_hand(memory, "old", "")
    by_hand(memory, "one", avoid="Rebuild the search index after each import.")
    by_hand(memory, "two", avoid="After an import, rebuild the search index.")
    by_hand(memory, "stale", avoid="Change `src/gone.py` with `src/kept.py`.")
    save(afterword, {**LESSON, "guard": {"command": "npm", "action": "remind"}})
    Conversation(project, days_ago=-0.01).bash("npm test", "Missing script", failed=True)
    assert order(afterword) == ["use-pnpm-in-this-repo", "stale", "one", "two", "old"]
    assert "Still being broken: 1 time" in afterword("review").out


def test_the_four_answers(memory, afterword):
    for name in ("alpha", "bravo", "delta", "echo"):
        by_hand(memory, name)
    untouched = (memory / "lesson_echo.md").read_text()
    done = answer(afterword, "y", "n", "edit: Do it the new way.", "skip")
    assert done.out.startswith("1 validated, 1 retired, 1 edited, 1 skipped\n")
    kept, _, edited, _ = read_lessons(Project.here())
    assert (kept.validated, edited.validated) == (today(), today())
    assert (edited.avoid, edited.what, edited.created, edited.confidence) == (
        "Do it the new way.",
        "Something.",
        "2025-01-01",
        "low",
    )
    assert "status: retired  # mine" in (memory / "lesson_bravo.md").read_text()
    assert "bravo" not in (memory / "MEMORY.md").read_text()
    assert (memory / "lesson_echo.md").read_text() == untouched


def test_a_retired_lesson_can_come_back(memory, afterword):
    save(afterword, LESSON)
    index = (memory / "MEMORY.md").read_text()
    answer(afterword, "n")
    assert order(afterword) == []
    answer(afterword, "y", flags=["--all"])
    assert (memory / "MEMORY.md").read_text() == index


def test_a_lesson_that_cannot_be_read_is_named(memory, afterword):
    (memory / "lesson_bad.md").write_text("---\nmetadata: [lesson\n---\n")
    assert "lesson_bad.md has invalid frontmatter" in afterword("review").out


def test_making_room_loses_no_living_line(memory, afterword):
    facts = [f"- fact {n}\n" for n in range(200)]
    (memory / "MEMORY.md").write_text("# Memory Index\n\n- [Gone](gone.md) — x\n" + "".join(facts))
    save(afterword, LESSON)
    assert "Made room" in answer(afterword, "skip", "y").out
    index, older = (memory / "MEMORY.md").read_text(), (memory / "MEMORY-older.md").read_text()
    assert fullness(index) < 0.9
    assert "lesson_use-pnpm" in index and "(MEMORY-older.md)" in index and "gone.md" not in index + older
    assert all((index + older).count(fact) == 1 for fact in facts)
