from concurrent.futures import ThreadPoolExecutor

from tests.support.plugin import run_hook


def start(_=None):
    return run_hook("SessionStart", {"source": "startup"})


def test_setup_is_named_once_and_only_to_the_user(project):
    with ThreadPoolExecutor() as pool:
        (told,) = (result for result in pool.map(start, range(4)) if result.out)
    assert list(told.json) == ["systemMessage"]
    assert "/afterword-setup" in told.json["systemMessage"]
    assert start().out == ""


def test_a_user_who_has_run_setup_is_not_told_of_it(afterword, project):
    afterword("setup", "--select", "1")
    assert start().out == ""
