"""Play a short conversation to a copy of the plugin's hooks, as a scratch user, and see what breaks."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from learning.base.faults import read_faults
from learning.base.home import home_path
from learning.base.strings import clip, one_line

_TIMEOUT = 30
_SESSION = "afterword-doctor"
_CALL: dict[str, object] = {
    "tool_name": "Bash",
    "tool_input": {"command": "npm test"},
    "tool_use_id": "toolu_1",
}
_PAYLOADS: dict[str, dict[str, object]] = {
    "PreToolUse": _CALL,  # first, since a start tells the launcher that no guard here looks at it
    "SessionStart": {"source": "startup"},
    "PostToolUseFailure": {**_CALL, "error": "Exit code 1\nnpm error Missing script", "is_interrupt": False},
    "UserPromptExpansion": {"command_name": "afterword:aprende", "command_args": "--review"},
    "UserPromptSubmit": {"prompt": "no, this project uses pnpm"},
    "PostToolUse": {
        "tool_name": "Bash",
        "tool_input": {"command": "pnpm test"},
        "tool_use_id": "toolu_2",
        "tool_response": {"stdout": "3 passed", "stderr": "", "interrupted": False},
    },
    "Stop": {"stop_hook_active": False, "last_assistant_message": "The tests pass."},
}
# A feature is imported only when it is needed, so a broken module can hide from any one conversation.
_IMPORT_ALL = """import ast, importlib, pathlib, sys, traceback
sys.path.append(sys.argv[1])
root = pathlib.Path(sys.argv[1])
names = [f"learning.hooks.{path.stem}" for path in root.glob("learning/hooks/[!_]*.py")]
for part in ("call", "host"):  # the registry loads these by name
    for path in root.glob(f"learning/hosts/*/*_{part}.py"):
        names.append(f"learning.hosts.{path.parent.name}.{path.stem}")
for name in names:
    try:
        source = pathlib.Path(importlib.import_module(name).__file__).read_bytes()
    except Exception as error:
        loading = [frame.f_globals["__name__"] for frame, _ in traceback.walk_tb(error.__traceback__)]
        culprit = [each for each in (name, *loading) if each.startswith("learning.")][-1]
        sys.exit(f"{culprit}: {type(error).__name__}: {error}")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("learning."):
            parts = [f"{node.module}.{alias.name}" for alias in node.names]
            modules = [part for part in parts if root.joinpath(part.replace(".", "/") + ".py").exists()]
            names += [each for each in (node.module, *modules) if each not in names]"""


@dataclass(frozen=True)
class HookTrial:
    events: list[str]
    problems: dict[str, list[str]]  # each cause, and the events that it broke
    found_python: bool = True


def hook_shell() -> str:
    """The shell that runs hooks, or "" on Windows with no Git Bash. Its folder is rarely on PATH there."""
    if sys.platform != "win32":
        return shutil.which("sh") or "/bin/sh"
    places = [os.environ.get("CLAUDE_CODE_GIT_BASH_PATH"), shutil.which("sh")]
    if git := shutil.which("git"):
        places += [str(folder / "bin" / "bash.exe") for folder in list(Path(git).parents)[1:3]]
    return next((place for place in places if place and os.path.isfile(place)), "")


def try_hooks(root: Path) -> HookTrial:
    try:
        registered = json.loads((root / "hooks" / "hooks.json").read_bytes())["hooks"]
        commands = {
            event: [hook["command"] for group in groups for hook in group["hooks"]]
            for event, groups in registered.items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        return HookTrial([], {f"hooks/hooks.json cannot be read: {error}": []})

    problems: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory(prefix="afterword-doctor-") as folder:
        scratch = Path(folder).resolve()
        env = _scratch_user(scratch, root)
        for event in _PAYLOADS:
            causes = [_send(event, command, scratch, env) for command in commands.get(event, ())]
            for cause in filter(None, causes or ["hooks/hooks.json has no such hook"]):
                problems.setdefault(cause, []).append(event)
        if (scratch / "home" / "no-python").exists():
            return HookTrial(list(commands), {}, found_python=False)
        if (scratch / "home" / "no-hooks").exists():
            problems["hooks/entry.py or hooks/find-python is missing or damaged"] = []
        # The reader also looks in the real user's temp folder, whose faults are not this trial's.
        earlier = {(fault.when, str(fault)) for fault in read_faults(str(scratch / "nobody"))}
        for fault in read_faults(env["AFTERWORD_HOME"]):
            if (fault.when, str(fault)) not in earlier:
                problems.setdefault(fault.cause, []).append(fault.event)
        if not problems and not any(scratch.glob("config/projects/*/.aprende-signals.md")):
            problems["the hooks ran, but did not record a failed command"] = []
    if not problems and (cause := _run([sys.executable, "-I", "-S", "-c", _IMPORT_ALL, str(root)])):
        problems[cause] = []
    return HookTrial(list(commands), problems)


def _scratch_user(scratch: Path, root: Path) -> dict[str, str]:
    """The client's environment for a hook, with nothing of the user's but their interpreter."""
    home = scratch / "home"
    for folder in (home, scratch / "project"):
        folder.mkdir()
    (home / "any-guards").touch()  # or the launcher would skip PreToolUse
    if os.path.isfile(home_path("python")):
        shutil.copy(home_path("python"), home)
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("CLAUDE")},
        "AFTERWORD_HOME": home.as_posix(),
        "CLAUDE_CONFIG_DIR": str(scratch / "config"),
        "CLAUDE_PLUGIN_ROOT": root.as_posix(),
        "CLAUDE_PROJECT_DIR": str(scratch / "project"),
        "TMPDIR": str(scratch),
    }


def _send(event: str, command: str, scratch: Path, env: dict[str, str]) -> str:
    payload = {
        "session_id": _SESSION,
        "transcript_path": str(scratch / f"{_SESSION}.jsonl"),
        "cwd": env["CLAUDE_PROJECT_DIR"],
        "hook_event_name": event,
        **_PAYLOADS[event],
    }
    return _run([hook_shell(), "-c", command], json.dumps(payload), env)


def _run(command: list[str], payload: str = "", env: dict[str, str] | None = None) -> str:
    """What went wrong, or ""."""
    try:
        done = subprocess.run(command, input=payload.encode(), env=env, capture_output=True, timeout=_TIMEOUT)
        json.loads(done.stdout or b"{}")
    except subprocess.TimeoutExpired:
        return f"no answer in {_TIMEOUT} seconds"
    except OSError as error:
        return f"cannot run {command[0]}: {error.strerror}"
    except ValueError:
        return "the answer is not JSON"
    if not done.returncode:
        return ""
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return clip(one_line(said), 300) or f"exit code {done.returncode}"
