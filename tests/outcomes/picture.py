"""Draw docs/report.png from made-up data: `.dev/venv/bin/python -m tests.outcomes.picture`."""

from benchmarks.measure import REPO, new_project, scratch_home
from learning.hosts.project import Project
from learning.outcomes.assessment import build_report
from learning.outcomes.page import render_page
from tests.support.browser import open_page
from tests.support.outcomes import six_weeks

if __name__ == "__main__":
    with scratch_home() as home:
        folder = new_project()
        six_weeks(folder)
        (home / "report.html").write_text(render_page(build_report(Project.at(folder))), encoding="utf-8")
        with open_page(home / "report.html", device_scale_factor=1.5) as page:
            page.screenshot(path=REPO / "docs" / "report.png", full_page=True)
