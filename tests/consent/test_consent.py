import re
import threading

import pytest

from learning.consent import in_conversation as consent
from learning.consent.choices import NoConsent
from learning.consent.in_conversation import consent_in_conversation
from learning.consent.menu import Menu
from learning.consent.plans import Item, save_plan
from learning.hosts.project import Project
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
    items = [*(Item(title, None) for title in TITLES[:-1]), Item(TITLES[-1], None, **last)]
    return save_plan("lessons", Project.here(), items, mode=mode)


def verdicts(plan, *reading):
    choice = consent_in_conversation(plan, Menu(plan.items), reading).choice
    return [decision.text or decision.verdict for decision in choice]


def question_for(plan, *reading):
    with pytest.raises(NoConsent) as refusal:
        verdicts(plan, *reading)
    return re.search("«(.*)»", str(refusal.value))[1]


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
        lambda talk: (
            talk.assistant(LIST),
            talk.call("mcp__quiz", {}, toolUseResult={"answers": {"?": "1"}}),
        ),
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
    with pytest.raises(NoConsent, match="--reading"):
        verdicts(plan)
    chat(talk, "Which numbers?", "2")
    assert verdicts(plan) == ["reject", "accept", "reject"]


def test_far_from_the_list_a_number_may_answer_something_else(talk):
    plan = plan_of()
    chat(talk, LIST, "hmm", "Which?", "whatever", "How many workers?", "2")
    with pytest.raises(NoConsent, match="need not be shown again"):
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


def test_a_yes_to_one_item_is_asked_for_again_after_an_undo(talk, afterword):
    first, second = propose(afterword, MEMORY), propose(afterword, MEMORY)
    chat(talk, first["listing"], "yes")
    change = afterword("apply", first["plan"], "--json").json["change"]
    assert afterword("undo", change).code == 0
    assert f"Then run: afterword apply {second['plan']}" in afterword("apply", second["plan"]).err
    chat(talk, second["listing"], "yes")
    assert afterword("apply", second["plan"], "--json").json["written"]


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
    plan = save_plan(
        "trust",
        Project.here(),
        [Item("Trust it", {"name": "a", "digest": "b"})],
        command="afterword trust --apply",
    )
    chat(talk, "Trust it", "yes")
    assert f"Run: afterword trust --apply {plan.id}" in afterword("apply", plan.id).err


@pytest.mark.parametrize("row", ["{}. {}", "**{}.** {}", "| {} | {} |", " {}) {}"])
def test_numbers_from_a_longer_list_do_not_choose_from_this_one(talk, row):
    plan = plan_of()
    chat(talk, "\n".join(row.format(*pair) for pair in enumerate(["Sign commits", *TITLES], 1)), "1")
    with pytest.raises(NoConsent, match="numbered differently"):
        verdicts(plan)


@pytest.mark.parametrize("work", [lambda talk: talk.edit("a.py", "a", "b"), lambda talk: talk.bash("make")])
def test_a_list_lapses_once_the_model_has_gone_on_to_other_work(talk, work):
    plan = plan_of()
    chat(talk, LIST, "first fix the build")
    work(talk)
    chat(talk, "Shall I take option 1 or 2?", "2")
    with pytest.raises(NoConsent, match="moved on"):
        verdicts(plan)


def test_but_not_when_it_looks_something_up(talk):
    plan = plan_of()
    chat(talk, LIST, "is 2 in CLAUDE.md already?")
    talk.bash("grep -n spaces CLAUDE.md")
    talk.bash(f"afterword diff {plan.id} 2")
    chat(talk, "It is not.", "2")
    assert verdicts(plan) == ["reject", "accept", "reject"]


def test_an_unclear_second_answer_is_asked_for_again(talk):
    plan = plan_of(second_yes="Write to the global CLAUDE.md?")
    chat(talk, LIST, "3", "Write to the global CLAUDE.md?", "what does that mean?")
    with pytest.raises(NoConsent, match="second yes"):
        verdicts(plan)
    chat(talk, "Every project loads it. Write to the global CLAUDE.md?", "yes, write it")
    assert verdicts(plan) == ["reject", "reject", "accept"]


def test_a_guard_stays_seen_after_a_question_about_it(talk, afterword):
    proposed = propose(afterword, {**LESSON, "guard": {"command": "npm", "action": "deny"}})
    chat(talk, proposed["listing"], "diff 1", f"+ {LESSON['title']}", "1")
    assert "guard of" not in afterword("apply", proposed["plan"]).out
    assert "guard:" in next(Project.here().memory.glob("lesson_*")).read_text()


def test_a_broad_guard_is_not_saved_on_the_sight_of_a_narrow_one(talk, afterword):
    broad, narrow = (
        propose(afterword, {**LESSON, "guard": {"command": command, "action": "deny"}})
        for command in ("git", "git push")
    )
    chat(talk, narrow["listing"], "1")
    assert "guard of" in afterword("apply", broad["plan"]).out


def test_a_yes_to_a_recap_does_not_flip_an_answer(talk):
    plan = plan_of("each")
    chat(talk, TITLES[0], "y", TITLES[1], "y", TITLES[2], "n", f"I will drop {TITLES[2]}. Finish?", "yes")
    with pytest.raises(NoConsent, match="two different answers on number 3"):
        verdicts(plan)
    chat(talk, TITLES[2], "n")
    assert verdicts(plan) == ["accept", "accept", "reject"]


def test_a_yes_to_new_wording_keeps_it(talk):
    plan = plan_of("each")
    chat(talk, TITLES[0], "edit: Use bun", f"{TITLES[0]} becomes: Use bun. Right?", "yes", TITLES[1], "stop")
    assert verdicts(plan) == ["Use bun", "skip", "skip"]


def test_items_whose_details_name_each_other(talk):
    items = [
        Item("Avoid npm", None, detail="Much like lesson_never-run-npm"),
        Item("Never run npm", None, detail="Much like lesson_avoid-npm"),
    ]
    plan = save_plan("review", Project.here(), items, mode="each")
    chat(talk, items[0].describe(1), "y", items[1].describe(2), "n")
    assert verdicts(plan) == ["accept", "reject"]


def test_keep_it_is_no_yes_to_deleting(talk):
    plan = plan_of(second_yes="Delete docs/old.md?")
    chat(talk, LIST, "3", "Delete docs/old.md?", "keep it")
    with pytest.raises(NoConsent, match="second yes"):
        verdicts(plan)


@pytest.mark.parametrize(
    "lines",
    [
        ("Do you mean 1 and 2?", "yes"),
        ("Shall I drop 2?", "yes"),
        ("Do you mean 1 and 2?", "no"),
        ("Do you mean 1 and 2?", "yes, but skip 1"),
        ("Shall I show the diff?", "no"),
    ],
)
def test_a_yes_to_a_question_of_the_models_own_settles_nothing(talk, lines):
    plan = plan_of()
    chat(talk, LIST, "the ones about style", *lines)
    with pytest.raises(NoConsent):
        verdicts(plan)


def test_a_reading_becomes_one_question_however_far_the_list_is(talk):
    plan = plan_of()
    chat(talk, LIST, "hmm", "Which?", "first fix the build")
    talk.bash("make")
    chat(talk, "Fixed.", "now keep the pnpm ones")
    asked = question_for(plan, "1,3")
    assert asked == 'Go ahead with 1 "Use pnpm" and 3 "Use pnpm in CI", and leave out 2? (1 = yes, 0 = no)'
    chat(talk, asked, "yes")
    assert verdicts(plan) == ["accept", "reject", "accept"]


@pytest.mark.parametrize(
    ("put", "counts"),
    [
        (lambda talk, asked: chat(talk, "¿Guardo «Use pnpm» y «Use pnpm in CI»?", "sí"), True),
        (lambda talk, asked: talk.ask([question(asked, "Yes", "No")], {asked: "Yes"}), True),
        (lambda talk, asked: chat(talk, "Shall I go on?", "yes"), False),
        (lambda talk, asked: chat(talk, f"{LIST}\nOK?", "yes"), False),
        (lambda talk, asked: chat(talk, asked, "no"), False),
        (lambda talk, asked: chat(talk, asked, "yes, but skip 1"), False),
        (lambda talk, asked: (chat(talk, asked, "yes"), talk.queued("wait")), False),
    ],
)
def test_a_reading_counts_only_after_a_yes_to_its_question(talk, put, counts):
    plan = plan_of()
    chat(talk, LIST, "the pnpm ones")
    put(talk, question_for(plan, "1,3"))
    if counts:
        assert verdicts(plan) == ["accept", "reject", "accept"]
    else:
        with pytest.raises(NoConsent):
            verdicts(plan)


def test_a_reading_does_not_override_a_clear_reply_or_stand_in_for_the_list(talk):
    plan = plan_of()
    with pytest.raises(NoConsent, match="not yet seen"):
        verdicts(plan, "all")
    chat(talk, LIST, "2")
    assert verdicts(plan, "all") == ["reject", "accept", "reject"]


def test_a_reading_of_items_that_are_answered_one_at_a_time(talk):
    plan = plan_of("each")
    chat(talk, TITLES[0], "n", TITLES[1], "edit: make it shorter, and the next one is fine")
    asked = question_for(plan, "edit: Two spaces", "yes")
    assert 'yes to 2 "Two spaces, not tabs" (reworded to "Two spaces"); yes to 3' in asked
    chat(talk, asked, "yes")
    assert verdicts(plan) == ["reject", "Two spaces", "accept"]


@pytest.mark.parametrize("label", ["Yes, for staging", "Yes, skip it", "No, save it"])
def test_a_label_is_not_cut_short_where_its_end_changes_it(talk, label):
    plan = save_plan("lessons", Project.here(), [Item(TITLES[0], None)])
    talk.ask([question(f"{TITLES[0]}?", label, "Cancel")], {f"{TITLES[0]}?": label})
    with pytest.raises(NoConsent):
        verdicts(plan)
