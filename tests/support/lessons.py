"""Drafts for /aprende, and a way to compare all of a user's files."""

import json
from pathlib import Path

from learning.consent.drafts import new_draft_path

LESSON = {
    "category": "lesson",
    "title": "Use pnpm in this repo",
    "rationale": "npm ignores the lockfile here.",
    "confidence": "high",
    "what": "Ran npm test, which failed.",
    "why": "Assumed npm without looking at the lockfile.",
    "avoid": "Use pnpm for every package command.",
    "detect": "A command that starts with npm.",
}
DOC = {
    "category": "project-doc",
    "title": "Run tests with `pnpm test`",
    "rationale": "npm test starts the slow suite.",
    "confidence": "high",
    "section": "Commands",
}
MEMORY = {
    "category": "memory",
    "type": "feedback",
    "title": "Keep commit subjects short",
    "rationale": "The log viewer cuts them.",
    "confidence": "medium",
}
SKILL = {
    "category": "skill",
    "title": "Check a release",
    "rationale": "The user walked through it.",
    "confidence": "low",
    "steps": ["Build", "Install", "Smoke test", "Tag"],
}


def draft(*candidates):
    path = new_draft_path()
    path.write_text(json.dumps({"candidates": candidates}))
    return path


def propose(afterword, *candidates, flags=()):
    return afterword("propose", draft(*candidates), "--json", *flags).json


def save(afterword, *candidates, reply="all", flags=()):
    done = afterword(
        "apply", propose(afterword, *candidates, flags=flags)["plan"], "--select", reply, "--yes"
    )
    assert done.code == 0, done.err
    return done


def snapshot(*folders):
    """Every file, link and folder but git's and our own, with its bytes and mode."""
    found = {}
    for path in (path for folder in folders for path in Path(folder).rglob("*")):
        if not {".git", ".afterword"} & set(path.parts):
            content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
            found[path] = (content, path.lstat().st_mode)
    return found
