"""Hook steps that bring a lesson back when it applies."""

from __future__ import annotations

from learning.base.store import read_json, write_json
from learning.base.strings import clip, count
from learning.base.switches import is_on
from learning.index.compiled import RECALL, SOURCES, index_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall
    from learning.recall.relevance import Match, RecallIndex

MAX_LESSONS = 3
MAX_CHARACTERS = 1200
_SECONDS_TO_COUNT = 4


def session_start(call: HookCall) -> None:
    from learning.hooks import guards
    from learning.index.refresh import run_guard_command, take_turn_to_count

    if call.text("source") == "compact":
        from learning.activity.conversation import Conversation

        with Conversation(call) as conversation:
            conversation.compacted()
    guards.prompt(call)
    if is_on("guards", call.root) or is_on("recall", call.root):
        _mention_waiting(call)
        _mention_unloaded(call)
    # Transcripts expire, and with them the mistakes that no report has counted yet.
    if is_on("capture", call.root) and take_turn_to_count(call.root):
        run_guard_command("count", call.root, _SECONDS_TO_COUNT)


def prompt(call: HookCall) -> None:
    if not (indexes := _indexes(call)):
        return
    from learning.recall.relevance import about_prompt

    text = call.prompt
    command, _, rest = text.partition(" ")
    if command.startswith("/") and command.count("/") == 1:
        text = rest
    _recall(call, "this request", [match for index in indexes for match in about_prompt(index, text)])


def after_failure(call: HookCall) -> None:
    if call.payload.get("is_interrupt") or not (indexes := _indexes(call)):
        return
    from learning.recall.relevance import about_failure

    _recall(call, "this failure", [match for index in indexes for match in about_failure(index, call)])


def _indexes(call: HookCall) -> list[RecallIndex]:
    if not is_on("recall", call.root):
        return []
    return [index for scope in (call.root, None) if (index := read_json(index_path(scope, RECALL), {}))]


def _recall(call: HookCall, occasion: str, matches: list[Match]) -> None:
    if not matches:
        return
    from learning.activity.conversation import Conversation
    from learning.activity.ledger import EVENTS

    cards: dict[str, str] = {}
    with Conversation(call) as conversation:
        told = conversation.in_context(*EVENTS)
        for _, lesson, card in sorted(matches, key=lambda match: -match[0]):
            if lesson not in told and lesson not in cards and len(cards) < MAX_LESSONS:
                cards[lesson] = card
                conversation.note("recalled", lesson)
    if cards:
        heading = f"afterword: {count(len(cards), 'lesson')} that the user saved may apply to {occasion}."
        call.tell_model("\n".join([heading, *_fitted(list(cards.values()), MAX_CHARACTERS - len(heading))]))


def _fitted(cards: list[str], room: int) -> list[str]:
    """List items within `room`. A short card leaves what it does not need to the longer ones."""
    fitted = {}
    for left, card in zip(range(len(cards), 0, -1), sorted(cards, key=len)):
        fitted[card] = clip(f"- {card}", room // left - 1)
        room -= len(fitted[card]) + 1
    return [fitted[card] for card in cards]


def _mention_unloaded(call: HookCall) -> None:
    """Auto memory adds lines to MEMORY.md too, and can push a lesson's line past the part that is loaded."""
    from learning.base.notices import unheard
    from learning.hosts.folders import memory_folder
    from learning.index.sources import unloaded_memory

    lessons = read_json(index_path(call.root, SOURCES), {}).get("lessons", [])
    if not lessons:
        return
    unloaded = unloaded_memory(memory_folder(call.root, call.launch))
    if cut_off := unheard(call.root, "unloaded", [name for name in lessons if name in unloaded]):
        call.tell_user(
            f"afterword: MEMORY.md is longer than Claude Code loads, which leaves out "
            f"{count(len(cut_off), 'lesson')}. Run `afterword review` to make room."
        )


def _mention_waiting(call: HookCall) -> None:
    """Say once that the repository has lessons to accept. None of their text is shown: it is a stranger's."""
    waiting = read_json(index_path(call.root, SOURCES), {}).get("waiting", [])
    mentioned = index_path(call.root, "mentioned.json")
    if set(waiting) - set(read_json(mentioned, [])):
        write_json(mentioned, waiting)
        call.tell_user(
            f"afterword: this repository has {count(len(waiting), 'new or changed lesson')} that you have "
            "not accepted. Nothing takes effect until you do: run `afterword trust`, or ask Claude to."
        )
