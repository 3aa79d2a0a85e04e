"""A scratch user: their commands, their hooks, and all of their files."""

from __future__ import annotations

import itertools
import json
import os
import re
import shutil
from pathlib import Path

from tests.faults.process import Hook, run
from tests.support.markers import put

SESSION = "5e551011-0000-4000-8000-000000000001"

# In our home: what is worked out again, or swept away, without anyone missing it.
_WORKING_FILES = re.compile(
    r"/\.afterword/(bundles|cache|changes|drafts|index|locks|plans|sessions|unwatched)/"
    r"|/\.afterword/(any-guards|format|last-sweep|pending-change|places\.json|plugin-root|welcomed)$"
    r"|/\.afterword/projects/[^/]+/(index/|(marker-index|marker-problems|outcomes|own-pages|proposals-plan)\.json)"
    r"|/\.afterword/.*last-good\.json$"  # compiled from the lessons, as the index is
    r"|/\.afterword/.*(lock|\.tmp)$|faults\.log$"
)
_TIME = re.compile(r"\b\d{10}\.\d+|\d{4}-?\d\d-?\d\d([T -]\d\d:?\d\d[\d:.Z+-]*)?|\b\d\d:\d\d\b")
_PLAN = re.compile(r"\b[0-9a-f]{8}\b")


class User:
    def __init__(self, home: Path, project: Path):
        self.home, self.project = home, project
        self.ours, self.config = home / ".afterword", home / ".claude"
        self.memory = self.config / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory"
        self._drafts = itertools.count(1)

    def run(self, job, **options):
        return run(job, **options)

    def do(self, *arguments):
        done = self.run(arguments)
        assert done.code == 0, f"{arguments}: {done.err}"
        return done

    def plan(self, *arguments):
        return self.do(*arguments, "--json").json["plan"]

    def hook(self, event, **payload):
        common = {"session_id": SESSION, "transcript_path": "", "cwd": str(self.project)}
        return Hook(event, {**common, "hook_event_name": event, **payload})

    def decision_on(self, command):
        """What the guards say to a command, once the user has sent a prompt."""
        self.run(self.hook("UserPromptSubmit", prompt="go on"))
        if not (self.ours / "any-guards").exists():
            return None  # the launcher stops here
        done = self.run(self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}))
        return done.json["hookSpecificOutput"].get("permissionDecision") if done.out else None

    def line(self, text):
        """Every short text in a job passes through here, so that a test can add to it."""
        return text

    def text(self, text):
        """The same, for text that may be long."""
        return text

    def put(self, name, text):
        return put(self.project / name, text)

    def draft(self, **fields):
        return put(self.ours / "drafts" / f"draft-{next(self._drafts)}.json", json.dumps(fields))

    def files(self):
        """The bytes of each file, and None for each folder. Of git's own, only what we write."""
        found = {}
        for folder, folders, names in itertools.chain(os.walk(self.home), os.walk(self.project)):
            if folder.endswith("/.git"):
                folders[:], names = {"info"} & set(folders), []
            found[folder] = None
            for path in (f"{folder}/{name}" for name in names):
                if os.path.isfile(path) and not os.path.islink(path):
                    with open(path, "rb") as file:
                        found[path] = file.read()
        return found

    def restore(self, files):
        now = self.files()
        for path in sorted(now.keys() - files.keys(), reverse=True):
            (shutil.rmtree if now[path] is None else os.unlink)(path)
        for path, data in files.items():
            if data is None:
                os.makedirs(path, exist_ok=True)
            elif now.get(path) != data:
                Path(path).write_bytes(data)

    def kept(self):
        """The files that matter, in a form that is the same each time that a job is run."""
        files = self.files().items()
        return {
            timeless(path): timeless(data.decode(errors="replace"))
            for path, data in files
            if data is not None and not _WORKING_FILES.search(path)
        }


def timeless(text):
    """Times and random ids get the same stand-in, since an id can look like a date."""
    return _PLAN.sub("X", _TIME.sub("X", text))


def assert_explained(done):
    """It worked, or says in one line why not."""
    assert done.code in (0, 1), done.err
    assert "Unexpected" not in done.err and "Traceback" not in done.err, done.err
    if done.code:
        assert re.fullmatch(r"afterword: .+\n", done.err), done.err
