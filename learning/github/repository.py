"""Which repositories on GitHub a checkout belongs to. Nothing here uses the network."""

from __future__ import annotations

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from learning.base.errors import AfterwordError
from learning.base.git import GitError, git
from learning.github.gh import gh

PUBLIC_HOST = "github.com"
_HOST = r"(?P<host>[A-Za-z0-9][\w.-]*)"
_OWNER_AND_NAME = r"(?P<owner>\w[\w-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
_REMOTE_URL = re.compile(rf"(?:[a-z+]+://)?(?:[^@/]+@)?{_HOST}(?::\d+/|:/?|/){_OWNER_AND_NAME}", re.ASCII)
_TYPED = re.compile(rf"(?:(?:https?://)?{_HOST}/)?{_OWNER_AND_NAME}", re.ASCII)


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
    """By the remote's name. Only on hosts that gh knows, so that its token goes to no other."""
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
    """People with two accounts give GitHub another name in ~/.ssh/config. `ssh -G` connects to nothing."""
    with suppress(OSError, subprocess.SubprocessError):
        settings = subprocess.check_output(
            ["ssh", "-G", host], stderr=subprocess.DEVNULL, timeout=5, text=True
        )
        if real := re.search(r"^hostname (\S+)", settings, re.MULTILINE):
            host = real[1].lower()
    return PUBLIC_HOST if host == f"ssh.{PUBLIC_HOST}" else host
