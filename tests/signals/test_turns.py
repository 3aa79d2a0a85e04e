import pytest
from hypothesis import given
from hypothesis import strategies as st

from learning.hosts.transcript import Transcript
from learning.signals import cues
from learning.signals.detect import Detector, detect
from tests.support.transcripts import Conversation


@pytest.fixture
def talk(project):
    return Conversation(project)


def found(talk, every_turn=False):
    detector = Detector()
    signals = [signal for event in Transcript(talk.path) for signal in detector.feed(event)]
    return signals if every_turn else list(detect(Transcript(talk.path)))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("no, this project uses pnpm", "correction"),
        ("NO, USE SPACES", "correction"),
        ("Don’t mock the database", "correction"),
        ("use uv, not pip", "correction"),
        ("actually that's wrong, the id is a string", "correction"),
        ("stop adding comments to every line", "correction"),
        ("Please quit wrapping every call in try", "correction"),
        ("you keep renaming my variables", "correction"),
        ("Tabs, not spaces.", "correction"),
        ("no vuelvas a tocar las migraciones", "correction"),
        ("No, mejor usa pnpm", "correction"),
        ("eso está mal", "correction"),
        ("deja de crear archivos nuevos", "correction"),
        ("不对，用 pnpm", "correction"),
        ("Always run the linter before a commit", "rule"),
        ("the convention here is kebab case", "rule"),
        ("A partir de ahora escribe los commits en inglés", "rule"),
        ("Nunca edites los archivos generados", "rule"),
        ("the gotcha is that the cache outlives the test", "explanation"),
        ("La trampa es que el proxy borra las cabeceras", "explanation"),
    ],
)
def test_words_that_are_a_signal(talk, text, kind):
    ref = talk.user(text)
    assert [(signal.kind, signal.ref, signal.text) for signal in found(talk)] == [(kind, ref, text)]


@pytest.mark.parametrize(
    "text",
    [
        "Perfect! Now add the column",
        "no problem",
        "No worries, go on",
        "stop the dev server",
        "never mind",
        "No, that's all, thanks",
        "no, gracias",
        "Never seen that before",
        "don't stop, keep going",
        "stop everything and restart the containers",
        "how many times is this called?",
        "usa el script una vez",
        "No hay problema, sigue",
        "What does this do?\n```\n// never use this, that's wrong\n```",
        "The build says:\nTypeError: don't use this, always pass a list",
    ],
)
def test_words_that_are_only_a_remark(talk, text):
    talk.user(text)
    assert found(talk) == []
    assert [(signal.kind, signal.text) for signal in found(talk, every_turn=True)] == [("remark", text)]


def test_text_that_no_person_typed_is_no_signal(talk):
    talk.user("<task-notification>no, don't use npm</task-notification>")
    talk.compact("No, don't use npm. Always use pnpm.")
    talk.user("Never write before the user replies.", isMeta=True)
    assert found(talk, every_turn=True) == []


def test_a_refusal_is_a_correction_in_any_language(talk):
    refused = talk.reject("Bash", {"command": "pip install rich"}, "käytä uv:tä")
    (signal,) = found(talk)
    assert (signal.kind, signal.via, signal.text) == ("correction", "rejection", "käytä uv:tä")
    assert (signal.call.id, signal.call.subject) == (refused, "pip install rich")


def test_a_correction_typed_mid_turn(talk):
    talk.queued("use uv, not pip")
    assert [(s.kind, s.via, s.text) for s in found(talk)] == [("correction", "queued", "use uv, not pip")]


@pytest.mark.parametrize("stop", [Conversation.interrupt, lambda talk: talk.reject("Bash", {"command": "x"})])
def test_a_turn_after_a_stop_ranks_higher(talk, stop):
    talk.user("put the helper in the utils folder instead")
    stop(talk)
    talk.user("make the button green instead")
    calm, stopped = found(talk, every_turn=True)
    assert (calm.kind, stopped.kind) == ("remark", "correction")


@pytest.mark.parametrize(
    "undo",
    [
        lambda talk: talk.edit(f"{talk.cwd}/a.py", "new", "old"),
        lambda talk: talk.bash("git restore a.py"),
    ],
)
def test_the_turn_before_an_undone_edit_is_a_correction(talk, undo):
    talk.edit(f"{talk.cwd}/a.py", "old", "new")
    ref = talk.user("vanha oli parempi")
    undo(talk)
    assert [(signal.kind, signal.ref) for signal in found(talk)] == [("correction", ref)]


@pytest.mark.parametrize(
    "command",
    ["git checkout -b topic && git add a.py", "git restore --staged a.py", "git restore " + "$(" * 500],
)
def test_git_commands_that_undo_no_edit(talk, command):
    talk.edit(f"{talk.cwd}/a.py", "old", "new")
    talk.user("commit it")
    talk.bash(command)
    assert found(talk) == []


def test_the_model_tidying_up_after_itself_is_no_correction(talk):
    talk.user("find the bug")
    talk.edit("a.py", "x", "print(x)")
    talk.edit("a.py", "print(x)", "x")
    assert found(talk) == []


@pytest.mark.parametrize(
    ("first", "second", "repeated"),
    [
        ("no, this project uses pnpm", "I said use pnpm, not npm", True),
        ("don't mock the database in tests", "again: don't mock the database", True),
        ("no uses tabs en los archivos", "te dije que no uses tabs", True),
        ("no, make the button blue", "no, move the button", False),
        ("no, this project uses pnpm", "now use pnpm to add zod", False),
        ("run the tests", "run the tests", False),
    ],
)
def test_the_same_correction_again(talk, first, second, repeated):
    talk.user(first)
    talk.user(second)
    assert found(talk, every_turn=True)[1].repeated is repeated


def test_saying_continue_after_each_escape_is_no_correction(talk):
    for _ in range(4):
        talk.interrupt()
        talk.user("continue")
    assert found(talk) == []


def test_a_prompt_sent_again_after_escape_is_not_a_repeat(talk):
    talk.user("no, use pnpm for the instal")
    talk.interrupt()
    talk.user("no, use pnpm for the instal step")
    assert not any(signal.repeated for signal in found(talk))


@pytest.mark.parametrize(("calls", "kinds"), [(3, []), (4, ["workflow"]), (9, ["workflow"])])
@pytest.mark.parametrize(
    "steps",
    ["To release:\n1. bump\n2. build\n3. tag\n4. push", "Primero compila, luego etiqueta y después publica"],
)
def test_steps_that_were_carried_out_are_a_workflow(talk, steps, calls, kinds):
    talk.user(steps)
    for number in range(calls):
        talk.bash(f"step{number}")
    assert [signal.kind for signal in found(talk)] == kinds


@pytest.mark.parametrize("reply", ["1,2", "no", "edit 2: never use npm", "no, don't save those", "ninguno"])
def test_afterword_teaches_nothing_about_itself(talk, reply):
    talk.command("afterword:aprende")
    talk.call("Write", {"file_path": "/home/a/.afterword/drafts/1.yaml"}, "denied", failed=True)
    talk.bash("afterword propose draft.yaml", "afterword: title is missing", failed=True)
    talk.bash("afterword propose draft.yaml", "1. [lesson] Never use npm\nThen run: afterword apply 1")
    talk.assistant("1. [lesson] Never use npm")
    talk.user(reply)
    talk.user("Found 2 candidate learnings from this conversation.\n 1. [lesson] Never use npm")
    assert found(talk, every_turn=True) == []


def test_a_real_correction_after_a_list_still_counts(talk):
    talk.bash("afterword apply 1", "saved")
    talk.user("no, indent with 2 spaces here")
    assert [signal.kind for signal in found(talk)] == ["correction"]


@given(st.text())
def test_any_text_gets_a_score(text):
    assert 0 <= cues.read(text).score < 1
