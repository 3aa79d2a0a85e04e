"""Write format-N-VERSION.json, a complete home as this version stores it: python -m tests.stored.write_home

Run it for each version that has a new format or a new kind of file. A released copy is never written again.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from learning import __version__
from learning.base.home import FORMAT
from tests.faults import jobs
from tests.faults.process import Hook, kill
from tests.faults.user import SESSION, User
from tests.stored.archive import pack
from tests.support.guards import write_lesson
from tests.support.lessons import LESSON, MEMORY
from tests.support.markers import definition, leave, marker, put
from tests.support.picking import stand_in_from
from tests.support.plugin import GIT_IDENTITY, git
from tests.support.transcripts import Conversation
from tests.workflows.prose import story

THIS_VERSION = Path(__file__).with_name(f"format-{FORMAT}-{__version__}.json")

BEFORE_A_TAG = [
    {"command": "git tag", "check": "./no-such-linter", "unless": {"prompt": "hotfix"}},
    {"at": "finish", "after": "git tag", "changed": "*.go", "min_lines": 20, "needs": {"ran": "make notes"}},
    {"prompt": "/release", "action": "tell"},
]


class Settled(User):
    """One job does not set the scene again over what another has written."""

    def put(self, name, text):
        keep = (self.project / name).exists() and name != "post.md"
        return self.project / name if keep else super().put(name, text)


def live_in(user):
    """Do everything once. Returns the commands that carry out the plans which are left waiting."""
    waiting = {"analyst": jobs.apply_analyst(user)}
    (user.home / ".codex").mkdir()
    user.do(*jobs.file_the_issue(user))
    user.run(jobs.session_start(user))
    user.do(*jobs.verdicts_write(user))
    user.do(*jobs.seal(user))
    waiting["prose"] = _second_piece(user)
    for job in (jobs.apply_prose, jobs.prose_import, jobs.prose_register):
        user.do(*job(user))
    for job in (jobs.config, jobs.apply_lessons, jobs.trust, jobs.apply_rule, jobs.save, jobs.setup):
        user.do(*job(user))
    _save_to_a_team_repo(user)
    everywhere = {
        **LESSON,
        "title": "Never use sudo",
        "scope": "global",
        "guard": {"command": "sudo", "action": "ask"},
    }
    user.do("apply", user.plan("propose", user.draft(candidates=[everywhere])), "--select=all", "--yes")
    checked = {**LESSON, "title": "Lint before a tag", "guard": BEFORE_A_TAG}
    user.do("apply", user.plan("propose", user.draft(candidates=[checked])), "--select=all")
    user.do("guard", "off", "lesson_theirs")
    user.do("hooks", "off", "recall", "--project")
    user.do("hooks", "on", "reminders")

    user.do("moved", user.home / "old-shop")
    _retire_a_rule(user)
    _launch_where_memory_is_elsewhere(user)

    _converse(user)
    _read_the_history_and_ask(user)
    for command in ("scan", "digest", "report", "report --html"):
        user.do(*command.split())
    write_lesson(user.project / ".aprende" / "lessons", "lesson_no-yarn", "{command: yarn, action: deny}")
    write_lesson(user.memory, "lesson_by-hand", "{command: bower, action: deny}", title="Shun bower")
    user.do("guard", "list")
    leave(user.project, marker("unsaved", body="This one waits."))
    user.draft(candidates=[MEMORY])
    return {
        **waiting,
        "lessons": ("apply", user.plan("propose", user.draft(candidates=[MEMORY])), "--select=all"),
        "review": ("apply", user.plan("review"), "--select=retire", "--select=stop"),
        "knowledge": jobs.apply_knowledge(user),
        "trust": ("trust", "--apply", user.plan("trust"), "--select=all"),
        "install": ("setup", "--apply", user.plan("setup", "--remove"), "--select=all", "--yes"),
    }


def die_half_way(user):
    job, start = ("config", "model", "never-set"), user.files()
    last_step = max(n for n, (_, path) in enumerate(user.run(job).steps) if path.endswith("pending-change"))
    user.restore(start)
    user.run(job, fault=kill, at=last_step)


def _second_piece(user):
    """One that has snapshots, edits before and after Claude's last write, and a plan."""
    piece = put(user.project / "second.md", story.DRAFT.replace("Bread", "Rye"))
    for stage in ("post-review", "post-fixes"):
        user.do("prose", "snapshot", stage, piece)
    put(piece, story.EDITED.replace("Bread", "Rye bread"))
    edit = {"file_path": str(piece), "old_string": "# Rye", "new_string": "# Rye bread"}
    user.run(user.hook("PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="t3", tool_response={}))
    case = user.do("prose", "prepare", piece, "--json").json
    draft = put(Path(case["draft"]), json.dumps(story.report(apply=[story.ENDING])))
    return "apply", user.plan("prose", "propose", case["case"], draft), "--select=yes"


def _save_to_a_team_repo(user):
    """Git is busy, so the commit stays to be made."""
    team = put(user.config / "agents" / "ops.md", definition("ops")).parent
    for command in ("init -q", "add ops.md", "commit -qm Start"):
        git(team, *command.split())
    put(team / ".git" / "index.lock", "")
    user.do("config", "team-repo", team)
    learning = {"topic": "paging", "kind": "pattern", "body": "Page the on-call first.", "agent": "ops"}
    to_skill = {"topic": "tags", "kind": "pattern", "body": "Sign each tag.", "skill": "ship"}
    user.do("save", "--draft", user.draft(learnings=[learning, to_skill]))
    shutil.rmtree(team / ".git")


def _retire_a_rule(user):
    rule = user.draft(name="no-fridays", rule="Never deploy on a Friday.")
    user.do("apply", user.plan("rule", rule), "--select=all")
    user.do("lessons", "retire", "no-fridays")


def _launch_where_memory_is_elsewhere(user):
    settings = {"autoMemoryDirectory": str(user.home / "web-memory")}
    web = put(user.project / "web" / ".claude" / "settings.json", json.dumps(settings)).parents[1]
    user.run(user.hook("SessionStart", source="startup", cwd=str(web)), before=lambda: os.chdir(web))


def _read_the_history_and_ask(user):
    """As the model of a later conversation, whose list gets an unclear reply."""
    later = Conversation(user.project)
    later.user("/aprende --history")
    live = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": later.session}

    def run(*arguments):
        return user.run(arguments, before=lambda: os.environ.update(live)).out

    run("history")
    repeat = {"repeats": "lesson_never-use-sudo", "source_excerpt": "I told you, no sudo."}
    listed = run("propose", user.draft(candidates=[repeat, MEMORY]))
    user.run(user.hook("Picker", tool_name="AskUserQuestion", tool_input=stand_in_from(listed)))
    later.assistant(listed)
    later.user("the one about commits, I suppose")
    run("apply", listed.split()[-1], "--reading=2")


def _converse(user):
    talk = Conversation(user.project, session=SESSION)
    talk.user("No, use uv here, not pip.")
    talk.assistant("Understood.")
    for hook in (
        user.hook("UserPromptSubmit", prompt="No, use uv here, not pip."),
        user.hook("UserPromptSubmit", prompt="I told you, never use pip here."),
        jobs.bash(user, "PreToolUse", "npm install"),
        jobs.bash(user, "PreToolUse", "git tag v1", transcript_path=str(talk.path)),
        jobs.bash(user, "PostToolUseFailure", "pip install x", error="Exit code 127\npip: not found"),
        user.hook("Stop", stop_hook_active=False),
        Hook("Stop", ["not a payload"]),
    ):
        user.run(hook)


def write_archive(user):
    waiting = live_in(user)
    die_half_way(user)
    shutil.rmtree(user.home / "programs")
    return pack(user, waiting={kind: list(map(str, command)) for kind, command in waiting.items()})


def main():
    with tempfile.TemporaryDirectory(suffix=".stored") as scratch:
        home, project = (Path(scratch, name).resolve() for name in ("home", "shop"))
        (home / ".claude").mkdir(parents=True)
        project.mkdir()
        path = f"{home / 'programs'}{os.pathsep}{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(GIT_IDENTITY, PATH=path, HOME=str(home), TMPDIR=scratch)
        os.chdir(project)
        git(project, "init", "-q", "-b", "main")
        user = Settled(home, project)
        archive = write_archive(user)
    THIS_VERSION.write_text(archive, encoding="utf-8")
    print(f"Wrote {THIS_VERSION}")


if __name__ == "__main__":
    main()
