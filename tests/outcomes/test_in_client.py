from learning.guards.engine import ASK_MARK
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.client import Session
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


def test_a_call_that_the_user_lets_through_is_an_override_and_an_unanswered_one_is_not(
    host, project, afterword
):
    host.install()
    save_lesson(project, "lesson_no-touch", "Do not touch", guard={"command": "touch", "action": "deny"})
    refresh_index(Project.at(project))
    script = bash("touch lock"), bash(f"{ASK_MARK}\ntouch lock"), say("Done.")
    host.ask("nobody is here to answer", *script, args=ALLOW)
    assert not (project / "lock").exists()
    with Session(host, *ALLOW) as session:
        session.turn("touch the lock file, that one is fine", *script)

    (lesson,) = afterword("report", "--json").json["lessons"]
    assert [lesson[key] for key in ("overridden", "after", "status")] == [1, 0, "overridden"]
    assert lesson["overrides"][0]["words"] == "touch the lock file, that one is fine"
