import time

import pytest

from learning.base.clock import DAY, today
from learning.base.dates import parse_time
from learning.text.frontmatter import split_frontmatter


@pytest.fixture
def scratch(project, verdicts):
    verdicts.add("PASS")
    return project / ".agents" / "scratch" / "learn"


def files_in(project):
    return {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}


def test_nothing_is_written_unless_asked_and_then_only_the_report(afterword, project, scratch):
    before = files_in(project)
    inline = afterword("verdicts").out
    assert files_in(project) == before
    path = scratch / f"verdicts-{today()}.md"
    assert afterword("verdicts", "--write", "--json").json["written"] == str(path)
    assert files_in(project) == {**before, path: path.read_bytes()}
    fields, body = split_frontmatter(path.read_text("utf-8"))
    assert (fields["status"], body.strip()) == ("advisory", inline.strip())
    assert parse_time(fields["expires_at"]) - parse_time(fields["created_at"]) == 7 * DAY


def test_only_our_own_expired_reports_are_deleted(afterword, scratch, monkeypatch):
    afterword("verdicts", "--write", "--days", 1)
    (ours,) = scratch.iterdir()
    theirs = scratch / "verdicts-notes.md"
    theirs.write_text("---\nexpires_at: 2001-01-01T00:00:00Z\n---\n")
    afterword("verdicts")
    assert ours.exists()
    later = time.time() + 2 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert "Deleted 1 expired report." in afterword("verdicts").out
    assert list(scratch.iterdir()) == [theirs]


def test_a_file_of_the_users_is_not_overwritten(afterword, scratch):
    scratch.mkdir(parents=True)
    (scratch / f"verdicts-{today()}.md").write_text("Mine.")
    assert "is not a report of ours" in afterword("verdicts", "--write").err
    assert (scratch / f"verdicts-{today()}.md").read_text() == "Mine."


def test_a_link_does_not_lead_the_report_out_of_the_project(afterword, scratch, tmp_path):
    (tmp_path / "outside").mkdir()
    scratch.parent.symlink_to(tmp_path / "outside")
    assert "leads through a link" in afterword("verdicts", "--write").err
    assert not any((tmp_path / "outside").iterdir())
