"""Consent to items that are shown and answered one at a time."""

from __future__ import annotations

from collections.abc import Sequence

from learning.consent.choices import Consent, NoConsent, Unclear
from learning.consent.exchanges import Exchange, items_in, plain, shows
from learning.consent.forms import Asker, one_by_one, yes_or_no
from learning.consent.menu import Menu
from learning.consent.picker import as_reply
from learning.consent.plans import Decision, Plan
from learning.consent.read_back import agreement, may_be_a_yes, question_about_each, summary_of
from learning.consent.replies import parse_confirmation, parse_verdict, wants_to_stop

_READINGS = "yes, no, skip, 'edit: wording' or 'make it …'"


class ItemDialogue:
    def __init__(self, plan: Plan, menu: Menu) -> None:
        self.plan = plan
        self.menu = menu
        self.asker = Asker(plan)
        self.items = plan.items
        self.decided: dict[int, Decision] = {}
        self.proposed: dict[int, Decision] = {}  # amendments and the model's readings, which wait for a yes
        self.disputed: set[int] = set()  # items that got two different answers
        self.reply_ids: list[str] = []
        self.open: int | None = None  # the item whose answer was unclear, or whose new wording is awaited
        self.awaits_wording = False
        self.in_own_words: list[int] = []  # the items whose tabs got an answer that code cannot read
        self.unread: dict[int, Decision] = {}  # what we read back, if the answer is a yes for all code knows

    def hear(self, exchange: Exchange) -> None:
        if not exchange.answers_it:
            return
        self.reply_ids.append(exchange.reply_id)
        self.in_own_words = []
        self.unread = {}
        if self.proposed and self._was_read_back(exchange.shown):
            agreed = agreement(exchange)
            if agreed:
                self.decided.update(self.proposed)
            elif agreed is None and may_be_a_yes(exchange.reply):
                self.unread = self.proposed
            self.proposed = {}
            self.open = None
        elif exchange.plans:
            self._hear_tabs(exchange)
        else:
            self._decide(self._subject(exchange.shown), exchange.reply)

    def suggest(self, readings: Sequence[str]) -> None:
        """Take the model's reading for each item that needs one, or one for all the undecided."""
        if self.unread and len(readings) == 1 and parse_confirmation(readings[0]):
            self.decided.update(self.unread)
            self.unread = {}
            return
        indexes = [index for index in range(len(self.items)) if index not in self.decided]
        if len(readings) == len(self.in_own_words):
            indexes = self.in_own_words
        elif len(readings) == 1:
            readings = list(readings) * len(indexes)
        if indexes and len(readings) != len(indexes):
            raise Unclear(f"{len(indexes)} items are undecided, and it has {len(readings)} answers")
        for index, reading in zip(indexes, readings):
            self.proposed[index] = self.menu.read_about(index, reading)

    def consent(self) -> Consent:
        read = f"run `afterword apply {self.plan.id}` with a --reading"
        if self.unread:
            raise NoConsent("their answer is not a plain yes or no", f"If it is a yes, {read} of yes.")
        if unclear := [index for index in self.in_own_words if index not in self.proposed]:
            cause = "the user has answered in their own words"
            raise NoConsent(cause, f"Now {read} ({_READINGS}) for each of: {_numbers(unclear)}.")
        left = [index for index in range(len(self.items)) if index not in self.decided]
        if undecided := {index: self.items[index] for index in left if index not in self.proposed}:
            first = min(undecided)
            trouble = "gave two different answers" if first in self.disputed else "has not decided"
            raise self.asker.ask(
                f'the user {trouble} on number {first + 1}, "{self.items[first].title}"',
                one_by_one(undecided),
                'Show it by itself, with its title, and wait for yes, no, skip, an edit or "stop". If they '
                f"have answered in other words, {read} ({_READINGS}) for each of: {_numbers(left)}",
            )
        if self.proposed:
            showing = yes_or_no(summary_of(self.proposed), "meant")
            cause = "the user has to confirm what they meant"
            raise self.asker.ask_for_a_yes(cause, showing, question_about_each(self.proposed))
        return Consent([self.decided[index] for index in range(len(self.items))], self.reply_ids)

    def _was_read_back(self, shown: str) -> bool:
        return summary_of(self.proposed) in shown or plain(question_about_each(self.proposed)) in plain(shown)

    def _hear_tabs(self, exchange: Exchange) -> None:
        """Each tab opens with its item's number. A blank one is skipped, and "stop" waits for the others."""
        answers: dict[int, str] = {}
        for question in exchange.questions:
            number = question.text.partition(".")[0].strip()
            if number.isdecimal() and 0 < int(number) <= len(self.items):
                answers[int(number) - 1] = as_reply(question.answer) or "skip"
        for index in sorted(answers, key=lambda index: wants_to_stop(answers[index])):
            self.open = None
            self._decide(index, answers[index])
            if index not in self.decided and index not in self.proposed:
                self.in_own_words.append(index)

    def _subject(self, text: str) -> int | None:
        """The model may recap earlier items while it shows the next."""
        mentioned = items_in(self._without_details(text), self.items)
        named = [index for index in mentioned if shows(text, [self.items[index]])]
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
                if rest not in self.proposed and rest not in self.in_own_words:
                    self.decided.setdefault(rest, Decision(item, "skip"))
            return
        if index is None:
            return
        verdict = parse_verdict(reply)
        try:
            decision = self.menu.read_about(index, f"edit: {reply}" if is_wording and not verdict else reply)
        except Unclear:
            if verdict or not (follows_up or index in self.decided):
                self.open = index
                self.awaits_wording = verdict == ("edit", "")
            return
        if decision.changes:
            self.proposed[index] = decision
            self.decided.pop(index, None)
        elif not (index in self.proposed and self.proposed[index].changes and verdict == ("accept", "")):
            self.proposed.pop(index, None)
            self._record(index, decision)

    def _record(self, index: int, decision: Decision) -> None:
        """After "I will retire it. Go on?", a yes is no change of mind. So an answer is never flipped."""
        earlier = self.decided.get(index)
        if earlier is None or decision.verdict in ("edit", earlier.verdict):
            self.decided[index] = decision
        elif not (earlier.accepted and decision.accepted):
            del self.decided[index]
            self.disputed.add(index)


def _numbers(indexes: Sequence[int]) -> str:
    return ", ".join(str(index + 1) for index in indexes)
