"""The edits that a drafted decision offers, one item of the list each, and the plan that makes them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Optional, Union

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

from learning.base.errors import AfterwordError
from learning.base.strings import count, one_line, slugify
from learning.changes.edits import (
    AddEntry,
    AddNotice,
    DocumentEdit,
    Effect,
    RemovePage,
    ReplacePassage,
    WritePage,
    WriteRule,
    is_skill_file,
    size_warnings,
    stage_edits,
)
from learning.changes.workspace import Workspace
from learning.consent.kinds import PlanKind, accepted
from learning.consent.plans import Choice, Item, Plan
from learning.documents.learned import learned_page
from learning.documents.reader import file_name
from learning.hosts.installation import project_agents_files
from learning.hosts.layout import RULES_FOLDER
from learning.hosts.project import Project
from learning.text.inert import as_written, inert_block, inert_line, visible
from learning.text.markdown import find_section
from learning.workflows.learn_plan.manifest import Manifest, doc_to_write, in_repository
from learning.workflows.learn_plan.reports import Decision, MergedLearning

Action = Literal["write", "rule", "follow-ups", "update", "flag", "remove"]

_DONE: dict[Action, str] = {
    "write": "Wrote",
    "rule": "Wrote",
    "follow-ups": "Kept the follow-ups in",
    "update": "Updated",
    "flag": "Flagged as stale:",
    "remove": "Removed",
}
_LONGEST_RULE = 600
_FOLLOW_UPS = "docs/learned/follow-ups.md"
_NO_FOLLOW_UPS = "# Follow-ups\n\nWhat landed work left to be done. Tick each or delete it when it is.\n"

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class _DraftPart(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Replacement(_DraftPart):
    old: Annotated[Words, AfterValidator(visible)]
    new: Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(visible)]


class Doc(_DraftPart):
    """A new doc, or an update of `target`. In an update, `title` names the section that `body` goes in."""

    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=120)] = ""
    read_when: Union[str, list[str], None] = None
    body: Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)] = ""
    target: Optional[str] = None
    replace: list[Replacement] = []


class DecisionDraft(_DraftPart):
    bundle: Words
    decision: Decision
    rationale: Words
    drop: list[int] = []
    docs: list[Doc] = []


def fault(cause: str) -> AfterwordError:
    return AfterwordError(f"The draft cannot be used: {cause}", "Correct it and run this again.")


@dataclass(frozen=True)
class Capture:
    """One item of the list: the edits to one doc."""

    action: Action
    path: str
    edits: list[DocumentEdit]

    def stage(self, files: Workspace) -> str:
        """Make the edits on the file as it is now, and say what was done."""
        if self.action in ("flag", "remove") and not files.exists(files.project.worktree / self.path):
            return f"{self.path} is already gone."
        effect = stage_edits(files, self.edits)
        if effect is Effect.MADE_AT_THE_TOP:
            reader = project_agents_files(files.project).reader
            return f"{_DONE[self.action]} {self.path}, at the top, for {reader}"
        if effect is Effect.MADE:
            return f"{_DONE[self.action]} {self.path}"
        return f"{self.path} already says this."


@dataclass(frozen=True)
class FollowUps:
    """They are printed after the edits, whether or not they were saved."""

    follow_ups: list[str]


def _stage(plan: Plan[Capture, FollowUps], choice: Choice[Capture], files: Workspace) -> list[str]:
    chosen = accepted(choice)
    removed = {each.path for each in chosen if each.action == "remove"}
    lines = []
    for each in chosen:
        if each.action != "flag" or each.path not in removed:
            with files.unless_outdated(each.path):
                lines.append(each.stage(files))
    for decision in choice:
        if decision.item.data.action == "remove" and decision.verdict == "skip":
            lines.append(f"Kept {decision.item.data.path}, since removing it was declined.")
    if lines and plan.data.follow_ups:
        is_kept = any(each.action == "follow-ups" for each in chosen)
        lines.append("Follow-ups:" if is_kept else "Follow-ups, which were not saved:")
        lines += [f"  - {text}" for text in plan.data.follow_ups]
    return lines + size_warnings(files)


KIND = PlanKind("analyst", item=Capture, shared=FollowUps, stage=_stage)


def entry_item(manifest: Manifest, draft: DecisionDraft, doc: Doc, project: Project) -> Item[Capture]:
    """The item for one of the draft's docs. Without `read_when` it holds for all work, so it is a rule."""
    title = one_line(visible(doc.title)).lstrip("# ")
    if not doc.target and (not doc.read_when or draft.decision == "CAPTURE_LEARN"):
        return _rule_item(manifest, title, doc.body)
    path = doc_to_write(manifest, title, doc.target)
    files = Workspace(project)
    if files.exists(project.worktree / path):
        return _update_item(path, title, doc, files)
    return _page_item(path, title, doc)


def _rule_item(manifest: Manifest, title: str, body: str) -> Item[Capture]:
    if not (title and body) or len(body) > _LONGEST_RULE:
        raise fault(
            f"a rule needs `title` and a `body` of at most {_LONGEST_RULE} characters; "
            "a longer text is a NEW_DOC, with `read_when`"
        )
    path = f"{RULES_FOLDER}/{file_name(slugify(title, fallback=manifest.plan_id))}"
    title = as_written(title)
    body = as_written(one_line(body))
    rule = WriteRule(Path(path), inert_line(title), inert_line(body))
    return Item(
        f"Add the rule {path}: {title}",
        Capture("rule", path, [rule]),
        detail=f"For every conversation here: {body}",
    )


def _page_item(path: str, title: str, doc: Doc) -> Item[Capture]:
    skill = is_skill_file(Path(path))
    cues = doc.read_when if isinstance(doc.read_when, list) else [doc.read_when or ""]
    cue = as_written(one_line("; ".join(cues)), skill=skill)
    title = as_written(title, skill=skill)
    body = as_written(doc.body, skill=skill)
    if not (title and cue and body):
        raise fault(f"{path} does not exist, and a new doc needs `title`, `read_when` and `body`")
    entry = AddEntry(Path(path), inert_block(body, skill=skill), inert_line(title, skill=skill))
    text = learned_page(entry.section, inert_line(cue, skill=skill), entry.text)
    page = WritePage(Path(path), text, otherwise=entry)
    return Item(f"Write {path}: {title}", Capture("write", path, [page]), detail=f"Read when: {cue}\n{body}")


def _update_item(path: str, title: str, doc: Doc, files: Workspace) -> Item[Capture]:
    """The edits are tried on `files`, so that the item can say where its `body` will stand."""
    skill = is_skill_file(Path(path))
    body = as_written(doc.body, skill=skill)
    if not (body or doc.replace):
        raise fault(f"{path} has neither `body` nor `replace`")
    if body and not title:
        raise fault(f"the `body` for {path} needs a `title`, to name its section")
    passages = [ReplacePassage(Path(path), each.old, each.new) for each in doc.replace]
    replacements = [passage.describe() for passage in passages]
    edits: list[DocumentEdit] = list(passages)
    detail = list(replacements)
    if body:
        text = files.read(files.project.worktree / path) or ""
        section = title
        if not find_section(text, section):
            title = as_written(title, skill=skill)
            section = inert_line(title, skill=skill)
        entry = AddEntry(Path(path), inert_block(body, skill=skill), section, new_file=None)
        edits.append(entry)
        if entry.stage(files) is Effect.MADE_AT_THE_TOP:
            reader = project_agents_files(files.project).reader
            detail.append(f"Add at the top, as {reader} does not read all of this file:")
        elif find_section(text, section):
            detail.append(f'Add to the section "{title}":')
        else:
            detail.append(f'Add a new section "{title}":')
        detail.append(body)
    return Item(
        f"Update {path}", Capture("update", path, edits), must_show=replacements, detail="\n".join(detail)
    )


def stale_items(manifest: Manifest, learning: MergedLearning) -> list[Item[Capture]]:
    """An item to flag the doc that a learning calls stale, and one to remove it."""
    if learning.decision != "STALE_DOC":
        return []
    path = in_repository(manifest, learning.target or "")
    if not path:
        return []
    skill = is_skill_file(Path(path))
    why = as_written(one_line(learning.summary), skill=skill)
    notice = AddNotice(Path(path), "Stale", inert_line(why, skill=skill))
    flag = Item(
        f"Flag {path} as stale",
        Capture("flag", path, [notice]),
        detail=f"Add under its title: > **Stale:** {why}",
    )
    remove = Item(
        f"Remove {path}",
        Capture("remove", path, [RemovePage(Path(path))]),
        detail="Only after a second yes. Otherwise the file stays.",
        second_yes=f"Delete {path}?",
    )
    return [flag, remove]


def follow_up(manifest: Manifest, learning: MergedLearning) -> str:
    """What a learning leaves for a person to do, or "" if nothing."""
    if learning.decision == "SHOULD_BE_CODE":
        return learning.summary + (f" ({learning.target})" if learning.target else "")
    if learning.decision == "STALE_DOC" and not in_repository(manifest, learning.target or ""):
        return f"Retire {Path(learning.target or '').name} with /aprende --review: {learning.summary}"
    return ""


def follow_ups_item(manifest: Manifest, follow_ups: list[str]) -> Item[Capture]:
    """An item that keeps them as tasks. One that is there already, ticked or not, is not added again."""
    tasks = [as_written(one_line(text)) for text in follow_ups]
    section = inert_line(manifest.title)
    edits: list[DocumentEdit] = [
        AddEntry(Path(_FOLLOW_UPS), f"- [ ] {task}", section, unless_it_says=task, new_file=_NO_FOLLOW_UPS)
        for task in map(inert_line, tasks)
    ]
    return Item(
        f"Keep {count(len(tasks), 'follow-up')} in {_FOLLOW_UPS}",
        Capture("follow-ups", _FOLLOW_UPS, edits),
        detail="\n".join(f"- {task}" for task in tasks),
    )
