import pytest

from learning.hooks.own_voice import asks_for_prose
from tests.support.plugin import run_hook

POST = "Write a post about our outage"


def is_pointed(prompt):
    done = run_hook("UserPromptSubmit", {"prompt": prompt})
    assert (done.code, done.err) == (0, "")
    return "/prose-craft" in done.out


@pytest.fixture
def registers(home):
    folder = home / ".afterword" / "prose" / "registers"
    folder.mkdir(parents=True)
    return folder


def test_only_a_writer_with_rules_is_pointed_to_them(afterword, project, registers):
    assert not is_pointed(POST)
    (registers / "work.md").write_text("---\ntriggers:\n  - status updates\n  - 'eulogies'\n---\n")
    assert is_pointed(POST) and is_pointed("draft a status update for Ana")
    assert not is_pointed("/prose-craft write a post about bread")
    afterword("hooks", "off", "recall")
    assert not is_pointed(POST)


@pytest.mark.parametrize(
    "prompt",
    [
        "write a post about…",
        "Can you write me a short, funny blog post on sourdough?",
        "draft an email to the landlord",
        "Please rewrite this essay.",
        "write a 500-word article explaining our pricing",
        "Escríbeme un correo a mi casero",
    ],
)
def test_a_request_for_prose(prompt):
    assert asks_for_prose(prompt, [])


@pytest.mark.parametrize(
    "prompt",
    [
        "write an email validator",
        "write a POST handler for /users",
        "write tests for the post",
        "write post.py",
        "the article says to write less",
    ],
)
def test_a_request_for_something_else(prompt):
    assert not asks_for_prose(prompt, [])
