"""Running `gh`, and telling which repositories on GitHub a checkout belongs to."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.base.strings import clip, one_line
from learning.text.inert import visible

_TIMEOUT = 60
_NEEDS_LOGIN = 4  # gh's exit code
# Nobody can answer a prompt here, and the output is parsed.
_PLAIN = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_FORCE_TTY": "",
    "CLICOLOR_FORCE": "0",
    "GH_DEBUG": "0",
}

PUBLIC_HOST = "github.com"
_HOST = r"(?P<host>[A-Za-z0-9][\w.-]*)"
_OWNER_AND_NAME = r"(?P<owner>\w[\w-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
_REMOTE_URL = re.compile(rf"(?:[a-z+]+://)?(?:[^@/]+@)?{_HOST}(?::\d+/|:/?|/){_OWNER_AND_NAME}", re.ASCII)
_TYPED = re.compile(rf"(?:(?:https?://)?{_HOST}/)?{_OWNER_AND_NAME}", re.ASCII)


class GhError(AfterwordError):
    """gh ran and failed. `output` is what it printed all the same."""

    def __init__(self, cause: str, next_step: str, output: str = "") -> None:
        super().__init__(cause, next_step)
        self.output = output


def gh(folder: Path, *arguments: str, stdin: str = "") -> str:
    """gh's output. Name the repository in the arguments: left to itself, gh prefers a fork's upstream."""
    program = shutil.which("gh")
    if not program:
        raise AfterwordError(
            "gh, GitHub's command, is not installed",
            "Install it from cli.github.com and run `gh auth login`.",
        )
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=folder,
            input=stdin.encode(),
            env={**os.environ, **_PLAIN},
            capture_output=True,
            timeout=_TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise GhError(f"gh took over {_TIMEOUT} seconds", "Check the network and try again.") from None
    output = done.stdout.decode(errors="replace")
    said = visible(done.stderr.decode(errors="replace"))
    if done.returncode == _NEEDS_LOGIN or (done.returncode and "HTTP 401" in said):
        raise AfterwordError("gh is not logged in to GitHub", "Run `gh auth login`, and try again.")
    if done.returncode:
        cause = f"gh {' '.join(arguments[:2])} failed: {clip(one_line(said), 300)}"
        raise GhError(cause, "Mend that and try again.", output)
    return output


@dataclass(frozen=True)
class Repository:
    host: str
    owner: str
    name: str

    @classmethod
    def parse(cls, text: str, host: str = PUBLIC_HOST) -> Repository:
        """From OWNER/NAME, HOST/OWNER/NAME or its address."""
        match = _TYPED.fullmatch(text.strip())
        if not match:
            raise AfterwordError(f"{text!r} does not name a repository", "Give it as OWNER/NAME.")
        return cls((match["host"] or host).lower(), match["owner"], match["name"])

    def __str__(self) -> str:
        """As gh's --repo takes it. With its host, so that GH_HOST cannot send it elsewhere."""
        return f"{self.host}/{self.owner}/{self.name}"


def remotes(root: Path) -> dict[str, Repository]:
    """Each remote's repository, by name. Only on hosts that gh knows, so that its token goes to no other."""
    found = {}
    for name, url in re.findall(r"^(\S+)\t(\S+) \(fetch\)", git(root, "remote", "-v"), re.MULTILINE):
        if match := _REMOTE_URL.fullmatch(url):
            host = match["host"].lower()
            if host != PUBLIC_HOST and not url.startswith("http"):
                host = _behind_alias(host)
            if _is_github(root, host):
                found[name] = Repository(host, match["owner"], match["name"])
    return found


def default_repository(root: Path, *preferred: str) -> Repository | None:
    """The one set with `gh repo set-default`, or else the first of the `preferred` remotes, or else any."""
    known = remotes(root)
    for remote, repository in known.items():
        with suppress(GitError):  # it is not set
            chosen = git(root, "config", "--get", f"remote.{remote}.gh-resolved").strip()
            return repository if chosen == "base" else Repository.parse(chosen, repository.host)
    return next((known[name] for name in (*preferred, *known) if name in known), None)


def _is_github(root: Path, host: str) -> bool:
    if host in (PUBLIC_HOST, os.environ.get("GH_HOST")):
        return True
    try:
        return bool(gh(root, "config", "get", "user", "--host", host).strip())
    except AfterwordError:
        return False


def _behind_alias(host: str) -> str:
    """The real host behind a name in ~/.ssh/config, as for two accounts. `ssh -G` connects to nothing."""
    with suppress(OSError, subprocess.SubprocessError):
        settings = subprocess.check_output(
            ["ssh", "-G", host], stderr=subprocess.DEVNULL, timeout=5, text=True
        )
        if real := re.search(r"^hostname (\S+)", settings, re.MULTILINE):
            host = real[1].lower()
    return PUBLIC_HOST if host == f"ssh.{PUBLIC_HOST}" else host
