"""Running `gh`."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from learning.base.errors import AfterwordError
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
    output, said = done.stdout.decode(errors="replace"), visible(done.stderr.decode(errors="replace"))
    if done.returncode == _NEEDS_LOGIN or (done.returncode and "HTTP 401" in said):
        raise AfterwordError("gh is not logged in to GitHub", "Run `gh auth login`, and try again.")
    if done.returncode:
        cause = f"gh {' '.join(arguments[:2])} failed: {clip(one_line(said), 300)}"
        raise GhError(cause, "Mend that and try again.", output)
    return output
