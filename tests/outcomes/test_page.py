import re

import pytest

from tests.support.browser import open_page
from tests.support.needs import need_programs
from tests.support.outcomes import NPM, save_lesson, six_weeks
from tests.support.transcripts import Conversation

FITS = "document.documentElement.scrollWidth <= innerWidth"


@pytest.fixture
def html(afterword, project):
    need_programs("chromium")

    def write():
        assert afterword("report", "--html", "report.html").code == 0
        return project / "report.html"

    return write


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1060), ("dark", 360)])
def test_the_page_in_a_browser(project, html, scheme, width):
    six_weeks(project)
    with open_page(html(), width, color_scheme=scheme) as page:
        assert page.trouble == []
        assert page.evaluate(FITS)
        assert page.locator("svg.timeline").count() == 4

        card = page.locator("article", has_text="Use pnpm in this repo")
        assert card.locator("dd b").all_inner_texts() == ["11", "0", "4"]
        centres = "all => all.map(each => (box => box.x + box.width / 2)(each.getBoundingClientRect()))"
        before, saved, blocked = (
            card.locator(part).evaluate_all(centres)
            for part in ("[href='#before']", "line.saved", "[href='#blocked']")
        )
        assert (len(before), len(blocked)) == (11, 4)
        assert max(before) < saved[0] < min(blocked)

        card.locator("summary").click()
        assert card.get_by_text("cd web && npm install").last.is_visible()
        assert page.evaluate(FITS)

        paper = luminance(card.evaluate("each => getComputedStyle(each).backgroundColor"))
        assert (paper > 0.5) == (scheme == "light")
        for ink in page.locator("article *").evaluate_all(
            "all => all.map(each => getComputedStyle(each).color)"
        ):
            darker, lighter = sorted((luminance(ink), paper))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_text_from_lessons_and_transcripts_stays_text(project, html):
    markup = '"><img src=x> `</code><script>1</script>` {{ 7 * 7 }}'
    save_lesson(project, "lesson_a", markup + "x" * 150, guard=NPM, source=markup, days_ago=1)
    chat = Conversation(project)
    for _ in range(9):
        chat.bash("npm ci '</title></svg><img src=x>'")
    with open_page(html(), 360) as page:
        assert page.locator("img, script").count() == 0
        assert "<img src=x>" in page.inner_text("h2")
        assert page.locator(".more").text_content() == "+7"
        assert page.evaluate(FITS)


def test_only_an_earlier_report_is_replaced(afterword, project):
    (project / "index.html").write_text("Mine.")
    assert "is not a report of ours" in afterword("report", "--html", "index.html").err
    assert (project / "index.html").read_text() == "Mine."
    afterword("report", "--html", "report.html")
    assert "no lessons yet" in (project / "report.html").read_text("utf-8")
    save_lesson(project, "lesson_a", "Use pnpm")
    afterword("report", "--html", "report.html")
    assert "Use pnpm" in (project / "report.html").read_text("utf-8")
    assert afterword("undo").code == 1
