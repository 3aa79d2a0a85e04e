from learning.hosts.project import Project
from learning.outcomes.repeats import read_repeats, record_repeat
from tests.support.secrets import SECRETS, leaks_under


def test_a_repeat_is_recorded_once_for_each_lesson_and_redacted(project, home):
    here = Project.at(project)
    words = f"again:\n{SECRETS[0].text}"
    for lesson, ref, time in [
        ("a", "2", 20.0),
        ("a", "1", "1970-01-01T00:00:10Z"),
        ("a", "2", 30.0),
        ("b", "2", 20.0),
    ]:
        record_repeat(here, lesson, ref=ref, time=time, conversation="c", words=words)
    found = {
        lesson: [(each.ref, each.time) for each in repeats] for lesson, repeats in read_repeats(here).items()
    }
    assert found == {"a": [("1", 10), ("2", 20)], "b": [("2", 20)]}
    assert leaks_under(home / ".afterword") == {}
