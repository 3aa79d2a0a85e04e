import threading

import pytest

from learning.changes import consent
from learning.changes.consent import NoConsent, consent_in_conversation
from learning.changes.plans import Item, save_plan
from learning.host.project import Project
from tests.support.lessons import DOC, LESSON, MEMORY, propose
from tests.support.transcripts import Conversation

TITLES = ["Use pnpm", "Two spaces, not tabs", "Use pnpm in CI"]
LIST = "\n".join(f"{n}. **{title}**" for n, title in enumerate(TITLES, 1))


@pytest.fixture
def talk(project, monkeypatch):
    monkeypatch.setattr(consent, "_POLLS", ())
    conversation = Conversation(project).go_live(monkeypatch)
    conversation.user("/aprende")
    return conversation


def plan_of(mode="list", **last):
    items = [*map(Item, TITLES[:-1]), Item(TITLES[-1], **last)]
    return save_plan("lessons", Project.here(), items, mode=mode)


def verdicts(plan):
    return [decision.text or decision.verdict for decision in consent_in_conversation(plan).choice]


def chat(talk, *lines):
    for said, reply in zip(lines[::2], lines[1::2]):
        talk.assistant(said)
        talk.user(reply)


def question(text, *labels):
    return {"question": text, "options": [{"label": label, "description": ""} for label in labels]}


def test_the_reply_after_the_list_is_the_choice(talk):
    plan = plan_of()
    chat(talk, LIST, "1 3")
    assert verdicts(plan) == ["accept", "reject", "accept"]


@pytest.mark.parametrize(
    "happens",
    [
        lambda talk: talk.assistant(LIST),
        lambda talk: chat(talk, "Shall I save three things?", "all"),
        lambda talk: chat(talk, "\n".join(reversed(LIST.split("\n"))), "1"),
        lambda talk: (talk.bash("afterword propose x", LIST), talk.user("all")),
        lambda talk: (talk.assistant(LIST, isSidechain=True), talk.user("all")),
        lambda talk: (talk.assistant(LIST), talk.user("all", isMeta=True)),
        lambda talk: (talk.assistant(LIST), talk.bash("echo all", "all")),
        lambda talk: (talk.assistant(LIST), talk.queued("all")),
        lambda talk: (chat(talk, LIST, "all"), talk.queued("wait")),
        lambda talk: chat(talk, LIST, "all", "Before I do: which port?", "2"),
    ],
)
def test_nothing_else_is_consent(talk, happens):
    plan = plan_of()
    happens(talk)
    with pytest.raises(NoConsent):
        verdicts(plan)


def test_a_reply_from_before_the_plan_does_not_count(talk):
    chat(talk, LIST, "all")
    with pytest.raises(NoConsent):
        verdicts(plan_of())


def test_an_unclear_reply_gets_one_question(talk):
    plan = plan_of()
    chat(talk, LIST, "the good ones")
    with pytest.raises(NoConsent, match="Ask once"):
        verdicts(plan)
    chat(talk, "Which numbers?", "2")
    assert verdicts(plan) == ["reject", "accept", "reject"]


def test_and_only_one(talk):
    plan = plan_of()
    chat(talk, LIST, "hmm", "Which?", "whatever", "How many workers?", "2")
    with pytest.raises(NoConsent, match="until the list is shown again"):
        verdicts(plan)


def test_asking_about_the_list_does_not_use_up_the_one_question(talk):
    plan = plan_of()
    chat(
        talk, LIST, "diff 1", "+ a line", "what would 2 change?", "+ another", "the top one", "Number 1?", "1"
    )
    assert verdicts(plan) == ["accept", "reject", "reject"]


@pytest.mark.parametrize(("answer", "last"), [("sí", "accept"), ("no", "skip")])
def test_a_second_yes(talk, answer, last):
    plan = plan_of(second_yes="Write to the global CLAUDE.md?")
    chat(talk, LIST, "all")
    with pytest.raises(NoConsent, match="second yes"):
        verdicts(plan)
    chat(talk, "¿Escribo en ~/.claude/CLAUDE.md?", answer)
    assert verdicts(plan) == ["accept", "accept", last]


def test_a_yes_to_some_other_question_is_no_second_yes(talk):
    plan = plan_of(second_yes="Write to the global CLAUDE.md?")
    chat(talk, LIST, "all", "Shall I go on?", "yes")
    with pytest.raises(NoConsent):
        verdicts(plan)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('"Two spaces, not tabs", Use pnpm in CI', ["reject", "accept", "accept"]),
        ("Use pnpm", ["accept", "reject", "reject"]),
        ("None of these", ["reject"] * 3),
        ("1-2", ["accept", "accept", "reject"]),
    ],
)
def test_options_that_are_titles(talk, answer, expected):
    plan = plan_of()
    talk.ask([question("Keep which?", *TITLES, "None of these")], {"Keep which?": answer})
    assert verdicts(plan) == expected


@pytest.mark.parametrize("mode", ["list", "each"])
def test_a_question_for_each_item(talk, mode):
    plan = plan_of(mode)
    questions = [question(f"{title}?", "Yes, save it", "No (leave it)") for title in TITLES]
    talk.ask(
        questions,
        dict(zip((q["question"] for q in questions), ["Yes, save it", "No (leave it)", "edit: Mine"])),
    )
    assert verdicts(plan) == ["accept", "reject", "Mine"]


def test_one_at_a_time(talk):
    plan = plan_of("each")
    chat(
        talk,
        TITLES[0],
        "y",
        f"Kept {TITLES[0]}. Next: {TITLES[1]}",
        "edit",
        "Paste the new text.",
        "Four spaces",
    )
    with pytest.raises(NoConsent, match="number 3"):
        verdicts(plan)
    chat(talk, TITLES[2], "stop")
    assert verdicts(plan) == ["accept", "Four spaces", "skip"]


def test_one_yes_does_not_answer_several(talk):
    plan = plan_of("each")
    chat(talk, LIST, "yes")
    with pytest.raises(NoConsent, match="number 1"):
        verdicts(plan)


def test_a_reply_that_is_written_late_is_waited_for(talk, monkeypatch):
    plan = plan_of()
    talk.assistant(LIST)
    monkeypatch.setattr(consent, "_POLLS", (0.05,) * 200)
    threading.Timer(0.05, talk.user, ["none"]).start()
    assert verdicts(plan) == ["reject"] * 3


def test_select_is_ignored_and_a_reply_is_spent_once(talk, afterword):
    first, second = propose(afterword, LESSON, MEMORY), propose(afterword, LESSON, MEMORY)
    assert afterword("apply", first["plan"], "--select", "all").code == 1
    chat(talk, first["listing"], "2")
    written = afterword("apply", first["plan"], "--select", "all", "--json").json["written"]
    assert [path.rsplit("/")[-1] for path in written] == [
        "feedback_keep-commit-subjects-short.md",
        "MEMORY.md",
    ]
    assert afterword("apply", first["plan"], "--json").json["written"] == []
    assert afterword("apply", second["plan"]).code == 1


def test_a_guard_that_was_not_shown_is_not_saved(talk, afterword):
    plan = propose(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})["plan"]
    chat(talk, LESSON["title"], "yes")
    assert "guard of" in afterword("apply", plan).out
    assert "guard:" not in next(Project.here().memory.glob("lesson_*")).read_text()


def test_with_no_transcript_it_gives_the_command(talk, afterword):
    plan = propose(afterword, DOC)["plan"]
    talk.path.unlink()
    assert afterword("apply", plan, "--select", "all").err.endswith(
        f"in a terminal: afterword apply {plan}\n"
    )


def test_apply_does_not_carry_out_a_privileged_plan(talk, afterword):
    plan = save_plan("trust", Project.here(), [Item("Trust it")], command="afterword trust --apply")
    chat(talk, "Trust it", "yes")
    assert f"Run: afterword trust --apply {plan.id}" in afterword("apply", plan.id).err
