"""Consent to a numbered list: a reply that chooses, or a yes to a question that names the choice.

That must be the last thing said, second questions aside.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from learning.consent.answers import reading_from, words_of
from learning.consent.choices import Consent, NoConsent, Reading, Unclear, second_questions, without
from learning.consent.exchanges import Exchange, misnumbers, plain, shows
from learning.consent.menu import Menu
from learning.consent.plans import Choice, Plan
from learning.consent.read_back import ask_for_a_yes, own_question, question_about, was_put
from learning.consent.replies import parse_confirmation, parse_verdict

_WANTS_MORE = re.compile(r"\?\s*$|^.{0,40}\b(diffs?|show|see|preview|muestra|muéstrame|ver)\b", re.IGNORECASE)
_QUESTIONS = 5  # that the user may ask about a list, and still be taken to speak of it


class ListDialogue:
    def __init__(self, plan: Plan, menu: Menu) -> None:
        self.plan = plan
        self.menu = menu
        self.listing = ""  # every showing of the list so far
        self.numbered_rightly = True
        self.proposed: Choice | None = None  # waits for a yes
        self.choice: Choice | None = None
        self.unconfirmed: list[str] = []  # second questions
        self.reply_ids: list[str] = []
        # Far from the list, "2" may answer something else. These count how far the conversation has come.
        self.tries_left = self.questions_left = 0
        self.trouble = ""

    def hear(self, exchange: Exchange) -> None:
        listed = shows(exchange.shown, self.plan.items)
        if self.choice:
            if exchange.answers_it and self._confirm(self.choice, exchange, listed):
                return
            self._drift("the user has said more since they chose")
        elif self.proposed and exchange.answers_it and was_put(self.proposed, exchange.shown):
            self._answer(Reading(self.proposed), exchange)
            return
        elif self.tries_left and exchange.after_work:
            self._drift("the conversation has moved on since the list was shown")
        if listed:
            self.tries_left = 2
            self.questions_left = _QUESTIONS
            self.listing += "\n" + exchange.shown
            self.numbered_rightly = not misnumbers(exchange.shown, self.plan.items)
            self.trouble = "the user has not replied to the list"
        if self.tries_left and exchange.answers_it:
            self._select(exchange, listed)

    def suggest(self, readings: Sequence[str]) -> None:
        """Take the model's reading of the last reply. It counts for nothing until the user agrees."""
        if self.listing and not self.choice:
            self.proposed = self.menu.read("\n".join(readings)).choice

    def consent(self) -> Consent:
        if not self.listing:
            raise NoConsent(
                "the user has not yet seen the list and replied",
                "Show them the whole list as it was printed, wait for their reply, and run this again.",
            )
        if self.proposed:
            raise ask_for_a_yes(self.plan, question_about(self.proposed))
        if not self.choice:
            raise NoConsent(
                self.trouble,
                f"If they have said which they want, run `afterword apply {self.plan.id} --reading '…'` with "
                f"what you take it to be: {self.menu.forms}, joined by semicolons. If not, answer or ask "
                f"them (`afterword diff {self.plan.id} N` shows a change). The list need not be shown again.",
            )
        if self.unconfirmed:
            raise NoConsent(
                "this needs a second yes",
                f'Ask the user "{self.unconfirmed[0]}", wait for a plain yes or no, and run this again.',
            )
        choice = [replace(d, saw_it=_quotes(self.listing, d.item.if_shown)) for d in self.choice]
        return Consent(choice, self.reply_ids)

    def _select(self, exchange: Exchange, listed: bool) -> None:
        if not self.numbered_rightly and re.search(
            r"\d", exchange.reply + ("" if listed else exchange.shown)
        ):
            self._drift("the list that the user saw is numbered differently from this plan")
            return
        if asked := None if listed else own_question(_last_words(exchange), self.menu):
            # "Shall I drop 2?" does not say that a yes saves the others.
            is_guess = asked.needs_a_yes or (not asked.by_name and not all(d.accepted for d in asked.choice))
            self._answer(replace(asked, is_guess=is_guess), exchange)
            return
        if self.proposed and parse_confirmation(_reply(exchange)):
            return  # a yes to other words than the question's, which still stands
        had_changes = _has_changes(self.proposed)
        self.proposed = None
        try:
            reading = self._read(exchange, listed)
        except Unclear as why:
            self._puzzle_over(exchange.reply, why)
        else:
            self._take(replace(reading, is_guess=reading.is_guess or had_changes), exchange)

    def _read(self, exchange: Exchange, listed: bool) -> Reading:
        # Away from the list, a bare yes or no may answer some other question.
        if not listed and parse_verdict(_reply(exchange)):
            raise Unclear("it names no item")
        if exchange.questions:
            return reading_from(exchange.questions, self.menu)
        return self.menu.read(exchange.reply)

    def _answer(self, asked: Reading, exchange: Exchange) -> None:
        """The reply to a question that put `asked` to the user."""
        self.proposed = None
        self.tries_left = 2
        agreed = parse_confirmation(_reply(exchange))
        if agreed and asked.is_guess:
            self.proposed = asked.choice
        elif agreed:
            self.listing += "\n" + exchange.shown
            self._settle(asked.choice, exchange)
        elif agreed is False:
            self.trouble = "the user says that this is not what they meant"
        else:
            try:
                reading = self.menu.read(_reply(exchange))
                if not reading.by_name or _has_changes(asked.choice):
                    raise Unclear("it may build on the question or on the list")
                self._take(replace(reading, is_guess=reading.is_guess or not self.numbered_rightly), exchange)
            except Unclear as why:
                self._puzzle_over(exchange.reply, why)

    def _take(self, reading: Reading, exchange: Exchange) -> None:
        if reading.needs_a_yes:
            self.proposed = reading.choice
        else:
            self._settle(reading.choice, exchange)

    def _settle(self, choice: Choice, exchange: Exchange) -> None:
        self.choice = choice
        self.unconfirmed = second_questions(choice)
        self.reply_ids = [exchange.reply_id]
        self.tries_left = 1  # for an unclear answer to a second question

    def _puzzle_over(self, reply: str, why: Unclear) -> None:
        if self.questions_left and _WANTS_MORE.search(reply):
            self.questions_left -= 1
            self.trouble = "the user may want to know more first"
        else:
            self.tries_left -= 1
            self.trouble = f"the reply is unclear, as {why}"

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

    def _drift(self, cause: str) -> None:
        """From here on, a reply counts only under the list, or under a question that names the titles."""
        self.choice = None
        self.proposed = None
        self.tries_left = 0
        self.trouble = cause


def _reply(exchange: Exchange) -> str:
    return words_of(exchange.questions[0]) if len(exchange.questions) == 1 else exchange.reply


def _last_words(exchange: Exchange) -> str:
    return exchange.questions[0].text if len(exchange.questions) == 1 else exchange.said


def _has_changes(choice: Choice | None) -> bool:
    return any(decision.changes or decision.text for decision in choice or ())


def _was_asked(question: str, shown: str) -> bool:
    """The model may translate the question, but it has to name what is at stake."""
    stakes = re.findall(r"[\w-]+\.[A-Za-z]+\b|\bglobal\b", question) or [question]
    return any(plain(stake) in plain(shown) for stake in stakes)


def _quotes(shown: str, words: str) -> bool:
    """Backticks count here, or the guard `git` would be seen in the guard `git push`."""
    return not words or plain(words.replace("`", " tick ")) in plain(shown.replace("`", " tick "))
