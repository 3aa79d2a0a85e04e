"""Show the user what a command has left for them: the picker's real question, and any notice above it."""

from __future__ import annotations

from learning.consent import picker
from learning.hosts.hook import HookCall
from learning.hosts.questions import as_arguments, questions_in


def show_notice(call: HookCall) -> None:
    """A notice from the picker's own hook would appear only after the answer, so it follows the command."""
    for plan_id in picker.plans_named(f"{call.output} {call.error}"):
        showing = picker.left_for(plan_id)
        if showing.notice:
            call.tell_user(f"\n{showing.notice}")
            picker.leave(plan_id, showing._replace(notice=""))


def fill_in(call: HookCall) -> None:
    """Put the questions of the plans that a stand-in names in its place."""
    asked = questions_in(call.tool_use.arguments)
    plans = picker.plans_named(" ".join(question.text for question in asked))
    if not plans:
        return
    showings = list(map(picker.left_for, plans))
    questions = [form.question(asked[0].header) for form in picker.joined(showings)]
    if not all(showing.forms for showing in showings):
        call.decide("deny", "afterword has no question for that plan. Run the command that made it again.")
    elif not questions or picker.length_of(questions[0].text) > picker.MAX_QUESTION:
        call.decide("deny", "These plans cannot share a question. Ask about each, and apply it, in turn.")
    else:
        call.ask_instead(as_arguments(questions))
        for plan_id in plans:
            picker.note_opened(plan_id)
