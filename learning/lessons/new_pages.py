"""Write a new memory, lesson or skill stub, under a name that nothing else has."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from learning.base.clock import today
from learning.base.errors import AfterwordError
from learning.base.strings import clip, slugify
from learning.changes.edits import WritePage
from learning.changes.workspace import Workspace
from learning.documents.lesson_pages import SUBHEADS, parse_lesson
from learning.documents.owners import definition_page, skill_path
from learning.lessons.candidate import Candidate
from learning.lessons.holdings import folder_of
from learning.lessons.memory_folder import add_to_index, numbered
from learning.text.frontmatter import body_start, render_frontmatter
from learning.text.inert import inert_block, inert_line


def save_page(candidate: Candidate, files: Workspace, session: str) -> tuple[Path, bool]:
    """Write the page and index it. Returns its path, and whether it is new."""
    is_lesson = candidate.category == "lesson"
    kind = "lesson" if is_lesson else candidate.type
    render = _lesson_page if is_lesson else _memory_page
    own_script = "-".join(re.findall(r"[^\W_]+", candidate.title.lower()))[:40] or "untitled"
    stem = f"{kind}_{slugify(candidate.title, fallback=own_script)}"
    for name in numbered(stem):
        path = folder_of(candidate.scope, files.project) / f"{name}.md"
        page = render(candidate, name, session)
        is_new = not files.exists(path)
        if is_new or _says_the_same(files, path, page):
            break
    if is_new:
        WritePage(path, page).stage(files)
    add_to_index(files, path, candidate.title, candidate.rationale, is_lesson=is_lesson)
    return path, is_new


def save_skill(candidate: Candidate, files: Workspace) -> tuple[Path, bool]:
    """Write the stub. Returns its path, and whether it is new."""
    for name in numbered(slugify(candidate.name or candidate.title)):
        path = skill_path(files.project, name, is_global=candidate.is_global)
        page = _skill_page(candidate, name)
        if not files.exists(path.parent) and not files.exists(path):
            break
        if (files.read_bytes(path) or b"").endswith(page[body_start(page) :].encode()):
            return path, False
    WritePage(path, page).stage(files)
    return path, True


def _says_the_same(files: Workspace, path: Path, page: str) -> bool:
    """Whether the file is this page, but for dates and the conversation. Saving twice saves once."""
    try:
        old = files.read(path) or ""
        was = parse_lesson(path, old)
        now = parse_lesson(path, page)
    except AfterwordError:
        return False
    if was and now:
        is_alike = was.active and was.guard == now.guard and was.description == now.description
    else:
        is_alike = not was and not now
    return is_alike and old[body_start(old) :].strip() == page[body_start(page) :].strip()


def _memory_page(candidate: Candidate, name: str, session: str) -> str:
    paragraphs = [inert_block(candidate.body) or sentence(inert_line(candidate.title))]
    why = inert_block(candidate.why) or inert_line(candidate.rationale)
    if candidate.type in ("feedback", "project"):
        how = inert_block(candidate.apply) or sentence(inert_line(candidate.title))
        paragraphs += [_labelled("Why", why or "The user asked for it."), _labelled("How to apply", how)]
    else:
        paragraphs.append(why)
        if candidate.apply != candidate.title:
            paragraphs.append(inert_block(candidate.apply))
    metadata = {"type": candidate.type, "createdAt": today(), "originSessionId": session or None}
    return _page(candidate, {"name": name, "metadata": metadata}, paragraphs)


def _lesson_page(candidate: Candidate, name: str, session: str) -> str:
    metadata = {
        "type": "lesson",
        "confidence": candidate.confidence,
        "status": "active",
        "createdAt": today(),
        "lastValidated": today(),
        "originSessionId": session or None,
    }
    parts = [_labelled(subhead, _part(getattr(candidate, part))) for part, subhead in SUBHEADS.items()]
    fields = {"name": name, "metadata": metadata, "guard": candidate.guard or None, "rule": candidate.rule}
    return _page(candidate, fields, [_part(candidate.body), *parts])


def _skill_page(candidate: Candidate, name: str) -> str:
    def filled(text: str, wanted: str) -> str:
        return inert_block(text, skill=True) or f"[STUB — fill in: {wanted}]"

    steps = "\n".join(f"{number}. {step}" for number, step in enumerate(candidate.steps, 1))
    paragraphs = [
        f"# {inert_line(candidate.title, skill=True)}",
        "This is a stub. When it is done, remove `disable-model-invocation` and its description's note.",
        "## When to invoke",
        filled(candidate.when, "the requests that call for this"),
        "## Workflow",
        filled("\n\n".join(filter(None, (candidate.body, steps))), "the steps, in order"),
        "## Examples",
        filled(candidate.examples, "one real request, and its result"),
        "## Safety",
        filled(candidate.safety, "what could go wrong, and when to ask first"),
    ]
    description = f"[STUB drafted by /aprende on {today()}] {clip(candidate.summary, 240)}"
    return definition_page("skill", name, description, "\n\n".join(paragraphs), stub=True)


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", ":", "。", "…")) else text + "."


def _page(candidate: Candidate, fields: Mapping[str, object], paragraphs: list[str]) -> str:
    description = inert_line(clip(candidate.summary, 400)).replace("\\<", "<")  # YAML, not Markdown
    head = {"name": fields["name"], "description": description, **fields}
    head["applies_when"] = [inert_line(clip(phrase, 200)) for phrase in candidate.applies_when] or None
    if candidate.source_excerpt:
        paragraphs.append(f"Source: “{inert_line(clip(candidate.source_excerpt, 300))}”")
    names = (re.sub(r"[^\w.-]+", "-", name.strip("[]").removesuffix(".md")) for name in candidate.related)
    if links := ", ".join(f"[[{name}]]" for name in names):
        paragraphs.append(f"Related: {links}")
    return render_frontmatter(head) + "\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def _labelled(label: str, text: str) -> str:
    """Put a bold label before the text. A fence or a list has to begin its own line."""
    opens_block = re.match(r"```|[-*+] |\d+[.)] ", text)
    return f"**{label}:**\n\n{text}" if opens_block else f"**{label}:** {text}"


def _part(text: str) -> str:
    """Make one part of a lesson inert, and unable to pass for the next subhead."""
    return re.sub(
        r"^(?=\*\*|Related:|Source:)", " ", inert_block(text), flags=re.MULTILINE | re.IGNORECASE
    ).strip("\n")
