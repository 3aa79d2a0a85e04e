"""Inside Claude Code, consent is read from the transcript: the user saw the titles, and then replied.

This stops a hasty model. One with a free shell and bad intent could write the files itself.
"""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field, replace

from learning.base.errors import AfterwordError
from learning.changes.answers import choice_from, verdict_of
from learning.changes.exchanges import Exchange, exchanges, items_in, plain, shows
from learning.changes.plans import Choice, Decision, Plan, Verdict, used_mark
from learning.changes.replies import Unclear, parse_selection, parse_verdict, wants_to_stop
from learning.host.paths import live_transcript, session_id
from learning.host.transcript import Transcript

# The client writes the user's reply up to about 60 ms after the command starts.
_POLLS = (0.05, 0.1, 0.25)
_WANTS_MORE = re.compile(r"\?\s*$|^.{0,40}\b(diffs?|show|see|preview|muestra|muéstrame|ver)\b", re.IGNORECASE)
_QUESTIONS = 5  # that the user may ask about a list before it has to be shown again
_GRAMMAR = 'numbers (1,3), a range (1-4), "all", "none", "skip N", "drop low" or "edit N: wording"'


class NoConsent(AfterwordError):
    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(f"Nothing was written: {cause}", next_step)


@dataclass(frozen=True)
class Consent:
    choice: Choice
    reply_ids: list[str] = field(default_factory=list)  # spent with the plan, so that no other can use them


def consent_in_conversation(plan: Plan) -> Consent:
    for pause in _POLLS:
        try:
            return _read_consent(plan)
        except NoConsent:
            time.sleep(pause)
    return _read_consent(plan)


def second_questions(choice: Choice) -> list[str]:
    return list(dict.fromkeys(d.item.second_yes for d in choice if d.accepted and d.item.second_yes))


def without(choice: Choice, question: str) -> Choice:
    """The choice after a no to a second question."""
    return [replace(d, verdict="skip") if d.accepted and d.item.second_yes == question else d for d in choice]


def _read_consent(plan: Plan) -> Consent:
    path = live_transcript()
    if not path:
        raise NoConsent(
            "this conversation has no transcript, so the user's reply cannot be checked",
            f"Ask them to run this in a terminal: {plan.command or 'afterword apply'} {plan.id}",
        )
    events = Transcript(path, plan.offset if plan.session == session_id() else 0)
    talk = _ListTalk(plan) if plan.mode == "list" else _OneByOneTalk(plan)
    for exchange in exchanges(events):
        if exchange.reply_id and used_mark(exchange.reply_id).exists():
            exchange = replace(exchange, said="", answers_it=False)
        talk.hear(exchange)
    return talk.consent()


class _ListTalk:
    """One reply chooses from the whole list. It must be the last thing said, second questions aside."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.choice: Choice | None = None
        self.unconfirmed: list[str] = []
        self.reply_ids: list[str] = []
        self.tries_left = self.questions_left = 0
        self.listing = ""
        self.refusal = self._show_it("the user has not yet seen the list and replied")

    def hear(self, exchange: Exchange) -> None:
        if self.choice and exchange.answers_it and self._confirm(self.choice, exchange):
            return
        listed = shows(exchange.shown, self.plan.items)
        if self.choice:
            self.choice, self.tries_left = None, 0
            self.refusal = self._show_it("the user has said more since they chose")
        if listed:
            self.tries_left, self.questions_left, self.listing = 2, _QUESTIONS, plain(exchange.shown)
        if self.tries_left and exchange.answers_it:
            self._select(exchange, listed)

    def consent(self) -> Consent:
        if not self.choice:
            raise self.refusal
        if self.unconfirmed:
            raise NoConsent(
                "this needs a second yes", f'Ask the user "{self.unconfirmed[0]}", wait, and run this again.'
            )
        seen = (not d.item.if_shown or plain(d.item.if_shown) in self.listing for d in self.choice)
        return Consent([replace(d, saw_it=saw) for d, saw in zip(self.choice, seen)], self.reply_ids)

    def _select(self, exchange: Exchange, listed: bool) -> None:
        try:
            # Away from the list, a bare yes may answer some other question.
            if not listed and parse_verdict(exchange.reply) == ("accept", ""):
                raise Unclear("it names no item")
            items = self.plan.items
            self.choice = (
                choice_from(exchange.questions, items)
                if exchange.questions
                else parse_selection(exchange.reply, items)
            )
        except Unclear as why:
            self._puzzle_over(exchange.reply, why)
        else:
            self.unconfirmed, self.reply_ids = second_questions(self.choice), [exchange.reply_id]

    def _puzzle_over(self, reply: str, why: Unclear) -> None:
        if self.questions_left and _WANTS_MORE.search(reply):
            self.questions_left -= 1
            self.refusal = NoConsent(
                "the user wants to know more first",
                f"Answer them (`afterword diff {self.plan.id} N` shows a change), and ask for {_GRAMMAR}.",
            )
            return
        self.tries_left -= 1
        if self.tries_left:
            self.refusal = NoConsent(
                f"the reply is unclear, as {why}", f"Ask once for {_GRAMMAR}; then run this again."
            )
        else:
            self.refusal = NoConsent(
                "two replies were unclear, so later ones do not count until the list is shown again",
                "Say so, and leave it. If they want to go on, send the same list; the plan still stands.",
            )

    def _confirm(self, choice: Choice, exchange: Exchange) -> bool:
        """Take the exchange as the answer to second questions, if that is what it is."""
        pairs = [(f"{exchange.said} {q.shown}", verdict_of(q)) for q in exchange.questions]
        settled = False
        for shown, verdict in pairs or [(exchange.shown, parse_verdict(exchange.reply))]:
            question = next((q for q in self.unconfirmed if _was_asked(q, shown)), "")
            if question and verdict and verdict[0] != "edit":
                self.unconfirmed.remove(question)
                self.choice = choice = choice if verdict[0] == "accept" else without(choice, question)
                self.reply_ids.append(exchange.reply_id)
                settled = True
        return settled

    def _show_it(self, cause: str) -> NoConsent:
        return NoConsent(
            cause, "Show them the whole list as it was printed, wait for their reply, and run this again."
        )


class _OneByOneTalk:
    """Each item is shown and answered by itself. A later answer about an item replaces an earlier one."""

    def __init__(self, plan: Plan) -> None:
        self.items = plan.items
        self.decided: dict[int, Decision] = {}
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
            self._decide(subject, question.answer, verdict_of(question))
        if not exchange.questions:
            self._decide(
                self._subject(exchange.shown, exchange.shown), exchange.reply, parse_verdict(exchange.reply)
            )

    def consent(self) -> Consent:
        for index, item in enumerate(self.items):
            if index not in self.decided:
                raise NoConsent(
                    f'the user has not decided on number {index + 1}, "{item.title}"',
                    'Show it by itself, with its title, and wait for yes, no, skip, an edit or "stop".',
                )
        return Consent([self.decided[index] for index in range(len(self.items))], self.reply_ids)

    def _subject(self, text: str, all_shown: str) -> int | None:
        """The model may recap earlier items while it shows the next."""
        named = [index for index in items_in(text, self.items) if shows(all_shown, [self.items[index]])]
        fresh = [index for index in named if index not in self.decided] or named
        return fresh[0] if len({plain(self.items[index].title) for index in fresh}) == 1 else None

    def _decide(self, subject: int | None, reply: str, verdict: tuple[Verdict, str] | None) -> None:
        follows_up = self.open is not None and subject in (None, self.open)
        index, awaited = self.open if follows_up else subject, follows_up and self.awaits_wording
        self.open, self.awaits_wording = None, False
        if wants_to_stop(reply):
            self.decided = {
                n: self.decided.get(n, Decision(item, "skip")) for n, item in enumerate(self.items)
            }
            return
        if index is None:
            return
        verdict = verdict or (parse_verdict(f"edit: {reply}") if awaited else None)
        if verdict and verdict != ("edit", ""):
            self.decided[index] = Decision(self.items[index], *verdict)
        elif verdict or not follows_up:
            self.open, self.awaits_wording = index, bool(verdict)


def _was_asked(question: str, shown: str) -> bool:
    """The model may translate the question, but it has to name what is at stake."""
    stakes = re.findall(r"[\w-]+\.[A-Za-z]+\b|\bglobal\b", question) or [question]
    return any(plain(stake) in plain(shown) for stake in stakes)
