"""Inside a coding agent, consent is read from the transcript: the user saw the titles, and then replied.

This stops a hasty model. One with a free shell and bad intent could write the files itself.
"""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from learning.base.store import read_json, write_json
from learning.consent.choices import Consent, NoConsent, Unclear
from learning.consent.exchanges import Exchange, exchanges
from learning.consent.forms import opening
from learning.consent.item_dialogue import ItemDialogue
from learning.consent.list_dialogue import ListDialogue
from learning.consent.menu import Menu
from learning.consent.picker import was_opened
from learning.consent.plans import Plan, readings_path, used_mark
from learning.hosts.conversations import live_transcript, session_id
from learning.hosts.transcript import Transcript
from learning.secrets.redact import redact

# The client writes the user's reply up to about 60 ms after the command starts.
_POLLS = (0.05, 0.1, 0.25)
# After a digit has picked an option, the rest of "1,2" lands in the prompt.
_REST_OF_A_CHOICE = re.compile(r"[\s,\d-]+")


def consent_in_conversation(plan: Plan, menu: Menu, reading: Sequence[str] = ()) -> Consent:
    """`reading` is the model's. It is used only if the reply does not settle things."""
    for pause in _POLLS:
        try:
            return _consent(plan, _follow(plan, menu)[0])
        except NoConsent:
            time.sleep(pause)
    dialogue, reply_id = _follow(plan, menu)
    if reading:
        reading = list(map(redact, reading))
        try:
            dialogue.suggest(reading)
        except Unclear as why:
            raise NoConsent(f"your reading is unclear, as {why}", "Correct it and run this again.") from None
        write_json(readings_path(plan), {**read_json(readings_path(plan), {}), reply_id: reading})
    return _consent(plan, dialogue)


def _consent(plan: Plan, dialogue: ListDialogue | ItemDialogue) -> Consent:
    consent = dialogue.consent()
    return replace(consent, reply_ids=[_share_of(reply, plan) for reply in consent.reply_ids])


def _share_of(reply_id: str, plan: Plan) -> str:
    """What a plan spends of a reply: all of it, or else its yes to one change of several that were shown."""
    if len(plan.items) > 1 or not reply_id:
        return reply_id
    (item,) = plan.items
    return reply_id + sha256("\n".join([item.title, *item.must_show]).encode()).hexdigest()[:12]


def _follow(plan: Plan, menu: Menu) -> tuple[ListDialogue | ItemDialogue, str]:
    """The dialogue as it stands, and the id of the user's last words."""
    path = live_transcript()
    if not path:
        raise NoConsent(
            "afterword has no transcript of this conversation, so the user's reply cannot be checked",
            f"Ask them to run this in a terminal: {plan.apply_command}",
        )
    events = Transcript(path, plan.offset if plan.session == session_id() else 0)
    dialogue = ListDialogue(plan, menu) if plan.mode == "list" else ItemDialogue(plan, menu)
    readings = read_json(readings_path(plan), {})
    reply_id = ""
    for exchange in exchanges(events):
        if exchange.plans and plan.id not in exchange.plans:
            continue
        reply_id = exchange.reply_id
        if exchange.picker_failed:
            dialogue.asker.has_picker = False
        dialogue.hear(_as_it_counts(exchange, plan))
        if reply_id in readings:
            dialogue.suggest(readings[reply_id])
    for turn in events.undelivered():
        if _REST_OF_A_CHOICE.fullmatch(turn.text):
            dialogue.hear(Exchange("", turn.text, turn.place.uuid, answers_it=False))
    return dialogue, reply_id


def _as_it_counts(exchange: Exchange, plan: Plan) -> Exchange:
    """A reply that is spent is no answer, and a picker that was dismissed has still shown the list."""
    if exchange.reply_id:
        shares = (exchange.reply_id, _share_of(exchange.reply_id, plan))
        if any(used_mark(share).exists() for share in shares):
            return replace(exchange, said="", answers_it=False, questions=[])
    if exchange.was_dismissed and was_opened(plan.id):
        first = opening(plan).forms[0]
        seen = [exchange.said, first.body, *(f"{label} {about}" for label, about in first.items)]
        return replace(exchange, said="\n".join(seen))
    return exchange
