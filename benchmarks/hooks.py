"""What the hooks cost, as whole processes that are started the way the client starts them.

    python -m benchmarks.hooks [--checkout DIR] [--histories DIR] [--every N] [--cpu]

`./scripts/bench hooks` gives the same figures for this checkout.
"""

from __future__ import annotations

import itertools
import json
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.labels import unpacked_histories
from benchmarks.measure import (
    REPO,
    Clock,
    Figure,
    Process,
    bare_python,
    children_cpu,
    new_project,
    ratios,
    scratch_home,
)
from benchmarks.recorded import PERSON, first_third_and_rest, hook_events, save_lessons
from learning.activity.backlog import open_backlog
from learning.base.dates import parse_time
from learning.hosts.events import AssistantText, Kind, ToolCall, ToolResult
from learning.hosts.layout import project_folder
from learning.hosts.project import Project
from learning.hosts.transcript import Transcript
from tests.support.guards import write_lesson
from tests.support.transcripts import Conversation

# The budget, in multiples of `python -c pass`.
TOOL_CALL = 2.6
TOOL_CALL_WITH_200_GUARDS = 3.2
TURN = 4.0  # a prompt, a start or a finish
SHARE_OF_WORK = 1.0  # percent

SESSION = "bench"
_LONGEST_STEP = 60  # seconds; in a longer gap the agent may have been waiting for a permission
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_GUARDS = ("command: tool#", "command: git sub# --force", "path: 'gen#/**'", "path: '*.py', text: 'old#('")


class Case(NamedTuple):
    name: str
    budget: float
    process: Process
    says: str = ""  # a part of its answer; with none, it must be silent


def run(corpus: Path | None) -> Iterator[Figure]:
    yield from _single_hooks(REPO, time.perf_counter)
    if corpus and (histories := corpus.parent / "histories").is_dir():
        yield from _real_conversations(REPO, histories, 1, time.perf_counter)


@click.command(help=__doc__)
@click.option("--checkout", type=_FOLDER, default=REPO, help="Time the hooks of this checkout.")
@click.option("--histories", type=_FOLDER, help="Also play one person's conversations from this folder.")
@click.option("--every", type=click.IntRange(1), default=1, help="Play only every Nth conversation.")
@click.option("--cpu", is_flag=True, help="Count processor time, which a busy machine disturbs less.")
def main(checkout: Path, histories: Path | None, every: int, cpu: bool) -> None:
    clock = children_cpu if cpu else time.perf_counter
    figures = _single_hooks(checkout, clock)
    if histories:
        figures = itertools.chain(figures, _real_conversations(checkout, histories, every, clock))
    for figure in figures:
        click.echo(figure)


def _single_hooks(checkout: Path, clock: Clock) -> Iterator[Figure]:
    for label, cases_of in (("13 lessons", _with_13_lessons), ("200 guards", _with_200_guards)):
        with scratch_home():
            hooks = Hooks(_installed(checkout))
            yield from hooks.figures(label, cases_of(hooks), clock)


def _with_13_lessons(hooks: Hooks) -> list[Case]:
    save_lessons(hooks.project, hooks.afterword)
    hooks.warm_up()
    hook = hooks.process
    read = {"tool_name": "Read", "tool_input": {"file_path": "cart.go"}}
    search = {"tool_name": "Grep", "tool_input": {"pattern": "total"}}
    request = {"prompt": "Add a search box to the header"}
    correction = {"prompt": "no, this project uses pnpm"}
    recalling = {"prompt": "open a PR"}
    return [
        Case("before a read", TOOL_CALL, hook("PreToolUse", read)),
        Case("after a read", TOOL_CALL, hook("PostToolUse", read)),
        Case("before a search", TOOL_CALL, hook("PreToolUse", search)),
        Case("before a command", TOOL_CALL, hook("PreToolUse", bash("git status"))),
        Case("after a command", TOOL_CALL, hook("PostToolUse", bash("git status"))),
        Case("before an edit", TOOL_CALL, hook("PreToolUse", edit("new.py"))),
        Case("after an edit", TOOL_CALL, hook("PostToolUse", edit("new.py"))),
        Case("a command that is denied", TOOL_CALL, hook("PreToolUse", bash("git commit --amend")), "deny"),
        Case("a command that fails", TOOL_CALL, hook("PostToolUseFailure", _failure("npm test"))),
        Case("its fix", TOOL_CALL, hook("PostToolUse", bash("pnpm test"), "failed")),
        Case("a conversation starts", TURN, hook("SessionStart", {"source": "startup"})),
        Case("an ordinary prompt", TURN, hook("UserPromptSubmit", request, "finished")),
        Case("a correction", TURN, hook("UserPromptSubmit", correction, "finished")),
        Case("a prompt that recalls", TURN, hook("UserPromptSubmit", recalling, "finished"), "--draft"),
        Case("a finish", TURN, hook("Stop", {})),
        Case("a finish with a reminder", TURN, hook("Stop", {}, "fixed"), "/aprende"),
    ]


def _with_200_guards(hooks: Hooks) -> list[Case]:
    memory = Project.at(hooks.project).memory
    for number, keys in zip(range(200), itertools.cycle(_GUARDS)):
        write_lesson(memory, f"lesson_{number}", f"{{{keys.replace('#', str(number))}, action: deny}}")
    Process([hooks.afterword, "guard", "compile"], cwd=hooks.project).run()
    hooks.warm_up()
    hook = hooks.process
    budget = TOOL_CALL_WITH_200_GUARDS
    return [
        Case("before a command", budget, hook("PreToolUse", bash("cd web && git status | head"))),
        Case("after a command", budget, hook("PostToolUse", bash("cd web && git status | head"))),
        Case("before an edit", budget, hook("PreToolUse", edit("src/a.py"))),
        Case("a command that is denied", budget, hook("PreToolUse", bash("cd web && tool8 add")), "deny"),
    ]


def _real_conversations(checkout: Path, histories: Path, every: int, clock: Clock) -> Iterator[Figure]:
    """Start every hook that the client would have started, with the 13 lessons, and add up their times."""
    with unpacked_histories(histories) as folder, scratch_home():
        hooks = Hooks(_installed(checkout))
        save_lessons(hooks.project, hooks.afterword)
        hooks.warm_up()
        _, later = first_third_and_rest(folder / PERSON)
        conversations = later[::every]
        times = [seconds for path in conversations for seconds in _play(hooks, path, clock)]
        worked = sum(map(_seconds_worked, conversations))
        hooks.check_faults()
    note = f"{len(times):,} hooks in {len(conversations)} conversations: {sum(times):.0f} s of {worked:,.0f}"
    share = 100 * sum(times) / worked
    yield Figure("Share of the time that the agent worked", share, at_most=SHARE_OF_WORK, unit="%", note=note)


def _play(hooks: Hooks, recorded: Path, clock: Clock) -> Iterator[float]:
    """The time of each hook of one conversation, whose transcript grows as it did."""
    live = Path(project_folder(hooks.project), recorded.name)
    own = {"session_id": recorded.stem, "transcript_path": str(live)}
    yield hooks.process("SessionStart", {**own, "source": "startup"}, None).run(clock=clock)[0]
    transcript = Transcript(recorded)
    with recorded.open("rb") as source, live.open("wb", buffering=0) as copy:
        for event, _, fields in hook_events(transcript, hooks.project):
            copy.write(source.read(transcript.offset - source.tell()))
            for process in hooks.processes(event, {**fields, **own}):
                yield process.run(clock=clock)[0]


def _seconds_worked(path: Path) -> float:
    """The gaps that end in the agent's own words, calls and results. Waiting for the user is left out."""
    total = 0.0
    before = None
    put_to_user = set()
    for event in Transcript(path):
        now = parse_time(event.place.time)
        if now is None or (before is not None and now < before):
            continue
        if isinstance(event, ToolCall) and event.kind in (Kind.PLAN, Kind.QUESTION):
            put_to_user.add(event.id)
        is_work = isinstance(event, (AssistantText, ToolCall))
        if isinstance(event, ToolResult):
            is_work = event.id not in put_to_user and event.status != "rejected"
        if is_work and before is not None:
            total += min(now - before, _LONGEST_STEP)
        before = now
    return total


def _installed(checkout: Path) -> Path:
    """A copy of the plugin, in which Python can keep its bytecode as it does for a user."""
    left_out = shutil.ignore_patterns(".git", ".dev", ".*_cache", "__pycache__", "tests")
    return shutil.copytree(checkout, Path.home() / "plugin", ignore=left_out)


class Hooks:
    """A conversation well under way, which each timed run resumes from a saved moment."""

    def __init__(self, plugin: Path = REPO) -> None:
        self.project = new_project()
        self.home = Path.home() / ".afterword"
        self.afterword = str(plugin / "bin" / "afterword")
        self.conversation = Conversation(self.project, session=SESSION)
        self._registered = json.loads((plugin / "hooks" / "hooks.json").read_text())["hooks"]
        self._env = {
            "CLAUDE_PLUGIN_ROOT": str(plugin),
            "CLAUDE_PROJECT_DIR": str(self.project),
            "AFTERWORD_PYTHON": str(bare_python().resolve()),
        }

    def warm_up(self) -> None:
        """Play thirty turns, and save the moments "finished", "calm", "failed" and "fixed"."""
        self.process("SessionStart", {"source": "startup"}, None).run()
        for number, verb in zip(range(30), itertools.cycle(("Rename", "Document", "Speed up"))):
            prompt = f"{verb} part{number} and check step{number} of the checkout page in file{number}"
            self.conversation.user(prompt)
            self.conversation.bash("ls", "x" * 5000)
            self.process("UserPromptSubmit", {"prompt": prompt}, None).run()
            self.process("PostToolUse", edit(f"file{number}.py"), None).run()
        self.save("calm")
        self.process("Stop", {}, None).run()
        self.save("finished")
        self._restore("calm")
        self.process("PostToolUseFailure", _failure("npm test"), None).run()
        self.save("failed")
        self.process("PostToolUse", bash("pnpm test"), None).run()
        self.save("fixed")

    def processes(self, event: str, fields: dict[str, Any], moment: str | None = None) -> list[Process]:
        """The hooks that are registered for this event and tool."""
        common = {
            "session_id": SESSION,
            "transcript_path": str(self.conversation.path),
            "cwd": str(self.project),
        }
        payload = json.dumps({**common, "hook_event_name": event, **fields}).encode()
        restore = (lambda: self._restore(moment)) if moment else None
        return [
            Process(
                ["/bin/sh", "-c", group["hooks"][0]["command"]], payload, self._env, self.project, restore
            )
            for group in self._registered[event]
            if re.fullmatch(group.get("matcher", ".*"), fields.get("tool_name", ""))
        ]

    def process(self, event: str, fields: dict[str, Any], moment: str | None = "calm") -> Process:
        (only,) = self.processes(event, fields, moment)
        return only

    def figures(self, label: str, cases: list[Case], clock: Clock = time.perf_counter) -> Iterator[Figure]:
        """Time the cases, once each is seen to give the answer that it should."""
        for case in cases:
            printed = case.process.run()[1].stdout.decode()
            if case.says not in printed or bool(printed) != bool(case.says):
                raise RuntimeError(f"{case.name}: the hook printed {printed!r}")
        measured = ratios({case.name: case.process for case in cases}, rounds=20, clock=clock)
        self.check_faults()
        for case in cases:
            yield Figure(f"{label}: {case.name}", measured[case.name], at_most=case.budget, unit="x")

    def check_faults(self) -> None:
        if (log := self.home / "faults.log").exists():
            raise RuntimeError(f"a hook failed, so its time means nothing: {log.read_text()}")

    def save(self, moment: str) -> None:
        shutil.copytree(self.home / "sessions", Path.home() / moment)

    def _restore(self, moment: str) -> None:
        shutil.rmtree(self.home / "sessions")
        shutil.copytree(Path.home() / moment, self.home / "sessions")
        for stamp in self.home.glob("projects/*/reminded"):
            stamp.unlink()
        with open_backlog(self.project) as backlog:  # or the timed prompts would add up to a reminder
            backlog.read_history()


def bash(command: str) -> dict[str, object]:
    response = {"stdout": "ok\n" * 40, "stderr": ""}
    return {
        "tool_name": "Bash",
        "tool_use_id": "b",
        "tool_input": {"command": command},
        "tool_response": response,
    }


def _failure(command: str) -> dict[str, object]:
    error = 'Exit code 1\nnpm error Missing script: "test"'
    return {"tool_name": "Bash", "tool_use_id": "a", "tool_input": {"command": command}, "error": error}


def edit(path: str) -> dict[str, object]:
    change = {"file_path": path, "old_string": "a = 1\n" * 20, "new_string": "a = 2\n" * 20}
    response = {"originalFile": "line\n" * 2000}
    return {"tool_name": "Edit", "tool_use_id": "c", "tool_input": change, "tool_response": response}


if __name__ == "__main__":
    main()
