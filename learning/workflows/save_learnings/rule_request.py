"""/rule: one rule that the user asks for, perhaps with a guard that enforces it."""

from __future__ import annotations

from dataclasses import replace

from learning.base.strings import one_line
from learning.changes.edits import Effect
from learning.changes.workspace import Workspace
from learning.consent.plans import Item, Plan
from learning.documents.written_rules import WrittenRule
from learning.hosts.layout import RULES_FOLDER
from learning.hosts.project import Project
from learning.lessons.candidate import Candidate, enforcing
from learning.lessons.phrases import Phrases
from learning.lessons.written_guards import replay_lines
from learning.text.inert import inert_line
from learning.workflows.save_learnings.draft import GuardedRule, NewRule
from learning.workflows.save_learnings.question import BY_REQUEST, KIND, Asked, Asker, item_for
from learning.workflows.save_learnings.routing import MAIN_AGENT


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
