"""Consent to a numbered list: a reply that chooses, or a yes to a question that names the choice.

That must be the last thing said, second questions aside.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from learning.consent.choices import Consent, NoConsent, Unclear, is_amended, second_questions, without
from learning.consent.exchanges import Exchange, misnumbers, plain, shows
from learning.consent.forms import Asker, opening, yes_or_no
from learning.consent.menu import Menu
from learning.consent.plans import Choice, Plan
from learning.consent.read_back import agreement, may_be_a_yes, question_about, summary_of, was_put
from learning.consent.replies import parse_confirmation, parse_verdict
from learning.consent.ticks import read_ticks

_WANTS_MORE = re.compile(r"[?？]\s*$|^diff\b", re.IGNORECASE)
_NOT_MEANT = "the user says that this is not what they meant"
_TRIES = 5  # replies that choose nothing, after which the user is no longer taken to speak of the list


class ListDialogue:
    def __init__(self, plan: Plan, menu: Menu) -> None:
        self.plan = plan
        self.menu = menu
        self.asker = Asker(plan)
        self.listing = ""  # every showing of the list so far
        self.numbered_rightly = True
        self.proposed: Choice | None = None  # waits for a yes
        self.choice: Choice | None = None
        self.unconfirmed: list[str] = []  # second questions
        self.reply_ids: list[str] = []
        self.tries_left = 0  # far from the list, "2" may answer something else
        self.trouble = ""
        # Our last question and its answer, if code could not read that.
        self.unread: tuple[Choice, Exchange] | None = None

    def hear(self, exchange: Exchange) -> None:
        if self.choice and exchange.picker_failed:
            return  # the second question will be typed
        self.unread = None
        if self.choice:
            if self.unconfirmed and exchange.answers_it and self._confirm(self.choice, exchange):
                return
            self._drift("the user has said more since they chose")
        elif self.proposed and exchange.answers_it and was_put(self.proposed, exchange.shown):
            self._answer(self.proposed, exchange)
            return
        elif self.tries_left and exchange.after_work:
            self._drift("the conversation has moved on since the list was shown")
        is_listed = shows(exchange.shown, self.plan.items)
        if is_listed:
            self.listing += "\n" + exchange.shown
            self.numbered_rightly = not misnumbers(exchange.shown, self.plan.items)
        is_near = is_listed or bool(self.listing and exchange.plans)
        if is_near:
            self.tries_left = _TRIES
            self.trouble = "the user has not replied to the list"
        if self.tries_left and exchange.answers_it:
            self._select(exchange, is_near)

    def suggest(self, readings: Sequence[str]) -> None:
        """Take the model's reading of the last reply. By itself it settles only an answer to our question."""
        reading = "\n".join(readings)
        agreed = parse_confirmation(reading)
        if self.unread:
            asked, exchange = self.unread
            if self.choice:
                if agreed is False or (agreed and may_be_a_yes(exchange.reply)):
                    self._record_second(self.choice, agreed, exchange)
                return
            if agreed is False:
                self.trouble = _NOT_MEANT
                return
            if may_be_a_yes(exchange.reply) and (agreed or self.menu.read(reading) == asked):
                self._agree(asked, exchange)
                return
        if self.listing and not self.choice:
            self.proposed = self.menu.read(reading)

    def consent(self) -> Consent:
        if not self.listing:
            typed = "Show them the whole list as it was printed, and wait for their reply"
            raise self.asker.ask("the user has not yet seen the list and replied", opening(self.plan), typed)
        if self.proposed:
            showing = yes_or_no(summary_of(dict(enumerate(self.proposed))), "meant")
            cause = "the user has to confirm what they meant"
            raise self.asker.ask_for_a_yes(cause, showing, question_about(self.proposed))
        if not self.choice:
            raise self._no_choice()
        if self.unconfirmed:
            raise self._no_second_yes(self.unconfirmed[0])
        choice = [
            replace(decision, saw_it=_quotes(self.listing, decision.item.if_shown), shown=self.listing)
            for decision in self.choice
        ]
        return Consent(choice, self.reply_ids)

    def _no_choice(self) -> NoConsent:
        again = self.asker.how(opening(self.plan)._replace(notice=""), "Ask which they want")
        return NoConsent(
            self.trouble,
            f"If they have said which they want, run `afterword apply {self.plan.id} --reading '…'` with "
            f"what you take it to be: {self.menu.forms}, joined by semicolons. If they have put it off, let "
            f"it go. If they have a question, answer it (`afterword diff {self.plan.id} N` shows a change). "
            f"The list need not be shown again. To ask once more: {again}.",
        )

    def _no_second_yes(self, question: str) -> NoConsent:
        if self.unread:
            return NoConsent(
                "this needs a second yes, and the answer is unclear",
                f"If it is a plain yes or no, run `afterword apply {self.plan.id} --reading yes`, or no. "
                f"If not, reply to it and end with this: «{question}»",
            )
        showing = yes_or_no(question, "global" if "global" in question else "go")
        return self.asker.ask_for_a_yes("this needs a second yes", showing, question)

    def _select(self, exchange: Exchange, is_near: bool) -> None:
        if not self.numbered_rightly and re.search(r"\d", exchange.reply):
            self._drift("the list that the user saw is numbered differently from this plan")
            return
        if self.proposed and parse_confirmation(exchange.reply):
            return  # a yes to other words than the question's, which still stands
        was_changed = any(decision.changes or decision.text for decision in self.proposed or ())
        self.proposed = None
        if exchange.reply == "not now" and len(self.plan.items) > 1:
            self.trouble = "the user has put it off"
        elif not is_near and parse_verdict(exchange.reply):  # it may answer some other question
            self._puzzle_over(exchange.reply, "it names no item")
        else:
            try:
                choice = read_ticks(exchange.questions, self.menu) or self.menu.read(exchange.reply)
            except Unclear as why:
                self._puzzle_over(exchange.reply, str(why))
                return
            if was_changed or is_amended(choice):
                self.proposed = choice
            else:
                self._settle(choice, exchange)

    def _answer(self, asked: Choice, exchange: Exchange) -> None:
        """The reply to the question that put `asked` to the user."""
        self.proposed = None
        self.tries_left = _TRIES
        agreed = agreement(exchange)
        if agreed:
            self._agree(asked, exchange)
        elif agreed is False:
            self.trouble = _NOT_MEANT
        else:
            self.unread = (asked, exchange)
            self.trouble = (
                "their answer to the question is unclear (if it is a plain yes, your reading is yes)"
            )

    def _agree(self, asked: Choice, exchange: Exchange) -> None:
        """The user has now said yes twice, so a second question that was part of ours is not put again."""
        self.listing += "\n" + exchange.shown
        self._settle(asked, exchange)
        self.unconfirmed = [each for each in self.unconfirmed if plain(each) not in plain(exchange.shown)]

    def _settle(self, choice: Choice, exchange: Exchange) -> None:
        self.choice = choice
        self.unread = None
        self.unconfirmed = second_questions(choice)
        self.reply_ids = [exchange.reply_id]

    def _puzzle_over(self, reply: str, why: str) -> None:
        if _WANTS_MORE.search(reply):
            self.tries_left -= 1
            self.trouble = "the user may want to know more first"
        else:
            self.tries_left = min(self.tries_left - 1, 1)
            self.trouble = f"the reply is unclear, as {why}"

    def _confirm(self, choice: Choice, exchange: Exchange) -> bool:
        """Take the exchange as the answer to the next second question, if that is what it is."""
        if not _was_asked(self.unconfirmed[0], exchange.shown):
            return False
        agreed = agreement(exchange)
        if agreed is not None:
            self._record_second(choice, agreed, exchange)
        elif shows(exchange.shown, self.plan.items) or re.search(r"\d", exchange.reply):
            return False  # it may be a new choice from the list
        else:
            self.unread = (choice, exchange)
        return True

    def _record_second(self, choice: Choice, agreed: bool, exchange: Exchange) -> None:
        question = self.unconfirmed.pop(0)
        self.choice = choice if agreed else without(choice, question)
        self.unread = None
        self.reply_ids.append(exchange.reply_id)

    def _drift(self, cause: str) -> None:
        """From here on, a reply counts only under the list, or under a question that names the titles."""
        self.choice = None
        self.proposed = None
        self.tries_left = 0
        self.trouble = cause


def _was_asked(question: str, shown: str) -> bool:
    """The model may translate the question, but it has to name what is at stake."""
    stakes = re.findall(r"[\w-]+\.[A-Za-z]+\b|\bglobal\b", question) or [question]
    return any(plain(stake) in plain(shown) for stake in stakes)


def _quotes(shown: str, words: str) -> bool:
    """Backticks count here, or the guard `git` would be seen in the guard `git push`."""
    return not words or plain(words.replace("`", " tick ")) in plain(shown.replace("`", " tick "))
