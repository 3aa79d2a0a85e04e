"""Which learnings is a failed call about?"""

from __future__ import annotations

from learning.activity.pauses import paused_lessons
from learning.guards.keys import Guard
from learning.guards.triggers import Surroundings, meets
from learning.hosts.hook import HookCall
from learning.index.database import RecallIndex
from learning.recall.relevance import Match, described
from learning.text.words import words_of

_CERTAIN = 100.0
_ENOUGH_OF_A_SIGNAL = 0.62  # the weights of a signal's words add up to about 1
_OUTPUT_EDGE = 2000  # characters


def about_failure(index: RecallIndex, call: HookCall) -> list[Match]:
    """Learnings whose error is in the output, then those whose detection signal describes it."""
    output = call.error
    if output.startswith("Exit code"):
        output = output.partition("\n")[2]
    if len(output) > 2 * _OUTPUT_EDGE:
        output = f"{output[:_OUTPUT_EDGE]} {output[-_OUTPUT_EDGE:]}"
    command = set(words_of(call.tool_use.script[:300]))
    return _quoted(index, call) + described(index, words_of(output), command, _ENOUGH_OF_A_SIGNAL)


def _quoted(index: RecallIndex, call: HookCall) -> list[Match]:
    """The learnings whose own error is in the output, unless the user has paused them."""
    where = Surroundings(call.root)
    met = []
    for guards, about in index.error_guards():
        if any(meets(Guard.from_json(guard), call.tool_use, where, call.error) for guard in guards):
            met.append(about)
    paused = paused_lessons(call.root, call.session)
    return [(_CERTAIN, about) for about in met if about.name not in paused]
