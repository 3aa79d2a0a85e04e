import pytest

from tests.support.verdicts import finding


def test_the_sample_is_the_last_records_by_their_own_time(afterword, verdicts):
    digests = {hour: verdicts.add("FAIL", finding("No test."), hour=hour) for hour in reversed(range(25))}
    report = afterword("verdicts").out
    assert "the last 20 of 25 valid records" in report
    result = afterword("verdicts", "--last", 2, "--json").json
    assert (result["sample"]["valid"], result["sample"]["older"], result["pruned"]) == (2, 23, [])
    assert [each["verdict"] for each in result["observations"][0]["citations"]] == [digests[23], digests[24]]


def test_what_is_rejected_is_named(afterword, verdicts):
    good, moved = verdicts.add("PASS"), verdicts.add("FAIL", hour=1)
    newer = verdicts.add(hour=2, schema_version="verdict.v3")
    verdicts.path(moved).rename(verdicts.path("copy"))
    verdicts.path("folder").mkdir()
    verdicts.path("huge").write_bytes(b" " * 5_000_000)
    (verdicts.folder / f"._{good}.json").write_bytes(b"\0\5")
    result = afterword("verdicts", "--json").json
    assert (result["sample"]["valid"], result["sample"]["rejected"]) == (1, 4)
    report = afterword("verdicts").out
    assert f"{newer}.json: unknown version 'verdict.v3'; afterword reads verdict.v2" in report
    assert "copy.json: its name is not its digest" in report
    assert "folder.json: the file is not a regular file" in report
    assert "huge.json: the file is larger than" in report


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_record_saved_another_way_is_the_same_record(afterword, verdicts, encoding):
    path = verdicts.path(verdicts.add("FAIL", finding("Café")))
    path.write_bytes(path.read_text("utf-8").strip().replace("\n", "\r\n").encode(encoding))
    assert afterword("verdicts", "--json").json["seen_once"][0]["summary"] == "Café"


@pytest.mark.parametrize("levels_up", range(5))
def test_any_folder_on_the_way_to_the_records_will_do(afterword, verdicts, home, monkeypatch, levels_up):
    verdicts.add("PASS")
    monkeypatch.chdir(home)
    folder = [verdicts.folder, *verdicts.folder.parents][levels_up]
    assert afterword("verdicts", folder, "--json").json["sample"]["valid"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "There are no verdict records in"),
        (["."], "There are no verdict records in"),
        (["nowhere"], "nowhere does not exist"),
        (["package.json"], "package.json is not a folder"),
    ],
)
def test_nothing_to_read(afterword, verdicts, project, arguments, message):
    (project / "package.json").write_text("{}")
    result = afterword("verdicts", *arguments)
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert message in result.err


def test_outside_a_repository(afterword):
    result = afterword("verdicts")
    assert result.code == 1
    assert "is not in a git repository" in result.err
