import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.text.grouping import Group, Text, alike, linked
from learning.text.similarity import topic
from learning.workflows.history.transcript_evidence import read_transcript
from tests.support.transcripts import Conversation


def together(*texts):
    return any(
        len(g.members) == len(texts) and g.core() for g in alike(Text(t, topic(t), True) for t in texts)
    )


@pytest.mark.parametrize(
    "texts",
    [
        (
            "no, use pnpm not npm",
            "this project uses pnpm",
            "stop using npm, we're on pnpm",
            "no, usa pnpm en vez de npm",
        ),
        ("don't add comments to the code", "stop adding comments everywhere", "no comments please"),
        ("always run the tests before committing", "never commit without running tests"),
        ("don't mock the database, use the real one", "stop mocking the database in tests"),
        ("no emojis in commit messages", "I told you: stop putting emojis in commits"),
        ("use spaces, not tabs", "no, indent with spaces instead of tabs", "never use tabs, we use spaces"),
        ("never push to main", "no, don't push directly to main, open a PR"),
        ("no, timestamps must be in UTC", "I said UTC for all timestamps, not local time"),
        ("don't write docstrings for private functions", "private helpers don't need a docstring"),
        ("always run the linter before committing", "you didn't lint before the commit"),
        ("stop adding comments", "you keep adding comments"),
        ("siempre escribe los commits en inglés", "los mensajes de commit van en inglés, no en español"),
        ("nunca hagas push a main", "no pushees directo a main"),
        ("no modifiques las migraciones antiguas", "nunca modificar una migración antigua"),
        ("不要使用分号", "我说过不要使用分号"),
    ],
)
def test_the_same_correction_in_other_words(texts):
    assert together(*texts)
    assert together(*reversed(texts))


@pytest.mark.parametrize(
    "texts",
    [
        ("use pnpm, not npm", "use npm, not pnpm"),
        ("tabs instead of spaces", "spaces instead of tabs"),
        ("no, revert the commit", "no, don't commit"),
        ("no, that's wrong", "no, that's wrong"),
        ("no, wrong file", "no, the other file"),
        ("don't add comments", "don't add dependencies"),
        ("no, use uv, not pip", "no, use pnpm, not npm"),
        ("never commit secrets", "never commit to main"),
        ("always squash commits", "never squash commits"),
        ("use semicolons", "don't use semicolons"),
        ("siempre usa punto y coma", "nunca uses punto y coma"),
        ("use Python 3.9, not 3.12", "use Python 3.12, not 3.9"),
        ("no hagas commit", "no hagas push"),
        ("no borres los tests", "no borres las migraciones"),
        ("no toques el README", "no toques el Makefile"),
        ("siempre ejecuta el linter", "siempre ejecuta las migraciones"),
        (
            "no, see https://example.com/acme/shop/wiki/taxes",
            "no, see https://example.com/acme/shop/wiki/fonts",
        ),
    ],
)
def test_different_corrections(texts):
    assert not together(*texts)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (
            ("python a.py", "python: command not found", "python3 a.py"),
            ("python b.py", "python: command not found", "python3 b.py"),
            True,
        ),
        (
            ("pytest", "No module named x", "uv run pytest"),
            ("pytest -x", "No module named y", "uv run pytest"),
            True,
        ),
        (
            ("pytest", "No module named x", "uv run pytest"),
            ("pytest", "No module named x", "poetry run pytest"),
            False,
        ),
        (
            ("cat t/lint", "cat: t/lint: Is a directory", "ls t/lint"),
            ("head ./t/lint", "head: ./t/lint: Is a directory", "ls t/lint/"),
            True,
        ),
        (
            ("cat t/lint", "cat: t/lint: Is a directory", "ls t/lint"),
            ("cat t/test", "cat: t/test: Is a directory", "ls t/test"),
            False,
        ),
        (
            ("cat lib/a.go", "lib/a.go: No such file", "cat src/a.go"),
            ("cat lib/b.go", "lib/b.go: No such file", "cat src/b.go"),
            True,
        ),
    ],
)
def test_the_same_failure_with_the_same_fix(project, first, second, same):
    keys = []
    for failed, error, fix in (first, second):
        talk = Conversation(project)
        talk.bash(failed, error, failed=True)
        talk.bash(fix)
        (found,) = (one for one in read_transcript(str(talk.path)).evidence if one.fix)
        keys.append(set(found.keys))
    assert bool(keys[0] & keys[1]) == same


@given(st.lists(st.sets(st.sampled_from("abcdefgh"), max_size=3)))
def test_linked_groups_share_no_name_and_lose_nothing(names):
    groups = linked(enumerate(names))
    assert sorted(index for group in groups for index in group) == list(range(len(names)))
    pooled = [set().union(*(names[index] for index in group)) for group in groups]
    assert sum(map(len, pooled)) == len(set().union(*pooled))


@given(st.lists(st.text() | st.sampled_from(["use pnpm", "not npm, pnpm", "npm over pnpm", "no"])))
def test_any_text_lands_in_exactly_one_group(texts):
    groups = alike(Text(index, topic(text), True) for index, text in enumerate(texts))
    assert sorted(index for group in groups for index in group.things()) == list(range(len(texts)))


def test_comparisons_grow_with_the_input_and_not_its_square(monkeypatch):
    compared, likeness = [], Group.likeness
    monkeypatch.setattr(Group, "likeness", lambda *pair: compared.append(1) or likeness(*pair))
    alike(Text(n, ["pnpm", f"a{n}", f"b{n}", f"c{n}"], False) for n in range(2_000))
    assert len(compared) < 20 * 2_000
