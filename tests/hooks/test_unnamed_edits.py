"""A guard on a folder holds when a command at the root is handed its files."""

import subprocess

import pytest

from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.hooks.test_remembering import Agent
from tests.support.guards import write_lesson
from tests.support.plugin import git

GENERATED = "{path: 'src/gen/**', action: deny}"


@pytest.fixture
def guarded(project):
    for name in ("src/gen/a.py", "src/gen/.hidden", "src/b.py"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(f"old = 1  # {name.rpartition('/')[2].strip('.')}\n")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")

    def guarded(guard=GENERATED):
        refresh_index(Project.at(project), [write_lesson(Project.at(project).memory, guard=guard)])
        return Agent(project)

    return guarded


def said_after(agent, command):
    """What the agent and the user are told once the command has really run."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}
    assert agent.hook("PreToolUse", **call) == {}
    subprocess.run(["sh", "-c", command], cwd=agent.cwd, check=True)
    reply = agent.hook("PostToolUse", **call)
    return reply.get("hookSpecificOutput", {}).get("additionalContext", ""), reply.get("systemMessage", "")


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("grep -rl old . | xargs sed -i s/old/new/", "deny"),
        ("rg -l 'old = 1' | xargs sed -i s/old/new/", "deny"),
        ("git grep -lz old | xargs -0 sed -i s/old/new/", "deny"),
        ("git ls-files '*.py' | xargs sed -i s/old/new/", "deny"),
        ("find . -type f -exec sed -i s/old/new/ {} +", "deny"),
        ("grep -rl b.py . | xargs sed -i s/old/new/", None),
        ("grep -rlw ol . | xargs sed -i s/old/new/", None),
        ("grep -rl --exclude-dir=gen old . | xargs sed -i s/old/new/", None),
        ("grep -rl old . | grep -v gen | xargs sed -i s/old/new/", None),
        ("rg -l hidden | xargs sed -i s/old/new/", None),
        ("git ls-files '*.md' | xargs sed -i s/old/new/", None),
        ("git ls-files --modified | xargs sed -i s/old/new/", None),
    ],
)
def test_a_plain_search_is_known_beforehand(guarded, command, decision):
    assert guarded().decision(command) == decision


@pytest.mark.parametrize(
    "command",
    [
        "grep -rl 'o[l]d' --include='*.py' . | xargs sed -i.bak s/old/new/",
        "find . -size -9 -path '*a.py' -exec sed -i.bak s/old/new/ {} +",
        "sed -i.bak s/old/new/ $(git ls-files)",
        'git ls-files | while read f; do rm "$f"; done',
    ],
)
def test_any_other_is_found_out_afterwards(guarded, command):
    to_agent, to_user = said_after(guarded(), command)
    assert "`src/gen/a.py`" in to_agent and "Take back" in to_agent and "b.py" not in to_agent
    assert "`src/gen/a.py`" in to_user and "lesson_use-pnpm" in to_user


EDIT_ALL = "git ls-files | sort | xargs perl -pi -e "


def test_a_file_that_was_changed_earlier_and_not_now_is_not_held_against_the_agent(guarded, project):
    (project / "src/gen/a.py").write_text("regenerated = 1\n")
    agent = guarded()
    assert said_after(agent, EDIT_ALL + "s/b.py/c.py/") == ("", "")
    assert "`src/gen/a.py`" in said_after(agent, EDIT_ALL + "s/regenerated/edited/")[0]


@pytest.mark.parametrize(
    ("guard", "speaks"),
    [
        ("{path: 'src/gen/**', text: new, action: deny}", True),
        ("{path: 'src/gen/**', text: other, action: deny}", False),
        ("{path: 'src/gen/**', unless: {command: perl}, action: deny}", False),
        ("{path: 'src/gen/**', branch: release, action: deny}", False),
    ],
)
def test_the_rest_of_the_guard_still_counts(guarded, guard, speaks):
    assert bool(said_after(guarded(guard), EDIT_ALL + "s/old/new/")[0]) == speaks


def test_a_reminder_gives_the_lesson_and_asks_nothing(guarded):
    to_agent, to_user = said_after(guarded("{path: 'src/gen/**'}"), EDIT_ALL + "s/old/new/")
    assert ("Use pnpm" in to_agent, "Take back" in to_agent, to_user) == (True, False, "")


@pytest.mark.parametrize(
    "command",
    [
        'git ls-files | while read f; do echo x >> "$f"; done',
        'f=$(ls src/gen/a*); cp src/b.py "$f"',
        'f=$(ls src/gen/a*); sed s/old/new/ "$f" > new && mv new "$f"',
        "git ls-files | sort | xargs git rm -q",
        "bash -c 'sed -i.bak s/old/new/ src/{gen,gen}/a.py'",
    ],
)
def test_so_is_any_other_way_to_write_a_file_that_the_line_does_not_name(guarded, command):
    assert "`src/gen/a.py`" in said_after(guarded(), command)[0]


def test_a_file_that_git_no_longer_lists_is_missed_no_more(guarded, project):
    (project / "src/gen/new.py").write_text("x")
    assert "`src/gen/new.py`" in said_after(guarded(), "git ls-files -o | sort | xargs rm")[0]


def test_a_generator_may_send_its_log_to_a_variable(guarded, project):
    (project / "generate").write_text("echo new > src/gen/a.py")
    assert said_after(guarded(), 'log=$(mktemp); sh generate > "$log"') == ("", "")


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("git add .", "deny"),
        ("cd src && git add -A", "deny"),
        ("git add -f .e*", "deny"),
        ("cat .e*", "deny"),
        ("git add -u", None),
        ("git add src", None),
    ],
)
def test_a_file_that_is_added_or_read_need_not_be_named(guarded, project, command, decision):
    (project / ".env").write_text("A=1")
    agent = guarded("[{command: git add, path: .env, action: deny}, {read: .env, action: deny}]")
    assert agent.decision(command) == decision


def test_git_add_leaves_out_what_is_ignored(guarded, project):
    (project / ".env").write_text("A=1")
    (project / ".gitignore").write_text(".env")
    assert guarded("{command: git add, path: .env, action: deny}").decision("git add .") is None


def test_a_paused_guard_says_nothing_afterwards(guarded, afterword):
    agent = guarded()
    afterword("guard", "off", "lesson_use-pnpm")
    assert said_after(agent, EDIT_ALL + "s/old/new/") == ("", "")


def test_what_the_user_has_allowed_is_not_to_be_taken_back(guarded):
    agent = guarded("{path: 'src/gen/**', action: ask}")
    command = "git ls-files | xargs perl -pi -e s/old/new/"
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "t1"}
    assert agent.hook("PreToolUse", **call)["hookSpecificOutput"]["permissionDecision"] == "ask"
    subprocess.run(["sh", "-c", command], cwd=agent.cwd, check=True)
    assert agent.hook("PostToolUse", **call) == {}


@pytest.mark.parametrize(("search", "decision"), [("grep -rl", "deny"), ("git grep -l", None)])
def test_only_git_grep_passes_over_an_untracked_file(guarded, project, search, decision):
    (project / "src/gen/new.py").write_text("fresh")
    assert guarded().decision(f"{search} fresh . | xargs sed -i s/fresh/new/") == decision
