"""`afterword setup` in a terminal."""

import json
import os
import shutil
import sys
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from learning import __version__
from learning.hosts import plugin_copies
from learning.hosts.claude import claude_setup
from tests.support.machine import run
from tests.support.plugin import git, publish, run_hook

EVERYTHING = ["plugin", "permissions", "sandbox", "command", "markers", "private"]
THEIRS = '{\n  "model": "opus",\n  "permissions": {\n    "allow": [\n      "Bash(ls *)"\n    ]\n  }\n}\n'


@pytest.fixture
def settings(home, project):
    return home / ".claude" / "settings.json"


@pytest.fixture
def choose(afterword, project):
    """Run setup and say yes to the offers with these names."""

    def chosen(*names, flag=None):
        listed = afterword("setup", *filter(None, [flag]), "--json").json
        numbers = {offer["name"]: str(offer["number"]) for offer in listed["offers"]}
        done = afterword("setup", "--apply", listed["plan"], "--select", ",".join(map(numbers.get, names)))
        assert done.code == 0, done.err
        return done

    return chosen


def offered(afterword, *flags):
    return [offer["name"] for offer in afterword("setup", *flags, "--json").json["offers"]]


def user_files(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if ".afterword" not in path.parts}


def test_the_offers_fit_a_narrow_terminal(afterword, project):
    shown = afterword("setup", input="none\n")
    details = [line for line in (shown.out + shown.err).splitlines() if line.startswith("   ")]
    assert len(details) > len(EVERYTHING)
    assert all(len(line) < 80 or len(line.split()) == 1 for line in details)


def test_only_what_is_chosen_is_done(afterword, home, settings):
    done = afterword("setup", input="3\n")
    assert "3. Run the afterword command outside the sandbox" in done.err
    assert json.loads(settings.read_text()) == {"sandbox": {"excludedCommands": ["afterword *"]}}
    assert list(user_files(home)) == [settings]
    assert offered(afterword) == [name for name in EVERYTHING if name != "sandbox"]


def test_the_last_word_says_whether_the_plugin_will_load(choose):
    assert "not registered" in (first := choose("permissions").out)
    assert "new conversation" not in first
    assert "start a new conversation" in (second := choose("plugin").out)
    assert "/aprende --history" in second


@pytest.mark.parametrize(("flags", "reply"), [((), "y\n"), (("--yes",), "")])
def test_a_plain_yes_installs_nothing_that_writes_unasked(afterword, project, flags, reply):
    assert "/aprende --history" in afterword("setup", *flags, input=reply).out
    assert offered(afterword) == ["markers", "private"]


def test_yes_does_not_take_an_optional_part_that_is_the_last_one_left(afterword):
    for _ in range(2):
        assert afterword("setup", "--yes").code == 0
    assert offered(afterword) == ["markers"]


@pytest.mark.parametrize("reply", ["none\n", "", "maybe\nperhaps\n"])
def test_without_a_yes_nothing_changes(afterword, home, project, reply):
    before = user_files(home, project)
    afterword("setup", input=reply)
    assert user_files(home, project) == before


def test_a_second_run_has_nothing_to_offer(afterword, project):
    afterword("setup", "--select", "all")
    assert afterword("setup").out == "Everything is set up.\n"


def test_the_pre_approved_apply_will_not_carry_it_out(afterword, settings):
    plan = afterword("setup", "--json").json["plan"]
    refused = afterword("apply", plan, "--select", "all")
    assert refused.code == 1
    assert f"afterword setup --apply {plan}" in refused.err
    assert not settings.exists()


@pytest.mark.parametrize(
    "saved",
    [
        None,
        b"{}",
        THEIRS.encode(),
        THEIRS.rstrip().encode(),
        THEIRS.replace("\n", "\r\n").encode("utf-8-sig"),
        THEIRS.replace("  ", "\t").encode("utf-16"),
        '{"env":{"WHO":"María \\u00e9"},"n":1.50,"sandbox":{"excludedCommands":[]}}'.encode(),
        '{"env": {"WHO": "María"}}'.encode("cp1252"),
        b'{"permissions": {"allow": ["Edit(~/.afterword/drafts/**)"]}}',
    ],
)
@pytest.mark.parametrize("reverse", [("setup", "--remove", "--select", "all"), ("undo",)])
def test_everything_can_be_reversed_to_the_byte(afterword, home, project, settings, saved, reverse):
    if saved:
        settings.write_bytes(saved)
    before = user_files(home, project)
    assert afterword("setup", "--select", "all").code == 0
    assert offered(afterword) == []
    assert afterword(*reverse).code == 0
    assert user_files(home, project) == before
    assert offered(afterword) == EVERYTHING


def test_removal_works_after_our_home_was_deleted(afterword, choose, home, settings):
    choose("permissions", "sandbox", "private")
    shutil.rmtree(home / ".afterword")
    choose("permissions", "sandbox", "private", flag="--remove")
    assert "afterword" not in settings.read_text() + Path(".git/info/exclude").read_text()
    assert afterword("setup", "--remove").out == "Nothing that setup added is left.\n"


@pytest.mark.parametrize(("flag", "code"), [("--remove", 0), ("--purge", 1)])
def test_a_yes_removes_everything_but_does_not_purge(afterword, choose, settings, flag, code):
    choose("permissions", "sandbox")
    assert afterword("setup", flag, input="y\n").code == code
    assert (settings.exists() and "afterword" in settings.read_text()) == bool(code)


def test_removal_keeps_what_the_user_added_since(afterword, choose, settings):
    choose("permissions", "sandbox")
    edited = json.loads(settings.read_text())
    edited["permissions"]["allow"].insert(2, "Bash(afterword undo *)")
    settings.write_text(json.dumps(edited))
    afterword("setup", "--remove", "--select", "all")
    assert json.loads(settings.read_text()) == {"permissions": {"allow": ["Bash(afterword undo *)"]}}


def test_settings_kept_as_a_link_stay_one(choose, home, settings):
    (home / "dotfiles.json").write_text(THEIRS)
    settings.symlink_to(home / "dotfiles.json")
    choose("sandbox")
    assert settings.is_symlink()
    assert "excludedCommands" in (home / "dotfiles.json").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  // mine\n  "a": 1\n}', "a comment on line 2"),
        ('{"a": 1 /* mine */}', "a comment on line 1"),
        ('{"a": [1, ]}', "a trailing comma"),
        ('{"a": ', "invalid JSON"),
        ("[]", "no JSON object"),
        ("[" * 200_000, "nested too deeply"),
        ('{"permissions": []}', 'an object at "permissions"'),
        ('{"permissions": null}', 'an object at "permissions"'),
        ('{"permissions": {"allow": "Bash"}}', 'a list at "permissions.allow"'),
    ],
    ids=lambda value: value[:25],
)
def test_settings_that_the_client_would_reject_get_one_line(afterword, settings, text, cause):
    settings.write_text(text)
    done = afterword("setup", "--select", "all")
    assert (done.code, done.err.count("\n"), settings.read_text()) == (1, 1, text)
    assert cause in done.err


def test_no_rule_approves_a_command_that_should_prompt():
    commands = [rule[len("Bash(") : -1] for rule in claude_setup.allow_rules() if rule.startswith("Bash(")]
    assert "afterword apply *" in commands
    approved = {command.split()[1] for command in commands}
    assert approved.isdisjoint({"*", "setup", "undo", "config", "hooks", "trust", "report", "scan"})


def test_rules_follow_the_skills_from_version_to_version(choose, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(plugin_copies, "plugin_files", lambda: tmp_path)
    page = tmp_path / "skills" / "one" / "SKILL.md"
    page.parent.mkdir(parents=True)
    for name in ("old", "new"):
        tools = f"Read, Bash(git *), Bash(afterword *), Bash(afterword {name}), Bash(afterword {name} *)"
        page.write_text(f"---\nname: one\nallowed-tools: {tools}\n---\n")
        choose("permissions")
    assert sorted(json.loads(settings.read_text())["permissions"]["allow"]) == [
        "Bash(afterword new *)",
        "Edit(~/.afterword/drafts/**)",
        "Read(~/.afterword/bundles/**)",
        "Skill(afterword:one)",
    ]


@pytest.mark.parametrize(
    ("folder", "user_home", "spelled"),
    [
        (PurePosixPath("/home/a/.afterword"), PurePosixPath("/home/a"), "~/.afterword"),
        (PurePosixPath("/data/[a]"), PurePosixPath("/home/a"), r"//data/\[a\]"),
        (PureWindowsPath(r"C:\Users\a\.afterword"), PureWindowsPath(r"c:\users\a"), "~/.afterword"),
        (PureWindowsPath(r"D:\state\aw"), PureWindowsPath(r"C:\Users\a"), "//d/state/aw"),
    ],
)
def test_rules_name_the_home_wherever_it_is(folder, user_home, spelled):
    assert claude_setup.rule_path(folder, user_home) == spelled


def test_the_command_on_the_path_follows_the_plugin(choose, home, tmp_path):
    assert 'export PATH="$HOME/.local/bin:$PATH"' in choose("command").out
    command, env = home / ".local/bin/afterword", {**os.environ, "AFTERWORD_PYTHON": sys.executable}
    assert __version__ in run(command, "--version", env=env).out

    moved = publish(tmp_path / "Ana María" / "next version")
    (moved / "learning" / "__init__.py").write_text('__version__ = "99"\n')
    run_hook("SessionStart", {"source": "startup"}, moved)
    assert "version 99" in run(command, "--version", env=env).out

    moved.rename(tmp_path / "gone")
    lost = run(command, "--version", env=env)
    assert (lost.code, "Start Claude Code once" in lost.err) == (1, True)


def test_another_installers_command_is_left_alone(afterword, home, project):
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/afterword").write_text("#!/usr/bin/python\n")
    assert "command" not in offered(afterword) + offered(afterword, "--remove")


def test_a_private_wiki_is_ignored_in_every_worktree(choose, project, monkeypatch):
    (project / ".claude/wiki").mkdir(parents=True)
    (project / ".claude/wiki/old.md").touch()
    git(project, "add", ".")
    git(project, "commit", "-m", "Begin")
    git(project, "worktree", "add", "../second")
    monkeypatch.chdir(project.parent / "second")
    assert "git rm -r --cached .claude/wiki/" in choose("private").out
    names = [".claude/journal/a.md", ".claude/wiki/a.md", "CLAUDE.local.md"]
    assert git(project, "check-ignore", *names, "CLAUDE.md").split() == names
    assert git(project, "status", "--porcelain") == ""


def test_outside_git_there_is_nothing_to_keep_private(afterword):
    assert offered(afterword) == EVERYTHING[:-1]


def test_purge_deletes_our_home_and_keeps_learnings(afterword, home, project):
    (project / "CLAUDE.md").write_text("- Use pnpm\n")
    before = user_files(home, project)
    afterword("setup", "--select", "all")
    for name in ("registers/personal.md", "learning/snapshots/draft.md"):
        path = home / ".afterword" / "prose" / name
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    done = afterword("setup", "--purge", "--select", "all")
    assert not (home / ".afterword").exists()
    assert user_files(home, project) == {**before, home / "afterword-prose/registers/personal.md": b"mine"}
    assert "~/afterword-prose" in done.out
    assert "undo" not in done.out


@pytest.mark.parametrize("folder", [Path.home, Path.cwd])
def test_purge_refuses_a_home_that_is_not_only_ours(afterword, project, monkeypatch, folder):
    monkeypatch.setenv("AFTERWORD_HOME", str(folder()))
    done = afterword("setup", "--purge", "--select", "all")
    assert (done.code, "holds more than" in done.err) == (1, True)
    assert (project / ".git").exists()
