"""A check, a push or a change is known however it is spelled, and on whichever system."""

import json
import ntpath
import os
import sys
import unicodedata

import pytest

from learning.guards import spellings
from learning.guards.engine import Engine
from learning.guards.language import parse_guard
from learning.guards.triggers import Surroundings
from learning.hosts.project import Project
from learning.hosts.roots import current_branch
from learning.hosts.tools import ToolUse
from learning.index.compile import refresh_index
from learning.shell import file_change
from learning.shell.steps import steps
from tests.guards.test_matching import meets, runs
from tests.support.guards import Answer, before, write_lesson
from tests.support.plugin import git

GENERATED = {"path": "src/gen/**"}
NOT_ON_MAIN = {"command": "git commit", "branch": "main"}
PUSH_MAIN = {"command": "git push origin main"}


@pytest.fixture
def shop(tmp_path):
    root = tmp_path / "café"
    (root / "src/gen").mkdir(parents=True)
    (root / "src/gen/a.py").write_text("old\n")
    git(root, "init", "-b", "main")
    git(root, "commit", "--allow-empty", "-m", "Start")
    return root


def has_run(check, script, cwd="/srv/shop"):
    return any(spellings.runs([check], step, loosely=True) for step in steps(script, str(cwd)))


@pytest.mark.parametrize(
    ("check", "script"),
    [
        ("yarn test", "yarn workspace api test"),
        ("yarn test", "yarn workspaces foreach -A run test"),
        ("pnpm test", "pnpm -r --filter api test"),
        ("npm test", "npm -w api run test"),
        ("vitest", "pnpm vitest run"),
        ("vitest run", "pnpm --filter api exec vitest run"),
        ("vitest", "npx vitest@3"),
        ("jest", "yarn workspace api jest"),
        ("mvn test", "mvn clean test"),
        ("mvn test", "./mvnw -q verify"),
        ("./gradlew test", "gradle clean :api:test"),
        ("cargo clippy", "cargo +nightly clippy"),
        ("pytest", "docker compose exec app pytest"),
        ("pytest", "docker compose -f ci.yml run --rm -e A=1 app python -m pytest"),
        ("pytest", "docker exec -it -w /app api sh -c 'cd api && uv run pytest'"),
        ("pytest", "kubectl exec api-0 -- pytest"),
        ("pytest", "conda run -n shop pytest"),
        ("pytest", "coverage run -m pytest"),
        ("pytest", "python3.12 -X dev -m pytest"),
        ("pytest", 'PY="uv run python"; $PY -m pytest'),
        ("go test", "some-new-tool run --profile dev -- go test ./..."),
    ],
)
def test_a_check_under_another_name_has_run(check, script):
    assert has_run(check, script)


@pytest.mark.parametrize(
    ("check", "script"),
    [
        ("pytest", "uv run --with pytest mypy; pip install -- pytest; python -m pip install pytest"),
        ("pytest", "docker compose exec -T app which pytest; docker compose exec -d app pytest"),
        ("pytest", "docker compose run pytest ls; docker compose logs pytest"),
        ("pytest", "echo run pytest; git log -- pytest; git commit -m pytest; grep -r exec pytest"),
        ("vitest", "pnpm add -D vitest; yarn why vitest; npm run build -- vitest; pnpm vitest --version"),
        ("yarn test", "yarn workspace test build; yarn add test"),
        ("mvn test", "mvn clean; mvn install -DskipTests"),
        ("gradle test", "gradle build -x test"),
    ],
)
def test_a_check_that_is_only_mentioned_has_not(check, script):
    assert not has_run(check, script)


def test_a_package_script_runs_what_it_holds(tmp_path):
    (tmp_path / "package.json").write_text(
        json.dumps({"scripts": {"test": "tsc && vitest run", "a": "npm run a"}})
    )
    assert has_run("vitest", "pnpm test", tmp_path)
    assert has_run("tsc", "npm run test", tmp_path)
    assert not has_run("vitest", "npm run a; npm run build; bun test", tmp_path)


@pytest.mark.parametrize(
    "script",
    [
        "git push",
        "git push origin",
        "git push -u origin HEAD",
        "git push -o ci.skip origin +@",
        'git push origin "$(git branch --show-current)"',
        "B=$(git rev-parse --abbrev-ref HEAD); git push origin $B",
    ],
)
def test_a_push_of_the_current_branch(shop, script):
    assert runs(PUSH_MAIN, script, root=shop)
    assert not runs(PUSH_MAIN, f"git switch -c tax && {script}", root=shop)
    assert not runs({"command": "git push", "unless": PUSH_MAIN}, script, root=shop)


def test_a_bare_push_arms_a_guard_that_waits_for_that_push(shop):
    guard = parse_guard({"at": "finish", "after": "git push origin main", "needs": {"ran": "gh run watch"}})
    engine = Engine([guard], Surroundings(str(shop)))
    engine.after(ToolUse.shell("git push", str(shop)), ok=True)
    assert engine.finish("Done.", str(shop))


def test_git_s_settings_say_where_a_bare_push_goes(shop):
    assert not runs(PUSH_MAIN, "git push --tags; git push fork HEAD; git push origin HEAD:tax", root=shop)
    git(shop, "switch", "-c", "tax")
    assert runs(PUSH_MAIN, "git push --all", root=shop)
    git(shop, "config", "branch.tax.merge", "refs/heads/main")
    assert not runs(PUSH_MAIN, "git push", root=shop)
    git(shop, "config", "push.default", "upstream")
    assert runs(PUSH_MAIN, "git push", root=shop)
    git(shop, "config", "remote.pushDefault", "fork")
    assert not runs(PUSH_MAIN, "git push", root=shop)


@pytest.mark.parametrize(
    ("script", "is_on_main"),
    [
        ("git worktree add -b tax .worktrees/tax && cd .worktrees/tax && git commit", False),
        ("git worktree add .worktrees/tax -b tax main && git -C .worktrees/tax/src commit", False),
        ("git worktree add .worktrees/tax && cd .worktrees/tax && git commit", False),
        ("git worktree add --detach w main && cd w && git commit", False),
        ("git worktree add -b tax .worktrees/tax && git commit", True),
        ("git worktree add -b tax w && cd w && git switch -c vat && cd .. && git commit", True),
        ("git switch -c tax && git worktree add ../other main && cd ../other && git commit", True),
        ("cd src && git switch -c tax && cd ../docs && git commit", False),
        ("git branch -m tax && git commit", False),
        ("mkdir try && cd try && git init && git commit", False),
        ("git init && git commit", True),
    ],
)
def test_the_branch_that_a_line_has_come_to(shop, script, is_on_main):
    assert runs(NOT_ON_MAIN, script, root=shop) is is_on_main


def test_git_is_asked_for_the_branch_in_the_reftable_format(shop, tmp_path, monkeypatch):
    (shop / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    newer_git = tmp_path / "newer/git"  # the format needs git 2.45
    newer_git.parent.mkdir()
    newer_git.write_text('#!/bin/sh\ncase "$*" in *"branch --show-current") echo main;; esac\n')
    newer_git.chmod(0o755)
    monkeypatch.setenv("PATH", str(newer_git.parent), prepend=os.pathsep)
    assert current_branch(str(shop / "src")) == "main"


@pytest.mark.parametrize(
    "script",
    [
        "git restore src/gen/a.py",
        "git -C src restore --source HEAD~ -SW gen",
        "git checkout HEAD~ src/gen/a.py",
        "git checkout -- src/gen",
        "git clean -fd src/gen",
        "find src/gen -exec sed -i s/a/b/ {} +",
        "find src/gen -mtime -1 -exec rm {} \\;",
        "find . -name '*.py' -print0 | xargs -0 sed -i s/a/b/",
        "grep -rl old src/gen | xargs perl -pi -e s/a/b/",
        "find . -name '*.py' -not -path './.git/*' -exec sed -i s/a/b/ {} +",
        "git ls-files src/gen | xargs rm",
        "sed -i s/a/b/ src/*/a.py",
        'for f in lib/a.py src/gen/*.py; do sed -i s/a/b/ "$f"; done',
        "cp -t src/gen a.py",
        "curl -o src/gen/a.py example.test",
        "make -C lib > src/gen/log",
    ],
)
def test_a_change_by_another_route(shop, script):
    assert runs(GENERATED, script, root=shop)


@pytest.mark.parametrize(
    "script",
    [
        "git restore --staged src/gen/a.py; git checkout main; git checkout -b src/gen; git clean -n src/gen",
        "find src/gen -exec cat {} +; find src/gen -exec cp {} /tmp \\;",
        "find . -name '*.md' -exec sed -i s/a/b/ {} +",
        "find . -name '*.py' -not -path './src/gen/*' -exec sed -i s/a/b/ {} +",
        "find . -name gen -prune -o -name '*.py' -exec sed -i s/a/b/ {} +",
        "grep -rl src/gen lib | xargs sed -i s/a/b/",
    ],
)
def test_what_leaves_the_files_alone(shop, script):
    assert not runs(GENERATED, script, root=shop)


def test_restoring_a_folder_changes_the_files_that_differ(shop):
    git(shop, "add", ".")
    assert not runs(GENERATED, "git restore .", root=shop)
    (shop / "src/gen/a.py").write_text("new\n")
    assert runs(GENERATED, "git restore .", root=shop)


def test_a_link_and_what_it_leads_to_are_one_place(shop):
    (shop / "out").symlink_to("src/gen")
    assert runs(GENERATED, "echo x > out/new.py", root=shop)
    assert runs({"path": "out/**"}, "echo x > src/gen/new.py", root=shop)
    assert not runs({"path": "out/**"}, "echo x > src/new.py", root=shop)


def test_the_hook_and_guard_test_agree(afterword, project):
    (project / "src/gen").mkdir(parents=True)
    (project / "out").symlink_to("src/gen")
    lesson = write_lesson(Project.at(project).memory, guard="{path: src/gen/**, action: deny}")
    refresh_index(Project.at(project), [lesson])
    for script, action in [
        ("echo x > out/a.py", "deny"),
        ("git restore out/a.py", "deny"),
        ("rm a.py", None),
    ]:
        assert (
            before(script).decision == afterword("guard", "test", "--json", script).json["action"] == action
        )
    write = Answer("PreToolUse", tool_name="Write", tool_input={"file_path": str(project / "out/a.py")})
    assert (
        write.decision == afterword("guard", "test", "--json", "--path", "out/a.py").json["action"] == "deny"
    )


@pytest.mark.parametrize(("platform", "expected"), [("darwin", True), ("linux", False)])
def test_macos_ignores_letter_case_and_how_an_accent_is_written(shop, monkeypatch, platform, expected):
    monkeypatch.setattr(sys, "platform", platform)
    for guard, path in [
        (GENERATED, f"{shop}/Src/Gen/a.py"),
        (GENERATED, f"{shop.parent}/CAFÉ/src/gen/a.py"),
        (GENERATED, unicodedata.normalize("NFD", f"{shop}/src/gen/a.py")),
        ({"path": "menú/*"}, unicodedata.normalize("NFD", "menú/a.py")),
    ]:
        assert meets(guard, "Write", {"file_path": path}, root=shop) is expected


def test_git_bash_names_a_drive_as_a_folder(monkeypatch):
    assert file_change.absolute("/c/src", "/") == "/c/src"
    with monkeypatch.context() as windows:
        windows.setattr(os, "path", ntpath)
        found = steps("cd /c/src/shop && git commit; git -C /d status", "C:\\Users")
    assert [step.folder for step in found[1:]] == ["C:\\src\\shop", "D:\\"]
