"""Record what capture has found: a line for each signal, and the finding that a reminder will name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from learning.base.strings import clip, one_line
from learning.hosts.folders import memory_folder
from learning.hosts.hook import HookCall
from learning.signals import signal_file
from learning.signals.cues import from_strongest_cue
from learning.signals.signals import CORRECTED, FIXED, MEMORIZED, REPEATED, RULED, Finding, Signal
from learning.text.inert import visible

_QUOTED = 60  # characters
_FRONTMATTER = 2000


def record(call: HookCall, signals: list[Signal], page: str, earlier: Finding) -> Finding:
    """Write the signals down, and return the best finding so far. `page` is Markdown that the call wrote."""
    if signals:
        signal_file.append(call.root, call.session, signals)
    best = best_of(earlier, signals)
    if best.rank <= MEMORIZED and _is_feedback_memory(call, page):
        name = _brief(os.path.basename(os.path.realpath(page)))
        return Finding(MEMORIZED, f"The agent noted a correction in {name}, where it is only advice")
    return best


def best_of(earlier: Finding, signals: Iterable[Signal]) -> Finding:
    """The finding that is most worth keeping. Of equals, the user remembers the latest best."""
    best = earlier
    for finding in map(_finding_in, signals):
        if finding.rank >= best.rank:
            best = finding
    return best


def _finding_in(signal: Signal) -> Finding:
    """A failure is not worth keeping, and nor is a test that went green."""
    if signal.repeated:
        return Finding(REPEATED, f"you had to repeat a correction, “{_point_of(signal.text)}”")
    if signal.kind == "rule":
        return Finding(RULED, f"you stated a rule, “{_point_of(signal.text)}”")
    if signal.kind == "correction":
        return Finding(CORRECTED, f"you corrected the agent, “{_point_of(signal.text)}”")
    if signal.teaches and signal.call:
        return Finding(FIXED, f"`{_brief(signal.call.subject)}` failed, and another way worked")
    return Finding()


def _is_feedback_memory(call: HookCall, path: str) -> bool:
    """Whether the file is an auto memory of the type that holds corrections."""
    if not os.path.isfile(path):
        return False
    if os.path.dirname(os.path.realpath(path)) != os.path.realpath(memory_folder(call.root, call.launch)):
        return False
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        frontmatter = file.read(_FRONTMATTER).partition("\n---")[0]
    return bool(re.search(r"(?m)^\s*type:\W*feedback\b", frontmatter))


def _point_of(turn: str) -> str:
    """A turn that is too long to quote whole is quoted from the sentence that has the strongest cue."""
    return _brief(turn if len(turn) <= _QUOTED else from_strongest_cue(turn))


def _brief(text: str) -> str:
    return clip(one_line(visible(text)), _QUOTED)
