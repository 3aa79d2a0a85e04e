"""Everything that afterword does to files. A job sets the scene, and returns the command or hook to run."""

import json
from pathlib import Path

from tests.faults.user import SESSION
from tests.support.guards import write_lesson
from tests.support.lessons import DOC, LESSON, MEMORY, SKILL
from tests.support.markers import definition, leave, marker, put
from tests.support.plugin import git
from tests.support.transcripts import Conversation
from tests.support.verdicts import Verdicts, finding
from tests.workflows.learn_plan import landed
from tests.workflows.prose import story
from tests.workflows.save_learnings.test_proposals import FIVE, RULE

WRITERS, READERS, HOOKS = {}, {}, {}
GUARD = {"command": "npm", "action": "deny"}
VOICE = (
    "# Blog\n\n## Vocabulary\n\n## Sentence Structure\n\n## Rhetorical Techniques\n\n## Voice Qualities\n\n"
)
FAKE_GH = """#!/bin/sh
{ echo "$@"; cat; } >>"$0.sent"
if [ "$2" = list ]; then echo []; else echo https://example.invalid/issues/1; fi
"""


def among(table):
    return lambda job: table.setdefault(job.__name__, job)


def choosing(*replies):
    return [f"--select={reply}" for reply in replies]


def instructions(user):
    for name in ("CLAUDE.md", "AGENTS.md"):
        user.put(name, f"# Café\n\n{user.text('A shop.')}\n\n## Commands\n\n- Build with make.\n")


def own_lesson(user):
    page = write_lesson(user.memory, title=user.line("Use pnpm in this café"), avoid=user.line("Use pnpm."))
    put(page, page.read_text("utf-8").replace("  status:", "  createdAt: 2026-01-05\n  status:"))
    put(user.memory / "MEMORY.md", "- [Use pnpm in this café](lesson_use-pnpm.md) — not npm\n")


def owners(user):
    user.put(".claude/agents/api.md", definition("api", f"You look after the API.\n\n{user.text('Café.')}\n"))
    user.put(".claude/skills/ship/SKILL.md", definition("ship", "## Steps\n\n- Build.\n\n## Notes\n"))


def wiki_page(user):
    page = f"# Caching\n\n> Last updated: 2026-01-05\n\n{user.text('The café caches prices.')}\n"
    user.put(".claude/wiki/caching.md", page)


def conversation(user):
    talk = Conversation(user.project)
    talk.user(user.text("Add a dependency."))
    talk.bash(user.line("npm install left-pad #"), user.text("npm ERR! no lockfile"), failed=True)
    talk.bash(user.line("pnpm add left-pad #"), user.text("Done."))
    talk.assistant(user.text("Added."))
    talk.user(user.text("No, this project uses pnpm, not npm."))
    talk.reject("Bash", {"command": user.line("npm test #")}, user.text("use pnpm, not npm"))
    talk.queued(user.text("Never use npm here."))
    talk.ask([{"question": user.line("Which?")}], {"Which?": user.line("Always pnpm.")})
    return talk


@among(WRITERS)
def propose(user):
    instructions(user)
    guarded = {**LESSON, "guard": GUARD, **{key: user.text(LESSON[key]) for key in ("what", "why", "avoid")}}
    candidates = [
        {**each, **{key: user.line(each.get(key, "no")) for key in ("title", "rationale", "source_excerpt")}}
        for each in (guarded, DOC, SKILL, MEMORY)
    ]
    return "propose", user.draft(candidates=candidates), "--portable"


@among(WRITERS)
def apply_lessons(user):
    return "apply", user.plan(*propose(user)), "--select=1,2,3", "--yes"


@among(WRITERS)
def undo(user):
    user.do(*apply_lessons(user))
    return ("undo",)


@among(WRITERS)
def apply_review(user):
    own_lesson(user)
    return "apply", user.plan("review"), "--select=retire"


@among(WRITERS)
def save(user):
    instructions(user)
    owners(user)
    wiki_page(user)
    leave(user.project, marker("caching", body=user.text("Cache for an hour.")))
    learning = {"topic": "retries", "kind": "pattern", "body": user.text("Retry twice."), "agent": "api"}
    draft = user.draft(summary=user.text("Caching."), notes=[user.text("A note.")], learnings=[learning])
    return "save", "--from-markers", "--draft", draft


@among(WRITERS)
def dismiss_markers(user):
    leave(user.project, marker(body=user.text("Refresh weekly.")))
    return "markers", "--dismiss"


@among(WRITERS)
def apply_knowledge(user):
    owners(user)
    proposals = [{**each, "why": user.text(each["why"])} for each in FIVE[1:]]
    return "apply", user.plan("save", "--draft", user.draft(proposals=proposals)), "--select=all", "--yes"


@among(WRITERS)
def apply_rule(user):
    draft = user.draft(name=RULE["name"], rule=user.line(RULE["rule"]), why=user.text(RULE["why"]))
    return "apply", user.plan("rule", draft), "--select=all"


@among(WRITERS)
def wiki_index(user):
    instructions(user)
    wiki_page(user)
    return "wiki", "index"


@among(WRITERS)
def prose_post_review(user):
    piece = user.put("post.md", f"{story.DRAFT}\n{user.text('Café.')}\n")
    findings = user.draft(advisories=[{"pattern": "hedge", "current": user.text("Perhaps")}])
    return "prose", "snapshot", "post-review", piece, "--findings", findings


@among(WRITERS)
def prose_post_fixes(user):
    user.do(*prose_post_review(user))
    return "prose", "snapshot", "post-fixes", "post.md", "--accepted=1"


def edited_piece(user):
    user.do(*prose_post_fixes(user))
    user.put("post.md", f"{story.EDITED}\n{user.text('Café, edited.')}\n")


@among(WRITERS)
def apply_prose(user):
    edited_piece(user)
    case = user.do("prose", "prepare", "--json").json
    softeners = {**story.SOFTENERS, "reason": user.line("Blunt."), "pattern": user.line("Drops softeners")}
    report = story.report(apply=[softeners, story.VERBS], hold=[story.ASIDE], summary=user.line("Blunter."))
    plan = user.plan("prose", "propose", case["case"], put(Path(case["draft"]), json.dumps(report)))
    return "apply", plan, *choosing("yes", "yes")


@among(WRITERS)
def prose_register(user):
    return "prose", "register", "blog", put(user.ours / "drafts" / "voice.md", VOICE + user.text("Café."))


@among(WRITERS)
def prose_import(user):
    earlier, snapshot = user.config / "data" / "prose-craft", "essay-2026-04-10-1430-post-review.md"
    entry = {"piece": "essay", "timestamp": "2026-04-10-1430", "register": "essay", "postReview": snapshot}
    put(earlier / "registers" / "essay.md", VOICE + "Café.\n")
    put(earlier / "learning" / "snapshots" / "manifest.json", json.dumps({"snapshots": [entry]}))
    put(earlier / "learning" / "snapshots" / snapshot, user.text("An essay."))
    return "prose", "import"


@among(WRITERS)
def evidence(user):
    landed.start_branch(user.project)
    landed.commit(user.project, user.text("Add settings"), {"settings.txt": user.text("a = 1")})
    talk = landed.work_on_it(user.project)
    talk.approve(user.text(landed.PLAN))
    talk.bash(user.line("deploy #"), user.text("Error"), failed=True)
    landed.merge(user.project)
    return ("evidence",)


@among(WRITERS)
def apply_analyst(user):
    bundle = Path(user.do(*evidence(user), "--json").json["bundle_dir"]).name
    extra = landed.report("validation-risk", landed.candidate("NEW_DOC", user.line("Deploys fail")))
    reports = {**landed.REPORTS, "validation-risk": extra}
    user.do("reconcile", bundle, *(put(user.home / f"{name}.json", text) for name, text in reports.items()))
    docs = [
        {**landed.DOC, "body": user.text(landed.DOC["body"])},
        {"title": user.line("Refunds"), "target": "docs/payments.md", "body": user.text("- Per line.")},
    ]
    draft = user.draft(bundle=bundle, decision="NEW_DOC", rationale=user.line("Seen twice."), docs=docs)
    return "apply", user.plan("decide", draft), "--select=1,2,3"


@among(WRITERS)
def setup(user):
    put(user.config / "settings.json", json.dumps({"env": {"NOTE": user.line("Café")}}, indent=2) + "\n")
    return "setup", "--apply", user.plan("setup"), "--select=all", "--yes"


@among(WRITERS)
def setup_remove(user):
    user.do(*setup(user))
    return "setup", "--apply", user.plan("setup", "--remove"), "--select=all", "--yes"


@among(WRITERS)
def trust(user):
    write_lesson(user.project / ".aprende" / "lessons", avoid=user.line("Use pnpm in the café."))
    return "trust", "--apply", user.plan("trust"), "--select=all"


@among(WRITERS)
def trust_revoke(user):
    user.do(*trust(user))
    return "trust", "--revoke", "lesson_use-pnpm"


@among(WRITERS)
def guard_off(user):
    own_lesson(user)
    return "guard", "off", "lesson_use-pnpm"


@among(WRITERS)
def config(user):
    put(user.ours / "settings.json", '{\n  "team-push": true\n}\n')
    return "config", "model", "another-model"


@among(WRITERS)
def hooks_off(user):
    return "hooks", "off", "capture", "--project"


@among(WRITERS)
def seal(user):
    user.put("export.py", "")
    git(user.project, "add", "export.py")
    git(user.project, "commit", "-qm", "Add export")
    review = {"objective": user.line("Add export"), "verdict": "FAIL", "time": "2026-03-02T09:00:00Z"}
    return "seal", user.draft(**review, reviewer="ana", findings=[{"summary": user.line("No test.")}])


@among(WRITERS)
def verdicts_write(user):
    for hour in range(2):
        found = finding(user.line("No test."), f"r{hour}.no-test", evidence=[user.line("probe:run")])
        Verdicts(user.project).add("FAIL", found, hour=hour)
    return "verdicts", "--write"


@among(WRITERS)
def report_html(user):
    conversation(user)
    own_lesson(user)
    return "report", "--html", "out/report.html"


def lived_in(user):
    """A project with one of each thing that the commands and hooks below read."""
    for furnish in (instructions, own_lesson, owners, wiki_page, conversation, conversation):
        furnish(user)
    write_lesson(user.project / ".aprende" / "lessons", "lesson_theirs", avoid=user.line("Ask the café."))
    leave(user.project, marker(body=user.text("Refresh weekly.")), user.text("<!-- learning\ntopic:"))
    user.put(".claude/journal/2026-01-05.md", f"# Journal\n\n{user.text('The café has caching.')}\n")
    user.put(".claude/rules/no-force.md", f"### no-force\n\n**Rule:** {user.line('Never force.')}\n")
    user.put(".claude/settings.json", '{\n  "model": "opus"\n}\n')
    user.put("docs/guide.md", f"# {user.line('Guide')}\n\nSee [the café](gone.md).\n")
    user.do("guard", "list")


def reading(command):
    def job(user):
        lived_in(user)
        return [user.line(word) if word.endswith("pnpm") else word for word in command.split()]

    return job


for _command in (
    *("digest", "scan", "history", "review", "report", "markers", "docs", "rule", "trust", "search pnpm"),
    *("guard list", "guard test", "guard test pnpm", "wiki list", "wiki lint", "wiki query caching"),
):
    READERS[f"read {_command}"] = reading(_command)


def file_the_issue(user):
    """With a `gh` of our own, which keeps what it is sent in a file."""
    put(user.home / "programs" / "gh", FAKE_GH).chmod(0o755)
    git(user.project, "config", "remote.origin.url", "https://github.com/ana/shop")
    (bundle,) = (user.ours / "bundles").iterdir()
    return "issue", bundle.name


@among(READERS)
def issue(user):
    apply_analyst(user)
    return file_the_issue(user)


@among(READERS)
def prose_diff(user):
    edited_piece(user)
    return "prose", "diff"


@among(READERS)
def prose_review(user):
    user.do(*prose_register(user))
    return "prose", "review", user.put("post.md", user.text(story.DRAFT))


@among(READERS)
def prose_rules(user):
    user.do(*apply_prose(user))
    return "prose", "rules"


@among(READERS)
def prose_samples(user):
    return "prose", "samples", user.put("post.md", user.text(story.DRAFT * 3))


@among(READERS)
def diff(user):
    return "diff", user.plan(*propose(user))


@among(READERS)
def log(user):
    user.do(*apply_lessons(user))
    return ("log",)


@among(HOOKS)
def session_start(user):
    lived_in(user)
    return user.hook("SessionStart", source="startup")


@among(HOOKS)
def prompt(user):
    lived_in(user)
    talk = Conversation(user.project, session=SESSION)
    talk.reject("Bash", {"command": user.line("yarn add x #")}, user.text("use pnpm, not yarn"))
    words = user.text("No, use pnpm in this café, not npm.")
    return user.hook("UserPromptSubmit", prompt=words, transcript_path=str(talk.path))


def bash(user, event, command, **payload):
    call = {"tool_name": "Bash", "tool_input": {"command": user.text(f"{command} #")}, "tool_use_id": "t1"}
    return user.hook(event, **call, **payload)


@among(HOOKS)
def before_tool(user):
    lived_in(user)
    return bash(user, "PreToolUse", "npm install")


@among(HOOKS)
def after_failure(user):
    lived_in(user)
    return bash(user, "PostToolUseFailure", "npm test", error=user.text("Exit code 1\nnpm: not found"))


@among(HOOKS)
def after_fix(user):
    user.run(after_failure(user))
    return bash(user, "PostToolUse", "pnpm test", tool_response={"stdout": user.text("ok")})


@among(HOOKS)
def after_edit(user):
    user.do(*prose_post_fixes(user))
    piece = user.put("post.md", f"{story.EDITED}\n{user.text('Café.')}\n")
    edit = {"file_path": str(piece), "old_string": "We utilise", "new_string": "We use"}
    return user.hook("PostToolUse", tool_name="Edit", tool_input=edit, tool_use_id="t2", tool_response={})


@among(HOOKS)
def stop(user):
    user.run(prompt(user))
    return user.hook("Stop", stop_hook_active=False, last_assistant_message=user.text("Done."))


COMMANDS = {**WRITERS, **READERS}
EVERYTHING = {**COMMANDS, **HOOKS}
