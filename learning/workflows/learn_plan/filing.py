"""File a decision as a GitHub issue, through the user's own `gh`, once for each plan."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from learning.base.command_lock import command_lock
from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import read_json, write_json
from learning.base.strings import clip
from learning.github.gh import PUBLIC_HOST, GhError, Repository, default_repository, gh
from learning.hosts.project import Project
from learning.text.inert import inert_line
from learning.workflows.learn_plan import decision
from learning.workflows.learn_plan.decision import Decided
from learning.workflows.learn_plan.manifest import Manifest

DEFAULT_LABEL = "afterword:learn"
_MAX_BODY = 60_000  # GitHub takes 65,536 characters
_REMEMBERED = 1000


@dataclass(frozen=True)
class Issue:
    title: str
    body: str


def compose(manifest: Manifest) -> Issue:
    """Write the issue. Only summaries go out: no diff, no conversation, and no path of this machine."""
    decided = manifest.load(decision.FILE_NAME, Decided, "afterword decide")
    if decided.decision == "SKIP":
        raise AfterwordError("The decision is SKIP", "There is nothing to file.")
    lines = [
        f"**Decision:** `{decided.decision}`. {_public(decided.rationale, manifest)}",
        "",
        "## Learnings",
        "",
    ]
    for each in decided.learnings:
        box = "[ ] " if each.decision == "SHOULD_BE_CODE" else ""
        target = f" → {each.target}" if each.target and not os.path.isabs(each.target) else ""
        lines.append(f"- {box}`{each.decision}` {_public(each.summary + target, manifest)} ({each.angles})")
    if decided.skipped:
        lines += ["", f"Skipped angles: {', '.join(note.angle for note in decided.skipped)}"]
    body = clip("\n".join(lines), _MAX_BODY)
    return Issue(f"Learnings: {manifest.title}", f"{body}\n\n{_marker(manifest)}\n")


def destination(manifest: Manifest, named: str | None) -> Repository | None:
    """Where to file. In a fork, the fork: learnings go to someone else only by the user's choice."""
    usual = default_repository(Path(manifest.root), "origin")
    if named:
        return Repository.parse(named, usual.host if usual else PUBLIC_HOST)
    return usual


def file_issue(manifest: Manifest, repository: Repository | None, label: str) -> tuple[str, bool]:
    """The issue's address, and whether it is new."""
    if not re.fullmatch(r"\w[^,\n]{0,49}", label):
        raise AfterwordError(f"{label!r} cannot be a label", "Use up to 50 characters, with no comma.")
    issue = compose(manifest)
    project = Project.at(manifest.root)
    ensure_home()
    with command_lock(project.state("issues.lock")):
        filed = read_json(project.state("issues.json"), {})
        if url := filed.get(manifest.plan_id):
            return url, False
        if not repository:
            raise AfterwordError(
                "No remote of this checkout is on GitHub", "Name one with --repo OWNER/NAME."
            )
        earlier = _filed_before(manifest, repository)
        filed[manifest.plan_id] = earlier or _create(Path(manifest.root), repository, issue, label)
        write_json(project.state("issues.json"), dict(list(filed.items())[-_REMEMBERED:]))
    return filed[manifest.plan_id], not earlier


def _filed_before(manifest: Manifest, repository: Repository) -> str:
    """The address of this plan's issue, or "". Given a label, gh would use search, which lags."""
    query = (f"--repo={repository}", "--state=all", f"--limit={_REMEMBERED}", "--json=url,body")
    answer = gh(Path(manifest.root), "issue", "list", *query)
    try:
        issues = json.loads(answer.strip() or "[]")
        return next((str(issue["url"]) for issue in issues if _marker(manifest) in issue["body"]), "")
    except (ValueError, TypeError, KeyError):
        raise AfterwordError("gh listed the issues in an unknown form", "Update gh and try again.") from None


def _create(root: Path, repository: Repository, issue: Issue, label: str) -> str:
    options = [f"--repo={repository}", f"--title={issue.title}", "--body-file=-"]
    if _make_label(root, repository, label):
        options.append(f"--label={label}")
    return gh(root, "issue", "create", *options, stdin=issue.body).strip().rpartition("\n")[2]


def _make_label(root: Path, repository: Repository, label: str) -> bool:
    """Whether the label can be used. Whoever cannot push may open an issue, but may not label it."""
    try:
        gh(root, "label", "create", label, f"--repo={repository}", "--description=Learned from landed work")
    except GhError as error:
        return "already exists" in error.cause
    return True


def _marker(manifest: Manifest) -> str:
    return f"<!-- afterword-plan: {manifest.plan_id} -->"


def _public(text: str, manifest: Manifest) -> str:
    """Text without local paths. GitHub notifies even an escaped @name, so a zero-width space follows @."""
    local = text.replace(manifest.root + os.sep, "").replace(os.path.expanduser("~") + os.sep, "~/")
    return inert_line(local).replace("\\@", "@\u200b")
