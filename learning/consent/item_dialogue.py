"""Consent to items that are shown and answered one at a time."""

from __future__ import annotations

from collections.abc import Sequence

from learning.consent.answers import words_of
from learning.consent.choices import Consent, NoConsent, Unclear
from learning.consent.exchanges import Exchange, items_in, plain, shows
from learning.consent.menu import Menu
from learning.consent.plans import Decision, Plan
from learning.consent.read_back import ask_for_a_yes, question_about_each
from learning.consent.replies import parse_confirmation, parse_verdict, wants_to_stop


class ItemDialogue:
    def __init__(self, plan: Plan, menu: Menu) -> None:
        self.plan = plan
        self.menu = menu
        self.items = plan.items
        self.decided: dict[int, Decision] = {}
        self.proposed: dict[int, Decision] = {}  # amendments and the model's readings, which wait for a yes
        self.disputed: set[int] = set()  # items that got two different answers
        self.reply_ids: list[str] = []
        self.open: int | None = None  # the item whose answer was unclear, or whose new wording is awaited
        self.awaits_wording = False

    def hear(self, exchange: Exchange) -> None:
        if not exchange.answers_it:
            return
        self.reply_ids.append(exchange.reply_id)
        if self.proposed and plain(question_about_each(self.proposed)) in plain(exchange.shown):
            if parse_confirmation(words_of(exchange.questions[0]) if exchange.questions else exchange.reply):
                self.decided.update(self.proposed)
            self.proposed = {}
            self.open = None
            return
        for question in exchange.questions:
            subject = self._subject(question.shown, exchange.shown)
            if subject is None and len(exchange.questions) == 1:
                subject = self._subject(exchange.shown, exchange.shown)
            self._decide(subject, words_of(question))
        if not exchange.questions:
            self._decide(self._subject(exchange.shown, exchange.shown), exchange.reply)

    def suggest(self, readings: Sequence[str]) -> None:
        """Take the model's reading for each undecided item, or one for them all."""
        undecided = [index for index in range(len(self.items)) if index not in self.decided]
        if len(readings) == 1:
            readings = list(readings) * len(undecided)
        if undecided and len(readings) != len(undecided):
            raise Unclear(f"{len(undecided)} items are undecided, and it has {len(readings)} answers")
        for index, reading in zip(undecided, readings):
            self.proposed[index] = self.menu.read_about(index, reading).choice[0]

    def consent(self) -> Consent:
        undecided = [i for i in range(len(self.items)) if i not in self.decided and i not in self.proposed]
        if undecided:
            first = undecided[0]
            trouble = "gave two different answers" if first in self.disputed else "has not decided"
            raise NoConsent(
                f'the user {trouble} on number {first + 1}, "{self.items[first].title}"',
                'Show it by itself, with its title, and wait for yes, no, skip, an edit or "stop". '
                f"If they have answered in other words, run `afterword apply {self.plan.id}` with a "
                f"--reading (yes, no, skip or 'edit: wording') for each of: {self._open_numbers()}.",
            )
        if self.proposed:
            raise ask_for_a_yes(self.plan, question_about_each(self.proposed))
        return Consent([self.decided[index] for index in range(len(self.items))], self.reply_ids)

    def _open_numbers(self) -> str:
        return ", ".join(str(index + 1) for index in range(len(self.items)) if index not in self.decided)

    def _subject(self, text: str, all_shown: str) -> int | None:
        """The model may recap earlier items while it shows the next."""
        mentioned = items_in(self._without_details(text), self.items)
        named = [index for index in mentioned if shows(all_shown, [self.items[index]])]
        fresh = [index for index in named if index not in self.decided] or named
        return fresh[0] if len({plain(self.items[index].title) for index in fresh}) == 1 else None

    def _without_details(self, text: str) -> str:
        """One item's details may name another, as in "Much like lesson_use-pnpm"."""
        words = plain(text)
        titles = [plain(item.title) for item in self.items]
        for item, own in zip(self.items, titles):
            for line in map(plain, item.detail.split("\n")):
                names_another = any(title in line for title in titles if title != own)
                if names_another and not any(line in title for title in titles):
                    words = words.replace(line, " ")
        return words

    def _decide(self, subject: int | None, reply: str) -> None:
        follows_up = self.open is not None and subject in (None, self.open)
        index = self.open if follows_up else subject
        is_wording = follows_up and self.awaits_wording
        self.open = None
        self.awaits_wording = False
        if wants_to_stop(reply):
            for rest, item in enumerate(self.items):
                if rest not in self.proposed:
                    self.decided.setdefault(rest, Decision(item, "skip"))
            return
        if index is None:
            return
        verdict = parse_verdict(reply)
        try:
            reading = self.menu.read_about(index, f"edit: {reply}" if is_wording and not verdict else reply)
        except Unclear:
            if verdict or not (follows_up or index in self.decided):
                self.open = index
                self.awaits_wording = verdict == ("edit", "")
            return
        if reading.needs_a_yes:
            self.proposed[index] = reading.choice[0]
            self.decided.pop(index, None)
        elif not (index in self.proposed and self.proposed[index].changes and verdict == ("accept", "")):
            self.proposed.pop(index, None)
            self._record(index, reading.choice[0])

    def _record(self, index: int, decision: Decision) -> None:
        """After "I will retire it. Go on?", a yes is no change of mind. So an answer is never flipped."""
        earlier = self.decided.get(index)
        if earlier is None or decision.verdict in ("edit", earlier.verdict):
            self.decided[index] = decision
        elif not (earlier.accepted and decision.accepted):
            del self.decided[index]
            self.disputed.add(index)
