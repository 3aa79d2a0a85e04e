"""A change to a lesson that is already saved. Review, /aprende and `afterword lessons` all make it here."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from learning.base.clock import today
from learning.base.encoding import decode
from learning.base.errors import AfterwordError
from learning.base.store import write_private
from learning.base.strings import clip, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.drafts import new_draft_path
from learning.documents.lessons import SUBHEADS, Lesson, misspelt_keys, parse_lesson, part_spans
from learning.documents.memory_index import entries, index_of, without_entry
from learning.documents.places import global_folder
from learning.documents.written_rules import with_rule_placed
from learning.guards.language import parse_guards
from learning.lessons.new_pages import add_to_index, current_text, numbered, set_status
from learning.lessons.sharing import mirror_follows
from learning.text.frontmatter import body_start, set_key, split_frontmatter
from learning.text.inert import as_typed, inert_block, visible
from learning.text.yaml_text import BadYaml


@dataclass(frozen=True)
class Revision:
    """What is left empty stays as it is."""

    path: str
    status: str = ""  # active, which also marks it as checked today, or retired
    title: str = ""
    wording: str = ""  # the new advice, or any of the four parts under their subheads
    guard: Any = None
    drops_guard: bool = False
    applies_when: list[str] = field(default_factory=list)
    scope: str = ""  # project or global
    for_team: bool = False  # retiring it retires its copy in the repository too

    def details(self) -> list[str]:
        """What the user has to see, besides which lesson it is."""
        lines = [f"New title: {self.title}"] if self.title else []
        if self.wording:
            lines.append(f"New advice: {one_line(visible(self.wording))}")
        if self.guard:
            lines += [f"Guard: {guard.describe()}" for guard in parse_guards(self.guard)]
        if self.drops_guard:
            lines.append("It will have no guard.")
        if self.applies_when:
            lines.append(f"Comes back on: {'; '.join(self.applies_when)}")
        return lines


def revise(files: Workspace, revision: Revision) -> Path:
    """Returns where the lesson is afterwards."""
    page = Path(revision.path)
    with mirror_follows(files, page, to_the_end=revision.for_team):
        try:
            _rewrite(files, page, _revised(current_text(files, page), page, revision), revision.title)
        except BadYaml as error:
            raise AfterwordError(f"{short_path(page)}: {error}", "Tidy its frontmatter by hand.") from None
        if revision.status == "retired":
            set_status(files, page, "retired")
    is_global = page.parent == Path(global_folder())
    if revision.scope == "global" and not is_global:
        return _moved(files, page, Path(global_folder()))
    if revision.scope == "project" and is_global:
        return _moved(files, page, files.project.memory)
    return page


def stage_edited(files: Workspace, page: Path, before: bytes, after: bytes) -> None:
    """Take what came back from the user's editor. If it cannot be taken, it is kept as a draft."""
    if after == before:
        return
    try:
        if files.read_bytes(page) != before:
            raise AfterwordError(f"{short_path(page)} changed while you were editing it", "")
        text = decode(after, page)
        _check_edited(page, decode(before, page), text)
        with mirror_follows(files, page):
            _rewrite(files, page, text)
    except AfterwordError as error:
        kept = new_draft_path(".md")
        write_private(kept, after)
        next_step = f"{error.next_step} The lesson is as it was, and your text is in {short_path(kept)}."
        raise AfterwordError(error.cause, next_step) from None


def _check_edited(page: Path, before: str, after: str) -> None:
    """Refuse a slip that would turn the lesson, or a part of it, off."""
    lesson = parse_lesson(page, after)
    if not lesson:
        raise AfterwordError("That is no longer a lesson", "Keep `type: lesson`.")
    for key, meant in misspelt_keys(after).items():
        if key not in misspelt_keys(before):
            raise AfterwordError(f"The key `{visible(key)}` does nothing", f"Did you mean `{meant}`?")
    if not lesson.has_known_status:
        raise AfterwordError(
            f"`{clip(visible(lesson.status), 40)}` is not a status",
            "Write `status: active` or `status: retired`.",
        )
    if lesson.stray_guard:
        raise AfterwordError("Its guard would be off", lesson.stray_guard)
    if lesson.guard is not None:
        parse_guards(lesson.guard)


def put_back(files: Workspace, page: Path, data: bytes, title: str) -> None:
    """Write an earlier version of a lesson over whatever is there now, and make it active."""
    files.write_bytes(page, data)
    if not _lesson(files, page).active:
        revise(files, Revision(str(page), status="active"))
    _list(files, _lesson(files, page), title)


def _rewrite(files: Workspace, page: Path, text: str, title: str = "") -> None:
    """Write the page, and keep its index line in step with its status and title."""
    old, listed = _lesson(files, page), _listed_title(files, page)
    files.write(page, text)
    new = _lesson(files, page)
    title = title or (new.title if new.title != old.title else "")
    if not new.active or title:
        _unlist(files, page)
    if new.active and (title or not old.active):
        _list(files, new, title or listed or new.title)


def with_action(guard: Any, action: str) -> Any:
    """A guard as it is written, with another action. Of a list, those change that can. None if none can."""
    if isinstance(guard, list):
        changed = [with_action(each, action) for each in guard]
        return [new or old for new, old in zip(changed, guard)] if any(changed) else None
    if not isinstance(guard, dict):
        return None
    result = {**{key: value for key, value in guard.items() if key.lower() != "action"}, "action": action}
    try:
        parse_guards(result)
    except AfterwordError:
        return None
    return result


def _revised(text: str, page: Path, revision: Revision) -> str:
    if revision.wording:
        text = _reworded(text, revision.wording)
    if revision.title:
        text = _retitled(text, revision.title)
    if revision.guard or revision.drops_guard:
        text = set_key(text, _key_path(text, "guard", "guards"), revision.guard)
    if revision.applies_when:
        text = set_key(text, _key_path(text, "applies_when"), revision.applies_when)
    if revision.status == "active":
        lesson = parse_lesson(page, text)
        if lesson and not lesson.active:
            text = set_key(text, ("metadata", "status"), "active")
        text = set_key(text, ("metadata", "lastValidated"), today())
    return text


def _key_path(text: str, *names: str) -> tuple[str, ...]:
    """Where a key stands in this page: people put it at the top, or under `metadata`."""
    top = {key.lower(): value for key, value in split_frontmatter(text)[0].items()}
    nested = {key.lower() for key in top["metadata"]} if isinstance(top.get("metadata"), dict) else set()
    for name in names:
        if name in top:
            return (name,)
        if name in nested:
            return ("metadata", name)
    return names[:1]


def _retitled(text: str, title: str) -> str:
    fields = {key.lower(): value for key, value in split_frontmatter(text)[0].items()}
    if "title" in fields:
        text = set_key(text, ("title",), title)
    _, dash, reason = str(fields.get("description") or "").partition(" — ")
    return set_key(text, ("description",), title + dash + reason)


def _reworded(text: str, wording: str) -> str:
    """Each part that the user pasted replaces that part. Words without a subhead are the new advice."""
    wording = wording[body_start(wording) :]
    pasted = {part: wording[start:end] for part, (start, end) in part_spans(wording).items()}
    for part, words in (pasted or {"avoid": wording}).items():
        new = inert_block(words)
        if span := part_spans(text).get(part):
            old = text[span[0] : span[1]]
            text = text[: span[0]] + old.replace(old.strip(), new, 1) + text[span[1] :]
        else:
            text = f"{text.rstrip()}\n\n**{SUBHEADS[part]}:** {new}\n"
    return text


def _moved(files: Workspace, page: Path, folder: Path) -> Path:
    lesson, title = _lesson(files, page), _listed_title(files, page)
    paths = (folder / f"{name}.md" for name in numbered(page.stem))
    target = next(path for path in paths if not files.exists(path))
    files.write_bytes(target, files.read_bytes(page) or b"")
    is_global = folder == Path(global_folder())
    files.write(target, with_rule_placed(current_text(files, target), files.project, is_global=is_global))
    files.delete(page)
    _unlist(files, page)
    if lesson.active:
        _list(files, _lesson(files, target), title or lesson.title)
    return target


def _lesson(files: Workspace, page: Path) -> Lesson:
    lesson = parse_lesson(page, current_text(files, page))
    assert lesson
    return lesson


def _listed_title(files: Workspace, page: Path) -> str:
    listed = entries(files.read(index_of(page.parent)) or "")
    return next((as_typed(entry.title) for entry in listed if entry.name == page.stem), "")


def _list(files: Workspace, lesson: Lesson, title: str) -> None:
    add_to_index(files, lesson.path, title, lesson.description.partition(" — ")[2], is_lesson=True)


def _unlist(files: Workspace, page: Path) -> None:
    if index := files.read(index_of(page.parent)):
        files.write(index_of(page.parent), without_entry(index, page.stem))
