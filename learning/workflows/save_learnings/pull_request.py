"""Offer a team repository's unpushed learnings as a pull request, for someone who cannot push them."""

from __future__ import annotations

import json
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.base.preferences import load_config
from learning.base.strings import clip, count, short_path
from learning.changes.applying import Change
from learning.consent.kinds import Nothing, PlanKind, accepted
from learning.consent.plans import Choice, Item, Plan
from learning.github.gh import Repository, gh, remotes
from learning.hosts.project import Project
from learning.text.inert import visible
from learning.workflows.save_learnings.team import has_other_commits, upstream_of

COMMAND = "afterword contribute --apply"
_FORK_PAUSES = (2, 5, 10)  # seconds; GitHub answers before a new fork can take a push


@dataclass(frozen=True)
class Contribution:
    folder: str
    remote: str
    repository: str
    base: str  # the branch that it is for
    branch: str
    commit: str  # as it was shown: a later save does not ride along
    files: list[str]
    needs_fork: bool


def _finish(plan: Plan[Contribution, Nothing], choice: Choice[Contribution], change: Change) -> list[str]:
    return [_send(offer) for offer in accepted(choice)]


KIND = PlanKind("contribute", item=Contribution, shared=Nothing, finish=_finish)


def propose_contributions(project: Project) -> tuple[Plan[Contribution, Nothing] | None, list[str]]:
    """A plan with an item for each team repository that has something to offer, and why others have not."""
    folders = load_config().team_repos
    if not folders:
        raise AfterwordError("There is no team repository", "Name one with `afterword config team-repo DIR`.")
    items = []
    obstacles = []
    for folder in folders:
        try:
            if found := _waiting_in(folder):
                items.append(_item(found))
        except AfterwordError as error:
            if len(folders) == 1:
                raise
            obstacles.append(f"{short_path(folder)}: {error}")
    if not items:
        return None, obstacles
    listing = "\n".join(item.describe(number) for number, item in enumerate(items, 1))
    plan = KIND.save(
        project, items, Nothing(), label="Pull request", listing=listing, command=COMMAND, editable=False
    )
    return plan, obstacles


def _waiting_in(folder: Path) -> Contribution | None:
    upstream = upstream_of(folder)
    if not upstream:
        raise AfterwordError("The branch has no upstream", "Set one with `git branch --set-upstream-to`.")
    commits = git(folder, "rev-list", "--reverse", "@{upstream}..HEAD").split()
    files = git(folder, "diff", "--name-only", "@{upstream}...HEAD").splitlines()
    if not files:
        return None
    if has_other_commits(folder):
        raise AfterwordError(
            "A pull request would also publish commits that afterword did not make",
            "Move those to another branch, or open it yourself with `gh pr create`.",
        )
    remote, ref = upstream
    repository = remotes(folder).get(remote)
    if not repository:
        raise AfterwordError(
            f"The remote {remote} is not on a GitHub that gh is logged in to",
            "Run `gh auth login`, or send the commits with `git format-patch @{upstream}`.",
        )
    can_push = _api(folder, repository, "GET", "").get("permissions", {}).get("push")
    # Named for its first commit, so that later saves join the same pull request.
    branch = f"afterword/learnings-{commits[0][:8]}"
    base = ref.removeprefix("refs/heads/")
    return Contribution(str(folder), remote, str(repository), base, branch, commits[-1], files, not can_push)


def _item(offer: Contribution) -> Item[Contribution]:
    route = "your fork of it, which is made if you have none" if offer.needs_fork else "a new branch of it"
    detail = [
        f"Pushes {count(len(offer.files), 'file')} to {route}. Whoever can read it will see them.",
        *(f"  {visible(name)}" for name in offer.files),
        f"To read them first: git -C {short_path(offer.folder)} diff @{{upstream}}...{offer.commit[:8]}",
    ]
    title = f"Open a pull request on {offer.repository}"
    return Item(title, offer, must_show=list(map(visible, offer.files)), detail="\n".join(detail))


def _send(offer: Contribution) -> str:
    folder = Path(offer.folder)
    repository = Repository.parse(offer.repository)
    owner = repository.owner
    destination = offer.remote
    if offer.needs_fork:
        fork = _api(folder, repository, "POST", "/forks", {"default_branch_only": True})
        uses_http = git(folder, "remote", "get-url", "--", offer.remote).startswith("http")
        owner = fork["owner"]["login"]
        destination = fork["clone_url" if uses_http else "ssh_url"]
    _push(folder, destination, f"{offer.commit}:refs/heads/{offer.branch}")
    head = f"{owner}:{offer.branch}"
    if opened := _api(folder, repository, "GET", f"/pulls?state=open&head={head}"):
        return f"Updated the pull request {visible(opened[0]['html_url'])}"
    names = sorted({Path(name).name for name in offer.files})
    request = {
        "title": clip(f"Save learnings in {', '.join(names)}", 72),
        "body": "Learnings saved with /save-learnings, for review.",
        "head": head,
        "base": offer.base,
    }
    created = _api(folder, repository, "POST", "/pulls", request)
    return f"Opened the pull request {visible(created['html_url'])}"


def _push(folder: Path, destination: str, refspec: str) -> None:
    for pause in (*_FORK_PAUSES, None):
        try:
            git(folder, "push", "--no-follow-tags", "--", destination, refspec)
            return
        except GitError as error:
            if pause is None or not re.search("not found", error.cause, re.IGNORECASE):
                next_step = (
                    "If git has no login, run `gh auth setup-git`. Then run `afterword contribute` again."
                )
                raise AfterwordError(error.cause, next_step) from None
            time.sleep(pause)


def _api(folder: Path, repository: Repository, method: str, path: str, body: object = None) -> Any:
    arguments = ["api", f"repos/{repository.owner}/{repository.name}{path}", "--hostname", repository.host]
    arguments += ["--method", method]
    if body:
        arguments += ["--input", "-"]
    return json.loads(gh(folder, *arguments, stdin=json.dumps(body) if body else ""))
