"""Point to /aprende when there is something to keep. Reminders are rare, and cost no model turn."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Optional

from learning.activity.backlog import ENOUGH, Backlog, open_backlog
from learning.activity.conversation import is_marked, mark
from learning.base.home import project_state
from learning.base.store import write_private
from learning.hooks.capturing import REVIEW_SKILLS, best_finding, is_about_other_things, slash_command
from learning.hosts.events import HumanTurn
from learning.hosts.hook import HookCall
from learning.signals.signals import REPEATED, Finding

_SECONDS_TO_COUNT = 1.0


class Offer(NamedTuple):
    """What a reminder says that it saw, and whether it points to the whole history."""

    seen: str
    is_of_history: bool


def prompt(call: HookCall) -> None:
    """Count a prompt as unread, or take /aprende as the answer to the reminders so far."""
    if not call.prompt:
        return
    command = slash_command(call.prompt)
    flags = call.prompt.split()
    with open_backlog(call.root) as backlog:
        # The commands note a reading too, but not if the sandbox keeps them out of our home.
        if command in REVIEW_SKILLS and "--dry-run" in flags:
            backlog.ignored = 0  # it answers the reminders, but nothing can be saved from what it reads
        elif command in REVIEW_SKILLS and "--history" in flags:
            backlog.read_history()
        elif command in REVIEW_SKILLS and not is_about_other_things(call.prompt):
            backlog.read_conversation(call.session)
        elif not command:
            backlog.add_prompt(call.session, time.time())
    if best_finding(call.session).rank == REPEATED:
        _suggest(call)


def stop(call: HookCall) -> None:
    """Tell the user once in a conversation, at most once a day in a project, and less often if ignored."""
    if call.was_sent_back or is_marked(call.session, "reminded") or is_marked(call.session, "reviewed"):
        return
    finding = best_finding(call.session)
    last = project_state(call.root, "reminded")
    with open_backlog(call.root) as backlog:
        if not backlog.knows_the_past:
            _count_the_past(call.root, backlog)
        reminded_at = os.path.getmtime(last) if os.path.exists(last) else 0
        offer = make_offer(backlog, finding, abs(time.time() - reminded_at))
        if offer is None:
            return
        write_private(last, b"")
        mark(call.session, "reminded")
    if offer.is_of_history:
        way = call.save_command if "--history" in call.save_command else f"{call.save_command} --history"
        call.tell_user(f"afterword: {offer.seen}. Run {way} to find what you keep having to say.")
    elif call.save_command not in call.last_reply:
        call.tell_user(f"afterword: {offer.seen}. Run {call.save_command} to make that stick.")


STEPS = {"UserPromptSubmit": prompt, "Stop": stop}


def make_offer(backlog: Backlog, finding: Finding, since_the_last: float) -> Optional[Offer]:
    """The reminder that is due, if any. It counts as ignored until /aprende runs.

    The history comes first, since it holds this conversation too.
    """
    if since_the_last < backlog.wait:
        return None
    if backlog.prompts >= ENOUGH:
        unread = f"nothing has been learned from {ENOUGH} or more of your prompts here"
        offer = Offer(f"{finding.seen}, and {unread}" if finding.seen else unread, is_of_history=True)
    elif finding.seen:
        offer = Offer(finding.seen, is_of_history=False)
    else:
        return None
    backlog.ignored += 1
    return offer


def _count_the_past(root: str, backlog: Backlog) -> None:
    """Count, once, the prompts from before afterword was installed, until there are enough or time is up."""
    backlog.knows_the_past = True
    deadline = time.monotonic() + _SECONDS_TO_COUNT
    for session, is_prompt in _past_events(root, set(backlog.unread)):
        if is_prompt:
            backlog.add_prompt(session, time.time())
        if backlog.prompts >= ENOUGH or time.monotonic() > deadline:
            return


def _past_events(root: str, counted: set[str]) -> Iterator[tuple[str, bool]]:
    """For each event of the conversations that are not `counted`: whose it is, and whether it is a prompt."""
    from learning.hosts.conversations import conversation_id, transcripts_of
    from learning.hosts.transcript import Transcript

    seen: set[str] = set()
    for path in transcripts_of(root):
        session = conversation_id(path)
        if session in counted or is_marked(session, "reviewed"):
            continue
        with suppress(OSError):
            for event in Transcript(path, seen=seen):
                yield session, isinstance(event, HumanTurn)


def _suggest(call: HookCall) -> None:
    """After a repeated correction, have the model mention /aprende, once in a conversation."""
    if not is_marked(call.session, "suggested") and not is_marked(call.session, "reviewed"):
        mark(call.session, "suggested")
        call.tell_model(
            "afterword: the user has given this correction before. Do what they ask, then end with one line "
            f"saying that {call.save_command} can save it for future conversations. Do not run it yourself."
        )
