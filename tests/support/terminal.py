"""The client's interactive screen, for what only the user sees."""

from __future__ import annotations

import json
import subprocess
import time

from tests.support.client import CLIENT, DUMMY_KEY, Host
from tests.support.fake_api import Json


class Terminal:
    """The interactive client in a private tmux server: what the user really sees."""

    def __init__(self, host: Host, *args: str, size: tuple[int, int] = (140, 70)) -> None:
        self.host = host
        state_file = host.config / ".claude.json"
        state: Json = json.loads(state_file.read_text()) if state_file.exists() else {}
        state |= {  # this scratch user has been through first-run set-up
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
        }
        state_file.write_text(json.dumps(state))
        columns, rows = map(str, size)
        self._tmux(
            "new-session", "-d", "-x", columns, "-y", rows, "-c", str(host.project), str(CLIENT), *args
        )

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self._tmux("kill-server")

    def _tmux(self, *args: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.sock", *args]
        # The socket's path is relative because a whole temporary path can exceed the limit on its length.
        done = subprocess.run(command, cwd=self.host.home, env=self.host.env, capture_output=True, text=True)
        return done.stdout

    def screen(self, history: int = 200) -> str:
        return self._tmux("capture-pane", "-p", "-S", f"-{history}")

    def keys(self, *keys: str) -> None:
        if "to cancel" in self.screen(history=0):
            time.sleep(1.5)  # a dialog that has just opened ignores keys, lest typing answer it
        self._tmux("send-keys", *keys)
        time.sleep(0.4)

    def submit(self, text: str) -> None:
        self.keys("-l", text)
        self.keys("Enter")

    def wait_for(self, text: str, timeout: float = 60) -> str:
        deadline = time.monotonic() + timeout
        while text not in (screen := self.screen()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} is not on the screen:\n{screen}")
            time.sleep(0.1)
        return screen
