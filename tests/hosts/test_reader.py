import pytest

from learning.hosts.events import Command, Compaction, HumanTurn, Interrupt, ToolResult
from learning.hosts.transcript import Transcript
from tests.support.transcripts import REJECTED, Conversation


@pytest.fixture
def talk(project):
    return Conversation(project)


def turns(events):
    return [(event.via, event.text) for event in events if isinstance(event, HumanTurn)]


def test_a_persons_words_are_found_wherever_they_sit(talk):
    talk.user("first")
    talk.user(
        [
            {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"},
            {"type": "text", "text": "second"},
        ]
    )
    talk.queued("third")
    talk.reject("Bash", {"command": "pip install x"}, "fourth")
    talk.call(
        "Bash",
        {},
        f"{REJECTED} The user provided the following reason for the rejection:  fifth",
        failed=True,
    )
    talk.ask([{"question": "Which?"}], {"Which?": "sixth"})
    talk.user("<user-memory-input>seventh</user-memory-input>")
    assert turns(Transcript(talk.path)) == [
        ("prompt", "first"),
        ("prompt", "second"),
        ("queued", "third"),
        ("rejection", "fourth"),
        ("rejection", "fifth"),
        ("answer", "sixth"),
        ("prompt", "seventh"),
    ]


def test_what_the_client_wrote_is_nobodys_words(talk):
    talk.user("A skill's page.", isMeta=True)
    talk.user("<task-notification>don't use x</task-notification>")
    talk.user("Finished.", origin={"kind": "task-notification"})
    talk.user('<cross-session-message from="other">all</cross-session-message>')
    talk.user("<bash-input>ls</bash-input>")
    talk.user("Search the code.", isSidechain=True)
    talk.record("api-request-blob", message={"role": "user", "content": "a copy"})
    talk.command("afterword:aprende", "--dry-run")
    talk.interrupt()
    talk.compact()
    assert [type(event) for event in Transcript(talk.path)] == [Command, Interrupt, Compaction]


@pytest.mark.parametrize(
    ("version", "error", "status"),
    [
        ("2.0.8", "run the linter before that", "rejected"),
        ("2.0.8", "sh: lint: command not found", "failed"),
        ("2.1.20", "run the linter before that", "failed"),
    ],
)
def test_bare_feedback_counts_only_in_the_clients_that_wrote_it(talk, version, error, status):
    talk.call("Bash", {"command": "make"}, error, failed=True, version=version)
    assert [event.status for event in Transcript(talk.path) if isinstance(event, ToolResult)] == [status]


def test_damage_costs_only_its_own_line(talk):
    for word in ("one", "two", "cut", "three", "four\u2028five"):
        talk.user(word)
    one, two, cut, three, last = talk.path.read_bytes().split(b"\n")[:5]
    odd = b'{"type":"user","message":7}\n{"type":"from-the-future"}\n[1]\n\xff\xfe\n'
    talk.path.write_bytes(one + two + b"\n" + odd + cut[:60] + three + b"\n" + last)
    transcript = Transcript(talk.path)
    assert [text for _, text in turns(transcript)] == ["one", "two", "three", "four\u2028five"]
    assert transcript.skipped_lines == 3


def test_reading_goes_on_from_a_line_that_was_half_written(talk):
    talk.user("one")
    talk.user("two")
    whole = talk.path.read_bytes()
    talk.path.write_bytes(whole[:-20])
    first = Transcript(talk.path)
    assert turns(first) == [("prompt", "one")]
    talk.path.write_bytes(whole)
    assert turns(Transcript(talk.path, first.offset)) == [("prompt", "two")]


def test_what_a_fork_copied_is_given_once(talk, project):
    talk.user("shared")
    fork = Conversation(project)
    fork.path.write_bytes(talk.path.read_bytes())
    fork.user("own")
    seen = set()
    assert [text for c in (talk, fork) for _, text in turns(Transcript(c.path, seen=seen))] == [
        "shared",
        "own",
    ]


def test_a_note_beside_an_answer_is_part_of_it(talk):
    details = {"answers": {"Which?": ["Red", "Blue"]}, "annotations": {"Which?": {"notes": "but darker"}}}
    talk.call("AskUserQuestion", {}, toolUseResult=details)
    assert turns(Transcript(talk.path)) == [("answer", "Red, Blue\nbut darker")]


def test_a_shell_command_typed_mid_turn_is_no_turn(talk):
    talk.record("attachment", attachment={"type": "queued_command", "prompt": "ls", "commandMode": "bash"})
    assert turns(Transcript(talk.path)) == []
