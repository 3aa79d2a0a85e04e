"""Consent to items that are shown and answered one at a time."""

from __future__ import annotations

from learning.changes.answers import words_of
from learning.changes.choices import Consent, NoConsent
from learning.changes.exchanges import Exchange, items_in, plain, shows
from learning.changes.plans import Decision, Item
from learning.changes.replies import parse_verdict, wants_to_stop


class ItemDialogue:
    def __init__(self, items: list[Item]) -> None:
        self.items = items
        self.decided: dict[int, Decision] = {}
        self.disputed: set[int] = set()  # items that got two different answers
        self.reply_ids: list[str] = []
        self.open: int | None = None  # the item whose answer was unclear, or whose new wording is awaited
        self.awaits_wording = False

    def hear(self, exchange: Exchange) -> None:
        if not exchange.answers_it:
            return
        self.reply_ids.append(exchange.reply_id)
        for question in exchange.questions:
            subject = self._subject(question.shown, exchange.shown)
            if subject is None and len(exchange.questions) == 1:
                subject = self._subject(exchange.shown, exchange.shown)
            self._decide(subject, words_of(question))
        if not exchange.questions:
            self._decide(self._subject(exchange.shown, exchange.shown), exchange.reply)

    def consent(self) -> Consent:
        for index, item in enumerate(self.items):
            if index not in self.decided:
                trouble = "gave two different answers" if index in self.disputed else "has not decided"
                raise NoConsent(
                    f'the user {trouble} on number {index + 1}, "{item.title}"',
                    'Show it by itself, with its title, and wait for yes, no, skip, an edit or "stop".',
                )
        return Consent([self.decided[index] for index in range(len(self.items))], self.reply_ids)

    def _subject(self, text: str, all_shown: str) -> int | None:
        """The model may recap earlier items while it shows the next."""
        mentioned = items_in(self._without_details(text), self.items)
        named = [index for index in mentioned if shows(all_shown, [self.items[index]])]
        fresh = [index for index in named if index not in self.decided] or named
        return fresh[0] if len({plain(self.items[index].title) for index in fresh}) == 1 else None

    def _without_details(self, text: str) -> str:
        """One item's details may name another, as in "Much like lesson_use-pnpm"."""
        words, titles = plain(text), [plain(item.title) for item in self.items]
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
        self.open, self.awaits_wording = None, False
        if wants_to_stop(reply):
            for rest, item in enumerate(self.items):
                self.decided.setdefault(rest, Decision(item, "skip"))
            return
        if index is None:
            return
        verdict = parse_verdict(reply) or (parse_verdict(f"edit: {reply}") if is_wording else None)
        if verdict and verdict != ("edit", ""):
            self._record(index, Decision(self.items[index], *verdict))
        elif verdict or not (follows_up or index in self.decided):
            self.open, self.awaits_wording = index, bool(verdict)

    def _record(self, index: int, decision: Decision) -> None:
        """After "I will retire it. Go on?", a yes is no change of mind. So an answer is never flipped."""
        earlier = self.decided.get(index)
        if earlier is None or decision.verdict in ("edit", earlier.verdict):
            self.decided[index] = decision
        elif not (earlier.accepted and decision.accepted):
            del self.decided[index]
            self.disputed.add(index)
