import shlex

from tests.support.plugin import skill_command


def off(afterword):
    return [
        name for name, switch in afterword("hooks", "--json").json["switches"].items() if not switch["on"]
    ]


def test_the_two_skills_flip_every_switch(project, afterword):
    assert off(afterword) == []
    afterword(*shlex.split(skill_command("aprende-disable-hooks", "hooks"))[1:])
    assert off(afterword) == ["capture", "reminders", "recall", "guards"]
    afterword(*shlex.split(skill_command("aprende-enable-hooks", "hooks"))[1:])
    assert off(afterword) == []


def test_one_switch_for_one_project(project, afterword, home, monkeypatch):
    said = afterword("hooks", "OFF", "Reminders", "--project").out
    assert said.startswith("Turned off reminders for this project.")
    assert off(afterword) == ["reminders"]
    monkeypatch.chdir(home)
    assert off(afterword) == []


def test_a_projects_own_setting_wins_and_the_user_is_told(project, afterword):
    afterword("hooks", "off", "guards", "--project")
    assert "`afterword hooks on guards --project`" in afterword("hooks", "on").out
    assert off(afterword) == ["guards"]


def test_an_unknown_name_changes_nothing(project, afterword):
    assert afterword("hooks", "off", "capture", "everything").code == 2
    assert off(afterword) == []
