"""What is asked of GitHub about a pull request, and the shape of its answer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Annotated, Generic, Optional, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from learning.base.strings import clip_middle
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
    """GitHub hides HTML comments, so a model would be the only one to read them."""
    shown = re.sub(r"<!--.*?(?:-->|\Z)", "", text, flags=re.DOTALL)
    return visible(shown).strip()


def _shortened(text: str) -> str:
    """Text from the cache passes through here again, and must not lose more each time."""
    return text if len(text) <= MAX_BODY else clip_middle(text, MAX_BODY - 40)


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
