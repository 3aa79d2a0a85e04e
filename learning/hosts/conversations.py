"""The conversations of every host: the one that runs this command, and those that are over."""

from __future__ import annotations

import os

from learning.base.home import home_path
from learning.hosts.protocol import Host
from learning.hosts.questions import AskedQuestion
from learning.hosts.registry import HOST_NAMES, load

HOSTS: tuple[Host, ...] = tuple(load(name, "host").HOST for name in HOST_NAMES)
MAIN_HOST = HOSTS[-1]

# What other coding agents set in a model's shell.
# Not those that an editor sets in its user's own terminal too, such as CURSOR_TRACE_ID.
AGENT_MARKS = (
    "AI_AGENT",  # a convention that several agents follow
    "ANTIGRAVITY_AGENT",
    "AUGMENT_AGENT",
    "CLINE_ACTIVE",
    "CODEX_SANDBOX",
    "COPILOT_AGENT",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "GOOSE_TERMINAL",
    "OPENCODE",
    "PI_CODING_AGENT",
    "QWEN_CODE",
    "TRAE_AI_SHELL_ID",
)
_AGENT_NAMES = ("amp", "goose")  # in AGENT, which build servers use for other things


def host_titles(conjunction: str) -> str:
    """All the hosts, for a sentence: "Claude Code, Codex or Copilot CLI"."""
    *others, last = [host.title for host in reversed(HOSTS)]
    return f"{', '.join(others)} {conjunction} {last}"


def inside_client() -> bool:
    """Whether a model runs this command, so that nobody can answer it on a terminal."""
    if any(host.is_running() for host in HOSTS):
        return True
    return any(map(os.environ.get, AGENT_MARKS)) or os.environ.get("AGENT", "").lower() in _AGENT_NAMES


def session_id() -> str:
    """The id of the conversation that runs this command, or ""."""
    return _live_host().session_id()


def live_transcript() -> str | None:
    """The transcript of the conversation that runs this command."""
    return _live_host().live_transcript()


def picker_call(question: AskedQuestion) -> str:
    """Words that have the model of this conversation ask in its picker, or "" if replies are typed."""
    return _live_host().picker_call(question) if session_id() else ""


def live_launch_folder() -> str:
    """The folder in which the conversation that runs this hook or command began, or ""."""
    return _live_host().live_launch_folder()


def drafts_folder() -> str:
    """Where the model of this conversation can write a draft."""
    return _live_host().drafts_folder() or home_path("drafts")


def memory_is_off(launch: str | os.PathLike[str]) -> bool:
    """Whether the user has kept the host of this conversation from loading MEMORY.md."""
    return _live_host().memory_is_off(os.fspath(launch))


def where_to_run(skill: str, root: str | os.PathLike[str]) -> tuple[str, str]:
    """The title of the host in which the user would run one of our skills, and what they type there.

    In a terminal, that is the host in which they last worked on the project with this main root.
    """
    host = _live_host()
    if not session_id():
        transcripts = filter(os.path.exists, transcripts_of(root))
        host = _host_of(max(transcripts, key=os.path.getmtime, default=""))
    if not host.skill_command(skill):
        host = MAIN_HOST
    return host.title, host.skill_command(skill)


def _live_host() -> Host:
    """An agent that another has started has the variables of both, and is the one that wrote last."""
    hosts = [host for host in HOSTS if host.session_id()]
    if len(hosts) > 1:
        return max(hosts, key=_last_written)
    return hosts[0] if hosts else MAIN_HOST


def _last_written(host: Host) -> float:
    transcript = host.live_transcript()
    return os.path.getmtime(transcript) if transcript else 0


def transcripts_of(root: str | os.PathLike[str], *, subagents: bool = False) -> list[str]:
    """The transcripts of the project with this main root."""
    return [path for host in HOSTS for path in host.transcripts(os.fspath(root), subagents)]


def all_transcripts() -> list[str]:
    """The transcripts of every project, with any folder that cannot be listed, for the caller to name."""
    return [path for host in HOSTS for path in host.all_transcripts()]


def project_folders(root: str | os.PathLike[str]) -> list[str]:
    """The folders that hold only this project's transcripts."""
    return [folder for host in HOSTS for folder in host.project_folders(os.fspath(root))]


def project_folder_of(transcript: str) -> str:
    """The one of those that this transcript is in, or ""."""
    return _host_of(transcript).project_folder_of(transcript)


def transcripts_in(folder: str) -> list[str]:
    """The conversations in one of those."""
    return [path for host in HOSTS for path in host.transcripts_in(folder)]


def subagents_of(transcript: str | os.PathLike[str]) -> list[str]:
    """The transcripts of a conversation's subagents."""
    return _host_of(transcript).subagents_of(os.fspath(transcript))


def conversation_id(transcript: str | os.PathLike[str]) -> str:
    """The id that hooks and events give this conversation."""
    return _host_of(transcript).conversation_id(os.fspath(transcript))


def unique_name(transcript: str | os.PathLike[str]) -> str:
    """What tells this transcript from all others, a subagent's from its parent's too."""
    return _host_of(transcript).unique_name(os.fspath(transcript))


def recorded_id(conversation: str, call_id: str, time: str) -> str:
    """The id under which its transcript holds a call that a hook noted at this time."""
    for host in HOSTS:
        if call_id and (recorded := host.recorded_id(conversation, call_id, time)):
            return recorded
    return call_id


def _host_of(transcript: str | os.PathLike[str]) -> Host:
    return next(host for host in HOSTS if host.wrote(os.fspath(transcript)))
