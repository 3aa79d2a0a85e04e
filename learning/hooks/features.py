"""What runs at each event, in order.

A feature has one gate here, which says whether it has anything to do and only then imports it. Loading
modules is most of what a hook costs, and a feature that cannot be loaded costs the others nothing.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from learning.activity.conversation import NO_DIGEST, mark, unmark
from learning.base.home import home_path
from learning.base.switches import is_on
from learning.hooks import guards
from learning.hosts.events import Kind
from learning.hosts.hook import UNKNOWN_OUTCOME, HookCall

Step = Callable[[HookCall], None]


def arrival(call: HookCall) -> None:
    from learning.hooks import starting

    starting.arrive(call)


def skill_loading(call: HookCall) -> None:
    """Tell the digest that /aprende inlines whether it is wanted. No skill can pass it arguments safely."""
    from learning.hooks import capturing

    if capturing.is_about_other_things(call.command_arguments):
        mark(call.session, NO_DIGEST)


def skill_loaded(call: HookCall) -> None:
    unmark(call.session, NO_DIGEST)


def capture(call: HookCall) -> None:
    if call.event == "PostToolUse" and not (call.tool_use.kind is Kind.SHELL or call.tool_use.edits_files):
        return  # after other tools, the hook runs only for guards
    if is_on("capture", call.root):
        from learning.hooks import capturing

        capturing.STEPS[call.event](call)


def reminders(call: HookCall) -> None:
    if is_on("capture", call.root) and is_on("reminders", call.root):
        from learning.hooks import reminding

        reminding.STEPS[call.event](call)


def recall(call: HookCall) -> None:
    if is_on("recall", call.root):
        from learning.hooks import recalling

        recalling.STEPS[call.event](call)


def markers(call: HookCall) -> None:
    # The rule that asks for markers is loaded with the memory, or not at all.
    if call.loads_memory and call.source in ("startup", "clear") and is_on("reminders", call.root):
        from learning.hooks import starting

        starting.look_for_markers(call)


def new_markers(call: HookCall) -> None:
    if call.loads_memory and "<!--" in call.last_reply:
        from learning.hooks import waiting_markers

        waiting_markers.copy_from_reply(call)


def prose(call: HookCall) -> None:
    if os.path.exists(home_path("prose", "learning", "snapshots", "manifest.json")):
        from learning.hooks import pieces

        pieces.STEPS[call.event](call)


def voice(call: HookCall) -> None:
    taught = (home_path("prose", "registers"), home_path("prose", "overrides.yaml"))
    if any(map(os.path.exists, taught)) and is_on("recall", call.root):
        from learning.hooks import own_voice

        own_voice.point_to_rules(call)


def upkeep(call: HookCall) -> None:
    from learning.hooks import starting

    starting.keep_up(call)


def launcher(call: HookCall) -> None:
    if os.path.exists(home_path("any-guards")):
        from learning.hooks import unwatched

        unwatched.note_unwatched(call)


def inner(call: HookCall) -> None:
    if os.path.exists(home_path("any-guards")):
        from learning.hooks import inner_repositories

        inner_repositories.STEPS[call.event](call)


def questions(call: HookCall) -> None:
    if not call.can_ask and (call.decision == "ask" or call.event == "UserPromptSubmit"):
        from learning.hooks import asking

        asking.STEPS[call.event](call)


def picker(call: HookCall) -> None:
    from learning.hooks import picking

    picking.fill_in(call)


def listing(call: HookCall) -> None:
    if "afterword" in call.tool_use.script and not call.agent_id:
        from learning.hooks import picking

        picking.show_notice(call)


STEPS: dict[str, tuple[Step, ...]] = {
    "SessionStart": (arrival, markers, guards.session_start, guards.prompt, launcher, inner, upkeep),
    "UserPromptExpansion": (skill_loading,),
    "UserPromptSubmit": (
        skill_loaded,
        capture,
        reminders,
        guards.prompt,
        guards.new_turn,
        launcher,
        recall,
        voice,
        prose,
    ),
    "PreToolUse": (guards.before_tool,),
    "PostToolUse": (capture, guards.after_tool, inner, prose, listing),
    "PostToolUseFailure": (capture, guards.after_tool, recall, listing),
    "Stop": (guards.stop, capture, reminders, new_markers),
}


def steps_of(call: HookCall) -> Iterator[Step]:
    """The steps of the call's event, and those that make up for what its host lacks."""
    yield from STEPS.get(call.event, ())
    if call.event == UNKNOWN_OUTCOME:
        yield guards.after_tool
    if not call.loads_memory and call.event in ("SessionStart", "SubagentStart"):
        yield recall
    yield questions


def is_for_guards(step: Step) -> bool:
    return step.__module__ == guards.__name__ or step is questions
