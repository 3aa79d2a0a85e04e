import pytest

from learning.doclint.stale import stale_references
from tests.support.plugin import git

BEFORE = {
    "src/cart.py": "def old_total(): ...\ndef new_total(): ...\ndef fetchAll(): ...\n",
    "src/gen/api.py": "",
    "tools/seed.sh": "",
    "package.json": '{"scripts": {\n"test:slow": "x",\n"lint": "y"\n}}\n',
    "Makefile": "deploy:\n\ttrue\ncheck:\n\ttrue\n",
}
AFTER = {
    "src/cart.py": "def new_total(): ...\n",
    "package.json": '{"scripts": {\n"lint": "y"\n}}\n',
    "Makefile": "check:\n\ttrue\n",
    "NOTES.md": "old_total is in the docs only.\n",
}


@pytest.fixture
def stale(project, home):
    for files in (BEFORE, AFTER):
        git(project, "rm", "-rq", "--ignore-unmatch", ".")
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        git(project, "add", "-A")
        git(project, "commit", "-qm", "Work")

    def run(text):
        (home / "lesson.md").write_text(text)
        return [(each.target, each.reason) for each in stale_references(project, [home / "lesson.md"])]

    return run


def test_what_the_repository_has_lost_is_found(stale):
    text = (
        "---\nmetadata:\n  guard: {path: [src/gen/**, src/**], action: deny}\n---\n"
        "Seed with tools/seed.sh. Call `old_total()` and `api.fetchAll`.\n\n"
        "Run `npm run test:slow -- -x`, then make deploy.\n"
    )
    assert set(stale(text)) == {
        ("src/gen/**", "missing-file"),
        ("tools/seed.sh", "missing-file"),
        ("old_total()", "missing-symbol"),
        ("api.fetchAll", "missing-symbol"),
        ("npm run test:slow", "missing-task"),
        ("make deploy", "missing-task"),
    }


def test_what_is_there_or_was_never_ours_or_is_said_to_be_gone_is_not(stale):
    text = (
        '---\nguard: {path: [.env, "*.py", dist/**], action: deny}\n---\n'
        "Edit src/cart.py and/or cart.py, e.g. `new_total`, `os.path_join` or `useEffect`.\n\n"
        "Make sure to run `make check`, `pnpm lint` and `pnpm install`.\n\n"
        "`old_total` was removed, with tools/seed.sh.\n"
    )
    assert stale(text) == []


def test_a_removal_that_is_not_committed_yet_counts(stale, project):
    (project / "src/cart.py").write_text("")
    assert stale("Call `new_total`.") == [("new_total", "missing-symbol")]


def test_outside_git_only_pointers_are_checked(tmp_path):
    (tmp_path / "lesson.md").write_text("`old_total`, `make deploy`, tools/seed.sh and `src/gone.py`")
    assert [each.target for each in stale_references(tmp_path, [tmp_path / "lesson.md"])] == ["src/gone.py"]
