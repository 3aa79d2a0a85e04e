"""/rule: list the rules, or add one that the user asks for, perhaps with a guard that enforces it."""

from __future__ import annotations

from dataclasses import replace

from learning.base.printout import Printout
from learning.base.strings import one_line, short_path
from learning.changes.edits import Effect, project_rules
from learning.changes.workspace import Workspace
from learning.consent.drafts import new_draft_path
from learning.consent.plans import Item, Plan
from learning.documents.written_rules import WrittenRule
from learning.hosts.access import Access
from learning.hosts.conversations import inside_client
from learning.hosts.layout import RULES_FOLDER
from learning.hosts.project import Project
from learning.lessons.candidate import Candidate, enforcing
from learning.lessons.phrases import Phrases
from learning.lessons.written_guards import replay_lines
from learning.text.inert import inert_line, visible
from learning.workflows.save_learnings.draft import GuardedRule, NewRule
from learning.workflows.save_learnings.question import BY_REQUEST, KIND, Asked, Asker, item_for
from learning.workflows.save_learnings.routing import MAIN_AGENT


def list_rules(project: Project) -> Printout:
    """The project's rules, and its rule files in a form of the user's own."""
    rules = project_rules(Workspace(project))
    pages = sorted(set((project.worktree / RULES_FOLDER).rglob("*.md")) - {rule.path for rule in rules})
    if inside_client():
        access = Access(project.launch)
        rules = [rule for rule in rules if access.allows(rule.path)]
    lines = [visible(f"{rule.name}: {rule.wording} ({project.show(rule.path)})") for rule in rules]
    lines += [visible(f"Rules in free form: {project.show(page)}") for page in pages]
    lines = lines or ["This project has no rules yet."]
    if inside_client():
        lines.append(f"Draft: {short_path(new_draft_path())}")
    records = [
        {"name": visible(rule.name), "rule": visible(rule.wording), "path": rule.path} for rule in rules
    ]
    return Printout({"rules": records, "other_files": pages}, lines)


def plan_rule(project: Project, drafted: GuardedRule) -> Plan[Asked, Asker] | None:
    """The question about the rule, or None if there is nothing to add to the rules that there are."""
    rule = NewRule(**drafted.model_dump(exclude={"guard", "applies_when"}))
    if drafted.applies_when and not (drafted.guard or rule.apply_when):  # no lesson will hold them
        rule.apply_when = "; ".join(drafted.applies_when)
    files = Workspace(project)
    item = item_for(project, rule)
    (edit,) = item.data.edits
    is_new = edit.stage(files) is not Effect.NONE
    if not drafted.guard:
        return _plan(project, item) if is_new else None
    lesson = enforcing(rule.rule.rstrip("."), rule.rule, RULES_FOLDER, drafted.guard, Phrases())
    lesson = replace(lesson, applies_when=list(map(one_line, drafted.applies_when)))
    if rule.why:
        lesson = replace(lesson, rationale=rule.why, why=rule.why)
    # With a pointer, the user hears if the rule is reworded or deleted while its guard goes on.
    says = f"**Rule:** {inert_line(rule.rule)}"
    path = project.worktree / edit.path
    if is_new and says in (files.read(path) or "").split("\n\n"):
        lesson = replace(lesson, rule=WrittenRule(path, 0, says).pointer(project))
    return _plan(project, _enforced(project, item, lesson))


def _plan(project: Project, item: Item[Asked]) -> Plan[Asked, Asker]:
    return KIND.save(project, [item], Asker(MAIN_AGENT), label=BY_REQUEST, editable=False)


def _enforced(project: Project, item: Item[Asked], lesson: Candidate) -> Item[Asked]:
    """The rule's item, which now also saves the lesson and shows its guard."""
    sentence = lesson.guard_sentence(Phrases())
    # The indented lines are examples, for which a picker has no room.
    totals = [line for line in replay_lines(lesson.guard, project) if not line.startswith(" ")]
    detail = [item.detail, "It is also saved as a lesson, to enforce it.", f"{sentence}.", *totals]
    return replace(item, data=replace(item.data, lesson=lesson), if_shown=sentence, detail=" ".join(detail))
