import pytest

from learning.activity.ledger import read_ledger
from learning.base.switches import set_switch
from learning.hosts.project import Project
from learning.index.compile import refresh_index
from tests.support.guards import REMEDY, before, failure, prompt, start, write_lesson

WEBVIEW = "Keep purchase state in IndexedDB."
ABOUT_WEBVIEW = "save the receipt to localStorage in the webview"


@pytest.fixture
def memory(project):
    folder = Project.at(project).memory
    write_lesson(folder, detect="A command that starts with npm.")
    write_lesson(folder, "lesson_webview", None, title="localStorage fails in the WebView", avoid=WEBVIEW)
    disk = {"title": "Prune images", "avoid": "Run prune.", "detect": "Disk quota exceeded"}
    write_lesson(folder, "lesson_disk", "{error: no space left}", **disk)
    signal = 'pytest stops with "could not connect to server", or with psycopg OperationalError.'
    write_lesson(folder, "lesson_db", None, title="Start Postgres first", avoid="Run make db.", detect=signal)
    signal = "Hydration mismatch warning after rendering a date."
    write_lesson(
        folder, "lesson_dates", None, title="Format dates late", avoid="Use an effect.", detect=signal
    )
    write_lesson(
        folder, "lesson_iva", None, title="Las facturas redondean el IVA por línea", avoid="Redondea."
    )
    for name, title, avoid, signal in [
        ("lesson_sqlite", "SQLite allows one writer", "Run the tests one by one.", "database is locked"),
        ("lesson_python", "Spell out the version", "Call python3.", "command not found: python"),
        (
            "lesson_none",
            "Settings may be unset",
            "Pass a default.",
            "TypeError: 'NoneType' object is not callable",
        ),
        ("lesson_uv", "Add packages with uv", "Never pip install.", "A command that starts with pip."),
        ("lesson_sms", "Add the country code", "Use E.164.", "Twilio error 21211, invalid To number"),
        ("lesson_tags", "Name the tag", "Pass -tags.", 'go test prints "no test files"'),
    ]:
        write_lesson(folder, name, None, title=title, avoid=avoid, detect=signal)
    write_lesson(folder, "lesson_old", None, title="Kafka offsets commit late", status="retired")
    refresh_index(Project.at(project))
    return folder


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (ABOUT_WEBVIEW, WEBVIEW),
        ("/plan " + ABOUT_WEBVIEW, WEBVIEW),
        ("Should I install this with npm or pnpm?", REMEDY),
        ("¿Cómo se calcula el iva de cada línea de la factura?", "Redondea."),
        ("why the hydration mismatch in the footer?", "Use an effect."),
        ("can we use localStorage here?", WEBVIEW),
        ("install httpx with pip", "Never pip install."),
        ("the suite says that the database is locked", "Run the tests one by one."),
        ("is the row locked in the other database?", ""),
        ("run the tests", ""),
        ("pytest says OperationalError, is psycopg broken?", "Run make db."),
        ("Add a column to this repo's table", ""),
        ("the webview is blank", ""),
        ("when do kafka offsets commit?", ""),
        ("localStorage " + "unrelated chatter " * 40 + "webview", ""),
        (f"<task-notification>{ABOUT_WEBVIEW}</task-notification>", ""),
        ("", ""),
    ],
)
def test_a_prompt_recalls_only_what_it_is_about(memory, text, remedy):
    context = prompt(text).context
    assert context.count("\n- ") == bool(remedy)
    assert remedy in context


@pytest.mark.parametrize(
    ("command", "output", "remedy"),
    [
        ("docker build .", "write /x: No space left on device", "Run prune."),
        ("make test", "psql: could not connect to server: refused", "Run make db."),
        ("make test", "sqlalchemy.exc.OperationalError", "Run make db."),
        ("make e2e", "Warning: hydration failed, text mismatch in <Date>", "Use an effect."),
        ("npm ci", "no lockfile", REMEDY),
        ("docker pull x", "write /x: disk quota exceeded", "Run prune."),
        ("make test", "database is locked (5)", "Run the tests one by one."),
        ("python a.py", "bash: python: command not found", "Call python3."),
        ("node sms.js", "Invalid 'To' Phone Number: 555, code 21211", "Use E.164."),
        ("jq .", "bash: jq: command not found", ""),
        ("make run", "TypeError: 'NoneType' object is not callable", "Pass a default."),
        ("make run", "TypeError: unsupported operand type(s) for +", ""),
        ("go test ./e2e", "? e2e [no test files]", "Pass -tags."),
        ("go run a_test.go", "go: cannot run *_test.go files", ""),
        ("pytest", "1 failed: the server answered 500", ""),
        ("ls x", "No such file or directory", ""),
    ],
)
def test_a_failure_recalls_the_lesson_that_describes_it(memory, command, output, remedy):
    context = failure(command, output).context
    assert context.count("\n- ") == bool(remedy)
    assert remedy in context


def test_words_that_many_lessons_share_recall_none(project):
    same = {"avoid": "Consult the runbook checklist.", "detect": "The runbook checklist was skipped."}
    for number in range(30):
        write_lesson(Project.at(project).memory, f"lesson_{number}", None, title=f"Mind x{number}", **same)
    assert not prompt("where is the runbook checklist for onboarding new staff?").context
    assert "lesson_7.md" in prompt("mind x7").context


def test_once_a_conversation_and_again_after_compaction(project, memory):
    assert prompt(ABOUT_WEBVIEW).context
    start("resume")
    assert not prompt(ABOUT_WEBVIEW).context
    assert prompt(ABOUT_WEBVIEW, session_id="another").context
    start("compact")
    assert prompt(ABOUT_WEBVIEW).context
    assert [(e.lesson, e.event) for e in read_ledger(project)] == [("lesson_webview", "recalled")] * 3


def test_a_lesson_that_a_guard_just_told_is_not_recalled(memory):
    before("npm i")
    assert not prompt("npm or pnpm in this repo?").context


def test_at_most_three_within_1200_characters(project, memory):
    for number in range(5):
        avoid = f"Remedy {number}. " + "Mind the gap. " * 100
        write_lesson(memory, f"lesson_{number}", None, title="Drain kubernetes daemonsets", avoid=avoid)
    context = prompt("drain the kubernetes daemonsets").context
    assert (context.count("Remedy"), 1100 < len(context) <= 1200) == (3, True)


def test_recall_has_a_switch(project, memory):
    set_switch("recall", False, project)
    assert not prompt(ABOUT_WEBVIEW).context
    assert not failure("make", "no space left").context
    assert before("npm i").decision == "deny"
