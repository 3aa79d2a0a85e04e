"""The plugin's own files, used as the client uses them."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
GIT_IDENTITY = {
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.invalid",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.invalid",
    "GIT_CONFIG_NOSYSTEM": "1",
}


@dataclass(frozen=True)
class Result:
    """How a command or a hook ended."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, f"exit {self.code} with no output: {self.err}"
        return json.loads(self.out)


def git(folder: Path, *args: str) -> str:
    command = ["git", "-c", "safe.directory=*", "-C", str(folder), *args]
    env = {**os.environ, **GIT_IDENTITY}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


def publish(folder: Path, version: str | None = None) -> Path:
    """Commit the working tree, without its tests, to a git repository at `folder`."""
    names = git(REPO, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in names:
        if (REPO / name).is_file() and not name.startswith(("tests/", "benchmarks/")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, folder / name)
    if version:
        for manifest in (folder / "plugin.json", folder / ".claude-plugin" / "plugin.json"):
            manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "version": version}))
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Publish")
    return folder


def commands_in(markdown: str) -> list[str]:
    """Each `afterword ...` that is a code span or a line of a fenced block, in order."""
    found = []
    for index, part in enumerate(re.split(r"^ *```.*$", markdown, flags=re.M)):
        if index % 2:
            found += re.findall(r"^ *(?:\$ )?(?:\./bin/)?(afterword .*)$", part.replace("\\\n", ""), re.M)
        else:
            spans = (span.replace("\n", " ") for span in re.findall(r"`([^`]+)`", part))
            found += [span for span in spans if span.startswith("afterword ")]
    return [re.sub(r" +", " ", command).strip() for command in found]


def skill_commands(skill: str) -> list[str]:
    """The commands that a skill's page gives."""
    page = (REPO / "skills" / skill / "SKILL.md").read_text(encoding="utf-8")
    return commands_in(page.split("\n---\n", 1)[1])


def skill_command(skill: str, start: str, **placeholders: object) -> str:
    """A skill's first command that begins `afterword <start>`, with each `PLAN` or `<plan>` filled in."""
    matches = [command for command in skill_commands(skill) if command.startswith(f"afterword {start}")]
    assert matches, f"/{skill} gives no `afterword {start}`"
    command = matches[0]
    for name, value in placeholders.items():
        command, count = re.subn(rf"<{name}>|\b{name}\b", str(value).replace("\\", r"\\"), command)
        assert count, f"`{command}` has no placeholder {name}"
    return command


def run_hook(event: str, payload: dict | bytes, root: Path = REPO, **env: str) -> Result:
    """Run what hooks.json registers for an event, in the current folder. Bytes are sent as they are."""
    tool = "Bash"
    if isinstance(payload, dict):
        tool = payload.get("tool_name", tool)
        common = {"session_id": "test-session", "transcript_path": "", "cwd": os.getcwd()}
        payload = json.dumps({**common, "hook_event_name": event, **payload}).encode()
    client = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PROJECT_DIR": os.getcwd()}
    env = {"AFTERWORD_PYTHON": sys.executable, **os.environ, **client, **env}
    code, out, err = 0, "", ""
    for group in json.loads((root / "hooks" / "hooks.json").read_text())["hooks"][event]:
        if not re.fullmatch(group.get("matcher", ".*"), tool):
            continue
        for hook in group["hooks"]:
            done = subprocess.run(
                ["/bin/sh", "-c", hook["command"]], input=payload, env=env, capture_output=True
            )
            code, out, err = code or done.returncode, out + done.stdout.decode(), err + done.stderr.decode()
    return Result(code, out, err)
