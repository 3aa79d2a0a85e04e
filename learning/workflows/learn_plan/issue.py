"""File a decision as a GitHub issue, through the user's own `gh`, once for each plan."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from learning.base.errors import AfterwordError
from learning.base.home import ensure_home
from learning.base.store import locked, parse_json, read_json, write_json
from learning.base.strings import clip, one_line
from learning.hosts.project import Project
from learning.text.inert import inert_line
from learning.workflows.learn_plan import decision
from learning.workflows.learn_plan.decision import Decided
from learning.workflows.learn_plan.manifest import Manifest

DEFAULT_LABEL = "afterword:learn"
_MAX_BODY = 60_000  # GitHub takes 65,536 characters
_TIMEOUT = 60
_REMEMBERED = 1000


@dataclass(frozen=True)
class Issue:
    title: str
    body: str


def compose(manifest: Manifest) -> Issue:
    """Only summaries go out: no diff, no conversation, and no path of this machine."""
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


def file_issue(manifest: Manifest, label: str) -> tuple[str, bool]:
    """The issue's address, and whether it is new."""
    if not re.fullmatch(r"\w[^,\n]{0,49}", label):
        raise AfterwordError(f"{label!r} cannot be a label", "Use up to 50 characters, with no comma.")
    issue, project = compose(manifest), Project.at(manifest.root)
    ensure_home()
    with locked(project.state("issues.lock")):
        filed = read_json(project.state("issues.json"), {})
        url = filed.get(manifest.plan_id) or _filed_before(manifest, label)
        is_new = not url
        if is_new:
            # This fails if the label exists, which is fine; any other fault shows in the next call.
            _gh(manifest, "label", "create", label, "--description", "Learned from landed work", check=False)
            create = ("issue", "create", "--title", issue.title, "--label", label, "--body-file", "-")
            url = _gh(manifest, *create, stdin=issue.body).strip().rpartition("\n")[2] or "(no address given)"
        filed[manifest.plan_id] = url
        write_json(project.state("issues.json"), dict(list(filed.items())[-_REMEMBERED:]))
    return url, is_new


def _filed_before(manifest: Manifest, label: str) -> str:
    """By a teammate, or by a run that was cut short. A list is current, where GitHub's search lags."""
    query = ("--label", label, "--state", "all", "--limit", str(_REMEMBERED), "--json", "url,body")
    answer = _gh(manifest, "issue", "list", *query)
    try:
        issues = parse_json(answer.strip() or "[]")
        return next((str(issue["url"]) for issue in issues if _marker(manifest) in issue["body"]), "")
    except (ValueError, TypeError, KeyError):
        raise AfterwordError("gh listed the issues in an unknown form", "Update gh and try again.") from None


def _marker(manifest: Manifest) -> str:
    return f"<!-- afterword-plan: {manifest.plan_id} -->"


def _public(text: str, manifest: Manifest) -> str:
    """GitHub notifies a person even for an escaped @name, so a space that has no width follows each @."""
    local = text.replace(manifest.root + os.sep, "").replace(os.path.expanduser("~") + os.sep, "~/")
    return inert_line(local).replace("\\@", "@\u200b")


def _gh(manifest: Manifest, *arguments: str, stdin: str = "", check: bool = True) -> str:
    program = shutil.which("gh")
    if not program:
        raise AfterwordError("gh, GitHub's command, is not installed", "Install it and run `gh auth login`.")
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=manifest.root,
            input=stdin.encode(),
            env={**os.environ, "GH_PROMPT_DISABLED": "1"},
            capture_output=True,
            timeout=_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise AfterwordError(f"gh took over {_TIMEOUT} seconds", "Check the network and try again.") from None
    if check and done.returncode:
        said = clip(one_line(inert_line(done.stderr.decode(errors="replace"))), 300)
        raise AfterwordError(f"gh {' '.join(arguments[:2])} failed: {said}", "Mend that and try again.")
    return done.stdout.decode(errors="replace")
