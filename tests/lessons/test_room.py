"""What is saved to a full MEMORY.md is loaded all the same."""

from learning.documents.memory_index import fullness
from learning.hosts.project import Project
from tests.support.lessons import LESSON, MEMORY, propose, save


def index_with(text):
    path = Project.here().memory / "MEMORY.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_the_oldest_lines_make_way_and_the_list_says_so_first(project, afterword):
    facts = [f"- fact {n}\n" for n in range(200)]
    index = index_with("".join(facts))
    assert "oldest lines move to MEMORY-older.md" in propose(afterword, LESSON, MEMORY)["listing"]
    assert "MEMORY-older.md" in save(afterword, LESSON, MEMORY).out
    text, older = index.read_text(), index.with_name("MEMORY-older.md").read_text()
    assert 0.95 < fullness(text) <= 1
    assert LESSON["title"] in text and MEMORY["title"] in text
    assert facts[0] in older and all((fact in text) != (fact in older) for fact in facts)
    assert afterword("undo").code == 0
    assert index.read_text() == "".join(facts)


def test_above_prose_that_cannot_move_the_new_line_comes_first(project, afterword):
    rest = "- a fact\n\n" + "A long note.\n" * 210
    index = index_with(f"# Memory\n\n{rest}")
    assert "its end is not loaded" in save(afterword, MEMORY).out
    assert MEMORY["title"] in index.read_text().split("\n")[2]
    assert rest in index.read_text()


def test_an_index_with_room_is_left_in_its_order(project, afterword):
    facts = "".join(f"- fact {n}\n" for n in range(199))
    index = index_with(facts)
    assert "MEMORY-older.md" not in save(afterword, MEMORY).out
    assert index.read_text().startswith(facts)
