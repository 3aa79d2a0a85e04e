"""Hook steps that bring a learning back when it applies."""

from __future__ import annotations

import os

from learning.activity.conversation import Conversation, bookkeeping, is_marked, mark
from learning.base.store import read_json, write_json
from learning.base.strings import count
from learning.base.switches import is_on
from learning.hooks import guards
from learning.hosts.roots import worktree_root
from learning.index.compiled import FIRST_RECALL, RECALL, SOURCES, index_path, pages_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.hosts.hook import HookCall
    from learning.index.database import RecallIndex

_SECONDS_TO_WAIT = 4


def session_start(call: HookCall) -> None:
    if call.text("source") == "compact":
        with Conversation(call) as conversation:
            conversation.compacted()
    guards.prompt(call)
    if is_on("guards", call.root) or is_on("recall", call.root):
        _mention_waiting(call)
        _mention_unloaded(call)


def prompt(call: HookCall) -> None:
    if not (text := call.request) or not _has_index(call):
        return
    from learning.recall.cards import tell
    from learning.recall.relevance import about_prompt

    command, _, rest = text.partition(" ")
    if command.startswith("/") and command.count("/") == 1:
        text = rest
    tell(call, "this request", about_prompt(_index(call), text))


def after_failure(call: HookCall) -> None:
    if call.payload.get("is_interrupt") or not _has_index(call):
        return
    from learning.recall.cards import tell
    from learning.recall.relevance import about_failure

    tell(call, "this failure", about_failure(_index(call), call))


def before_subagent(call: HookCall) -> None:
    """A subagent gets none of what its parent was told, and Explore and Plan get no memory at all."""
    arguments = call.tool_use.arguments
    task = arguments.get("prompt")
    if not isinstance(task, str) or not _has_index(call):
        return
    from learning.recall.cards import for_subagent
    from learning.recall.relevance import about_task

    # The plugin's own agents judge evidence, and their tasks are the same in every project.
    if not str(arguments.get("subagent_type")).startswith("afterword:"):
        matches = about_task(_index(call), f"{arguments.get('description') or ''}\n{task}")
        if cards := for_subagent(call, matches):
            call.replace_input({**arguments, "prompt": f"{task}\n\n{cards}"})


def _has_index(call: HookCall) -> bool:
    """Whether recall is on and has anything to look in. Pages that have changed are indexed first."""
    if not is_on("recall", call.root):
        return False
    worktree = worktree_root(call.launch)
    with bookkeeping(call):  # an index that cannot be brought up to date still serves
        guards.mend_index(call, RECALL, "recall")
        _index_pages(call, worktree)
    names = (index_path(scope, name) for scope in (call.root, None) for name in (RECALL, FIRST_RECALL))
    return any(map(os.path.exists, (*names, pages_index(call.root, worktree))))


def _index_pages(call: HookCall, worktree: str) -> None:
    """If the command cannot run, nothing is said: the user may have done no more than clone a repository."""
    from learning.index.freshness import has_unindexed_pages

    if has_unindexed_pages(call.root, worktree):
        from learning.base.libraries import lacks_libraries
        from learning.index.freshness import run_command, wait_for_index

        failure = f"indexing-failed-{lacks_libraries()}"
        if is_marked(call.session, failure):
            return
        wait_for_index()
        if not run_command(["guard", "compile"], worktree, _SECONDS_TO_WAIT):
            mark(call.session, failure)


def _index(call: HookCall) -> RecallIndex:
    from learning.index.database import open_index

    return open_index(call.root, worktree_root(call.launch))


def _mention_unloaded(call: HookCall) -> None:
    """Auto memory adds lines to MEMORY.md too, and can push a lesson's line past the part that is loaded."""
    from learning.base.notices import unheard
    from learning.hosts.folders import memory_folder
    from learning.index.freshness import unloaded_memory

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
