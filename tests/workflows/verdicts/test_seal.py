import pytest

from tests.support.plugin import git

FAILED = "verdict: fail\nreviewer: ana\nfindings:\n  - summary: The new endpoint has no test.\n"


@pytest.fixture
def seal(afterword, project, tmp_path):
    git(project, "commit", "--allow-empty", "-qm", "Start")

    def run(text):
        (tmp_path / "review.yaml").write_text(text)
        return afterword("seal", tmp_path / "review.yaml", "--json")

    return run


@pytest.mark.parametrize("day", ["2026/01/05", "5 January 2026"])
def test_a_day_in_any_plain_spelling_seals_the_same_record(seal, day):
    record = seal(f"objective: x\ntime: 2026-01-05\n{FAILED}").json["verdict"]
    assert seal(f"objective: x\ntime: {day}\n{FAILED}").json["verdict"] == record


def test_an_ordinary_repository_can_learn_from_its_reviews(afterword, project, seal):
    first = seal(f"objective: Add export\n{FAILED}").json["verdict"]
    git(project, "commit", "--allow-empty", "-qm", "Test the export")
    passed = seal("objective: add  EXPORT\nverdict: PASS\nreviewer: ana").json["verdict"]
    seal(f"objective: Add import\ntime: 2026-01-05\n{FAILED}")
    (found,) = afterword("verdicts", "--json").json["observations"]
    assert (found["objectives"], found["confidence"]) == (2, "medium")
    assert found["pairs"] == [{"failed": first, "passed": passed, "basis": "repair"}]


def test_sealing_a_review_again_adds_nothing(seal, monkeypatch):
    first = seal(f"objective: x\n{FAILED}").json
    monkeypatch.setattr("learning.workflows.verdicts.verdict_store.timestamp", lambda: "2099-01-01T00:00:00Z")
    assert seal(f"objective: x\n{FAILED}").json == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"objective: x\ncommit: nowhere\n{FAILED}", "There is no commit 'nowhere'"),
        (f"objective: x\ncommit: --output=x\n{FAILED}", "There is no commit"),
        (f"objective: x\ntime: Tuesday\n{FAILED}", "time should look like"),
        ("objective: x\nverdict: PASS\nreviewer: Test", "an author and a validator who are not the same"),
        ("objective: x\nverdict: maybe\nreviewer: ana", "verdict should be 'PASS', 'FAIL' or 'NOT_PROVEN'"),
        (FAILED, "objective is missing"),
    ],
)
def test_a_bad_review_is_refused(seal, project, text, message):
    result = seal(text)
    assert result.code == 1
    assert message in result.err
    assert not (project / ".agents").exists()
