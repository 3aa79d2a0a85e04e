"""`doctor` reads Copilot CLI's settings as Copilot does."""

import pytest

from learning.hosts.copilot.copilot_setup import INSTALLATION
from learning.hosts.project import Project
from tests.support.markers import put

ENABLED = '"enabledPlugins": {"afterword@afterword": true}'


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        (f'// "mine\n{{{ENABLED}}}', "ok", "is installed"),
        (f'{{"url": "https://example.com/*", {ENABLED}, /* last */\r\n}}', "ok", "is installed"),
        (f'{{{ENABLED}, "disableAllHooks": true,}}', "fail", "disableAllHooks"),
        (f"{{\n// {ENABLED}\n}}", "ok", "copilot plugin install"),
        ("", "ok", "copilot plugin install"),
        (f"{{{ENABLED}", "warn", "not valid JSON"),
    ],
)
def test_comments_and_a_last_comma_are_allowed(home, project, text, status, words):
    put(home / ".copilot" / "settings.json", text)
    ((found, message),) = INSTALLATION.checks()["copilot"](Project.here())
    assert (found, words in message) == (status, True)
