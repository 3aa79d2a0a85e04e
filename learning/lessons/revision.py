"""The one way to change a saved lesson, which keeps its index line and the team's copy in step."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from learning.base.clock import today
from learning.base.encoding import decode
from learning.base.errors import AfterwordError
from learning.base.store import write_private
from learning.base.strings import clip, one_line, short_path
from learning.changes.workspace import Workspace
from learning.consent.drafts import new_draft_path
from learning.documents.lesson_pages import SUBHEADS, Lesson, misspelt_keys, parse_lesson, part_spans
from learning.documents.reader import plain_keys
from learning.documents.written_rules import with_rule_placed
from learning.guards.checks import notices
from learning.guards.language import parse_guards
from learning.lessons.holdings import folder_of, scope_of
from learning.lessons.memory_folder import add_to_index, index_line, numbered, read_lesson, remove_from_index
from learning.lessons.sharing import mirror_follows
from learning.lessons.written_guards import WrittenGuard, guard_lines
from learning.text.frontmatter import body_start, set_key, split_frontmatter
from learning.text.inert import as_typed, inert_block, visible
from learning.text.yaml_text import BadYaml


@dataclass(frozen=True)
class Revision:
    """What is to be different in a lesson. What is left empty stays as it is."""

    path: Path
    status: str = ""  # retired, superseded-by-<name>, or active, which also marks it as checked today
    title: str = ""
    wording: str = ""  # the new advice, or any of the four parts under their subheads
    guard: WrittenGuard = None
    drops_guard: bool = False
    applies_when: list[str] = field(default_factory=list)
    scope: str = ""  # project or global
    for_team: bool = False  # ending it ends its copy in the repository too

    def details(self) -> list[str]:
        """What the user has to see, besides which lesson it is."""
        lines = []
        if self.title:
            lines.append(f"New title: {self.title}")
        if self.wording:
            lines.append(f"New advice: {one_line(visible(self.wording))}")
        if self.guard:
            lines += [*guard_lines(self.guard), *notices(parse_guards(self.guard))]
        if self.drops_guard:
            lines.append("It will have no guard.")
        if self.applies_when:
            lines.append(f"Comes back on: {'; '.join(self.applies_when)}")
        return lines


def revise(files: Workspace, revision: Revision) -> Path:
    """Make the revision, and return where the lesson is afterwards."""
    page = revision.path
    with mirror_follows(files, page, to_the_end=revision.for_team):
        try:
            text = _revised(files.read(page) or "", read_lesson(files, page), revision)
        except BadYaml as error:
            raise AfterwordError(f"{short_path(page)}: {error}", "Tidy its frontmatter by hand.") from None
        _rewrite(files, page, text, revision.title)
    if revision.scope and revision.scope != scope_of(read_lesson(files, page)):
        return _moved(files, page, revision.scope)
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
    if not read_lesson(files, page).active:
        revise(files, Revision(page, status="active"))
    _list(files, read_lesson(files, page), title)


def _rewrite(files: Workspace, page: Path, text: str, title: str = "") -> None:
    """Write the page, and keep its index line in step with its status and title."""
    old = read_lesson(files, page)
    listed = _listed_title(files, page)
    files.write(page, text)
    new = read_lesson(files, page)
    if not title and new.title != old.title:
        title = new.title
    if not new.active or title:
        remove_from_index(files, page)
    if new.active and (title or not old.active):
        _list(files, new, title or listed or new.title)


def _revised(text: str, lesson: Lesson, revision: Revision) -> str:
    if revision.wording:
        text = _reworded(text, revision.wording)
        text = _noting_an_old_cause(text, lesson)
    if revision.title:
        text = _retitled(text, revision.title)
    if revision.guard or revision.drops_guard:
        text = set_key(text, _key_path(text, "guard", "guards"), revision.guard)
    if revision.applies_when:
        text = set_key(text, _key_path(text, "applies_when"), revision.applies_when)
    is_confirmed = revision.status == "active"
    # An active lesson keeps its own word for that, such as "activo".
    if revision.status and not (is_confirmed and lesson.active):
        text = set_key(text, ("metadata", "status"), revision.status)
    if is_confirmed:
        text = set_key(text, ("metadata", "lastValidated"), today())
    return text


def _noting_an_old_cause(text: str, before: Lesson) -> str:
    """The cause of the old advice may argue against the new. It stays in the page, but no guard gives it."""
    after = parse_lesson(before.path, text) or before
    key = ("metadata", "adviceChanged")
    if after.why != before.why:
        return set_key(text, key, None) if before.advice_changed else text
    if after.why and after.avoid != before.avoid:
        return set_key(text, key, today())
    return text


def _key_path(text: str, *names: str) -> tuple[str, ...]:
    """Where a key stands in this page: people put it at the top, or under `metadata`."""
    top = {key.lower(): value for key, value in split_frontmatter(text)[0].items()}
    nested = plain_keys(top.get("metadata"))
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
    """Replace each part that the user pasted. Words without a subhead are the new advice."""
    wording = wording[body_start(wording) :]
    pasted = {part: wording[start:end] for part, (start, end) in part_spans(wording).items()}
    for part, words in (pasted or {"avoid": wording}).items():
        new = inert_block(words)
        if span := part_spans(text).get(part):
            start, end = span
            old = text[start:end]
            text = text[:start] + old.replace(old.strip(), new, 1) + text[end:]
        else:
            text = f"{text.rstrip()}\n\n**{SUBHEADS[part]}:** {new}\n"
    return text


def _moved(files: Workspace, page: Path, scope: str) -> Path:
    title = _listed_title(files, page) or read_lesson(files, page).title
    paths = (folder_of(scope, files.project) / f"{name}.md" for name in numbered(page.stem))
    target = next(path for path in paths if not files.exists(path))
    files.write_bytes(target, files.read_bytes(page) or b"")
    files.write(
        target, with_rule_placed(files.read(target) or "", files.project, is_global=scope == "global")
    )
    files.delete(page)
    remove_from_index(files, page)
    lesson = read_lesson(files, target)
    if lesson.active:
        _list(files, lesson, title)
    return target


def _listed_title(files: Workspace, page: Path) -> str:
    line = index_line(files, page)
    return as_typed(line.title) if line else ""


def _list(files: Workspace, lesson: Lesson, title: str) -> None:
    add_to_index(files, lesson.path, title, lesson.description.partition(" — ")[2], is_lesson=True)
