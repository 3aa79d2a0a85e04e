"""Codex as a `Host`. It files its transcripts, the rollouts, by date: only a rollout says whose it is."""

from __future__ import annotations

import os

from learning.hosts.codex.head import head_of
from learning.hosts.moves import former_roots
from learning.hosts.roots import is_within, main_root
from learning.hosts.transcript import jsonl_files


def codex_home(*parts: str) -> str:
    home = os.environ.get("CODEX_HOME") or os.path.join("~", ".codex")
    return os.path.join(os.path.abspath(os.path.expanduser(home)), *parts)


def is_running() -> bool:
    return bool(os.environ.get("CODEX_THREAD_ID"))


def wrote(transcript: str) -> bool:
    return os.path.basename(transcript).startswith("rollout-")


def transcripts(root: str, subagents: bool) -> list[str]:
    roots, found = [root, *former_roots(root)], []
    verdicts: dict[str, bool] = {}
    for path in all_transcripts():
        head = head_of(path)
        if head.cwd not in verdicts:
            verdicts[head.cwd] = _belongs(head.cwd, roots)
        may_belong = verdicts[head.cwd] or not os.access(path, os.R_OK)  # so that the reader names it
        if may_belong and (subagents or not head.is_subagent):
            found.append(path)
    return found


def all_transcripts() -> list[str]:
    folders = [codex_home("sessions"), codex_home("archived_sessions")]
    return [path for folder in folders if os.path.isdir(folder) for path in jsonl_files(folder)]


def subagents_of(transcript: str) -> list[str]:
    own = head_of(transcript).id
    heads = {path: head_of(path) for path in all_transcripts()}
    return [path for path, head in heads.items() if head.is_subagent and head.conversation == own != head.id]


def conversation_id(transcript: str) -> str:
    return head_of(transcript).conversation or os.path.splitext(os.path.basename(transcript))[0]


def _belongs(cwd: str, roots: list[str]) -> bool:
    """A repository nested in the project is another one; a plain subfolder of a plain folder is not."""
    if not os.path.isabs(cwd) or "\0" in cwd:
        return False
    owner = main_root(cwd)
    is_plain = not os.path.exists(os.path.join(owner, ".git"))
    return any(owner == root or (is_plain and is_within(owner, root)) for root in roots)
