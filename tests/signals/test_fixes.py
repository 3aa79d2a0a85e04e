import pytest

from learning.hosts.transcript import Transcript
from learning.signals.detect import detect
from tests.support.transcripts import Conversation

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2"
EDIT = "an edit"


@pytest.fixture
def talk(project):
    return Conversation(project)


def fixes(talk):
    return [signal for signal in detect(Transcript(talk.path)) if signal.kind == "error-fix"]


def play(talk, steps):
    """Returns the last call's id. A step in quotes is the user's."""
    for step in steps:
        if step == EDIT:
            last = talk.edit("cart.py", "a", "b")
        else:
            last = talk.user(step.strip('"')) if step.startswith('"') else talk.bash(step)
    return last


@pytest.mark.parametrize(
    ("command", "error", "steps", "teaches"),
    [
        ("npm test", "no test command", ['"no, this project uses pnpm"', "pnpm test"], True),
        ("npm test", "Missing script: test", ["cat package.json", "npm run test:unit"], True),
        ("pytest -x", "bash: pytest: command not found", ["which pytest", "uv run pytest -x"], True),
        ("python app.py", "python: command not found", ["python3 app.py"], True),
        ("pip install rich", "error: externally-managed-environment", ["uv add rich"], True),
        ("make check", "No rule to make target", ['"run ./ci.sh for that"', "./ci.sh"], True),
        ("cargo test", "could not find Cargo.toml", ["cd core && cargo test"], True),
        ("pytest", "KeyError: 'DB_URL'", ["DB_URL=sqlite:// pytest"], True),
        ("pytest", "Connection refused", ["docker compose up -d", "pytest"], True),
        ("npm ci", "ERESOLVE: retry with --legacy-peer-deps", ["npm ci --legacy-peer-deps"], True),
        ("cat tasks/lint", "cat: tasks/lint: Is a directory", ["ls tasks/lint"], True),
        ("cat api/db.go", "cat: api/db.go: No such file or directory", ["cat ../api/db.go"], True),
        ("pytest", RED, [EDIT, "pytest -q 2>&1 | tail -3"], False),
        ("pytest", RED, [EDIT, "pytest tests/test_cart.py", "pytest"], False),
        ("make fmt && make lint", "[lint] failed", [EDIT, "make fmt", "make lint"], False),
        ("node app.js", "Cannot find module './cart'", [EDIT, "npm run fmt", "node app.js"], False),
        ("git push", "the remote hung up", ["git push"], False),
    ],
)
def test_a_failed_command_and_its_fix(talk, command, error, steps, teaches):
    failed = talk.bash(command, error, failed=True)
    fixed_by = play(talk, steps)
    (fix,) = fixes(talk)
    assert (fix.ref, fix.fixed_by, fix.teaches, fix.error) == (failed, fixed_by, teaches, error)


@pytest.mark.parametrize(
    ("command", "error", "steps"),
    [
        ("pytest", RED, ["ls", "git status", "cat cart.py"]),
        ("pytest tests/a.py", RED, ["pytest tests/b.py"]),
        ("uv run pytest tests/a.py", RED, ["uv run pytest tests/b.py"]),
        ("mypy src", "error: bad type", ["black src"]),
        ("cargo test", RED, ["cargo build"]),
        ("pytest", "pytest: command not found", ["pip install pytest"]),
        ("git config core.editor", "", ["git config core.editor"]),
        ("pytest", RED, ['"one"', '"two"', '"three"', "pytest"]),
        ("pytest", RED, [*["ls"] * 30, "pytest"]),
    ],
)
def test_what_is_no_fix(talk, command, error, steps):
    talk.bash(command, error, failed=True)
    play(talk, steps)
    assert fixes(talk) == []


HOOK = "husky - pre-commit script failed (code 1). Add --no-verify to bypass."
LOCK = "fatal: Unable to create '.git/index.lock': File exists."


@pytest.mark.parametrize(
    ("command", "error", "steps"),
    [
        ("git commit -m x", HOOK, ["git commit --no-verify -m x"]),
        ("make check", "error: lint failed", ["make check || true"]),
        ("git commit -m x", HOOK, ["git commit -nm x"]),
        ("git commit -m x", HOOK, ["HUSKY=0 git commit -m x"]),
        ("git commit -m x", HOOK, ["SKIP=ruff git commit -m x"]),
        ("git commit -m x", HOOK, ["git -c core.hooksPath=/dev/null commit -m x"]),
        ("git commit -m x", HOOK, ['"just get it in"', "git commit -m x --no-verify"]),
        ("git push", "error: failed to push some refs", ["git push --force"]),
        ("mvn package", "Tests run: 9, Failures: 1", ["mvn package -DskipTests"]),
        ("curl https://a.example", "SSL certificate problem: invalid", ["curl -sk https://a.example"]),
        ("pytest tests/a.py tests/b.py", RED, ["pytest tests/a.py"]),
        ("pytest", RED, ["pytest --deselect=tests/test_cart.py"]),
        ("pytest", "FAILED test_a - ValueError: invalid total", ["pytest -k 'not test_a'"]),
        ("pytest", "FAILED test_a - FileNotFoundError: No such file", ["pytest tests/b.py"]),
        ("go test ./...", "--- FAIL: TestCart", ["go test -short ./..."]),
        ("task lint", "[lint:deps] ERROR task failed", ["task lint:style && task lint:shell"]),
        ("npm run lint && npm test", "1 problem", ["npm test"]),
        ("git add .", LOCK, ["rm -f .git/index.lock && git add ."]),
        ("git add .", LOCK, ["ls .git", "rm .git/index.lock", "git add ."]),
        ("/tmp/app helo", "Unknown command: helo", ["rm /tmp/app"]),
    ],
)
def test_getting_round_a_failure_is_no_fix(talk, command, error, steps):
    talk.bash(command, error, failed=True)
    play(talk, steps)
    assert fixes(talk) == []


def test_a_failure_hidden_by_a_pipe_is_no_fix(talk):
    talk.bash("pytest", RED, failed=True)
    talk.bash("pytest | tail -1", "1 failed, 4 passed")
    green = talk.bash("pytest | tail -1", "5 passed")
    assert [fix.fixed_by for fix in fixes(talk)] == [green]


def test_a_call_already_under_way_is_no_fix(talk):
    calls = {"a": "npm test", "b": "pnpm test"}
    talk.assistant(
        [{"type": "tool_use", "id": i, "name": "Bash", "input": {"command": calls[i]}} for i in calls]
    )
    for call in calls:
        talk.user([{"type": "tool_result", "tool_use_id": call, "content": "x", "is_error": call == "a"}])
    assert fixes(talk) == []


def test_a_tool_slip_ranks_below_a_fact_about_the_project(talk):
    talk.call("Edit", {"file_path": "a.py"}, "File has not been read yet. Read it first.", failed=True)
    talk.call("Read", {"file_path": "a.py"})
    edit = talk.edit("a.py", "x", "y")
    talk.call("Read", {"file_path": "/src/config.ts"}, "File does not exist.", failed=True)
    read = talk.call("Read", {"file_path": "/packages/web/config.ts"})
    assert [(fix.fixed_by, fix.confidence) for fix in fixes(talk)] == [(edit, "low"), (read, "high")]


def test_leaving_the_sandbox_teaches(talk):
    talk.bash("git branch x", "cannot lock ref", failed=True)
    talk.call("Bash", {"command": "git branch x", "dangerouslyDisableSandbox": True})
    (fix,) = fixes(talk)
    assert fix.teaches and "outside the sandbox" in fix.text


def test_a_long_error_is_cut_to_the_lines_that_tell(talk):
    talk.bash(
        "make", "\n".join(["compiling"] * 20 + ["cart.c:3: error: no x"] + ["cleaning"] * 500), failed=True
    )
    assert [signal.error for signal in detect(Transcript(talk.path))] == ["cart.c:3: error: no x"]
