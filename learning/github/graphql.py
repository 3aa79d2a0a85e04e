"""GitHub's GraphQL API, within its rate limits."""

from __future__ import annotations

import json
import re
import time
from email.message import Message
from email.parser import HeaderParser
from pathlib import Path
from time import sleep
from typing import Any

from learning.base.errors import AfterwordError
from learning.base.home import home_path
from learning.base.store import read_json, write_json
from learning.github.gh import GhError, Repository, gh

_LONGEST_WAIT = 20  # seconds
_WAIT_IF_UNTOLD = 60  # as GitHub's documentation asks
_AFTER_A_SERVER_ERROR = 1
_SERVER_ERROR = re.compile(r"HTTP/\S+ 5\d\d")
_POINTS_SPARED = 100  # of the hour's, for the user's other tools


class GraphQL:
    """Asks about one repository, a query at a time. A query takes `$owner` and `$name`."""

    def __init__(self, root: Path, repository: Repository) -> None:
        self._root = root
        self._repository = repository
        # GitHub may ban whoever keeps asking past a limit, so the next run must know of it too.
        self._pause_file = home_path("cache", f"github-pause-{repository.host}.json")

    def ask(self, query: str, **variables: object) -> dict[str, Any]:
        """The `repository` of the answer, with None for each part that GitHub could not find."""
        variables.update(owner=self._repository.owner, name=self._repository.name)
        request = json.dumps({"query": query, "variables": variables})
        try:
            return self._within_limits(request)
        except GhError as error:
            if not _SERVER_ERROR.match(error.output):
                raise
        sleep(_AFTER_A_SERVER_ERROR)
        return self._within_limits(request)

    def _within_limits(self, request: str) -> dict[str, Any]:
        for _ in range(2):
            self._wait_for_the_limit()
            if (answer := self._send(request)) is not None:
                return answer
        raise self._limit_reached()

    def _send(self, request: str) -> dict[str, Any] | None:
        """None if a rate limit was hit."""
        arguments = ("api", "graphql", "--hostname", self._repository.host, "--include", "--input", "-")
        try:
            headers, body = _split(gh(self._root, *arguments, stdin=request))
        except GhError as error:
            headers, body = _split(error.output)
            if "retry-after" in headers or "rate limit" in error.cause.lower():
                self._pause(headers)
                return None
            if "Could not resolve to a Repository" in error.cause:
                raise AfterwordError(
                    f"{self._repository} does not exist, or your login cannot see it",
                    "Check `gh auth status`.",
                ) from None
            if "Could not resolve to a" not in error.cause:  # with that, the rest of the answer is good
                raise
        if _number(headers, "x-ratelimit-remaining", _POINTS_SPARED) < _POINTS_SPARED:
            self._pause(headers)
        try:
            return dict(json.loads(body)["data"]["repository"])
        except (ValueError, LookupError, TypeError):
            raise GhError("GitHub answered in an unknown form", "Try again later.") from None

    def _pause(self, headers: Message) -> None:
        until = time.time() + _number(headers, "retry-after", _WAIT_IF_UNTOLD)
        is_spent = _number(headers, "x-ratelimit-remaining", _POINTS_SPARED) < _POINTS_SPARED
        if is_spent and "retry-after" not in headers:
            until = _number(headers, "x-ratelimit-reset", until)
        write_json(self._pause_file, float(until))

    def _wait_for_the_limit(self) -> None:
        wait = read_json(self._pause_file, 0.0) - time.time()
        if wait > _LONGEST_WAIT:
            raise self._limit_reached()
        if wait > 0:
            sleep(wait)

    def _limit_reached(self) -> AfterwordError:
        until = time.strftime("%H:%M", time.localtime(read_json(self._pause_file, 0.0) + 59))
        return AfterwordError("GitHub's rate limit is reached", f"Run this again after {until}.")


def _split(response: str) -> tuple[Message, str]:
    """The headers and body of what `gh api --include` prints, which starts with a status line."""
    head, _, body = response.partition("\r\n\r\n")
    return HeaderParser().parsestr(head.partition("\n")[2]), body


def _number(headers: Message, name: str, default: float) -> float:
    value = headers.get(name, "").strip()
    return int(value) if value.isdecimal() else default
