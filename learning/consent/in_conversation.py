"""Inside Claude Code, consent is read from the transcript: the user saw the titles, and then replied.

This stops a hasty model. One with a free shell and bad intent could write the files itself.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from learning.base.store import read_json, write_json
from learning.consent.choices import Consent, NoConsent, Unclear
from learning.consent.exchanges import exchanges
from learning.consent.item_dialogue import ItemDialogue
from learning.consent.list_dialogue import ListDialogue
from learning.consent.menu import Menu
from learning.consent.plans import Plan, readings_path, used_mark
from learning.hosts.conversations import live_transcript, session_id
from learning.hosts.transcript import Transcript
from learning.secrets.redact import redact

# The client writes the user's reply up to about 60 ms after the command starts.
_POLLS = (0.05, 0.1, 0.25)


def consent_in_conversation(plan: Plan, menu: Menu, reading: Sequence[str] = ()) -> Consent:
    """`reading` is the model's. It is used only if the reply does not settle things, and only to ask."""
    for pause in _POLLS:
        try:
            return _follow(plan, menu)[0].consent()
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
    return dialogue.consent()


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
        reply_id = exchange.reply_id
        is_spent = reply_id and used_mark(reply_id).exists()
        dialogue.hear(replace(exchange, said="", answers_it=False) if is_spent else exchange)
        if reply_id in readings:
            dialogue.suggest(readings[reply_id])
    return dialogue, reply_id
