"""A repository's recent pull requests: what is asked of GitHub, its answer's shape, and our cache of them."""

from __future__ import annotations

import re
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Generic, Optional, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from learning.base.errors import AfterwordError
from learning.base.home import ensure_home, home_path, project_key
from learning.base.store import read_json, write_private
from learning.base.strings import clip_middle, short_path
from learning.github.gh import GhError, Repository, default_repository, remotes
from learning.github.graphql import GraphQL
from learning.text.inert import visible

MAX_BODY = 1500
_AUTHOR = "author { __typename login }"
_COMMENT = f"url body createdAt authorAssociation {_AUTHOR}"
_PAGE = "totalCount pageInfo { hasNextPage endCursor }"
# The three places where a reviewer writes, and what is read of each entry there.
PLACES = {
    "reviews": f"{_COMMENT} state",
    "comments": f"{_COMMENT} minimizedReason",
    "reviewThreads": (
        "path isResolved isOutdated "
        f"comments(first: 20) {{ totalCount nodes {{ {_COMMENT} state minimizedReason }} }}"
    ),
}
RECENT = f"""query RecentPulls($owner: String!, $name: String!, $first: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(first: $first, after: $after, orderBy: {{ field: UPDATED_AT, direction: DESC }}) {{
      {_PAGE} nodes {{ number updatedAt }}
    }}
  }}
}}"""

_PULLS_A_QUERY = 10  # GitHub gives a query ten seconds
_MOST_PULLS = 500
_MORE_PAGES = 5
_PATIENCE = 90  # seconds in which nothing could be read
_OPEN_THREADS_KEPT = 60 * 60  # seconds. Resolving a thread need not mark its pull request as updated.


def whole_pulls_query(numbers: Iterable[int]) -> str:
    pulls = " ".join(f"pull{number}: pullRequest(number: {number}) {{ ...Whole }}" for number in numbers)
    places = " ".join(f"{place}(first: 50) {{ {_PAGE} nodes {{ {PLACES[place]} }} }}" for place in PLACES)
    return f"""query WholePulls($owner: String!, $name: String!) {{
      repository(owner: $owner, name: $name) {{ {pulls} }}
    }}
    fragment Whole on PullRequest {{ number title state updatedAt {_AUTHOR} {places} }}"""


def next_page_query(place: str) -> str:
    return f"""query NextPage($owner: String!, $name: String!, $number: Int!, $after: String) {{
      repository(owner: $owner, name: $name) {{
        pullRequest(number: $number) {{
          {place}(first: 100, after: $after) {{ {_PAGE} nodes {{ {PLACES[place]} }} }}
        }}
      }}
    }}"""


def _as_people_see_it(text: str) -> str:
    """Text without HTML comments. GitHub hides them, so a model would be the only one to read them."""
    shown = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)
    return visible(shown).strip()


def _shortened(text: str) -> str:
    return clip_middle(text, MAX_BODY)


Untrusted = Annotated[str, AfterValidator(_as_people_see_it), AfterValidator(_shortened)]
Node = TypeVar("Node")


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Connection(_Shape, Generic[Node]):
    total_count: int
    nodes: list[Optional[Node]]

    @property
    def entries(self) -> list[Node]:
        return [node for node in self.nodes if node is not None]


class Account(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: {"kind": "__typename"}.get(name, name))

    kind: str
    login: Untrusted


class PullComment(_Shape):
    url: Untrusted
    body: Untrusted
    created_at: str
    author_association: str
    author: Optional[Account] = None  # a deleted account has none
    state: str = ""
    minimized_reason: Optional[str] = None

    @property
    def login(self) -> str:
        return self.author.login if self.author else "ghost"

    @property
    def by_bot(self) -> bool:
        """An app, or an ordinary account that is named as automation is."""
        is_app = self.author is not None and self.author.kind == "Bot"
        return is_app or bool(re.search(r"([-_](ro)?bot|\[bot\])$", self.login, re.IGNORECASE))


class ReviewThread(_Shape):
    path: Untrusted
    is_resolved: bool
    is_outdated: bool
    comments: Connection[PullComment]


class Pull(_Shape):
    number: int
    title: Untrusted
    state: str
    updated_at: str
    author: Optional[Account] = None
    reviews: Connection[PullComment]
    comments: Connection[PullComment]
    review_threads: Connection[ReviewThread]
    fetched: float = 0.0


class PullSample(BaseModel):
    repository: str
    total: int = 0  # all the repository's pull requests
    numbers: list[int] = []  # those sampled, last updated first
    pulls: dict[int, Pull] = {}
    unread: list[int] = []  # those of the sample that could not be brought up to date
    problem: str = ""  # and why

    @property
    def sampled(self) -> list[Pull]:
        return [self.pulls[number] for number in self.numbers if number in self.pulls]


def repository_of(checkout: Path, remote: str | None) -> Repository:
    """The repository to read, which must be a remote: with no prompt, not just any that the login can."""
    if not (checkout / ".git").exists():
        raise AfterwordError(f"{short_path(checkout)} is not a git checkout", "Run this in a clone.")
    if remote:
        found = remotes(checkout).get(remote)
        cause = f"The remote {remote!r} is not"
    else:
        found = default_repository(checkout, "upstream", "origin")
        cause = "No remote of this checkout is"
    if not found:
        raise AfterwordError(
            f"{cause} on GitHub",
            "See `git remote -v`. For a company's own GitHub, run `gh auth login --hostname HOST` first.",
        )
    return found


def stored_sample(repository: Repository) -> PullSample:
    """The sample as the last fetch left it, so that pages and citations are of what the model was shown."""
    sample = _cached(repository)
    if not sample.numbers:
        raise AfterwordError(
            f"No reviews of {repository} have been read", "Run `afterword verdicts --reviews` first."
        )
    return sample


def fetch_sample(checkout: Path, repository: Repository, last: int) -> PullSample:
    """Bring the latest pull requests up to date. A failure keeps what was read, or is raised if none was."""
    if last > _MOST_PULLS:
        raise AfterwordError(f"At most {_MOST_PULLS} pull requests can be read", "Give a smaller --last.")
    ensure_home()
    api = GraphQL(checkout, repository)
    sample = _cached(repository)
    sample.problem = ""
    sample.numbers = sample.numbers[:last]
    sample.unread = sample.numbers
    try:
        updated = _recent(api, last, sample)
        sample.numbers = list(updated)
        sample.pulls = {number: sample.pulls[number] for number in updated if number in sample.pulls}
        sample.unread = [number for number in updated if _is_stale(sample.pulls.get(number), updated[number])]
        _read_unread(api, sample)
    except AfterwordError as error:
        if not sample.sampled:
            raise
        sample.problem = str(error)
    write_private(_cache_file(repository), sample.model_dump_json(by_alias=True).encode())
    return sample


def _recent(api: GraphQL, last: int, sample: PullSample) -> dict[int, str]:
    """When each of the latest pull requests was updated. Notes in `sample` how many there are in all."""
    updated: dict[int, str] = {}
    after = None
    while True:
        try:
            page = api.ask(RECENT, first=min(last - len(updated), 100), after=after)["pullRequests"]
        except GhError as error:
            if not updated:
                raise
            sample.problem = f"Older pull requests could not be listed. {error}"
            return updated
        sample.total = page["totalCount"]
        updated.update({node["number"]: node["updatedAt"] for node in page["nodes"] if node})
        if len(updated) >= last or not page["pageInfo"]["hasNextPage"]:
            return updated
        after = page["pageInfo"]["endCursor"]


def _read_unread(api: GraphQL, sample: PullSample) -> None:
    """Read them in batches. One that fails is asked for singly, so that a bad pull request costs no other.

    It gives up when GitHub seems to be down: after many failures in a row, or a long silence.
    """
    unread = sample.unread
    batches = deque(unread[start : start + _PULLS_A_QUERY] for start in range(0, len(unread), _PULLS_A_QUERY))
    failures = 0
    last_read = time.monotonic()
    while batches:
        numbers = batches.popleft()
        try:
            read = _whole_pulls(api, numbers)
        except GhError as error:
            failures += 1
            if failures > 2 * _PULLS_A_QUERY or time.monotonic() - last_read > _PATIENCE:
                raise
            if len(numbers) > 1:
                batches.extendleft([number] for number in reversed(numbers))
            else:
                sample.problem = str(error)
            continue
        failures = 0
        last_read = time.monotonic()
        sample.pulls.update(read)
        sample.unread = [number for number in sample.unread if number not in read]


def _is_stale(pull: Pull | None, updated_at: str) -> bool:
    if pull is None or pull.updated_at != updated_at:
        return True
    has_open_thread = any(not thread.is_resolved for thread in pull.review_threads.entries)
    return has_open_thread and time.time() - pull.fetched > _OPEN_THREADS_KEPT


def _whole_pulls(api: GraphQL, numbers: list[int]) -> dict[int, Pull]:
    pulls = {}
    for fields in filter(None, api.ask(whole_pulls_query(numbers)).values()):
        for place in PLACES:
            _read_on(api, fields, place)
        try:
            pull = Pull.model_validate({**fields, "fetched": time.time()})
        except ValidationError:
            raise GhError("GitHub answered in an unknown form", "Update afterword.") from None
        pulls[pull.number] = pull
    return pulls


def _read_on(api: GraphQL, pull: dict[str, Any], place: str) -> None:
    """Add the later pages of one place. What lies past the last is counted as left out."""
    page = pull[place]
    for _ in range(_MORE_PAGES):
        if not page["pageInfo"]["hasNextPage"]:
            return
        answer = api.ask(next_page_query(place), number=pull["number"], after=page["pageInfo"]["endCursor"])
        if not answer["pullRequest"]:  # it was deleted meanwhile
            return
        page = answer["pullRequest"][place]
        pull[place]["nodes"] += page["nodes"]


def _cached(repository: Repository) -> PullSample:
    try:
        return PullSample.model_validate(read_json(_cache_file(repository), {}))
    except ValidationError:
        return PullSample(repository=str(repository))


def _cache_file(repository: Repository) -> str:
    return home_path("cache", f"reviews-{project_key(str(repository))}.json")
