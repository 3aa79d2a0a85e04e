"""Consent to a numbered list: one reply chooses, and must be the last thing said, second questions aside."""

from __future__ import annotations

import re
from dataclasses import replace

from learning.changes.answers import choice_from, words_of
from learning.changes.choices import Consent, NoConsent, second_questions, without
from learning.changes.exchanges import Exchange, misnumbers, plain, shows
from learning.changes.plans import Choice, Plan
from learning.changes.replies import GRAMMAR, Unclear, parse_confirmation, parse_selection, parse_verdict

_WANTS_MORE = re.compile(r"\?\s*$|^.{0,40}\b(diffs?|show|see|preview|muestra|muéstrame|ver)\b", re.IGNORECASE)
_QUESTIONS = 5  # that the user may ask about a list before it has to be shown again


class ListDialogue:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.listing = ""  # every showing of the list so far
        self.choice: Choice | None = None
        self.unconfirmed: list[str] = []  # second questions
        self.reply_ids: list[str] = []
        self.tries_left = self.questions_left = 0
        self._close("the user has not yet seen the list and replied")

    def hear(self, exchange: Exchange) -> None:
        listed = shows(exchange.shown, self.plan.items)
        if self.choice:
            if exchange.answers_it and self._confirm(self.choice, exchange, listed):
                return
            self._close("the user has said more since they chose")
        elif self.tries_left and exchange.after_work:
            self._close("the conversation has moved on since the list was shown")
        if listed:
            self.tries_left, self.questions_left = 2, _QUESTIONS
            self.listing += "\n" + exchange.shown
        if self.tries_left and exchange.answers_it:
            self._select(exchange, listed)

    def consent(self) -> Consent:
        if not self.choice:
            raise self.refusal
        if self.unconfirmed:
            raise NoConsent(
                "this needs a second yes",
                f'Ask the user "{self.unconfirmed[0]}", wait for a plain yes or no, and run this again.',
            )
        choice = [replace(d, saw_it=_quotes(self.listing, d.item.if_shown)) for d in self.choice]
        return Consent(choice, self.reply_ids)

    def _select(self, exchange: Exchange, listed: bool) -> None:
        if listed and re.search(r"\d", exchange.reply) and misnumbers(exchange.shown, self.plan.items):
            self._close("the list that the user saw is numbered differently from this plan")
            return
        try:
            self.choice = self._parse(exchange, listed)
        except Unclear as why:
            self._puzzle_over(exchange.reply, why)
        else:
            self.unconfirmed, self.reply_ids = second_questions(self.choice), [exchange.reply_id]
            self.tries_left = 1  # for an unclear answer to a second question

    def _parse(self, exchange: Exchange, listed: bool) -> Choice:
        # Away from the list, a bare yes may answer some other question.
        if not listed and parse_verdict(exchange.reply) == ("accept", ""):
            raise Unclear("it names no item")
        if exchange.questions:
            return choice_from(exchange.questions, self.plan.items)
        return parse_selection(exchange.reply, self.plan.items)

    def _puzzle_over(self, reply: str, why: Unclear) -> None:
        if self.questions_left and _WANTS_MORE.search(reply):
            self.questions_left -= 1
            self.refusal = NoConsent(
                "the user wants to know more first",
                f"Answer them (`afterword diff {self.plan.id} N` shows a change), and ask for {GRAMMAR}.",
            )
            return
        self.tries_left -= 1
        if self.tries_left:
            self.refusal = NoConsent(
                f"the reply is unclear, as {why}", f"Ask once for {GRAMMAR}; then run this again."
            )
        else:
            self.refusal = NoConsent(
                "two replies were unclear, so later ones do not count until the list is shown again",
                "Say so, and leave it. If they want to go on, send the same list; the plan still stands.",
            )

    def _confirm(self, choice: Choice, exchange: Exchange, listed: bool) -> bool:
        """Take the exchange as the answer to second questions, if that is what it is."""
        pairs = [(f"{exchange.said} {q.shown}", words_of(q)) for q in exchange.questions]
        asked = settled = False
        for shown, reply in pairs or [(exchange.shown, exchange.reply)]:
            question = next((q for q in self.unconfirmed if _was_asked(q, shown)), "")
            asked = asked or bool(question)
            if question and (agreed := parse_confirmation(reply)) is not None:
                self.unconfirmed.remove(question)
                self.choice = choice = choice if agreed else without(choice, question)
                self.reply_ids.append(exchange.reply_id)
                settled = True
        # An unclear answer is asked for once more, unless it may be a new choice from the list.
        if asked and not (settled or listed or re.search(r"\d", exchange.reply)) and self.tries_left:
            self.tries_left -= 1
            return True
        return settled

    def _close(self, cause: str) -> None:
        """From here on, no reply counts until the list is shown again."""
        self.choice, self.tries_left = None, 0
        self.refusal = NoConsent(
            cause, "Show them the whole list as it was printed, wait for their reply, and run this again."
        )


def _was_asked(question: str, shown: str) -> bool:
    """The model may translate the question, but it has to name what is at stake."""
    stakes = re.findall(r"[\w-]+\.[A-Za-z]+\b|\bglobal\b", question) or [question]
    return any(plain(stake) in plain(shown) for stake in stakes)


def _quotes(shown: str, words: str) -> bool:
    """Backticks count here, or the guard `git` would be seen in the guard `git push`."""
    return not words or plain(words.replace("`", " tick ")) in plain(shown.replace("`", " tick "))
