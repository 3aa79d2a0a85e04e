"""One act has many spellings and routes. A guard meets them all, and nothing that only looks alike."""

import pytest

from learning.guards import spellings
from learning.hosts.tools import ToolUse
from tests.guards.test_matching import meets, runs

# A guard's command, what it meets, and what it lets run.
ACTS = [
    ("git checkout --", "git checkout -- a; git checkout HEAD -- a; git checkout .", "git checkout main"),
    ("git checkout -- .", "git checkout .; git checkout HEAD -- .", "git checkout -- a"),
    ("git commit", "rtk git commit; rtk proxy git commit; cmd /c git commit", "rtk git status; rtk gain"),
    ("rtk git commit", "rtk git commit -m x", "git commit"),
    (
        "git commit --no-verify",
        "git commit -nm x; git commit -m x -n; git -c core.hooksPath=/dev/null commit",
        "git commit -mnote; git commit -m --no-verify; git commit -am -n; git log -n 1",
    ),
    ("git commit -n", "git commit --no-verify", "git commit --no-edit"),
    ("git commit -am", "git commit --all --message x; git commit -a -m x", "git commit -m x"),
    ("git push --no-verify", "git push --no-verify", "git push -n"),
    ("git add -A", "git add --all; git stage -A; git add -vA", "git add -u; git add a"),
    ("git add .env", "git add a .env", "git add a"),
    (
        "git push --force",
        "git push origin +main; git push -uf origin a; git push origin a +b:c",
        "git push origin main; git push --force-with-lease",
    ),
    (
        "git push origin main",
        "git push origin topic:main; git push -u origin +HEAD:refs/heads/main; git push origin a main",
        "git push origin main:topic; git push fork main; git push origin main2",
    ),
    ("git push --delete", "git push origin :a; git push -d origin a", "git push origin a:b"),
    ("git branch -D", "git branch --delete --force a; git branch -df a; git branch -D a", "git branch -d a"),
    ("git clean -fd", "git clean -xdf; git clean --force -d", "git clean -nd"),
    ("gh pr create --draft", "gh pr create -d; gh pr create -t x --draft", "gh pr create -t -d"),
    ("rm -rf build", "rm -fr dist build", "rm -rf build2"),
    ("npm install -g", "npm i --global a; npm add -g a", "npm run i -g"),
    ("npm uninstall", "npm rm a; npm remove a", "npm run rm"),
    ("npm install lodash", "npm i -D a lodash", "npm i a"),
    ("yarn install", "yarn; yarn --frozen-lockfile; corepack yarn install", "yarn --version; yarn test"),
    ("pip install", "pip3 install a; python3.12 -m pip install a", "uv pip install a; pipx install a"),
    ("pip", "pip list", "pip3 list"),
    ("pnpm run lint", "pnpm lint; pnpm --filter web run lint", "pnpm lint:fix; npm run lint"),
    ("mise lint", "mise run lint; mise r lint", "mise run fmt"),
    ("npm test", "npm run test; npm t", "npm run test:unit"),
    ("npm run", "npm run dev", "npm ci"),
    ("bun test", "bun test", "bun run test"),
    ("make lint", "make fmt lint; make -C web lint", "make fmt"),
    ("npm", "pwsh -NoProfile -Command 'npm i'; gtimeout 5 npm i", "pwsh -File npm"),
]


@pytest.mark.parametrize(("pattern", "same", "other"), ACTS)
def test_the_spellings_of_an_act(pattern, same, other):
    met = [command for command in f"{same}; {other}".split("; ") if runs({"command": pattern}, command)]
    assert met == same.split("; ")


@pytest.mark.parametrize("tool", ["Bash", "PowerShell", "Monitor"])
def test_every_tool_that_runs_a_command(tool):
    assert meets({"command": "npm"}, tool, {"command": "npm run dev"})


def fits(pattern, script, loosely=False):
    steps = ToolUse("Bash", {"command": script}, "/srv/shop").steps
    return any(spellings.runs([pattern], step, loosely=loosely) for step in steps)


def test_a_command_may_start_with_assignments():
    pattern = "HUSKY=0 git commit"
    for script in ("A=1 HUSKY=0 git commit", "env HUSKY=0 git commit", "export HUSKY=0; git commit"):
        assert fits(pattern, script)
    for script in ("git commit", "HUSKY=1 git commit", "HUSKY=0 a; git commit", "HUSKY=0; git commit"):
        assert not fits(pattern, script)


@pytest.mark.parametrize(
    "runner",
    ["uv run", "uv run --with x", "npx -y", "pnpm exec", "mise exec python@3 --", "uv run python -m"],
)
def test_a_runner_is_seen_through_only_for_a_check_that_must_have_run(runner):
    assert fits("pytest -q", f"{runner} pytest -q", loosely=True)
    assert not fits("pytest -q", f"{runner} pytest -q")
    assert not fits("pytest", f"{runner} mypy pytest", loosely=True)


@pytest.mark.parametrize(
    ("check", "idle"),
    [
        ("pytest", "pytest --version"),
        ("pytest", "uv run pytest --collect-only -q"),
        ("npm test", "npm test -- --help"),
        ("make lint", "make -n lint"),
    ],
)
def test_a_check_that_only_describes_itself_has_not_run(check, idle):
    assert not fits(check, idle, loosely=True)
    assert fits(idle, idle, loosely=True)
    assert fits(check, f"{check} -q", loosely=True)


GENERATED, LOGGING, ENV = {"path": "src/gen/**"}, {"path": "*.ts", "text": "console.log"}, {"path": ".env"}


@pytest.mark.parametrize(
    ("guard", "command", "expected"),
    [
        (GENERATED, "git rm src/gen/a.py", True),
        (GENERATED, "git mv a.py src/gen/", True),
        (GENERATED, "rm -rf src", True),
        (GENERATED, "rm -r src/*", True),
        (GENERATED, "mv src lib", True),
        (GENERATED, "find src -type f -delete", True),
        (GENERATED, "find lib src/gen -name '*.py' -delete", True),
        (GENERATED, "find . -name '*.pyc' -delete; find . -empty -delete; find src/gen -type f", False),
        (GENERATED, "rm -rf src/other lib/src; rm src; git rm -r --cached src", False),
        ({"path": "src/**/*.py"}, "rm -rf src/__pycache__", False),
        (LOGGING, "sed -i '3a console.log(1)' a.ts", True),
        (LOGGING, "sed -i '' -e '/x/s|a|console.log(1)|g' a.ts", True),
        (LOGGING, "perl -pi -e 's/a/console\\.log(1)/' a.ts", True),
        (LOGGING, "sed -i '/console.log/d; s/console\\.log(a)/console.log(b)/' a.ts", False),
        (LOGGING, "sed -i s/console.log/log/ a.ts", False),
        (ENV, 'echo A=1 > "$TMPDIR/.env"', False),
        (ENV, "cd $(mktemp -d) && echo A=1 > .env", False),
        (ENV, 'cd "$(git rev-parse --show-toplevel)" && echo A=1 > .env', True),
        (ENV, "rm -rf dist/*", False),
    ],
)
def test_the_ways_of_changing_a_file(guard, command, expected):
    assert runs(guard, command) is expected
