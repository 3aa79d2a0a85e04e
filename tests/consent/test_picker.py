"""Every question in the picker, with the hooks and the transcript as the client would have them."""

import json
import re
from pathlib import Path

import pytest

from learning.consent import in_conversation
from learning.consent.forms import next_step, opening
from learning.consent.picker import MAX_NOTICE, as_reply, languages, left_for, length_of, plans_named
from learning.consent.plans import Item, save_plan
from learning.documents.lesson_pages import read_lessons
from learning.documents.places import global_folder
from learning.hooks import picking
from learning.hosts.project import Project
from tests.support.lessons import DOC, LESSON, MEMORY, draft, save
from tests.support.picking import hook_reply, open_picker, pick, stand_in_from
from tests.support.transcripts import Conversation

GUARDED = {**LESSON, "guard": {"command": "npm", "action": "deny"}}


def many(number, **fields):
    return [{**GUARDED, "title": f"Never run tool{n}, ever", **fields} for n in range(1, number + 1)]


@pytest.fixture
def talk(project, monkeypatch):
    monkeypatch.setattr(in_conversation, "_POLLS", ())
    return Conversation(project).go_live(monkeypatch)


@pytest.fixture
def listed(talk, afterword):
    """Propose the candidates. Returns the output, and a function that runs `apply`."""

    def propose(*candidates):
        output = afterword("propose", draft(*candidates)).out
        return output, lambda *flags: afterword("apply", re.search(r"Plan (\w+)", output)[1], *flags)

    return propose


@pytest.fixture
def six_saved(project, afterword):
    save(afterword, *many(6))


@pytest.mark.parametrize("language", sorted(languages()))
@pytest.mark.parametrize(("label", "written"), [("all", 2), ("none", 0)])
def test_one_key_in_each_language(talk, listed, language, label, written):
    output, apply = listed(GUARDED, MEMORY)
    words = languages()[language]
    (question,) = pick(talk, output, words["labels"][label], language=language)
    assert question["question"].endswith(words["sentences"]["which"])
    assert words["labels"][label] in [option["label"] for option in question["options"]]
    done = apply()
    assert (done.code, done.out.count("✓")) == (0, written)
    assert "left out" not in done.out


def test_each_language_has_every_word_and_no_label_has_two_meanings():
    for words in languages().values():
        assert words["sentences"].keys() == languages()["en"]["sentences"].keys()
        assert list(map(as_reply, words["labels"].values())) == list(languages()["en"]["labels"])


@pytest.mark.parametrize(("header", "label"), [("pt-BR", "Sim"), ("JA", "はい"), ("Lessons", "Yes")])
def test_the_header_names_the_language(talk, listed, header, label):
    assert open_picker(talk, listed(MEMORY)[0], header)[1][0]["options"][0]["label"] == label


@pytest.mark.parametrize("number", [2, 3, 4, 5, 9, 15, 16])
def test_a_key_that_is_an_items_number_chooses_only_that_item(talk, number):
    items = [Item(f"Lesson {'x' * n}", None) for n in range(1, number + 1)]
    plan = save_plan("lessons", Project.here(), items)
    options = list(opening(plan).forms[0].question("en").options)
    for key, label in enumerate(options[:number], 1):
        assert label == f"#{key} {items[key - 1].title}"


def titles_saved():
    return sorted(int(re.search(r"\d+", lesson.title)[0]) for lesson in read_lessons(Project.here()))


def tick(number):
    return f"#{number} Never run tool{number}, ever"


@pytest.mark.parametrize(
    ("number", "answers", "written"),
    [
        (2, [tick(2)], [2]),
        (4, [tick(4)], [4]),
        (4, [f"{tick(1)}, ,3"], [1, 3]),
        (4, [f"{tick(4)}, {tick(1)}, -2"], [1, 2, 4]),
        (4, [f'"{tick(1)}", ", 3"'], [1, 3]),
        (3, ["a"], [1, 2, 3]),
        (3, ["n"], []),
        (3, ["すべて"], [1, 2, 3]),
        (6, ["A", ""], [1, 2, 3, 4, 5, 6]),
        (6, ["6", ""], [6]),
        (6, [f"{tick(1)}, ,3", tick(5)], [1, 3, 5]),
        (6, [f"{tick(1)}, {tick(2)}", ""], [1, 2]),
        (12, [f"{tick(1)}, {tick(2)}", tick(5)], [1, 2, 5]),
    ],
)
def test_ticks_and_typed_keys_settle_it_at_once(talk, listed, number, answers, written):
    output, apply = listed(*many(number))
    pick(talk, output, *answers)
    assert apply().code == 0
    assert titles_saved() == written


@pytest.mark.parametrize("number", [3, 6])
def test_with_nothing_ticked_nothing_is_saved_or_asked_again(talk, listed, number):
    output, apply = listed(*many(number))
    pick(talk, output)
    done = apply()
    assert (done.code, done.out) == (0, "Nothing was chosen, so nothing changed.\n")
    assert "declined" not in listed(*many(number))[0]


def test_a_yes_or_no_that_comes_back_blank_is_typed_instead(talk, listed):
    output, apply = listed(GUARDED)
    pick(talk, output)
    assert "Show them the whole list" in apply().err


def test_a_list_fits_a_narrow_screen_and_its_check_is_still_accepted(talk, listed):
    check = "make lint FLAGS='--every --rule --there --is'"
    guard = {"at": "finish", "changed": "*.py", "check": check, "action": "deny"}
    output, apply = listed(*many(4, guard=guard, rationale="It breaks the build. " * 5))
    notice = left_for(plans_named(output)[0]).notice
    assert max(map(len, notice.split("\n"))) <= 74
    assert all(line.startswith(" ") for line in notice.split("\n"))
    pick(talk, output, tick(2))
    assert f"afterword will run `{check}` itself" in apply().out


def test_no_option_holds_a_line_break_which_the_picker_cannot_draw(talk, listed):
    checked = many(1, guard={"at": "finish", "changed": "*.py", "check": "make", "action": "deny"})
    (question,) = open_picker(talk, listed(*checked, GUARDED, MEMORY, DOC)[0])[1]
    assert "`make` passes · afterword will run" in question["options"][0]["description"]


def test_typed_words_are_saved_without_the_quotes_that_the_client_adds(talk, listed):
    output, apply = listed(GUARDED, MEMORY, DOC)
    pick(talk, output, json.dumps('edit 2: Be "brief", always'))
    assert apply().code == 0
    assert '[Be "brief", always]' in (Project.here().memory / "MEMORY.md").read_text()


@pytest.mark.parametrize("answer", [f"{tick(1)}, {tick(2)}", ",6", f"{tick(1)}, n"])
def test_keys_with_two_meanings_save_nothing(talk, listed, answer):
    output, apply = listed(*many(12))
    pick(talk, output, answer)
    assert "--reading" in apply().err
    assert titles_saved() == []


def test_a_digit_that_the_rest_of_a_choice_follows_is_no_choice(talk, listed):
    output, apply = listed(*many(2))
    pick(talk, output, tick(1))
    talk.record("queue-operation", operation="enqueue", content=",2")
    assert "said more" in apply().err
    talk.record("queue-operation", operation="remove")
    talk.queued(",2")
    pick(talk, apply("--reading", "1,2").err, "Yes")
    assert apply().out.count("✓") == 2


def test_a_list_of_two_is_not_told_of_a_third(talk, listed):
    (question,) = open_picker(talk, listed(GUARDED, MEMORY)[0])[1]
    assert "1,3" not in question["question"]


def test_a_list_too_long_for_the_tabs_has_no_key_that_saves(talk):
    plan = save_plan("lessons", Project.here(), [Item(f"Lesson {n}", None) for n in range(17)])
    (form,) = opening(plan).forms
    assert list(form.question("en").options) == ["Not now", "None"]


def test_the_next_request_may_be_typed_while_it_saves(talk, listed):
    output, apply = listed(GUARDED)
    pick(talk, output, "Yes")
    talk.record("queue-operation", operation="enqueue", content="now fix the 2 tests")
    assert "✓" in apply().out


@pytest.mark.parametrize("number", [2, 5, 15])
def test_some_are_ticked_within_the_pickers_limits(talk, listed, number):
    output, apply = listed(*many(number, rationale="長い理由 😀 " * 15))
    questions = pick(talk, output, tick(2))
    assert len(questions) <= 4
    assert len({question["question"] for question in questions}) == len(questions)
    for question in questions:
        assert 2 <= len(question["options"]) <= 4
        assert length_of(question["question"]) <= 2000
        assert question["question"].count("\n") < 12
    assert apply().code == 0
    assert [(each.title, bool(each.guard)) for each in read_lessons(Project.here())] == [
        ("Never run tool2, ever", True)
    ]


def test_a_list_that_no_hook_could_show_whole_is_typed(talk):
    plan = save_plan("lessons", Project.here(), [Item("Big", None, detail="😀" * (MAX_NOTICE // 2))])
    assert "AskUserQuestion" not in next_step(plan)


def test_a_guard_whose_notice_never_came_is_not_saved(talk, listed):
    output, apply = listed(*many(4, guard={"command": "npm " + "x" * 180, "action": "deny"}))
    pick(talk, "", "a", asked=stand_in_from(output))
    assert "was left out" in apply().out
    assert not any(lesson.guard for lesson in read_lessons(Project.here()))


@pytest.mark.parametrize(("typed", "written"), [("only 1,3", 2), ("skip 2", 2), ("edit 2: Be brief", 1)])
def test_free_text_is_a_typed_reply(talk, listed, typed, written):
    output, apply = listed(GUARDED, MEMORY, DOC)
    pick(talk, output, typed)
    assert apply().out.count("✓") == written


def test_other_free_text_gets_one_question_that_covers_a_global_file(talk, listed):
    output, apply = listed(GUARDED, MEMORY)
    pick(talk, output, "両方、ただし二つ目は全プロジェクトで", language="ja")
    assert "--reading" in apply().err
    (question,) = pick(talk, apply("--reading", "all; make 2 global").err, "はい", language="ja")
    assert "(now global)" in question["question"]
    assert "affects every project" in question["question"]
    assert apply().out.count("✓") == 2
    assert "Keep commit subjects short" in next(Path(global_folder()).glob("feedback_*")).read_text()


@pytest.mark.parametrize(("answer", "written"), [("Yes", 2), ("No", 1)])
def test_the_second_yes(talk, listed, answer, written):
    output, apply = listed(MEMORY, {**DOC, "scope": "global"})
    pick(talk, output, "All")
    (question,) = pick(talk, apply().err, answer)
    assert "CLAUDE.md" in question["question"]
    assert apply().out.count("✓") == written


def test_a_second_question_that_timed_out_does_not_cost_the_choice(talk, listed):
    output, apply = listed({**DOC, "scope": "global"})
    pick(talk, output, "Yes")
    pick(talk, apply().err, "Yes", details={"afkTimeoutMs": 60000})
    talk.assistant(re.search("«(.*)»", apply().err)[1])
    talk.user("1")
    assert "✓" in apply().out


@pytest.mark.parametrize(
    "how", [{"details": {"afkTimeoutMs": 60000}}, {"permissionDecision": {"source": "hook"}}], ids=str
)
def test_a_timer_or_a_hook_is_not_the_user(talk, listed, how):
    output, apply = listed(GUARDED)
    pick(talk, output, "Yes", **how)
    refusal = apply().err
    assert "Show them the whole list" in refusal
    assert "AskUserQuestion" not in refusal


def test_a_picker_that_was_refused_has_shown_nothing(talk, listed):
    output, apply = listed(GUARDED)
    talk.reject("AskUserQuestion", open_picker(talk, output)[0])
    talk.assistant("I cannot ask.")
    talk.user("1")
    assert "Show them the whole list" in apply().err


def test_where_no_hook_ran_the_stand_in_saves_nothing(talk, listed):
    output, apply = listed(GUARDED)
    (question,) = stand_in_from(output)["questions"]
    talk.ask([question], {question["question"]: "all"})
    assert "AskUserQuestion" not in apply().err
    talk.reject("AskUserQuestion", {"questions": [question]})
    talk.interrupt()
    talk.user("1")
    assert "Show them the whole list" in apply().err


def test_with_hooks_off_it_is_typed_from_the_start(home, talk, listed):
    (home / ".claude/settings.json").write_text('{"disableAllHooks": true}')
    assert "AskUserQuestion" not in listed(GUARDED)[0]


def test_a_subagent_cannot_answer(talk, listed):
    output, apply = listed(GUARDED)
    pick(talk, output, "Yes", isSidechain=True)
    assert apply().code == 1


def test_an_answer_is_not_for_the_draft_that_was_replaced(talk, listed):
    _, apply_first = listed(GUARDED)
    output, apply_second = listed({**GUARDED, "guard": {"command": "npm install", "action": "deny"}})
    pick(talk, output, "Yes")
    assert (apply_first().code, apply_second().code) == (1, 0)


def test_the_models_other_questions_are_left_alone_and_an_unknown_plan_is_refused():
    def ask(text):
        return hook_reply(
            picking.fill_in, "PreToolUse", "AskUserQuestion", {"questions": [{"question": text}]}
        )

    assert ask("Install afterword: yes?") == {}
    assert ask("afterword:0123abcd")["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("in_picker", [True, False])
def test_one_yes_settles_a_request_of_several_plans(six_saved, talk, afterword, in_picker):
    changes = [("guard", "tool1", "ask"), ("edit", "tool1", "--avoid", "Ask first."), ("retire", "tool2")]
    outputs = [afterword("lessons", *change).out for change in changes]
    plans = [re.search(r"Plan (\w+)", output)[1] for output in outputs]
    unshown = re.search(r"Plan (\w+)", afterword("lessons", "retire", "tool3").out)[1]
    if in_picker:
        asked = stand_in_from(outputs[0])
        asked["questions"][0]["question"] = " ".join(f"afterword:{plan}" for plan in plans)
        assert len(pick(talk, "", "Yes", asked=asked)) == 1
    else:
        talk.assistant("\n".join(outputs))
        talk.user("yes")
    assert afterword("apply", *plans).code == 0
    assert afterword("apply", unshown).code == 1
    first, second, third, *_ = read_lessons(Project.here())
    assert (first.guard["action"], first.avoid, second.active, third.active) == (
        "ask",
        "Ask first.",
        False,
        True,
    )


def test_the_review_goes_four_tabs_at_a_time(six_saved, talk, afterword):
    output = afterword("review").out
    plan = re.search(r"Plan (\w+)\.", output)[1]
    assert len(pick(talk, output, "Yes", "No", "", "it should only ask")) == 4
    assert "for each of: 4." in afterword("apply", plan).err
    assert len(pick(talk, afterword("apply", plan, "--reading", "make it ask").err, "Stop here", "No")) == 2
    pick(talk, afterword("apply", plan).err, "Yes")
    assert afterword("apply", plan).code == 0
    lessons = read_lessons(Project.here())
    assert [lesson.active for lesson in lessons].count(False) == 2
    assert [lesson.guard["action"] for lesson in lessons].count("ask") == 1


def test_setup_offers_the_usual_install_and_not_all(talk, afterword):
    output = afterword("setup").out
    usual = re.search(r"usual install \(([\d,]+)\)", output)[1]
    first, *_ = pick(talk, output, "y")
    assert first["question"].endswith(f"Or type y for the usual: {usual}.")
    assert "All" not in [option["label"] for option in first["options"]]
    done = afterword("setup", "--apply", re.search(r"Plan (\w+)\.", output)[1]).out
    assert done.count("✓") == len(usual.split(","))
    assert "marker" in output
    assert "marker" not in done


def test_trust(project, afterword, monkeypatch):
    save(afterword, GUARDED, flags=["--portable"])
    shared = next(project.glob(".aprende/lessons/*.md"))
    shared.with_name("lesson_other.md").write_text(
        shared.read_text().replace("use-pnpm-in-this-repo", "other")
    )
    talk = Conversation(project).go_live(monkeypatch)
    output = afterword("trust").out
    pick(talk, output, "Yes")
    assert afterword("trust", "--apply", re.search(r"Plan (\w+)\.", output)[1]).code == 0
    assert afterword("trust", "--json").json["waiting"] == []


@pytest.mark.parametrize(
    ("answer", "reading", "written"),
    [
        ("1", None, 2),
        ("１", None, 2),
        ("はい", None, 2),
        ("0", None, 0),
        ("YES. I already said so twice", "yes", 2),
        ("そうです、お願いします", "1,3", 2),
        ("no, the other way round", "1,3", 0),
        ("yes, but not 3", "yes", 0),
    ],
)
def test_a_typed_question_is_asked_once_and_a_digit_answers_it(talk, listed, answer, reading, written):
    output, apply = listed(GUARDED, MEMORY, DOC)
    talk.assistant(output)
    talk.user("the pnpm ones")
    talk.assistant(re.search("«(.*)»", apply("--reading", "1,3").err)[1])
    talk.user(answer)
    assert apply(*(["--reading", reading] if reading else [])).out.count("✓") == written
