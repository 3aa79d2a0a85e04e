"""Bring a learning back when it applies."""

from __future__ import annotations

from contextlib import closing

from learning.activity.conversation import bookkeeping, is_marked, mark
from learning.base.libraries import lacks_libraries
from learning.base.strings import clip, count, one_line
from learning.hooks import guards
from learning.hosts.hook import HookCall
from learning.hosts.roots import worktree_root
from learning.index.compiled import RECALL
from learning.index.database import RecallIndex, open_index
from learning.index.freshness import has_unindexed_pages, run_command, wait_for_index
from learning.recall import cards
from learning.recall.relevance import about_prompt, about_task

MAX_CHARACTERS = 4000  # of titles
_MAX_TITLE = 120
_HEADING = "afterword: the user saved these in earlier conversations. Follow each where it applies."
_REST = "And {}. Each comes to you in full when a request or a failure calls for it."
_SECONDS_TO_INDEX = 4


def at_prompt(call: HookCall) -> None:
    text = call.request
    if not text:
        return
    command, _, rest = text.partition(" ")
    if command.startswith("/") and command.count("/") == 1:
        text = rest
    with closing(_current_index(call)) as index:
        cards.tell(call, "this request", about_prompt(index, text))


def after_failure(call: HookCall) -> None:
    if call.was_interrupted:
        return
    from learning.recall.failures import about_failure  # it matches guards, and so needs the shell parser

    with closing(_current_index(call)) as index:
        cards.tell(call, "this failure", about_failure(index, call))


def before_subagent(call: HookCall) -> None:
    """Add to a subagent's task. It gets none of what its parent was told, and some get no memory at all."""
    use = call.tool_use
    # The plugin's own agents judge evidence, and their tasks are the same in every project.
    if not use.task or use.agent.startswith("afterword:"):
        return
    with closing(_current_index(call)) as index:
        matches = about_task(index, f"{use.description}\n{use.task}")
    if listing := cards.for_subagent(call, matches):
        call.add_to_task(listing)


def at_start(call: HookCall) -> None:
    """Name what the user has saved to an agent whose host does not load MEMORY.md."""
    if call.source in ("resume", "fork"):
        return  # it still has them
    with closing(open_index(call.root, worktree_root(call.launch))) as index:
        saved = index.titles(["lesson"]) + index.titles(["memory"])
    if saved:
        call.tell_model(_listed([title for _, title in saved]))


STEPS = {
    "SessionStart": at_start,
    "SubagentStart": at_start,
    "UserPromptSubmit": at_prompt,
    "PreToolUse": before_subagent,
    "PostToolUseFailure": after_failure,
}


def _listed(titles: list[str]) -> str:
    """As many titles as fit, and then how many did not."""
    lines = [_HEADING]
    room = MAX_CHARACTERS - len(_HEADING) - len(_REST) - len("\n1,000,000 more")
    for number, title in enumerate(titles):
        line = f"- {clip(one_line(title), _MAX_TITLE)}"
        room -= len(line) + 1
        if room < 0:
            lines.append(_REST.format(count(len(titles) - number, "more", "more")))
            break
        lines.append(line)
    return "\n".join(lines)


def _current_index(call: HookCall) -> RecallIndex:
    """The index, once it is mended and the pages that have changed are in it."""
    worktree = worktree_root(call.launch)
    with bookkeeping(call):  # an index that cannot be brought up to date still serves
        guards.mend_index(call, RECALL, "recall")
        if has_unindexed_pages(call.root, worktree):
            _index_pages(call, worktree)
    return open_index(call.root, worktree)


def _index_pages(call: HookCall, worktree: str) -> None:
    """Have the command index them. A failure is not said: the user may only have cloned a repository."""
    failure = f"indexing-failed-{lacks_libraries()}"
    if is_marked(call.session, failure):
        return
    wait_for_index()
    if not run_command(["guard", "compile"], worktree, _SECONDS_TO_INDEX):
        mark(call.session, failure)
