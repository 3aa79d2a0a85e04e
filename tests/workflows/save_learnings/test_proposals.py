import pytest

from learning.consent.plans import load_plan
from learning.text.frontmatter import split_frontmatter
from learning.workflows.save_learnings.proposals import is_plainly_a_rule
from tests.support.markers import definition, draft, journal, leave, marker, put, snapshot
from tests.support.picking import pick
from tests.support.transcripts import Conversation

RULE = {"change": "new-rule", "name": "no-force", "rule": "Never force-push main.", "why": "It lost work."}
AGENT = {
    "change": "new-agent",
    "name": "db",
    "description": "Use for: schemas",
    "text": "Own it.",
    "why": "None does.",
}
SKILL = {
    **AGENT,
    "change": "new-skill",
    "name": "release",
    "text": "# Steps\n\n1. Tag.",
    "instances": ["1.2", "1.3"],
}
IDENTITY = {
    "change": "agent-identity",
    "name": "api",
    "replace": "the API",
    "text": "the API and cache",
    "why": "x",
}
CORE = {
    "change": "skill-core",
    "name": "ship",
    "section": "Steps",
    "text": "- Wait for CI.",
    "why": "It broke.",
}
FIVE = [RULE, AGENT, SKILL, IDENTITY, CORE]


@pytest.fixture
def propose(project, afterword):
    put(project / ".claude/agents/api.md", definition("api"))
    put(project / ".claude/skills/ship/SKILL.md", definition("ship", "## Steps\n\n- Build.\n\n## Notes\n"))
    return lambda *proposals: afterword("save", "--draft", draft(proposals=proposals), "--json").json


def titles(done):
    return [item.title for item in load_plan(done["plan"]).items] if done["plan"] else []


def rules(number):
    return [{**RULE, "name": f"r{n}", "rule": f"Never do thing {n}."} for n in range(number)]


@pytest.mark.parametrize(
    ("wording", "firm"),
    [
        ("Always use pnpm.", True),
        ("NEVER commit .env, because it may hold keys.", True),
        ("Migrations must never be edited. They often ran already.", True),
        ("Always prefer pnpm.", True),
        ("Never call `maybe()` directly.", True),
        ("Use pnpm.", False),
        ("Pass --color=always to ls.", False),
        ("Set `pull: always` there.", False),
        ("The always-on worker restarts.", False),
        ("Whenever it fails, retry.", False),
        ("We almost always use pnpm.", False),
        ("It isn’t always needed.", False),
        ("Usually, never mock the database.", False),
        ("We should probably always lint.", False),
        ("Always squash where possible.", False),
        ("Never push on Friday unless it is urgent.", False),
        ("Always lint. I think.", False),
        ("Try to always lint.", False),
        ("Should we always lint?", False),
    ],
)
def test_only_unhedged_always_or_never_is_a_rule(wording, firm):
    assert is_plainly_a_rule(wording) == firm


def test_the_five_changes_wait_for_approval(project, propose, afterword):
    before = snapshot(project)
    done = propose(*FIVE)
    assert snapshot(project) == before
    assert afterword("apply", done["plan"], "--select", "all").code == 0
    base = project / ".claude"
    assert (base / "rules/no-force.md").read_text() == (
        "### no-force\n\n**Rule:** Never force-push main.\n\n**Why:** It lost work.\n\n"
        "**Apply when:** Working on this project.\n"
    )
    assert split_frontmatter((base / "agents/db.md").read_text())[0] == {
        "name": "db",
        "description": "Use for: schemas",
    }
    assert (base / "skills/release/SKILL.md").read_text().endswith("---\n\n## Steps\n\n1. Tag.\n")
    assert (base / "agents/api.md").read_text() == definition("api", "You look after the API and cache.\n")
    assert "- Build.\n- Wait for CI.\n\n## Notes" in (base / "skills/ship/SKILL.md").read_text()
    assert journal(project).count("- Approved: ") == 5
    assert propose(*FIVE)["plan"] is None


def test_a_refusal_is_journalled_and_not_asked_again(project, propose, afterword):
    afterword("apply", propose(*FIVE)["plan"], "--select", "none")
    assert journal(project).count("- Declined: ") == 5
    again = propose(*FIVE, {**RULE, "name": "renamed"}, {**SKILL, "text": "Reworded."})
    assert again["plan"] is None
    assert "you declined it before" in "\n".join(again["summary"])
    assert titles(propose({**CORE, "text": "Something else."})) == ["Skill core: ship"]


@pytest.mark.parametrize("instances", [[], ["Monday"], ["On Monday", "on  monday."]])
def test_one_instance_is_journalled_and_makes_no_skill(project, propose, instances):
    assert propose({**SKILL, "instances": instances})["plan"] is None
    assert "A workflow seen once" in journal(project)


@pytest.mark.parametrize(
    "wording", ["Siempre corre el linter.", "必ずリンターを実行する。", "Lint before each push."]
)
def test_the_model_judges_what_is_a_rule_in_any_language(project, afterword, wording):
    leave(project, marker("lint", "convention", wording))
    path = draft(proposals=[{**RULE, "rule": wording}])
    assert titles(afterword("save", "--from-markers", "--draft", path, "--json").json) == [
        "New rule: no-force"
    ]
    assert journal(project).count(wording) == 1


def test_a_firm_convention_is_proposed_without_a_draft(project, afterword):
    firm = marker("pnpm", "convention", "Always use pnpm, because npm has no lockfile.")
    leave(
        project, firm, marker("tabs", "convention", "Maybe always tabs."), marker("x", "decision", "Never x.")
    )
    done = afterword("save", "--all", "--json").json
    assert titles(done) == ["New rule: pnpm"]
    afterword("apply", done["plan"], "--select", "1")
    expected = "**Rule:** Always use pnpm.\n\n**Why:** npm has no lockfile."
    assert expected in (project / ".claude/rules/pnpm.md").read_text()


@pytest.mark.parametrize("number", [1, 3, 4, 12, 13, 16, 17])
def test_the_question_fits_the_client_and_its_answer_is_the_selection(
    project, propose, afterword, monkeypatch, number
):
    talk = Conversation(project).go_live(monkeypatch)
    talk.user("save")
    done = propose(*rules(number))
    refusal = afterword("apply", done["plan"], "--select", "all").err
    pick(talk, refusal, "only 1")
    assert afterword("apply", done["plan"]).code == 0
    assert [path.name for path in project.glob(".claude/rules/*")] == ["r0.md"]
    assert journal(project).count("Declined") == min(number, 16) - 1
    assert titles(propose()) == (["New rule: r16"] if number == 17 else [])


def test_one_rule_is_put_as_yes_or_no_with_its_scope(project, afterword, monkeypatch):
    talk = Conversation(project).go_live(monkeypatch)
    rule = draft(**RULE, paths=["src/**"], apply_when="Pushing.")
    done = afterword("rule", rule, "--json").json
    (question,) = done["questions"]
    assert "Apply when: Pushing. Only for: src/**." in question["question"]
    talk.ask([question], {question["question"]: "No"})
    assert "declined" in afterword("apply", done["plan"]).out
    assert not (project / ".claude/rules").exists()


def test_an_unanswered_question_comes_back_with_the_next_save(propose):
    plan = propose(RULE)["plan"]
    assert propose()["plan"] == plan
    assert titles(propose(AGENT)) == ["New agent: db", "New rule: no-force"]


def test_an_edit_is_made_on_the_current_text_or_refused(project, propose, afterword):
    plan = propose(IDENTITY)["plan"]
    path = put(project / ".claude/agents/api.md", definition("api", "Rewritten.\n"))
    assert "is not in ./.claude/agents/api.md" in afterword("apply", plan, "--select", "all").err
    put(path, definition("api", "Mine. You run the API.\n"))
    afterword("apply", plan, "--select", "all")
    assert path.read_text() == definition("api", "Mine. You run the API and cache.\n")


def test_a_change_that_has_lost_its_place_holds_up_no_other(project, propose, afterword):
    plan = propose(IDENTITY, RULE, AGENT)["plan"]
    path = put(project / ".claude/agents/api.md", definition("api", "Rewritten.\n"))
    lost = 'Agent identity: api — not written: "the API" is not in ./.claude/agents/api.md'
    diff = afterword("diff", plan).out
    assert lost in diff
    assert "+**Rule:** Never force-push main." in diff
    out = afterword("apply", plan, "--select", "1,2").out
    assert lost in out
    assert "New agent: db — declined" in out
    assert (project / ".claude/rules/no-force.md").exists()
    assert path.read_text() == definition("api", "Rewritten.\n")
    assert "already answered" in afterword("diff", plan).err


def test_the_question_shows_what_a_new_skill_says(propose):
    assert "It says: # Steps 1. Tag." in load_plan(propose(SKILL)["plan"]).items[0].detail


def test_a_rule_is_written_listed_and_reworded(project, afterword):
    def state(**fields):
        plan = afterword("rule", draft(**{**RULE, **fields}), "--json").json["plan"]
        return plan and afterword("apply", plan, "--select", "1").code == 0

    path = project / ".claude/rules/no-force.md"
    assert state(paths=["src/**/*.{ts,tsx}"], **{"apply-when": "Pushing."})
    assert split_frontmatter(path.read_text())[0] == {"paths": ["src/**/*.{ts,tsx}"]}
    assert not state(name="other")
    put(path, path.read_text() + "\n### mine\n\n**Rule:** Always rest.\n")
    old = path.read_text()
    assert state(rule="Never force-push at all.")
    assert path.read_text() == old.replace("main", "at all")
    assert [rule["name"] for rule in afterword("rule", "--json").json["rules"]] == ["no-force", "mine"]


def test_a_rule_file_in_the_users_own_form_is_named(project, afterword):
    put(project / ".claude/rules/db/sql.md", "# SQL\n\nNever join strings.\n")
    assert afterword("rule").out == "Rules in free form: ./.claude/rules/db/sql.md\n"


def test_a_rule_can_be_asked_for_in_any_language(project, afterword):
    plan = afterword("rule", draft(name="lint", rule="Siempre corre el linter."), "--json").json["plan"]
    afterword("apply", plan, "--select", "all")
    assert "Siempre corre el linter." in (project / ".claude/rules/lint.md").read_text()


def test_only_whole_words_of_a_definition_are_replaced(project, propose, afterword):
    path = put(project / ".claude/agents/api.md", definition("api", "Keep yarn.lock. Run `yarn`.\n"))
    plan = propose({**IDENTITY, "replace": "yarn", "text": "pnpm test <file>"})["plan"]
    afterword("apply", plan, "--select", "all")
    assert path.read_text() == definition("api", "Keep yarn.lock. Run `pnpm test <file>`.\n")


@pytest.mark.parametrize(
    ("proposal", "key", "file"),
    [
        (RULE, "rule", "rules/no-force.md"),
        (CORE, "text", "skills/ship/SKILL.md"),
        (AGENT, "description", "agents/db.md"),
    ],
)
def test_the_question_holds_the_words_as_they_are_written(project, propose, afterword, proposal, key, file):
    opening = "Never skip a step, " * 20
    done = propose({**proposal, key: f"{opening}so run test <file> with @smoke."})
    written = f"{opening}so run test `<file>` with `@smoke`."
    assert written in done["questions"][0]["question"]
    afterword("apply", done["plan"], "--select", "all")
    assert written in (project / ".claude" / file).read_text()
