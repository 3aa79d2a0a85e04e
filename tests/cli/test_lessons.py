import re

import pytest

from learning.consent import in_conversation as conversation
from learning.hosts.project import Project
from tests.support.client import Session
from tests.support.fake_api import bash, call, say, then
from tests.support.lessons import LESSON, MEMORY, save, snapshot
from tests.support.markers import draft, put
from tests.support.transcripts import Conversation

GUARDED = {**LESSON, "guard": {"command": "npm", "action": "deny"}}
SIGN = {**LESSON, "title": "Sign every commit in this repo", "avoid": "Pass -S."}
RULE = {"name": "package-manager", "rule": "Never run npm.", "why": "It rewrites the lockfile."}


@pytest.fixture
def lessons(project, afterword):
    save(afterword, GUARDED, SIGN)
    return lambda *words: afterword("lessons", *words)


@pytest.fixture
def talk(project, monkeypatch):
    monkeypatch.setattr(conversation, "_POLLS", ())
    return lambda: Conversation(project).go_live(monkeypatch)


def on_npm(afterword):
    return [guard["action"] for guard in afterword("guard", "test", "npm i", "--json").json["guards"]]


def index():
    return (Project.here().memory / "MEMORY.md").read_text()


def test_by_itself_it_lists(lessons):
    assert LESSON["title"] in lessons().out
    assert lessons().out == lessons("list").out


def test_list(lessons):
    _, listed = lessons("list", "--json").json["lessons"]
    assert {key: listed[key] for key in ("name", "title", "status", "scope", "guard")} == {
        "name": "lesson_use-pnpm-in-this-repo",
        "title": LESSON["title"],
        "status": "active",
        "scope": "project",
        "guard": GUARDED["guard"],
    }


@pytest.mark.parametrize(
    "words",
    ["pnpm", "the PNPM rule", "use-pnpm-in-this-repo", "lesson_use-pnpm-in-this-repo.md", "repo pnpm"],
)
def test_words_that_fit_one_title(lessons, words):
    assert LESSON["avoid"] in lessons("show", *words.split()).out


@pytest.mark.parametrize(
    ("words", "said"),
    [("repo", "fits more than one lesson"), ("npm", "Did you mean"), ("", "No lesson fits")],
)
def test_words_that_do_not_change_nothing(lessons, afterword, words, said):
    assert said in lessons("retire", words).err
    assert on_npm(afterword) == ["deny"]


def test_a_file_that_cannot_be_read_is_named_with_the_cause(lessons, afterword, project):
    next(Project.here().memory.glob("*pnpm*")).write_text("")
    assert "is empty" in lessons("show", "pnpm").err
    (project / "CLAUDE.md").write_text(
        "# Rules\n\n- Never run npm in this repository.\0\n- Always sign your commits.\n"
    )
    assert re.search(r"Not read: .*CLAUDE.md", afterword("instructions").out)


def test_a_lesson_is_shown_as_typed(project, afterword):
    save(afterword, {**LESSON, "applies_when": ["add @types/node to Vec<T>"], "avoid": "Use a List<T>."})
    shown = afterword("lessons", "show", "pnpm").out
    assert "Comes back on: add @types/node to Vec<T>" in shown
    assert "Use a `List<T>`." in shown


def test_other_commands_take_title_words_too(lessons, afterword):
    assert "Paused the guard of lesson_use-pnpm" in afterword("guard", "off", "pnpm").out
    assert (
        "supersedes lesson_use-pnpm"
        in save(afterword, {**LESSON, "title": "Use pnpm 9", "supersedes": "pnpm"}).out
    )


def test_retire_and_restore(lessons, afterword):
    lessons("retire", "pnpm")
    assert (on_npm(afterword), "pnpm" in index()) == ([], False)
    assert lessons("retire", "pnpm", "--json").json["change"] is None
    lessons("restore", "pnpm")
    assert (on_npm(afterword), "[Use pnpm in this repo]" in index()) == (["deny"], True)


@pytest.mark.parametrize(
    "words",
    [
        ["retire", "pnpm"],
        ["share", "pnpm"],
        ["scope", "pnpm", "global"],
        ["guard", "pnpm", "none"],
        ["edit", "pnpm", "--title", "Use bun"],
    ],
)
def test_each_change_can_be_undone(lessons, afterword, project, home, words):
    before = snapshot(project, home)
    assert lessons(*words).code == 0
    assert snapshot(project, home) != before
    afterword("undo")
    assert snapshot(project, home) == before


def test_edit(lessons):
    lessons("edit", "pnpm", "--title", "Use bun: always", "--avoid", "Run bun.", "--when", "add a package")
    shown = lessons("show", "bun", "--json").json
    assert (shown["title"], shown["applies_when"]) == ("Use bun: always", ["add a package"])
    assert "Run bun." in shown["body"]
    assert "[Use bun: always]" in index()


@pytest.mark.parametrize(("new", "action"), [("ask", "ask"), ("explode", "deny")])
def test_edit_in_an_editor(lessons, afterword, home, monkeypatch, new, action):
    editor = put(home / "editor", f'#!/bin/sh\nsed s/deny/{new}/ "$1" > "$1.new" && mv "$1.new" "$1"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    done = lessons("edit", "pnpm")
    assert on_npm(afterword) == [action]
    if new != action:
        assert new in (home / re.search(r"text is in ~/(\S+)\.$", done.err)[1]).read_text()


def test_a_shared_lesson_has_one_guard_whatever_follows(lessons, afterword, project):
    lessons("share", "pnpm")
    assert lessons("share", "pnpm", "--json").json["change"] is None
    for change in (["guard", "pnpm", "ask"], ["scope", "pnpm", "global"], ["scope", "pnpm", "project"]):
        lessons(*change)
        assert on_npm(afterword) == ["ask"]
        assert afterword("trust", "--json").json["waiting"] == []
    page = next(Project.here().memory.glob("*pnpm*"))
    page.write_text(page.read_text().replace("every package command", "it all"))
    lessons("share", "pnpm")
    (copy,) = (project / ".aprende/lessons").iterdir()
    assert copy.read_text() == page.read_text()


def test_a_global_lesson_acts_in_another_project(lessons, afterword, tmp_path, monkeypatch):
    lessons("scope", "pnpm", "global")
    assert "pnpm" not in index()
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    assert on_npm(afterword) == ["deny"]


def test_a_lesson_of_the_repository_is_not_changed(lessons, afterword):
    lessons("share", "pnpm")
    next(Project.here().memory.glob("*pnpm*")).unlink()
    assert "not accepted, team" in lessons("list").out
    afterword("trust", "--select", "all")
    assert "trust --revoke" in lessons("retire", "pnpm").err
    assert afterword("trust", "--revoke", "pnpm").code == 0
    assert on_npm(afterword) == []


@pytest.mark.parametrize("guard", ["npm", "command: [", "colour: red", "{}", "command: npm, action: shout"])
def test_a_bad_guard_is_refused(lessons, afterword, guard):
    done = lessons("guard", "pnpm", guard)
    assert (done.code, "Unexpected" in done.err, on_npm(afterword)) == (1, False, ["deny"])


@pytest.mark.parametrize("store", ["memory", "rule", "wiki", "journal"])
def test_any_learning_becomes_a_guarded_lesson(project, afterword, store):
    if store == "memory":
        save(afterword, {**MEMORY, "title": "Keep away from npm"})
    elif store == "rule":
        afterword("apply", afterword("rule", draft(**RULE), "--json").json["plan"], "--select", "yes")
    else:
        entry = {"topic": "installs", "kind": "bug-fix", "body": "Stay off npm, as it breaks.", "to": store}
        afterword(
            "save",
            "--draft",
            draft(learnings=[{**entry, "topic": "npm-installs"} if store == "wiki" else entry]),
        )
    if store == "journal":
        assert "is not a lesson" in afterword("lessons", "retire", "npm").err
    done = afterword("lessons", "guard", "npm", "command: npm, action: deny")
    assert done.code == 0, done.err
    assert on_npm(afterword) == ["deny"]


@pytest.mark.parametrize(
    ("reply", "left"), [("yes", []), ("yes, retire it", []), ("no", ["deny"]), ("keep it", ["deny"])]
)
def test_in_a_conversation_it_takes_a_yes(lessons, afterword, talk, reply, left):
    chat = talk()
    asked = lessons("retire", "pnpm", "--json").json
    assert afterword("apply", asked["plan"]).code == 1
    chat.assistant(asked["question"])
    chat.user(reply)
    afterword("apply", asked["plan"])
    assert on_npm(afterword) == left


def test_a_new_guard_has_to_be_shown(lessons, afterword, talk):
    chat = talk()
    asked = lessons("guard", "pnpm", "remind", "--json").json
    chat.assistant(asked["question"].split("\n")[0])
    chat.user("yes")
    assert afterword("apply", asked["plan"]).code == 1


@pytest.mark.parametrize("answer", [None, "No"])
def test_a_rule_and_its_guard_take_one_question(project, afterword, talk, answer):
    chat = talk()
    asked = afterword("rule", draft(**RULE, guard=GUARDED["guard"]), "--json").json
    (question,) = asked["questions"]
    assert "deny the command `npm`" in question["question"]
    chat.ask([question], {question["question"]: answer or question["options"][0]["label"]})
    assert afterword("apply", asked["plan"]).code == 0
    assert on_npm(afterword) == ([] if answer else ["deny"])
    assert (project / ".claude/rules/package-manager.md").exists() == (not answer)


def test_a_rule_needs_no_reason_and_no_past_mistake(project, afterword, talk):
    chat = talk()
    chat.user("hello")
    rule = draft(name="no-npm", rule="Never run npm.", guard=GUARDED["guard"], applies_when="add a package")
    asked = afterword("rule", rule, "--json").json
    (question,) = asked["questions"]
    said = question["question"]
    assert "saved as a lesson" in said and "no hit" in said
    assert "Why" not in said and "Warning" not in said
    chat.ask([question], {question["question"]: question["options"][0]["label"]})
    afterword("apply", asked["plan"])
    assert "Why" not in (project / ".claude/rules/no-npm.md").read_text()
    assert afterword("lessons", "show", "npm", "--json").json["applies_when"] == ["add a package"]


def test_going_global_names_the_reach_of_a_guard(lessons, talk):
    talk()
    assert "guard will then act in every project" in lessons("scope", "pnpm", "global").out
    assert "guard" not in lessons("scope", "sign", "global").out


def test_a_retired_lesson_is_listed_without_its_guard(lessons):
    assert "Guard: deny" in lessons("list").out
    lessons("retire", "pnpm")
    assert "Guard" not in lessons("list").out


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("make 1 remind", "remind the agent when it finishes"),
        ("make it global", "its guard acts in every project"),
    ],
)
def test_an_amendment_is_read_back_with_what_it_means(project, afterword, talk, reply, said):
    chat = talk()
    guard = {"at": "finish", "changed": "*.go", "needs": {"ran": "make lint"}, "action": "deny"}
    asked = afterword("propose", draft(candidates=[{**LESSON, "guard": guard}])).out
    chat.assistant(asked)
    chat.user(reply)
    assert said in afterword("apply", re.search(r"afterword apply (\w+)", asked)[1]).err


def test_a_review_in_a_conversation_gives_a_draft_path(lessons, afterword, talk):
    talk()
    assert re.search(r"Draft.*drafts/\w+\.yaml", afterword("review").out)


def test_forget_the_pnpm_rule_in_the_client(host, lessons, afterword):
    host.install()
    host.set_up()
    found = {}

    def ask(output):
        found["apply"] = re.search(r"afterword apply \w+", output)[0]
        return say(output.split("\n\n")[0])

    with Session(host) as session:
        session.turn("install it", bash("npm --version"), say("Blocked."))
        assert "Use pnpm in this repo" in host.api.results[-1]
        session.prompts.clear()
        skill = call("Skill", {"skill": "afterword:lessons"})
        asked = session.turn("forget the pnpm rule", skill, bash("afterword lessons retire pnpm"), then(ask))
        assert (asked["result"], on_npm(afterword)) == ('Retire "Use pnpm in this repo"?', ["deny"])
        assert "Retired" in session.turn("yes", bash(found["apply"]), then(say))["result"]
        assert (on_npm(afterword), session.prompts) == ([], [])
