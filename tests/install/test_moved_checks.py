from learning.base.store import write_private
from learning.guards.checks import acceptance_path, is_accepted
from learning.hosts.project import Project
from tests.support.guards import before, write_lesson
from tests.support.transcripts import Conversation


def test_a_moved_project_names_the_checks_to_accept_again(project, afterword, monkeypatch):
    write_lesson(Project.at(project).memory, guard="{command: git push, check: 'true', action: deny}")
    afterword("guard", "list")
    write_private(acceptance_path(project, "true"), b"true\n")
    new = project.rename(project.with_name("store"))
    monkeypatch.chdir(new)

    said = afterword("moved", str(project)).out
    assert "the agent will be asked to run `true`. To accept again: afterword trust" in said
    assert not is_accepted(new, "true") and not is_accepted(project, "true")
    talk = Conversation(new)
    talk.assistant("Pushing.")
    answer = before("git push", transcript_path=str(talk.path))
    assert (answer.decision, "is not accepted in this project" in answer.message) == ("deny", True)

    afterword("undo")
    assert is_accepted(project, "true")
