"""GitHub Copilot CLI, which installs the plugin as it is and runs its hooks."""

import os

from learning.hosts.loose_json import Json

TITLE = "Copilot CLI"


def sent(payload: Json) -> bool:
    # Another agent inherits the variable if it is started from Copilot's shell.
    return bool(os.environ.get("COPILOT_CLI")) and "timestamp" in payload
