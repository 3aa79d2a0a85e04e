"""One run of `scan --model`: what there is to send, and the draft and the account that come of it."""

from __future__ import annotations

from functools import cached_property

from learning.base.preferences import load_config
from learning.base.strings import count
from learning.hosts.plugin_copies import plugin_files
from learning.workflows.history.history_cache import Cache
from learning.workflows.history.known import Known
from learning.workflows.history.model.account import Budget
from learning.workflows.history.model.found_lessons import Candidates, candidates
from learning.workflows.history.model.judgement import Route, instructions
from learning.workflows.history.model.judging import Judging
from learning.workflows.history.model.routes import choose_route
from learning.workflows.history.prompt_pages import lay_out
from learning.workflows.history.scanning import Progress, Scan


class Mining:
    """Nothing is sent until `run`. A plan has `room` for that many candidates."""

    def __init__(self, found: Scan, known: Known, cache: Cache, budget: Budget, room: int) -> None:
        self._found = found
        self._known = known
        self._budget = budget
        self._room = room
        self._layout = lay_out(found, known)
        self.sources = self._layout.sources
        references = plugin_files() / "skills" / "aprende" / "references"
        self._judging = Judging(load_config().model, instructions(references), self._layout.opening, cache)
        for sitting in self._layout.sittings:
            self._judging.add(sitting)

    def notice(self) -> str:
        """What the user must know before anything is sent; "" if earlier runs have judged it all."""
        if not self._judging.waiting:
            return ""
        return self._judging.notice(self._route, self._budget)

    def run(self, progress: Progress) -> None:
        self._judging.run(self._route, self._budget, progress)

    def draft(self) -> dict[str, object]:
        """The best candidates, as `afterword propose` takes them."""
        answers = self._judging.found()
        language = answers[0].language if answers else "en"
        return {"candidates": self._chosen.here[: self._room], "language": language}

    def notes(self) -> list[str]:
        """Lines on what the run cost, and on what the draft leaves out."""
        cost = (
            f"Judged {count(self._judging.judged, 'excerpt')}. "
            f"This run spent {self._budget.spent:,} of {self._budget.limit:,} tokens."
        )
        return [cost, *self._chosen.notes, *self._judging.left_out(), *self._chosen.left_out(self._room)]

    def as_json(self, plan: str | None, titles: list[str]) -> dict[str, object]:
        """What `--json` says, given the plan that the draft became and the titles in its order."""
        skipped = self._judging.skipped
        return {
            "conversations": self._found.conversations,
            "plan": plan,
            "candidates": self._chosen.as_listed(titles, self.sources),
            "tokens": self._budget.spent,
            "unjudged": self._judging.unjudged(),
            "failed": [{"ref": excerpt.ref, "reason": why} for excerpt, why in skipped.items()],
        }

    @cached_property
    def _route(self) -> Route:
        return choose_route(self._judging.model, self._budget)

    @cached_property
    def _chosen(self) -> Candidates:
        return candidates(self._judging.found(), self._layout, self._known)
