"""Markers, agents and skills for the tests of `afterword save`."""

import json
from pathlib import Path

from tests.support.transcripts import Conversation


def marker(topic="auth-refresh", kind="decision", body="Refresh weekly, because logins annoy.", impact=None):
    extra = f"doc-impact: {impact}\n" if impact else ""
    return f"<!-- learning\ntopic: {topic}\nkind: {kind}\n{extra}body: {body}\n-->"


def leave(folder, *texts, **options):
    """A conversation in which the assistant said these things."""
    conversation = Conversation(folder, **options)
    conversation.user("go")
    for text in texts:
        conversation.assistant(text)
    return conversation


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def definition(name, body="You look after the API.\n"):
    return f"---\nname: {name}\ndescription: Works on {name}.\n---\n\n{body}"


def draft(**fields):
    return put(Path.home() / ".afterword" / "drafts" / "save.json", json.dumps(fields))


def journal(project):
    return "".join(path.read_text("utf-8") for path in sorted(project.glob(".claude/journal/*.md")))


def snapshot(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".git" not in path.parts}
