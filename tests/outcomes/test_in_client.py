from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.fake_api import bash, say
from tests.support.outcomes import save_lesson

ALLOW = ("--allowedTools", "Bash")


def test_a_real_mistake_and_a_real_block_are_told_apart(host, project, afterword):
    host.install()
    host.ask("go", bash("touch early"), say("Done."), args=ALLOW)
    save_lesson(project, "lesson_no-touch", "Do not touch", guard={"command": "touch", "action": "deny"})
    refresh_index(Project.at(project))
    host.ask("go", bash("cd . && touch late"), bash("echo touch"), say("Done."), args=ALLOW)

    assert [path.name for path in project.glob("[el]a*")] == ["early"]
    (lesson,) = afterword("report", "--json").json["lessons"]
    assert [lesson[key] for key in ("before", "after", "blocked", "status")] == [1, 0, 1, "guarded"]
    assert lesson["conversations"] == {"before": 1, "after": 1}
