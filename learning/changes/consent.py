"""Inside Claude Code, consent is read from the transcript: the user saw the titles, and then replied.

This stops a hasty model. One with a free shell and bad intent could write the files itself.
"""

from __future__ import annotations

import time
from dataclasses import replace

from learning.changes.choices import Consent, NoConsent
from learning.changes.exchanges import exchanges
from learning.changes.item_dialogue import ItemDialogue
from learning.changes.list_dialogue import ListDialogue
from learning.changes.plans import Plan, used_mark
from learning.host.paths import live_transcript, session_id
from learning.host.transcript import Transcript

# The client writes the user's reply up to about 60 ms after the command starts.
_POLLS = (0.05, 0.1, 0.25)


def consent_in_conversation(plan: Plan) -> Consent:
    for pause in _POLLS:
        try:
            return _read_consent(plan)
        except NoConsent:
            time.sleep(pause)
    return _read_consent(plan)


def _read_consent(plan: Plan) -> Consent:
    path = live_transcript()
    if not path:
        raise NoConsent(
            "this conversation has no transcript, so the user's reply cannot be checked",
            f"Ask them to run this in a terminal: {plan.command or 'afterword apply'} {plan.id}",
        )
    events = Transcript(path, plan.offset if plan.session == session_id() else 0)
    dialogue = ListDialogue(plan) if plan.mode == "list" else ItemDialogue(plan.items)
    for exchange in exchanges(events):
        is_spent = exchange.reply_id and used_mark(exchange.reply_id).exists()
        dialogue.hear(replace(exchange, said="", answers_it=False) if is_spent else exchange)
    return dialogue.consent()
