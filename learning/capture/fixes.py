"""Which later call did the job of a failed one, and whether the difference is worth knowing."""

from __future__ import annotations

from learning.capture.calls import SHELL_TOOLS, UNSANDBOXED, subject_of
from learning.capture.scripts import READERS, Script, action, looks
from learning.host.hook import EDIT_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learning.capture.memory import Failure, Memory
    from learning.capture.signals import Signal
    from learning.host.events import ToolCall, ToolResult

# A fix that says something lasting; one that might; and a mended slip or a check that went green.
TEACHES, UNCLEAR, ROUTINE = 0.85, 0.5, 0.25
_RERUN_WITHIN, _REWORK_WITHIN, _TURNS_WITHIN = 30, 5, 2  # calls, calls and human turns
_STILL_FAILING = ("FAIL", " failed", "error:", "ERROR", "Error:", "fatal:", "Traceback", "command not found")
_USAGE = ("usage", "unknown", "unrecognized", "invalid", "illegal", "required", "--")
_NO_SCRIPT = Script("")
_RIVALS = (
    ("npm", "pnpm", "yarn", "bun", "npx", "bunx", "deno"),
    ("pip", "pip3", "uv", "poetry", "pipenv", "conda", "pdm", "python", "python3", "py"),
    ("make", "just", "task", "mise", "gmake"),
    ("docker", "docker-compose", "podman"),
    ("mvn", "./mvnw", "gradle", "./gradlew"),
)


def after_success(memory: Memory, call: ToolCall, result: ToolResult) -> list[Signal]:
    subject = subject_of(call)
    failures = [
        failure
        for failure in memory["failures"]
        if failure["age"] < _RERUN_WITHIN and memory["turn"] - failure["turn"] <= _TURNS_WITHIN
    ]
    # Parsing is most of the detector's time, so a command that can concern no failure is spared it.
    concerned = call.tool in SHELL_TOOLS and any(_may_concern(failure, subject) for failure in failures)
    script = Script(subject) if concerned else _NO_SCRIPT
    # A pipe hides the exit code, so the output has to say whether the command worked.
    hidden = script.is_piped and not script.only_looks() and _reports_failure(result.text)
    signals, memory["failures"] = [], []
    for failure in failures:
        if call.id not in failure["alongside"]:
            if not hidden and (score := _as_fix(failure, call.tool, subject, script)):
                signals.append(_signal(failure, call, subject, score))
                continue
            _pass_by(failure, call.tool, script)
        memory["failures"].append(failure)
    return signals


def _may_concern(failure: Failure, command: str) -> bool:
    if failure["age"] < _REWORK_WITHIN:
        return failure["tool"] in SHELL_TOOLS or failure["tool"] == "Read"
    return bool(failure["core"]) and all(word in command for word in action(failure["core"]))


def _as_fix(failure: Failure, tool: str, subject: str, script: Script) -> float:
    """How much this call teaches as the failure's fix; 0 if it is not the fix."""
    is_recent = failure["age"] < _REWORK_WITHIN
    if failure["tool"] in EDIT_TOOLS:
        return ROUTINE if tool in EDIT_TOOLS and is_recent and subject == failure["subject"] else 0
    if wanted := _wanted_path(failure):
        return _as_found_file(failure, wanted, tool, subject, script) if is_recent else 0
    if tool != failure["tool"]:
        return 0
    if tool in SHELL_TOOLS:
        return _as_command(failure, subject, script)
    if subject == failure["subject"]:
        return ROUTINE if is_recent else 0
    return (
        UNCLEAR if failure["age"] < 2 and _overlap(_parts(subject), _parts(failure["subject"])) >= 0.5 else 0
    )


def _as_command(failure: Failure, subject: str, script: Script) -> float:
    core = failure["core"]
    if not core:
        return 0
    if any(_essence(step) == _essence(core) for step in script.steps):
        return _worth(failure, subject, script, core)
    reworks = (step for step in script.steps if failure["age"] < _REWORK_WITHIN and _is_rework(failure, step))
    step = next(reworks, None)
    return _worth(failure, subject, script, step) if step else 0


def _is_rework(failure: Failure, step: list[str]) -> bool:
    """Whether `step` goes for the same end as the failed command, in another way."""
    core = failure["core"]
    if looks(step) != looks(core):
        return False
    before, after = _operands(core), _operands(step)
    if action(core) == action(step):
        # After an edit, a run on fewer tests does not show that the whole run passes.
        narrower = failure["edited"] and not set(after) <= set(before)
        return not narrower and (not looks(core) or _overlap(before[1:], after[1:]) >= 0.5)
    if failure["edited"] and failure["cause"] != "environment":
        return False
    if step[0] == core[0]:  # `npm test`, then `npm run test:unit`
        return not looks(core) and _overlap(_parts(action(core)[-1]), _parts(" ".join(after[1:]))) >= 0.5
    if _installs(step) and not _installs(core):
        return False
    if any(core[0] in rivals and step[0] in rivals for rivals in _RIVALS):
        return bool(set(before[1:]) & set(after[1:]) - {"run"}) or (_installs(step) and _installs(core))
    # `pytest`, then `uv run pytest`; or one program in another's place, with the same arguments.
    names = [word.rpartition("/")[2] for word in after]
    return before[0].rpartition("/")[2] in names or (len(before) > 1 and before[1:] == after[1:])


def _worth(failure: Failure, subject: str, script: Script, step: list[str]) -> float:
    cause, core = failure["cause"], failure["core"]
    if cause in ("slip", "denied"):
        return ROUTINE
    if subject.endswith(UNSANDBOXED) != failure["subject"].endswith(UNSANDBOXED):
        return TEACHES
    moved = sorted(script.setting) != sorted(failure["setting"])
    if cause == "environment" and (moved or step != core or failure["prepared"]):
        return TEACHES
    if failure["edited"] or not (moved or step != core or failure["prepared"]):
        return ROUTINE
    if "/tmp/" in failure["error"]:
        return UNCLEAR  # trouble with a scratch file
    # Other arguments alone may just dodge the failing test, unless the error was about them.
    blamed = any(len(word) > 2 and word.lstrip("-") in failure["error"] for word in set(core) ^ set(step))
    about_usage = any(word in failure["error"].lower() for word in _USAGE)
    return TEACHES if moved or action(step) != action(core) or (blamed and about_usage) else UNCLEAR


def _wanted_path(failure: Failure) -> str:
    """The file that a call could not read, if that was its trouble."""
    if failure["tool"] == "Read":
        return failure["subject"]
    core = failure["core"]
    if failure["cause"] not in ("folder", "missing") or not core or core[0] not in READERS:
        return ""
    return next((word for word in reversed(core[1:]) if len(word) > 1 and word in failure["error"]), "")


def _as_found_file(failure: Failure, wanted: str, tool: str, subject: str, script: Script) -> float:
    *folders, name = _path_parts(wanted)
    if failure["cause"] in ("folder", "slip"):
        if name.replace("_", "-") not in subject.replace("_", "-") or tool in EDIT_TOOLS:
            return 0
        return TEACHES if failure["cause"] == "folder" else ROUTINE
    read = [word for step in script.steps if step[0] in READERS for word in step[1:]]
    for path in [subject] if tool == "Read" else read:
        *other_folders, other = _path_parts(path)
        if other == name:
            return ROUTINE if other_folders == folders else TEACHES
        same_kind = "." in name and other.rpartition(".")[2] == name.rpartition(".")[2]
        if other_folders == folders and (
            same_kind or other.partition(".")[0] == name.partition(".")[0] != ""
        ):
            return UNCLEAR if failure["age"] else 0  # with no search in between, it is just the next file
    return 0


def _pass_by(failure: Failure, tool: str, script: Script) -> None:
    failure["age"] += 1
    failure["edited"] = failure["edited"] or tool in EDIT_TOOLS
    working = [step for step in script.steps if not looks(step)]
    if working and failure["core"] and not failure["prepared"]:
        from learning.base.redact import redact

        failure["prepared"] = redact(" ".join(action(working[0])))


def _signal(failure: Failure, call: ToolCall, subject: str, score: float) -> Signal:
    from learning.capture.failures import MAX_SUBJECT, describe, failure_signal
    from learning.capture.signals import Attempt, excerpt

    signal = failure_signal(failure, "error-fix", score, call.place)
    signal.fix = Attempt(call.id, call.tool, excerpt(subject, MAX_SUBJECT))
    if signal.fix.subject != failure["subject"]:
        signal.text += f" → {describe(signal.fix)} worked"
    elif failure["edited"]:
        signal.text += " → worked after an edit"
    else:
        signal.text += (
            f" → worked after `{failure['prepared']}`" if failure["prepared"] else " → worked on a retry"
        )
    return signal


def _reports_failure(output: str) -> bool:
    ending = output[-2000:].replace(" 0 failed", "")
    return any(sign in ending for sign in _STILL_FAILING)


def _essence(step: list[str]) -> list[str]:
    """A command without the options that only change how much it prints."""
    return [word for word in step if word not in ("-v", "-vv", "-q", "--verbose", "--quiet", "--short")]


def _operands(step: list[str]) -> list[str]:
    return [step[0], *(word for word in step[1:] if not word.startswith("-"))]


def _installs(step: list[str]) -> bool:
    return any(word in ("install", "add", "i", "ci", "sync") for word in step[1:4])


def _path_parts(path: str) -> list[str]:
    return path.replace("\\", "/").rstrip("/").split("/")


def _parts(text: str) -> list[str]:
    return "".join(c if c.isalnum() else " " for c in text[:400].lower()).split()


def _overlap(first: list[str], second: list[str]) -> float:
    """The share of the smaller list that is also in the other."""
    one, other = set(first), set(second)
    return len(one & other) / min(len(one), len(other)) if one and other else 0
